"""Several reports side by side, as Markdown or as HTML."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agentic_tck._catalogue import PROFILES, is_jakarta
from agentic_tck._report import wording
from agentic_tck._report.html import render
from agentic_tck._report.markdown import MARKS, fitted, inline, page, table
from agentic_tck._report.model import Report, RuleResult, Tally
from agentic_tck._report.wording import WORDS, one_line, score


@dataclass(frozen=True)
class _Cell:
    text: str
    status: str = "plain"
    notes: Sequence[str] = ()


_Row = tuple[str, list[_Cell]]


def comparison_html(reports: Sequence[Report]) -> str:
    return render("comparison.html", comparison=_Comparison(reports))


def comparison_markdown(reports: Sequence[Report]) -> str:
    comparison = _Comparison(reports)
    labels = [inline(label) for label in comparison.labels]
    blocks = [
        "## agentic-tck: comparison",
        *(f"> {caveat}" for caveat in comparison.caveats()),
        table(["", *labels], map(_markdown_row, comparison.overview())),
    ]
    for before, after, groups in comparison.changes():
        lines = [f"- **{title}:** {', '.join(map(inline, ids))}" for title, ids in groups.items()]
        blocks += [f"### From {inline(before)} to {inline(after)}"]
        blocks += [fitted(lines, "list") or "No rule was fixed, and none newly broken."]
    blocks += ["### Suites", table(["Suite", *labels], map(_markdown_row, comparison.suites()))]
    rows = [_markdown_row((f"{r.id} ({r.level})", cells)) for r, cells in comparison.rules()]
    blocks += ["### Rules that differ or fail", table(["Rule", *labels], rows) if rows else "None."]
    return page(blocks)


def _markdown_row(row: _Row) -> list[str]:
    head, cells = row
    return [inline(head), *map(_markdown_cell, cells)]


def _markdown_cell(cell: _Cell) -> str:
    mark = (MARKS | {"failed": "❌", "known-failure": "⚠️"}).get(cell.status)
    # A status marks the kit's own words. The rest may come from a report.
    text = inline(cell.text) if cell.status == "plain" else cell.text
    return "<br>".join([f"{mark} {text}" if mark else text, *map(inline, cell.notes)])


class _Comparison:
    def __init__(self, reports: Sequence[Report]) -> None:
        self.reports = reports
        self.labels = _labels(reports)
        self._applicable = [
            {rule.id: rule for rule in report.rules if rule.status != "not-applicable"}
            for report in reports
        ]
        self._scopes_differ = len({frozenset(rules) for rules in self._applicable}) > 1

    def caveats(self) -> Iterator[str]:
        if self._scopes_differ:
            yield (
                "Different rules apply to these reports, so their verdicts and totals don't "
                "compare. The row “Shared MUST rules” counts those that apply to all."
            )
        if len({report.kit_version for report in self.reports}) > 1:
            yield "Different versions of the kit made these reports, so their checks may differ."

    def overview(self) -> Iterator[_Row]:
        yield "Verdict", [_Cell(WORDS[r.verdict], r.verdict, _notes(r)) for r in self.reports]
        settings = [wording.settings_of(report) for report in self.reports]
        yield "Profile", [_Cell(setting.pop("Profile")) for setting in settings]
        for level in dict.fromkeys(["MUST", *(report.lesser_level for report in self.reports)]):
            yield f"{level} rules", [_Cell(score(r.tally(level)), "count") for r in self.reports]
        if self._scopes_differ:
            shared = set.intersection(*map(set, self._applicable))
            shared = {i for i in shared if all(r[i].level == "MUST" for r in self._applicable)}
            musts = ([r[i] for i in shared] for r in self._applicable)
            yield "Shared MUST rules", [_Cell(score(Tally(rules)), "count") for rules in musts]
        for name in settings[0]:
            yield name, [_Cell(setting[name]) for setting in settings]

    def suites(self) -> Iterator[_Row]:
        for suite in dict.fromkeys(r.suite for rules in self._applicable for r in rules.values()):
            yield suite, [_suite_cell(report, suite) for report in self.reports]

    def rules(self) -> Iterator[tuple[RuleResult, list[_Cell]]]:
        """Those that are broken somewhere, or that differ among the reports they apply to."""
        every = {rule.id: rule for report in self.reports for rule in report.rules}
        for rule in sorted(every.values(), key=lambda rule: rule.level != "MUST"):
            results = [rules.get(rule.id) for rules in self._applicable]
            found = [result for result in results if result]
            if any(r.is_broken for r in found) or len({r.status for r in found}) > 1:
                cells = [
                    _rule_cell(result) if result else _absence(report, rule.suite, rule.id)
                    for report, result in zip(self.reports, results, strict=True)
                ]
                yield rule, cells

    def changes(self) -> Iterator[tuple[str, str, dict[str, list[str]]]]:
        """From each report to the next one of the same implementation, in the order given."""
        latest: dict[str, int] = {}
        for new, report in enumerate(self.reports):
            if (old := latest.get(report.implementation.name)) is not None:
                groups = _changes(self._applicable[old], self._applicable[new])
                yield self.labels[old], self.labels[new], groups
            latest[report.implementation.name] = new


def _labels(reports: Sequence[Report]) -> list[str]:
    titles = [one_line(report.implementation.title) for report in reports]
    labels = [
        f"{title} ({one_line(report.profile)})" if titles.count(title) > 1 else title
        for title, report in zip(titles, reports, strict=True)
    ]
    if len(set(labels)) == len(labels):
        return labels
    return [f"{title} (report {number})" for number, title in enumerate(titles, 1)]


def _notes(report: Report) -> list[str]:
    stale = ", ".join(report.stale_known_failures)
    return [*wording.remarks_on(report), *([f"Stale known failures: {stale}"] if stale else [])]


def _rule_cell(rule: RuleResult) -> _Cell:
    look = wording.look_of(rule)
    return _Cell(WORDS[look], look, wording.reasons_of(rule))


def _suite_cell(report: Report, suite: str) -> _Cell:
    if not report.tally(suite=suite).total:
        return _absence(report, suite)
    must, lesser = report.tally("MUST", suite), report.tally(report.lesser_level, suite)
    worst = next((it for it in wording.STATUSES[:-2] if must.counts[it]), "count")
    notes = [f"{lesser} {report.lesser_level}"] if lesser.total else []
    for status in ("not-run", "not-judged"):
        if count := must.counts[status] + lesser.counts[status]:
            notes.append(f"{count} {WORDS[status]}")
    return _Cell(f"{must} MUST", worst, notes)


def _absence(report: Report, suite: str, rule: str = "") -> _Cell:
    is_listed = rule in (it.id for it in report.rules)
    if suite not in report.suites or (report.tally(suite=suite).total and not is_listed):
        return _Cell("not in its kit version", "not-applicable")
    if suite in PROFILES.get(report.profile, ()) and not is_jakarta(report.profile):
        return _Cell("capability not declared", "not-applicable")
    return _Cell("outside its profile", "not-applicable")


def _changes(old: dict[str, RuleResult], new: dict[str, RuleResult]) -> dict[str, list[str]]:
    """A rule counts as fixed or newly broken only if both runs checked it."""
    was_broken, is_broken = ([i for i in rules if rules[i].is_broken] for rules in (old, new))
    passed, passes = ({i for i in rules if rules[i].status == "passed"} for rules in (old, new))
    checked, is_checked = passed.union(was_broken), passes.union(is_broken)
    groups = {
        "Newly broken": [i for i in is_broken if i in passed],
        "Fixed": [i for i in was_broken if i in passes],
        "Broken, and not checked before": [i for i in is_broken if i not in checked],
        "Broken before, and not checked now": [i for i in was_broken if i not in is_checked],
    }
    return {title: ids for title, ids in groups.items() if ids}

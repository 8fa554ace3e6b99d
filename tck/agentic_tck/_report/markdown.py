"""A report as Markdown for a CI job summary, and the means to keep foreign text as text."""

import re
from collections.abc import Iterable, Iterator, Sequence

from agentic_tck._report import wording
from agentic_tck._report.model import Report, RuleResult
from agentic_tck._report.size import message_within
from agentic_tck._report.wording import WORDS, counted, one_line, score

# GitHub refuses a summary over 1 MiB, and a step may add more than this page to it.
_LARGEST_SECTION = 200_000
_LONGEST_LINE = 300
_LEAST_REPRODUCTION = 4_000
_PLAIN_WORDS = re.compile(
    r"[^\W_](?:[^\W_]|[ ,;'()-]|[.:](?= |$)|(?<=\d)[./](?=\d)|(?<=[^\W_])_(?=[^\W_]))*"
)

MARKS = {"conformant": "✅", "not-conformant": "❌", "incomplete": "⚠️"}


def report_markdown(report: Report) -> str:
    named = (*wording.settings_of(report).items(), *wording.details_of(report).items())
    settings = " · ".join(f"{inline(name)}: {inline(value)}" for name, value in named)
    rows = [_suite_row(report, suite) for suite in report.suites]
    blocks = [
        f"## agentic-tck: {inline(report.implementation.title)}",
        f"{MARKS[report.verdict]} **{WORDS[report.verdict]}**: {wording.totals_of(report)}.",
        *(f"> {remark}" for remark in wording.remarks_on(report)),
        settings,
        table(["Suite", "MUST", report.lesser_level, "Notes"], rows),
    ]
    if stale := [f"- {_code(entry)}" for entry in report.stale_known_failures]:
        blocks += ["### Stale known failures", wording.STALE, fitted(stale, "line")]
    if broken := [rule for rule in wording.worst_first(report) if rule.is_broken]:
        limit = max(_LEAST_REPRODUCTION, _LARGEST_SECTION // 2 // len(broken))
        blocks += ["### Failures", fitted([_failure(it, limit) for it in broken], "broken rule")]
    for title, status in (("Not judged", "not-judged"), ("Advice", "advice")):
        if lines := list(_asides(report, status)):
            blocks += [f"### {title}", fitted(lines, "rule")]
    return page(blocks)


def _asides(report: Report, status: str) -> Iterator[str]:
    for rule in report.rules:
        checks = [
            it for it in wording.asides_of(rule, status) if status == "advice" or not it.advisory
        ]
        if checks or rule.status == status:
            where = f" ({counted(len(checks), 'check')} in `report.html`)" * bool(checks)
            yield f"- **{inline(rule.id)}**{where}: {wording.rule_text(rule.id)}"


def _suite_row(report: Report, suite: str) -> list[str]:
    tally = report.tally(suite=suite)
    counts = {status: tally.counts[status] for status in wording.STATUSES[:-2]}
    notes = ", ".join(f"{WORDS[status]}: {count}" for status, count in counts.items() if count)
    scores = (score(report.tally(level, suite)) for level in ("MUST", report.lesser_level))
    return [inline(suite), *scores, notes if tally.total else "not applicable"]


def _failure(rule: RuleResult, limit: int) -> str:
    blocks = [
        f"#### {inline(rule.id)} ({rule.level}): {WORDS[rule.status]}",
        wording.rule_text(rule.id),
        *(f"Known failure: {inline(reason)}" for reason in wording.reasons_of(rule)),
    ]
    if failures := wording.failures_of(rule):
        first, *others = failures
        text = message_within(wording.reproduction(rule, first), limit)
        fence = _backticks_around(text, at_least=3)
        blocks += [
            "<details><summary>Reproduction</summary>",
            f"Check {_code(first.id)}",
            f"{fence}text\n{text}\n{fence}",
            "</details>",
        ]
        if others:
            blocks.append(f"Left out: {counted(len(others), 'more failure')}; see `report.html`.")
    return "\n\n".join(blocks) + "\n"


def page(blocks: Iterable[str]) -> str:
    return "\n\n".join([*blocks, f"*{wording.DISCLAIMER}*"]) + "\n"


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [_table_line(heads), _table_line(["---"] * len(heads))]
    return "\n".join([*lines, fitted([_table_line(row) for row in rows], "row")])


def _table_line(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def fitted(parts: Sequence[str], noun: str) -> str:
    """As many whole parts as a section has room for, and the number of the rest."""
    size = 0
    for index, part in enumerate(parts):
        size += len(part.encode()) + 1
        if size > _LARGEST_SECTION:
            rest = counted(len(parts) - index, f"more {noun}")
            return "\n".join([*parts[:index], f"\nLeft out for size: {rest}; see the HTML page."])
    return "\n".join(parts).rstrip()


def inline(text: str) -> str:
    """A backslash stops neither GitHub's mentions nor its links, so all but words become code."""
    is_plain = len(text) <= _LONGEST_LINE and _PLAIN_WORDS.fullmatch(text.strip())
    return text.strip() if is_plain else _code(text)


def _code(text: str) -> str:
    text = _shortened(one_line(text), _LONGEST_LINE) or " "
    ticks = _backticks_around(text, at_least=1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _backticks_around(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])


def _shortened(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    gap = counted(len(text) - limit, "character")
    return f"{text[: limit // 2]} [{gap} left out] {text[-limit // 2 :]}"

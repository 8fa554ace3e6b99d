"""Which failures the terminal shows in full, how it counts the rest, and what to do first."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable
from dataclasses import dataclass

import pytest

from agentic_tck._catalogue import PROFILES, RULES, SUITE_OF, SUITES
from agentic_tck._checking.explanation import PROGRAM_HEADING
from agentic_tck._checking.runner import Finding
from agentic_tck._plugin.collection import Collection, as_a_should_rule, findings_in
from agentic_tck._report.wording import counted

_MOST_RULES_NAMED = 8
# An engine is built from the facade up, and no workflow runs without its events and its phases.
_BUILT_IN_TURN = list(dict.fromkeys([*PROFILES["facade"], "api", "events", "lifecycle", *SUITES]))


@dataclass(frozen=True, eq=False)
class _Failed:
    report: pytest.TestReport
    check_id: str
    finding: Finding
    fails_the_run: bool

    @property
    def turn(self) -> tuple[bool, int, str]:
        rule = RULES[self.finding.rule]
        return rule.level != "MUST", _BUILT_IN_TURN.index(SUITE_OF[rule.id]), rule.id

    @property
    def awkwardness(self) -> tuple[bool, bool, int, str]:
        """One that fails the run comes first, then one with a program, then a short one."""
        message = self.finding.message
        return not self.fails_the_run, PROGRAM_HEADING not in message, len(message), self.check_id


@dataclass(frozen=True)
class _Group:
    """The failures of one cause, or else of one rule."""

    cause: str
    failures: list[_Failed]

    @property
    def best(self) -> _Failed:
        return min(self.failures, key=lambda it: it.awkwardness)

    def __str__(self) -> str:
        rules = sorted({it.finding.rule for it in self.failures})
        checks = counted(len(self.failures), "check")
        if not self.cause:
            return f"{rules[0]}: {checks}"
        named = " ".join(rules) if len(rules) <= _MOST_RULES_NAMED else counted(len(rules), "rule")
        return f"{checks} of {named}: {self.cause}"


def _grouped(failures: list[_Failed]) -> list[_Group]:
    """In the order in which to mend them. A cause counts where it explains several rules."""
    names = Counter(f"`{it.finding.lacks}`" for it in failures if it.finding.lacks)
    lack = f"the implementation does not export {', '.join(it for it, _ in names.most_common())}"
    by_cause: dict[str, list[_Failed]] = defaultdict(list)
    for it in sorted(failures, key=lambda it: it.turn):
        by_cause[lack if it.finding.lacks else it.finding.cause].append(it)
    groups, by_rule = [], defaultdict(list)
    for cause, its in by_cause.items():
        if cause == lack or (cause and len({it.finding.rule for it in its}) > 1):
            groups.append(_Group(cause, its))
        else:
            for it in its:
                by_rule[it.finding.rule].append(it)
    groups += (_Group("", its) for its in by_rule.values())
    return sorted(groups, key=lambda group: group.failures[0].turn)


def _shown_of(groups: list[_Group]) -> list[_Failed]:
    """One for each cause, and one for each rule that no cause explains."""
    explained = {it.finding.rule for group in groups if group.cause for it in group.failures}
    return [it.best for it in groups if it.cause or it.best.finding.rule not in explained]


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 100, subsequent_indent="  ", break_on_hyphens=False)


class Showing:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(
        self, terminalreporter: "pytest.TerminalReporter"
    ) -> Generator[None]:
        """Around pytest's own summary, which sees only the failures that are shown."""
        terminal, stats = terminalreporter, terminalreporter.stats
        failed = stats.get("failed", [])
        failures = list(self._failures_in([*failed, *stats.get("xfailed", ())]))
        groups = _grouped(failures)
        shows_all = terminal.config.option.verbose > 0
        shown = failures if shows_all else _shown_of(groups)
        kept = {it.report for it in shown if it.fails_the_run}
        if terminal.config.option.tbstyle not in ("no", "line"):
            for it in (it for it in shown if not it.fails_the_run):
                terminal.write_sep("_", f"{it.check_id} (does not fail the run)", yellow=True)
                is_alone = sum(map(len, findings_in(it.report).values())) == 1
                terminal.write_line(it.report.longreprtext if is_alone else it.finding.message)
        if failed:
            hidden = {it.report for it in failures} - kept
            stats["failed"] = [it for it in failed if it not in hidden]
        try:
            yield
        finally:
            if failed:
                stats["failed"] = failed
        if more := len(failures) - len(shown):
            terminal.write_sep("=", f"{counted(more, 'more failure')}; -v shows all")
            for group in groups:
                if not set(group.failures) <= set(shown):
                    terminal.write_line(_wrapped(str(group)))
        if failed and len(groups) > 1:
            first = groups[0]
            subject = first.cause or f"{first.best.finding.rule} fails"
            terminal.write_line(_wrapped(f"Start here: {subject}"), bold=True)
            terminal.write_line(f"  {self._collection.settings.rerun(first.best.check_id)}")

    def _failures_in(self, reports: Iterable[pytest.TestReport]) -> Iterable[_Failed]:
        """Those that fail the run, and those of SHOULD rules, which pytest would not show."""
        for report in reports:
            for check_id, findings in findings_in(report).items():
                for found in findings:
                    excuse = self._collection.excuse(check_id, found)
                    if excuse in ("", as_a_should_rule(found.rule)):
                        yield _Failed(report, check_id, found, not excuse)

"""Gathers the results of a run, and takes the exit status from its verdict."""

from collections.abc import Iterable, Mapping

import pytest

from agentic_tck._checking.explanation import printable
from agentic_tck._checking.registry import Check
from agentic_tck._checking.retired import retirement_of, with_replacements
from agentic_tck._checking.runner import Finding
from agentic_tck._plugin.collection import BORROWING, FINDINGS, findings_in, node_id
from agentic_tck._plugin.reporting import publish
from agentic_tck._plugin.selection import Unbroken
from agentic_tck._report.model import Report, Run
from agentic_tck._report.terminal import write_summary
from agentic_tck._report.verdict import build_report, objections_to


class Judge:
    def __init__(
        self,
        run: Run,
        checks: list[Check],
        selected_rules: Iterable[str],
        known_failures: Mapping[str, str],
        hint: str,
    ) -> None:
        self._run, self._known_failures, self._hint = run, known_failures, hint
        self._checks = {node_id(check): check for check in checks}
        self._selected: set[str] = set()
        self._findings: dict[str, list[Finding]] = {}
        self._unbroken = Unbroken(selected_rules, with_replacements(known_failures))
        self._borrowed: dict[str, list[Finding]] = {}
        self._awaits_borrowed = False
        self._interrupted = False
        self._report: Report | None = None
        self._unwritten: str | None = None

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._select(item.nodeid for item in session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self._select(ids)

    def _select(self, node_ids: Iterable[str]) -> None:
        for key in node_ids:
            if key in self._checks:
                self._selected.add(self._checks[key].id)
            self._awaits_borrowed |= key == BORROWING

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        found_by = findings_in(report)
        if report.nodeid == BORROWING and hasattr(report, FINDINGS):
            self._borrowed, self._awaits_borrowed = self._borrowed or found_by, False
        check = self._checks.get(report.nodeid)
        if check is None:
            return
        findings = found_by.get(check.id, [])
        # A crashed worker, or another plugin's failure. One that retries renames the outcome.
        if not (findings or report.passed or report.skipped):
            findings = [Finding(check.rule, printable(report.longreprtext))]
        if findings or hasattr(report, FINDINGS):
            # The first failure stays, even if a new worker then passes the check.
            self._findings[check.id] = self._findings.get(check.id) or findings

    def pytest_keyboard_interrupt(self) -> None:
        self._interrupted = True

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        config = session.config
        all_ran = bool(self._findings) and self._selected <= self._findings.keys()
        self._report = build_report(
            self._run,
            self._checks.values(),
            self._findings,
            self._known_failures,
            finished=all_ran and not (self._interrupted or self._awaits_borrowed),
            borrowed=self._news_from_borrowed(),
        )
        try:
            publish(self._report, config.option, config.invocation_params.dir)
        except ValueError as error:
            self._unwritten = str(error)
        fails = self._unwritten or (objections_to(self._report) and not config.option.collectonly)
        # A run that pytest fails for its own reasons, a user's test for one, stays failed.
        if fails and not session.exitstatus:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _news_from_borrowed(self) -> dict[str, list[Finding]]:
        """The same under xdist, where a worker knows only of the failures that it found itself."""
        for check_id, findings in self._findings.items():
            self._unbroken.news_in(check_id, findings)
        return {it: self._unbroken.news_in(it, found) for it, found in self._borrowed.items()}

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        if self._report is not None and not terminalreporter.config.option.collectonly:
            write_summary(self._report, terminalreporter)
            if self._hint and self._report.blocking_rules:
                terminalreporter.write_line(self._hint, yellow=True)
        for retirement in filter(None, map(retirement_of, self._known_failures)):
            terminalreporter.write_line(f"WARNING: the known failure {retirement}", yellow=True)
        if self._unwritten:
            terminalreporter.write_line(f"ERROR: {self._unwritten}", red=True)

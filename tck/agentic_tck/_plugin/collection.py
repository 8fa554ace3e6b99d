"""The checks as pytest items, out of reach of the project's fixtures and file patterns."""

import gc
import re
import sys
from collections.abc import Generator, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import pytest

from agentic_tck._catalogue import RULES, SUITE_OF
from agentic_tck._checking.explanation import row
from agentic_tck._checking.registry import Check
from agentic_tck._checking.runner import Finding, run_check
from agentic_tck._checking.scene import Settings
from agentic_tck._plugin.hangs import LastResort
from agentic_tck._report.model import Run

FINDINGS = "tck_findings"
"""The attribute of a test report that carries findings, from an xdist worker too."""

# A project's `filterwarnings = error` or pytest-timeout limit must not change the verdict.
_OPT_OUTS = {"filterwarnings": "ignore", "timeout": 0}


def node_id(check: Check) -> str:
    return f"agentic-tck/{SUITE_OF[check.rule]}::{check.id}"


@dataclass(eq=False)
class Collection:
    checks: list[Check]
    implementation: object
    settings: Settings
    run: Run
    command: str
    last_resort: LastResort

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session):
            report.result[:0] = [
                SuiteCollector.from_parent(
                    collector,
                    name=suite,
                    nodeid=f"agentic-tck/{suite}",
                    path=collector.path / "agentic-tck" / suite,
                    checks=list(checks),
                    collection=self,
                )
                for suite, checks in groupby(self.checks, lambda check: SUITE_OF[check.rule])
            ]
        return report

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        # SCO-10's checks and Hypothesis collect garbage, and need not walk all that was imported.
        gc.freeze()
        session.config.add_cleanup(gc.unfreeze)

    def pytest_runtest_teardown(self, nextitem: pytest.Item | None) -> None:
        if not isinstance(nextitem, CheckItem):
            self.last_resort.cancel()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, CheckItem) and call.when == "call" and item.findings is not None:
            setattr(report, FINDINGS, [(found.rule, found.message) for found in item.findings])
            excuses = [self.excuse(item.check, found) for found in item.findings]
            if excuses and all(excuses):
                report.outcome = "skipped"
                report.wasxfail = "; ".join(excuses)
        return report

    def excuse(self, check: Check, finding: Finding) -> str:
        """Why this finding doesn't fail the run, if it doesn't."""
        if reason := self.settings.known_reason(finding.rule, check.id):
            return f"known failure: {reason}"
        if RULES[finding.rule].level == "SHOULD" and not self.run.strict:
            return f"{finding.rule} is a SHOULD rule"
        return ""


class SuiteCollector(pytest.Collector):
    def __init__(self, *, checks: list[Check], collection: Collection, **node: Any) -> None:
        super().__init__(**node)
        self.checks, self.collection = checks, collection
        registered = {re.split("[(:]", line)[0] for line in self.config.getini("markers")}
        for name in registered & _OPT_OUTS.keys():
            self.add_marker(getattr(pytest.mark, name)(_OPT_OUTS[name]))

    def collect(self) -> Iterator["CheckItem"]:
        for check in self.checks:
            yield CheckItem.from_parent(
                self, name=check.id, nodeid=node_id(check), check=check, collection=self.collection
            )


class CheckItem(pytest.Item):
    def __init__(self, *, check: Check, collection: Collection, **node: Any) -> None:
        super().__init__(**node)
        self.check, self.collection = check, collection
        self.findings: list[Finding] | None = None
        self.user_properties.append(("rule", check.rule))

    def runtest(self) -> None:
        # A failure stays, should another plugin run the check again until it passes.
        self.findings = self.findings or self._run_check()
        if self.findings:
            self.collection.last_resort.cancel()  # a debugger may be next
            pytest.fail(self._account_of(self.findings), pytrace=False)

    def _run_check(self) -> list[Finding]:
        collection = self.collection
        rerun = row("rerun", f"{collection.command} --tck-rule={self.check.rule}")
        collection.last_resort.postpone()
        findings = run_check(
            self.check, collection.implementation, collection.settings, self._show_progress
        )
        return [Finding(found.rule, f"{found.message}\n{rerun}") for found in findings]

    def _account_of(self, findings: list[Finding]) -> str:
        """What fails the run comes first, since pytest's summary shows only the first line."""
        excuses = {found: self.collection.excuse(self.check, found) for found in findings}
        blocking = [found.message for found in findings if not excuses[found]]
        if not blocking:
            return "\n\n".join(found.message for found in findings)
        others = [row("also", f"{it.rule} ({excuse})") for it, excuse in excuses.items() if excuse]
        return "\n".join(["\n\n".join(blocking), *others])

    def _show_progress(self, cases_run: int) -> None:
        self.collection.last_resort.postpone()
        line = f"\n{self.name}: {cases_run:,} of {self.collection.settings.examples:,} cases "
        # On standard error, which reaches the terminal from an xdist worker too.
        capture = self.config.pluginmanager.get_plugin("capturemanager")
        with capture.global_and_fixture_disabled() if capture else nullcontext():
            print(line, end="", file=sys.stderr, flush=True)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return str(excinfo.value) if self.findings else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

"""The checks as pytest items, out of reach of the project's fixtures and file patterns."""

import gc
import re
import sys
from collections.abc import Generator, Iterator
from contextlib import nullcontext
from dataclasses import astuple, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from agentic_tck._catalogue import RULES, SUITE_OF
from agentic_tck._checking.explanation import row
from agentic_tck._checking.registry import Check
from agentic_tck._checking.runner import Finding, run_check
from agentic_tck._checking.scene import Settings
from agentic_tck._plugin.hangs import LastResort
from agentic_tck._plugin.selection import Unbroken, may_charge
from agentic_tck._report.model import Run

FINDINGS = "tck_findings"
"""The attribute of a test report that carries findings, from an xdist worker too."""
BORROWING = "agentic-tck/selection::wide_checks_of_other_rules"
_MOST_BREAKDOWNS = 4

# A project's `filterwarnings = error` or pytest-timeout limit must not change the verdict.
_OPT_OUTS = {"filterwarnings": "ignore", "timeout": 0}


def node_id(check: Check) -> str:
    return f"agentic-tck/{SUITE_OF[check.rule]}::{check.id}"


@dataclass(eq=False)
class Collection:
    checks: list[Check]
    borrowed: list[Check]
    implementation: object
    settings: Settings
    run: Run
    command: str
    last_resort: LastResort

    def __post_init__(self) -> None:
        self.rules = frozenset(check.rule for check in self.checks)
        self.unbroken = Unbroken(self.rules, self.settings.known_failures)
        self._breakdowns = 0

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session):
            groups = {SUITE_OF[check.rule]: SuiteCollector for check in self.checks}
            if self.borrowed:
                groups["selection"] = BorrowingCollector
            report.result[:0] = [
                group.from_parent(
                    collector,
                    name=name,
                    nodeid=f"agentic-tck/{name}",
                    path=collector.path / "agentic-tck" / name,
                    collection=self,
                )
                for name, group in groups.items()
            ]
        return report

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        session.config.add_cleanup(gc.unfreeze)  # the runner freezes

    def pytest_runtest_teardown(self, nextitem: pytest.Item | None) -> None:
        if not isinstance(nextitem, KitItem):
            self.last_resort.cancel()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, KitItem) and call.when == "call" and item.findings is not None:
            plain = {it: list(map(astuple, found)) for it, found in item.findings.items()}
            setattr(report, FINDINGS, plain)
            excuses = item.excuses().values()
            if excuses and all(excuses):
                report.outcome = "skipped"
                report.wasxfail = "; ".join(excuses)
            self._breakdowns += any(it.unanswered == "broken" for it in item.excuses())
            if self._breakdowns >= _MOST_BREAKDOWNS:
                item.session.shouldfail = "the harness keeps breaking down"
        return report

    def excuse(self, check_id: str, finding: Finding) -> str:
        """Why this finding doesn't fail the run, if it doesn't."""
        if finding.unanswered == "broken":
            return ""
        if finding.is_advice:
            return "not judged, and only advice" if finding.unanswered else "advice"
        if finding.unanswered:  # the verdict fails the run where a skip keeps it from being given
            return "the harness skipped it" if finding.unanswered == "skipped" else ""
        if reason := self.settings.known_reason(finding.rule, check_id):
            return f"known failure: {reason}"
        if RULES[finding.rule].level == "SHOULD" and not self.run.strict:
            return f"{finding.rule} is a SHOULD rule"
        return ""


class SuiteCollector(pytest.Collector):
    def __init__(self, *, collection: Collection, **node: Any) -> None:
        super().__init__(**node)
        self.collection = collection
        registered = {re.split("[(:]", line)[0] for line in self.config.getini("markers")}
        for name in registered & _OPT_OUTS.keys():
            self.add_marker(getattr(pytest.mark, name)(_OPT_OUTS[name]))

    def collect(self) -> Iterator["KitItem"]:
        for check in self.collection.checks:
            if SUITE_OF[check.rule] == self.name:
                yield CheckItem.from_parent(
                    self,
                    name=check.id,
                    nodeid=node_id(check),
                    check=check,
                    collection=self.collection,
                )


class BorrowingCollector(SuiteCollector):
    def collect(self) -> Iterator["KitItem"]:
        name = BORROWING.partition("::")[2]
        yield BorrowingItem.from_parent(
            self, name=name, nodeid=BORROWING, collection=self.collection
        )


class KitItem(pytest.Item):
    def __init__(self, *, collection: Collection, **node: Any) -> None:
        super().__init__(**node)
        self.collection = collection
        self.findings: dict[str, list[Finding]] | None = None
        """By the id of the check that made them."""

    def find(self) -> dict[str, list[Finding]]:
        raise NotImplementedError

    def runtest(self) -> None:
        # A failure stays, should another plugin run the item again until it passes.
        if not self.excuses():
            self.findings = self.find()
        if self.excuses():
            self.collection.last_resort.cancel()  # a debugger may be next
            pytest.fail(self._account(), pytrace=False)

    def excuses(self) -> dict[Finding, str]:
        """Each finding, with its excuse or with none."""
        return {
            found: self.collection.excuse(check_id, found)
            for check_id, findings in (self.findings or {}).items()
            for found in findings
        }

    def run_check(self, check: Check, settings: Settings) -> list[Finding]:
        collection = self.collection
        collection.last_resort.postpone()
        progress = partial(self._show_progress, check)
        rerun = row("rerun", f"{collection.command} --tck-rule=")
        return [
            replace(found, message=f"{found.message}\n{rerun}{found.rule}")
            for found in run_check(check, collection.implementation, settings, progress)
        ]

    def _account(self) -> str:
        """What fails the run comes first, since pytest's summary shows only the first line."""
        excuses = self.excuses()
        blocking = [found.message for found, excuse in excuses.items() if not excuse]
        if not blocking:
            return "\n\n".join(found.message for found in excuses)
        others = [row("also", f"{it.rule} ({excuse})") for it, excuse in excuses.items() if excuse]
        return "\n".join(["\n\n".join(blocking), *others])

    def _show_progress(self, check: Check, cases_run: int) -> None:
        self.collection.last_resort.postpone()
        line = f"\n{check.id}: {cases_run:,} cases so far "
        # On standard error, which reaches the terminal from an xdist worker too.
        capture = self.config.pluginmanager.get_plugin("capturemanager")
        with capture.global_and_fixture_disabled() if capture else nullcontext():
            print(line, end="", file=sys.stderr, flush=True)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return str(excinfo.value) if self.excuses() else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class CheckItem(KitItem):
    def __init__(self, *, check: Check, **node: Any) -> None:
        super().__init__(**node)
        self.check = check
        self.user_properties.append(("rule", check.rule))

    def find(self) -> dict[str, list[Finding]]:
        findings = self.run_check(self.check, self.collection.settings)
        self.collection.unbroken.news_in(self.check.id, findings)
        return {self.check.id: findings}


class BorrowingItem(KitItem):
    """Runs the wide checks of other rules, for what they charge to the selected ones."""

    def find(self) -> dict[str, list[Finding]]:
        collection, unbroken = self.collection, self.collection.unbroken
        settings = replace(collection.settings, selected=collection.rules)
        findings = {}
        for check in collection.borrowed:
            if any(may_charge(check, rule) for rule in unbroken.rules) and (
                news := unbroken.news_in(check.id, self.run_check(check, settings))
            ):
                findings[check.id] = news
        return findings

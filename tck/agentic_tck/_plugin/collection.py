"""The checks as pytest items, out of reach of the project's fixtures and file patterns."""

import re
import sys
from collections.abc import Generator, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from agentic_tck._catalogue import RULES, SUITE_OF
from agentic_tck._checking.registry import Check
from agentic_tck._checking.runner import Finding, run_check
from agentic_tck._checking.scene import Scene, Settings, enter_scene
from agentic_tck._plugin.accounts import account_of, with_headline
from agentic_tck._plugin.guard import Guard
from agentic_tck._plugin.selection import Unbroken, may_charge
from agentic_tck._report.model import Run

FINDINGS = "tck_findings"
"""The attribute of a test report that carries findings, from an xdist worker too."""
BORROWING = "agentic-tck/selection::wide_checks_of_other_rules"
_MOST_BREAKDOWNS = 4

# A project's `filterwarnings = error`, pytest-timeout or pytest-socket must not change the verdict.
_OPT_OUTS: dict[str, list[Any]] = {
    "filterwarnings": ["ignore"],
    "timeout": [0],
    "enable_socket": [],
}


def node_id(check: Check) -> str:
    return f"agentic-tck/{SUITE_OF[check.rule]}::{check.id}"


def findings_in(report: pytest.TestReport) -> dict[str, list[Finding]]:
    """By the id of the check that made them."""
    carried = getattr(report, FINDINGS, {})
    return {check_id: [Finding(**it) for it in found] for check_id, found in carried.items()}


@dataclass(eq=False)
class Collection:
    checks: list[Check]
    rules: frozenset[str]
    """Those that are selected as a whole."""
    borrowed: list[Check]
    implementation: object
    settings: Settings
    run: Run
    guard: Guard

    def __post_init__(self) -> None:
        self.unbroken = Unbroken(self.rules, self.settings.known_failures)
        self._breakdowns = 0
        self._debugger: Any = None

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

    def pytest_collection(self, session: pytest.Session) -> None:
        if session.config.args:  # the project's own tests have no limit of ours
            self.guard.lift()

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """The quick checks come first, so that `-x` stops soon, and at a plain failure."""
        ours = {at: it for at, it in enumerate(items) if isinstance(it, CheckItem)}
        in_turn = sorted(ours.values(), key=lambda it: it.check.is_wide)
        for at, item in zip(ours, in_turn, strict=True):
            items[at] = item

    def pytest_runtest_teardown(self, item: pytest.Item, nextitem: pytest.Item | None) -> None:
        if item.config.args and not isinstance(nextitem, KitItem):
            self.guard.lift()

    def pytest_enter_pdb(self, pdb: Any) -> None:
        self.leave_if_the_debugger_has_quit()
        self._debugger = pdb

    def leave_if_the_debugger_has_quit(self) -> None:
        """At a `breakpoint()`, pytest's own exit is raised in the engine, and fails a check."""
        if self._debugger and self._debugger.quitting:
            enter_scene(Scene(self.implementation, self.settings))  # which ends a search
            pytest.exit("Quitting debugger")

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, KitItem) and call.when == "call" and item.findings is not None:
            plain = {
                check_id: [vars(it) | {"raised": None} for it in found]
                for check_id, found in item.findings.items()
            }
            setattr(report, FINDINGS, plain)
            for raised in [it.raised for it in item.shown() if it.raised is not None][:1]:
                call.excinfo = pytest.ExceptionInfo.from_exception(raised)  # for --pdb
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
            return as_a_should_rule(finding.rule)
        return ""


def as_a_should_rule(rule: str) -> str:
    return f"{rule} is a SHOULD rule"


class SuiteCollector(pytest.Collector):
    def __init__(self, *, collection: Collection, **node: Any) -> None:
        super().__init__(**node)
        self.collection = collection
        registered = {re.split("[(:]", line)[0] for line in self.config.getini("markers")}
        for name in registered & _OPT_OUTS.keys():
            self.add_marker(getattr(pytest.mark, name)(*_OPT_OUTS[name]))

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
        # A project's hooks take every item for a test function.
        self.fixturenames: list[str] = []
        self.funcargs: dict[str, object] = {}
        self.function, self.originalname = self.find, self.name.partition("[")[0]
        self.module, self.cls, self.instance = sys.modules[__name__], None, None

    def find(self) -> dict[str, list[Finding]]:
        raise NotImplementedError

    def runtest(self) -> None:
        try:
            # A failure stays, should another plugin run the item again until it passes.
            if not self.excuses():
                self.findings = self.find()
            self.collection.leave_if_the_debugger_has_quit()
            if shown := self.shown():
                excuses = self.excuses().items()
                others = [f"{it.rule} ({excuse})" for it, excuse in excuses if it not in shown]
                pytest.fail(account_of(shown, others, self.config), pytrace=False)
        finally:
            self.collection.guard.between_checks()

    def excuses(self) -> dict[Finding, str]:
        """Each finding, with its excuse or with none."""
        return {
            found: self.collection.excuse(check_id, found)
            for check_id, findings in (self.findings or {}).items()
            for found in findings
        }

    def shown(self) -> list[Finding]:
        """What fails the run, or else all."""
        excuses = self.excuses()
        return [found for found, excuse in excuses.items() if not excuse] or list(excuses)

    def run_check(self, check: Check, settings: Settings) -> list[Finding]:
        collection = self.collection
        collection.guard.during_check(check.id)
        progress = partial(self._show_progress, check)
        return run_check(check, collection.implementation, settings, progress)

    def _show_progress(self, check: Check, cases_run: int) -> None:
        self.collection.guard.during_check(check.id)
        if not check.is_wide:
            return
        line = f"\n{check.id}: {cases_run:,} cases so far "
        # On standard error, which reaches the terminal from an xdist worker too.
        capture = self.config.pluginmanager.get_plugin("capturemanager")
        with capture.global_and_fixture_disabled() if capture else nullcontext():
            print(line, end="", file=sys.stderr, flush=True)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if not (self.excuses() and excinfo.errisinstance(pytest.fail.Exception)):
            return super().repr_failure(excinfo, style)
        return with_headline(excinfo, self.shown()[0])

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class CheckItem(KitItem):
    def __init__(self, *, check: Check, **node: Any) -> None:
        super().__init__(**node)
        self.check = check
        # That family's schema has no properties here, and the name begins with the rule.
        if (
            not self.config.getoption("xmlpath", None)
            or self.config.getini("junit_family") != "xunit2"
        ):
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

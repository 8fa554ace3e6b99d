"""From the findings of checks to the statuses of rules and the verdict."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from agentic_tck._catalogue import RULES, SUITE_OF, applicable_suites
from agentic_tck._checking.registry import Check
from agentic_tck._checking.runner import Finding
from agentic_tck._report.model import CheckResult, Report, RuleResult, Run, Status, Verdict


def build_report(
    run: Run, checks: Iterable[Check], findings: Mapping[str, list[Finding]], finished: bool
) -> Report:
    """`checks` are all that apply; `findings` has an entry for each one that ran."""
    results: dict[str, list[CheckResult]] = defaultdict(list)
    for check in checks:
        if check.id not in findings:
            results[check.rule].append(CheckResult(id=check.id, status="not-run"))
        elif not findings[check.id]:
            results[check.rule].append(CheckResult(id=check.id, status="passed"))
        for found in findings.get(check.id, ()):
            results[found.rule].append(
                CheckResult(id=check.id, status="failed", message=found.message)
            )
    suites = applicable_suites(run.profile, run.implementation.capabilities)
    rules = tuple(
        RuleResult(
            id=rule.id,
            suite=SUITE_OF[rule.id],
            level=rule.level,
            status=_status(results[rule.id]) if SUITE_OF[rule.id] in suites else "not-applicable",
            checks=tuple(results[rule.id]),
        )
        for rule in RULES.values()
    )
    return Report(**dict(run), verdict=_verdict(rules, finished), rules=rules)


def _status(results: list[CheckResult]) -> Status:
    """The worst of them. A rule without checks has not been run."""
    statuses = {result.status for result in results}
    worst_first: tuple[Status, ...] = ("failed", "known-failure", "not-run", "passed")
    return next((status for status in worst_first if status in statuses), "not-run")


def _verdict(rules: Iterable[RuleResult], finished: bool) -> Verdict:
    deciding = [rule for rule in rules if rule.level == "MUST"]
    if any(rule.is_broken for rule in deciding):
        return "not-conformant"
    if not finished or any(rule.status == "not-run" for rule in deciding):
        return "incomplete"
    return "conformant"

"""From the findings of checks to the statuses of rules and the verdict."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from agentic_tck._catalogue import RULES, SUITE_OF, applicable_suites
from agentic_tck._checking.registry import Check
from agentic_tck._checking.retired import with_replacements
from agentic_tck._checking.runner import Finding
from agentic_tck._checking.scene import Settings
from agentic_tck._report.model import CheckResult, Report, RuleResult, Run, Status, Verdict


def build_report(
    run: Run,
    checks: Iterable[Check],
    findings: Mapping[str, list[Finding]],
    known_failures: Mapping[str, str],
    finished: bool,
    borrowed: Mapping[str, list[Finding]] | None = None,
) -> Report:
    """`checks` are all that apply; `findings` has an entry for each one that ran.

    `borrowed` has the findings of those that ran only for a selection of other rules.
    """
    reasons, is_cut = with_replacements(known_failures), run.examples < Settings.examples
    all_findings = {**(borrowed or {}), **findings}
    passed: set[str] = set()
    results: dict[str, list[CheckResult]] = defaultdict(list)
    for check in checks:
        if check.id not in findings:
            results[check.rule].append(CheckResult(id=check.id, status="not-run"))
        elif not findings[check.id]:
            results[check.rule].append(CheckResult(id=check.id, status="passed"))
            if not (is_cut and check.is_wide):
                passed.add(check.id)
        for found in all_findings.get(check.id, ()):
            reason = reasons.get(check.id) or reasons.get(found.rule)
            results[found.rule].append(
                CheckResult(
                    id=check.id,
                    status="known-failure" if reason else "failed",
                    message=found.message,
                    reason=reason,
                )
            )
    suites = applicable_suites(run.profile, run.implementation.capabilities)
    rules = tuple(
        RuleResult(
            id=rule.id,
            suite=SUITE_OF[rule.id],
            level=rule.level,
            status=status_of(results[rule.id]) if SUITE_OF[rule.id] in suites else "not-applicable",
            checks=tuple(results[rule.id]),
        )
        for rule in RULES.values()
    )
    if not is_cut:  # or else a known failure may hide in the examples that were left out
        passed |= {rule.id for rule in rules if rule.status == "passed"}
    return Report(
        **dict(run),
        verdict=verdict_of(rules, finished and not is_cut),
        finished=finished,
        cut=True if is_cut else None,
        stale_known_failures=tuple(entry for entry in known_failures if entry in passed),
        rules=rules,
    )


def unfinished_report(run: Run) -> Report:
    return build_report(run, (), {}, {}, finished=False)


def status_of(results: Iterable[CheckResult]) -> Status:
    """The worst of them. A rule without checks has not been run."""
    statuses = {result.status for result in results}
    worst_first: tuple[Status, ...] = ("failed", "known-failure", "not-run", "passed")
    return next((status for status in worst_first if status in statuses), "not-run")


def verdict_of(rules: Iterable[RuleResult], is_whole: bool) -> Verdict:
    deciding = [rule for rule in rules if rule.level == "MUST"]
    if any(rule.is_broken for rule in deciding):
        return "not-conformant"
    if not is_whole or any(rule.status == "not-run" for rule in deciding):
        return "incomplete"
    return "conformant"


def objections_to(report: Report) -> list[str]:
    """Why the run fails, even as a selection."""
    objections = [] if report.finished else ["the run did not finish"]
    if report.blocking_rules:
        objections.append(f"failed: {' '.join(rule.id for rule in report.blocking_rules)}")
    for entry in report.stale_known_failures:
        objections.append(f"{entry} passes now; take it out of the known failures")
    return objections


def rules_left_out(report: Report) -> list[str]:
    """The rules that could have failed the run, and of which some check did not run."""
    return [
        rule.id
        for rule in report.rules
        if (rule.level == "MUST" or report.strict)
        and "not-run" in (rule.status, *(check.status for check in rule.checks))
    ]


def rules_unknown_to(report: Report) -> list[str]:
    """Rules that apply today and that it lacks, as one from an older kit may."""
    suites = applicable_suites(report.profile, report.implementation.capabilities)
    listed = {(rule.id, rule.suite, rule.level) for rule in report.rules}
    return [
        rule.id
        for rule in RULES.values()
        if SUITE_OF[rule.id] in suites and (rule.id, SUITE_OF[rule.id], rule.level) not in listed
    ]

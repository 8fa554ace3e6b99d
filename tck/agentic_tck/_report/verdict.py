"""From the findings of checks to the statuses of rules and the verdict."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from agentic_tck._catalogue import RULES, SUITE_OF, LevelInProfile, applicable_rules, level_in
from agentic_tck._checking.registry import Check
from agentic_tck._checking.retired import with_replacements
from agentic_tck._checking.runner import Finding
from agentic_tck._checking.scene import Settings
from agentic_tck._report.model import (
    CheckResult,
    CheckStatus,
    Report,
    RuleResult,
    Run,
    Status,
    Verdict,
)

_WORST_FIRST: tuple[Status, ...] = (
    "failed", "known-failure", "advice", "not-run", "not-judged", "passed",
)  # fmt: skip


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
        own = CheckResult(id=check.id, status="not-run", advisory=check.is_advice or None)
        if check.id not in findings:
            results[check.rule].append(own)
        elif all(it.is_advice and not check.is_advice for it in findings[check.id]):
            results[check.rule].append(own.model_copy(update={"status": "passed"}))
            if not (is_cut and check.is_wide):
                passed.add(check.id)
        elif not check.is_wide and (other := findings[check.id][0].rule) != check.rule:
            hidden = f"It fails first on {other}, and so says nothing of {check.rule}."
            results[check.rule].append(
                CheckResult(id=check.id, status="not-judged", message=hidden, advisory=True)
            )
        for found in all_findings.get(check.id, ()):
            reason = reasons.get(check.id) or reasons.get(found.rule)
            results[found.rule].append(_result_of(check, found, reason))
            finished &= found.unanswered != "broken"
    applicable = applicable_rules(run.profile, run.implementation.capabilities)
    levels = {rule.id: level_in(run.profile, rule) for rule in RULES.values()}
    rules = tuple(
        RuleResult(
            id=rule,
            suite=SUITE_OF[rule],
            level=level,
            status=(
                status_of(level, results[rule], may_lack_checks=finished and run.format > 1)
                if rule in applicable
                else "not-applicable"
            ),
            checks=tuple(results[rule]),
        )
        for rule, level in levels.items()
    )
    if not is_cut:  # or else a known failure may hide in the examples that were left out
        passed |= {rule.id for rule in rules if rule.status == "passed"}
    return Report(
        **dict(run),
        verdict=verdict_of(rules, finished and not is_cut),
        finished=finished,
        cut=True if is_cut else None,
        stale_known_failures=stale_among(known_failures, passed),
        rules=rules,
    )


def unfinished_report(run: Run) -> Report:
    return build_report(run, (), {}, {}, finished=False)


def _result_of(check: Check, found: Finding, reason: str | None) -> CheckResult:
    """No known failure excuses a case that was not judged, and advice needs no excuse."""
    status: CheckStatus = "known-failure" if reason else "failed"
    if found.unanswered or found.is_advice:
        status, reason = "not-judged" if found.unanswered else "advice", None
    advisory = found.is_advice or None
    return CheckResult(
        id=check.id, status=status, message=found.message, reason=reason, advisory=advisory
    )


def status_of(
    level: LevelInProfile, results: Iterable[CheckResult], may_lack_checks: bool
) -> Status:
    """The worst of those that count. With none, the rule has not been run, or can't be judged."""
    statuses = {
        it.status
        for it in results
        if not (it.advisory and (level == "MUST" or it.status == "not-judged"))
    }
    worst = next((status for status in _WORST_FIRST if status in statuses), None)
    return worst or ("not-judged" if may_lack_checks else "not-run")


def verdict_of(rules: Iterable[RuleResult], is_whole: bool) -> Verdict:
    deciding = [rule for rule in rules if rule.level == "MUST"]
    if any(rule.is_broken for rule in deciding):
        return "not-conformant"
    if not is_whole or any(rule.status in ("not-run", "not-judged") for rule in deciding):
        return "incomplete"
    return "conformant"


def stale_among(entries: Collection[str], passed: Collection[str]) -> tuple[str, ...]:
    """A varied check leaves out its rule's listed cases, so it may pass for that reason alone."""
    thinned = {f"{it.split('/')[0]}/varied" for it in entries if "/" in it and it not in passed}
    return tuple(it for it in entries if it in passed and it not in thinned)


def objections_to(report: Report) -> list[str]:
    """Why the run fails, even as a selection."""
    objections = [] if report.finished else ["the run did not finish"]
    if report.blocking_rules:
        objections.append(f"failed: {' '.join(rule.id for rule in report.blocking_rules)}")
    if unjudged := rules_not_judged(report):
        objections.append(f"not judged: {' '.join(unjudged)}")
    for entry in report.stale_known_failures:
        objections.append(f"{entry} passes now; take it out of the known failures")
    return objections


def rules_not_judged(report: Report) -> list[str]:
    """Those with a deciding case that got no answer, or that alone keep a whole run incomplete."""
    is_undecided = report.verdict == "incomplete" and not rules_left_out(report)
    return [
        rule.id
        for rule in report.rules
        if (rule.level == "MUST" or (report.strict and rule.level == "SHOULD"))
        and (
            any(it.status == "not-judged" and not it.advisory for it in rule.checks)
            or (is_undecided and rule.status == "not-judged")
        )
    ]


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
    applicable = applicable_rules(report.profile, report.implementation.capabilities)
    listed = {(it.id, it.suite, it.level) for it in report.rules if it.status != "not-applicable"}
    return [
        rule.id
        for rule in RULES.values()
        if rule.id in applicable
        and (rule.id, SUITE_OF[rule.id], level_in(report.profile, rule)) not in listed
    ]

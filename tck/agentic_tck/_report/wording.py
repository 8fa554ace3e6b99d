"""What several renderings say, as plain text."""

from collections import Counter

from agentic_tck._catalogue import RULES, is_jakarta
from agentic_tck._checking.explanation import heading_of, printable
from agentic_tck._checking.scene import Settings
from agentic_tck._report.model import CheckResult, Report, RuleResult, Status, Tally

DISCLAIMER = (
    "agentic-tck checks an independent Python binding of Jakarta Agentic AI. "
    "This is no certification, by the Eclipse Foundation or anyone else."
)
UNFINISHED = "The run did not finish, so some checks have no result."
ADVICE = (
    "Only the cases that Jakarta's text demands decide this profile. "
    "A difference from this binding's own readings is shown as advice."
)
STALE = "These known failures pass now. Take them out of the file:"

STATUSES: tuple[Status, ...] = (
    "failed", "known-failure", "not-judged", "advice", "not-run", "passed", "not-applicable",
)  # fmt: skip
LOOKS = ("failed", "failed-should", *STATUSES[1:])
"""The statuses as a page tells them apart."""
WORDS = {
    "conformant": "Conformant",
    "not-conformant": "Not conformant",
    "incomplete": "Incomplete",
    "failed": "failed",
    "failed-should": "SHOULD not met",
    "known-failure": "known failure",
    "not-run": "not run",
    "not-judged": "not judged",
    "advice": "advice",
    "passed": "passed",
    "not-applicable": "not applicable",
}


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def score(tally: Tally) -> str:
    return str(tally) if tally.total else "–"


def settings_of(report: Report) -> dict[str, str]:
    return {
        "Profile": report.profile,
        "Capabilities": ", ".join(report.implementation.capabilities) or "none",
        "Strict": "yes" if report.strict else "no",
        "Seed": str(report.seed),
        "Examples": str(report.examples),
        "Kit version": report.kit_version,
    }


def details_of(report: Report) -> dict[str, str]:
    """What a harness said of the engine."""
    described = report.implementation
    return (
        {"language": described.language, **(described.details or {})} if described.language else {}
    )


def totals_of(report: Report) -> str:
    must, lesser = report.tally("MUST"), report.tally(report.lesser_level)
    return f"{must} MUST and {lesser} {report.lesser_level} rules passed"


def remarks_on_size(report: Report) -> list[str]:
    if report.examples >= Settings.examples:
        return []
    cases = counted(report.examples, "case")
    return [f"Each generated check was cut to {cases}, from the default {Settings.examples}."]


def remarks_on(report: Report) -> list[str]:
    """What the verdict alone would hide. None holds text from the report."""
    remarks = [] if report.finished else [UNFINISHED]
    if report.finished and (left_out := report.tally().counts["not-run"]):
        remarks.append(f"A selection left out checks of {counted(left_out, 'rule')}.")
    if report.strict and (failed := report.tally("SHOULD").counts["failed"]):
        remarks.append(f"The run is strict, so it fails on {counted(failed, 'SHOULD rule')}.")
    if unjudged := report.tally().counts["not-judged"]:
        remarks.append(f"{counted(unjudged, 'rule')} could not be judged.")
    if is_jakarta(report.profile):
        remarks.append(ADVICE)
    elif report.implementation.language:
        remarks.append("Through a harness, only the checks that are made of cases can run.")
    return remarks + remarks_on_size(report)


def rule_text(rule_id: str) -> str:
    """With Markdown's code spans, as in the catalogue."""
    known = RULES.get(rule_id)
    return " ".join(known.text.split()) if known else "This version of the kit lacks the rule."


def look_of(rule: RuleResult) -> str:
    return "failed-should" if rule.status == "failed" and rule.level != "MUST" else rule.status


def looks_in(report: Report, suite: str | None = None) -> Counter[str]:
    return Counter(look_of(rule) for rule in report.rules if suite in (None, rule.suite))


def worst_first(report: Report) -> list[RuleResult]:
    """The rules by status, and a broken MUST before a broken SHOULD."""
    return sorted(
        report.rules, key=lambda r: (STATUSES.index(r.status), r.is_broken and r.level != "MUST")
    )


def failures_of(rule: RuleResult) -> list[CheckResult]:
    """New failures before known ones."""
    return [c for status in ("failed", "known-failure") for c in rule.checks if c.status == status]


def asides_of(rule: RuleResult, status: str) -> list[CheckResult]:
    """Its advice, or its checks that were not judged."""
    return [check for check in rule.checks if check.status == status]


def reasons_of(rule: RuleResult) -> list[str]:
    return list(dict.fromkeys(check.reason for check in rule.checks if check.reason))


def reproduction(rule: RuleResult, check: CheckResult) -> str:
    """The message without the rule's text, which a page shows once for all its failures."""
    level = "ADVICE" if check.advisory else ""
    heading = heading_of(RULES[rule.id], level) if rule.id in RULES else ""
    return printable((check.message or "").removeprefix(heading).strip("\n"))

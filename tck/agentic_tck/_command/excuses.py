"""Chooses the known failures with which a run passes."""

import re
from collections.abc import Mapping

from agentic_tck._catalogue import RULES, SUITES
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.retired import REPLACED, WITHDRAWN, with_replacements
from agentic_tck._report.model import CheckResult, Report
from agentic_tck._report.verdict import rules_not_judged, stale_among
from agentic_tck._report.wording import failures_of, one_line

_MOST_CHECKS = 3
"""Where more of a rule's checks fail, or all of them, the rule is listed in their place."""
_LONGEST_SIDE = 70
_SIDES = re.compile(r"^expected  (.*)(?:\n .*)*\ngot {7}(.*)", re.MULTILINE)


def obstacle_in(report: Report) -> str | None:
    """Why no file can make this run pass."""
    if not report.finished:
        return "it did not finish; run it to its end, without -x or --maxfail"
    if unjudged := rules_not_judged(report):
        return f"no entry excuses a rule that was not judged: {' '.join(unjudged)}"
    return None


def is_selection(report: Report) -> bool:
    return any(check.status == "not-run" for rule in report.rules for check in rule.checks)


def excuses_for(report: Report, written: Mapping[str, str]) -> dict[str, str]:
    """The reason for each entry: those of `written` that still hold, then the new ones."""
    is_wide = {check.id: check.is_wide for check in checks_of(SUITES)}
    failures = _failures_in(report)
    current = with_replacements(written)
    gone = {*REPLACED, *WITHDRAWN, *stale_among(current, _passed(report, is_wide))}
    entries = {it: why for it, why in current.items() if it not in gone}
    reasons, is_part = dict(entries), is_selection(report)
    has_news = any(it.status == "failed" for found in failures.values() for it in found)
    wholly_broken = {it.id for it in report.rules if len(failures_of(it)) == len(it.checks)}

    def add(entry: str, rule: str, failure: CheckResult) -> None:
        entries.setdefault(entry, reasons.get(rule) or failure.reason or _summary_of(failure))

    for rule, found in failures.items():
        stored = [it for it in found if not is_wide.get(it.id)]
        if is_part and len(stored) < len(found):
            add(rule, rule, found[0])  # or else the selection searches on in other rules' checks
        elif not stored and has_news:
            # A listed failure is not shrunk, so it may be charged elsewhere and leave this stale.
            entries.pop(rule, None)
        unlisted = [it for it in stored if not entries.keys() & {rule, it.id}]
        is_unknown = any(it.id not in is_wide for it in unlisted)  # as from a newer kit
        if len(unlisted) > _MOST_CHECKS or is_unknown or (unlisted and rule in wholly_broken):
            add(rule, rule, unlisted[0])
        else:
            for failure in unlisted:
                add(failure.id, rule, failure)

    # A wide check stops at its first new failure. Once that is listed it goes on, and may charge
    # any rule, so only its own id is sure to excuse it.
    if any(it.status != "not-applicable" and it.id not in entries for it in report.rules):
        for rule, found in failures.items():
            for failure in found:
                if is_wide.get(failure.id) and (failure.status == "failed" or rule not in entries):
                    add(failure.id, rule, failure)
    return entries


def _failures_in(report: Report) -> dict[str, list[CheckResult]]:
    """By rule, under today's ids."""
    failures = {}
    for rule in report.rules:
        found = [
            it.model_copy(update={"id": REPLACED.get(it.id, it.id)})
            for it in failures_of(rule)
            if it.id not in WITHDRAWN
        ]
        if found and rule.id not in RULES:
            raise ValueError(f"the report names {rule.id}, which this kit lacks: upgrade it")
        if found:
            failures[rule.id] = found
    return failures


def _passed(report: Report, is_wide: Mapping[str, bool]) -> set[str]:
    """In a run with fewer examples, a failure may hide in those that were left out."""
    checks = (check for rule in report.rules for check in rule.checks if check.status == "passed")
    passed = {it.id for it in checks if not (report.cut and is_wide.get(it.id))}
    return passed | {it.id for it in report.rules if it.status == "passed" and not report.cut}


def _summary_of(failure: CheckResult) -> str:
    message = (failure.message or "").strip()
    if sides := _SIDES.search(message):
        return f"expected {_brief(sides[1])}, got {_brief(sides[2])}"
    return _brief(message.partition("\n")[0]) or "it fails"


def _brief(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= _LONGEST_SIDE else f"{text[:_LONGEST_SIDE]}..."

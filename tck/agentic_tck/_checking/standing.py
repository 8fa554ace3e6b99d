"""Which cases decide a Jakarta profile, which are advice, and which checks a run has."""

from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from typing import Literal

from agentic_tck._cases.family import Case, Expectation, family_named
from agentic_tck._catalogue import RULES
from agentic_tck._checking.registry import Check
from agentic_tck._drivers.driver import Unstateable

Standing = Literal["decides", "advice", "absent"]


def standing_of(case: Case, expectation: Expectation, rule: str = "") -> Standing:
    """`rule` is that of its check. The engine plays no part, so no engine can pick its cases."""
    rules = [RULES[it] for it in {*expectation.rules, *filter(None, [rule])}]
    if not all(it.in_java for it in rules):
        return "absent"
    try:
        import_module(f"agentic_tck._drivers.java.{case.family}").render(case)
    except Unstateable:
        return "absent"
    return "advice" if readings_in(expectation, rule) else "decides"


def standings_of(case: Case, rule: str) -> dict[Standing, Expectation]:
    """A case may decide by Jakarta's part of its expectation, and be advice by the whole."""
    family = family_named(case.family)
    whole = family.expectation_of(case)
    narrow = family.narrowed(whole)
    standing = standing_of(case, narrow, rule)
    if standing != "decides":
        return {standing: whole}
    return {"decides": narrow, "advice": whole} if readings_in(whole, rule) else {"decides": whole}


def readings_in(expectation: Expectation, rule: str = "") -> list[str]:
    """What it rests on beyond Jakarta's text."""
    uncited = {it for it in (*expectation.rules, *filter(None, [rule])) if not RULES[it].cites}
    return sorted(uncited | expectation.ours)


def citations_of(case: Case, rule: str) -> tuple[str, ...]:
    """The sections by which it decides, with that of `rule` first. Mere advice has none."""
    expectation = standings_of(case, rule).get("decides")
    if expectation is None:
        return ()
    return tuple(dict.fromkeys(RULES[it].cites for it in (rule, *sorted(expectation.rules))))


def with_cases(checks: Iterable[Check]) -> list[Check]:
    """Those that can reach an engine in another process."""
    return [check for check in checks if check.cases or check.is_wide]


def for_jakarta(checks: Iterable[Check]) -> list[Check]:
    """Those with a case that is for Java, and the varied ones of the rules that can decide."""
    kept: list[Check] = []
    deciding: set[str] = set()
    for check in with_cases(checks):
        standings = {
            standing
            for it in (check.cases() if check.cases and RULES[check.rule].in_java else ())
            for standing in standings_of(it, check.rule)
        }
        if "decides" in standings:
            deciding.add(f"{check.rule}/varied")  # it comes after the rule's stored cases
        if "decides" in standings or check.id in deciding:
            kept.append(check)
        elif "advice" in standings:
            kept.append(replace(check, is_advice=True))
    return kept

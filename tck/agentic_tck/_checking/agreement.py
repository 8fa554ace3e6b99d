"""Runs stored cases as they are, and picks the rule to charge for one that fails."""

from collections.abc import Collection, Iterable
from contextlib import suppress

from agentic_tck._cases.family import (
    Case,
    Difference,
    Expectation,
    family_named,
)
from agentic_tck._catalogue import SUITE_OF
from agentic_tck._checking.failures import failure_of, least_of, silence_on
from agentic_tck._checking.reaching import difference_in
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.scene import current_scene
from agentic_tck._checking.standing import Standing, standings_of
from agentic_tck._drivers.driver import HarnessError, Skipped, Unanswered


def expect_agreement(*cases: Case) -> None:
    """Advice comes last, and so hides no failure."""
    scene = current_scene()
    if not scene.settings.is_jakarta:
        stored = [(it, family_named(it.family).expectation_of(it)) for it in cases]
        return _up_to_a_failure(stored, ())
    standings = [(it, standings_of(it, scene.rule)) for it in cases]
    for wanted in ("decides", "advice"):
        chosen = ((case, its[wanted]) for case, its in standings if wanted in its)
        _up_to_a_failure(chosen, ("decides", wanted))
    return None


def _up_to_a_failure(
    stored: Iterable[tuple[Case, Expectation]], explaining: Collection[Standing]
) -> None:
    scene = current_scene()
    for case, expectation in stored:
        try:
            difference = difference_in(case, expectation, scene.rule)
            if difference:
                rule = _charged(case, difference, explaining) if explaining else scene.rule
                raise failure_of(*least_of(case, expectation, difference), rule)
        except Unanswered as reason:
            raise silence_on(case, expectation, reason) from None


def _charged(case: Case, difference: Difference, explaining: Collection[Standing]) -> str:
    scene = current_scene()
    own, other = scene.rule, difference.rule
    # Where overlapping histories mix, which of their rules shows first is down to the threads.
    is_blamed = family_named(case.family).blame(case, difference) == own
    if SUITE_OF[other] not in scene.settings.suites or (
        is_blamed and SUITE_OF[other] == SUITE_OF[own]
    ):
        return own
    return other if fails_its_own_cases(other, explaining) else own


def fails_its_own_cases(rule: str, standings: Collection[Standing]) -> bool:
    """Under a Jakarta profile, such a rule explains a failure that begins with it."""
    scene = current_scene()
    own = (it for it in checks_of(scene.settings.suites) if it.rule == rule and it.cases)
    for case in (case for check in own if check.cases for case in check.cases()):
        for expectation in (it for of, it in standings_of(case, rule).items() if of in standings):
            with suppress(Skipped, HarnessError):
                difference = difference_in(case, expectation, rule)
                if difference and difference.rule == rule:
                    return True
    return False

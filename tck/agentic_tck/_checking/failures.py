"""What a case that differs, or gets no answer, leaves for the reader."""

import time
from contextlib import suppress

from agentic_tck._cases.family import (
    Case,
    Difference,
    Expectation,
    Undecided,
    family_named,
)
from agentic_tck._catalogue import RULES
from agentic_tck._checking.reaching import difference_in, source_of
from agentic_tck._checking.scene import CheckFailed, Silence, current_scene
from agentic_tck._checking.standing import readings_in
from agentic_tck._drivers.driver import Driver, HarnessBroke, HarnessError, Skipped, Unanswered

_UNANSWERED: dict[type[Unanswered], tuple[Silence, str]] = {
    Skipped: ("skipped", "the harness skipped the case"),
    HarnessError: ("error", "the harness could not run the case"),
    HarnessBroke: ("broken", "the harness broke down"),
}


def failure_of(
    case: Case, expectation: Expectation, difference: Difference, rule: str
) -> CheckFailed:
    current_scene().program = lambda: source_of(case, expectation, difference)
    failure = CheckFailed(
        difference.expected, difference.got, difference.about, rule, difference.crash
    )
    failure.raised = difference.raised
    return _with_standing(failure, expectation, rule)


def least_of(
    case: Case, expectation: Expectation, difference: Difference
) -> tuple[Case, Expectation, Difference]:
    """Of a stored case, the first of a few excerpts that fails in the same way."""
    scene, family = current_scene(), family_named(case.family)
    is_slow = time.monotonic() - scene.started > scene.patience / 10
    if is_slow or scene.settings.is_jakarta or isinstance(scene.implementation, Driver):
        return case, expectation, difference
    for excerpt in family.excerpts(case, difference):
        with suppress(Undecided):
            wanted = family.expectation_of(excerpt)
            found = difference_in(excerpt, wanted, scene.rule)
            if found and _gist(found) == _gist(difference):
                return excerpt, wanted, found
    return case, expectation, difference


def _gist(difference: Difference) -> tuple[str, ...]:
    return difference.rule, difference.expected, difference.crash


def silence_on(case: Case, expectation: Expectation, reason: Unanswered) -> CheckFailed:
    is_skipped = isinstance(reason, Skipped)
    current_scene().program = lambda: "" if is_skipped else source_of(case, expectation)
    kind, wording = _UNANSWERED[type(reason)]
    failure = CheckFailed("an observation", f"{wording}: {reason}")
    failure.unanswered = kind
    return _with_standing(failure, expectation, current_scene().rule)


def _with_standing(failure: CheckFailed, expectation: Expectation, rule: str) -> CheckFailed:
    scene = current_scene()
    if scene.settings.is_jakarta:
        failure.readings = "; ".join(readings_in(expectation, scene.rule))
        failure.cites = "" if failure.readings else RULES[rule].cites
    return failure

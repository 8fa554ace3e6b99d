"""What a case that differs, or gets no answer, leaves for the reader."""

from agentic_tck._cases.family import (
    Case,
    Difference,
    Expectation,
)
from agentic_tck._catalogue import RULES
from agentic_tck._checking.reaching import source_of
from agentic_tck._checking.scene import CheckFailed, Silence, current_scene
from agentic_tck._checking.standing import readings_in
from agentic_tck._drivers.driver import HarnessBroke, HarnessError, Skipped, Unanswered

_UNANSWERED: dict[type[Unanswered], tuple[Silence, str]] = {
    Skipped: ("skipped", "the harness skipped the case"),
    HarnessError: ("error", "the harness could not run the case"),
    HarnessBroke: ("broken", "the harness broke down"),
}


def failure_of(
    case: Case, expectation: Expectation, difference: Difference, rule: str
) -> CheckFailed:
    current_scene().program = lambda: source_of(case)
    failure = CheckFailed(
        difference.expected, difference.got, difference.about, rule, difference.crash
    )
    failure.raised = difference.raised
    return _with_standing(failure, expectation, rule)


def silence_on(case: Case, expectation: Expectation, reason: Unanswered) -> CheckFailed:
    current_scene().program = lambda: "" if isinstance(reason, Skipped) else source_of(case)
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

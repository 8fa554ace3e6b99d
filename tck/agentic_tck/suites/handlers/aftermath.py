"""What follows a failure, when the handler returns, raises or is absent."""

from agentic_tck._cases.workflows.form import (
    Bean,
    Constraint,
    Ending,
    Kind,
    Object,
    Parameter,
    Phase,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    KINDS,
    action,
    agent,
    decision,
    handler,
    making,
    optional,
    outcome,
    phase,
    pings,
    producing,
    raising,
    reaching,
    returning,
    trigger,
    workflow,
)
from agentic_tck._cases.workflows.world import INTERRUPTIONS
from agentic_tck._checking.cases import Cases, case
from agentic_tck.suites.handlers._failing import (
    ACTION,
    AWKWARD_ERRORS,
    EVERY_PHASE,
    ONE_OF_EACH_KIND,
    failing_at,
    up_to,
)

_CATCH_ALL = handler("Exception", name="catch_all")
_ON_OTHER = handler("OtherTrouble", name="on_other")
_RAISES_AGAIN = handler("Trouble", Ending(reraises=True))


def _revising(kind: Kind) -> Phase:
    """It would have returned a note."""
    return phase(kind, "revise", raising(), returns=Parameter("Note"))


@case("EXC-03", place={label: it for label, it in EVERY_PHASE.items() if label != "outcome"})
def the_workflow_goes_on_when_the_handler_returns(place: int) -> WorkflowCase:
    return workflow(*failing_at(place), handler())


@case("EXC-03", kind=KINDS[:3], ending={"outcome": [outcome()], "no-outcome": []})
def with_no_step_left_the_outcome_follows(kind: Kind, ending: list[Phase]) -> WorkflowCase:
    return reaching(phase(kind, "stumble", raising()), *ending, handler())


@case("EXC-03", kind=KINDS[:3])
def a_failed_phase_adds_nothing_to_the_state(kind: Kind) -> WorkflowCase:
    finish = outcome(Parameter("Note", has_default=True), optional("Trouble"))
    return reaching(_revising(kind), finish, handler())


@case("EXC-03", kind=["decision", "action"])
def the_state_outlives_a_failure_and_still_grows(kind: Kind) -> WorkflowCase:
    steps = _revising(kind), producing("action", "Receipt")
    return workflow(producing("trigger"), *steps, outcome("Note", "Receipt"), handler())


@case("EXC-03", place={"trigger": 0, "decision": 1})
def a_type_error_from_the_body_does_not_end_the_workflow(place: int) -> WorkflowCase:
    return workflow(*failing_at(place, raising("TypeError")), _CATCH_ALL)


@case("EXC-04", steps={"steps": [decision(), action()], "no-steps": []})
def a_handled_failure_of_the_outcome_ends_the_workflow(steps: list[Phase]) -> WorkflowCase:
    return reaching(*steps, outcome(raising()), handler())


@case("EXC-04")
def the_outcome_may_fail_after_an_earlier_failure() -> WorkflowCase:
    return reaching(action(raising()), outcome(raising()), handler())


@case("EXC-05", place=EVERY_PHASE)
def a_handler_that_raises_the_same_exception_stops_the_workflow(place: int) -> WorkflowCase:
    return workflow(*failing_at(place), _RAISES_AGAIN)


@case("EXC-05", place=ONE_OF_EACH_KIND)
def a_handler_that_raises_a_new_exception_stops_the_workflow(place: int) -> WorkflowCase:
    return workflow(*failing_at(place), handler("Trouble", raising("OtherTrouble")))


@case("EXC-05", error={it: AWKWARD_ERRORS[it] for it in ("TypeError", "StopIteration", "falsy")})
def whatever_a_handler_raises_comes_out(error: str) -> WorkflowCase:
    recover = handler("Trouble", raising(error, cause="Trouble"))
    return reaching(action(raising()), outcome(), recover)


@case(
    "EXC-06",
    place=ONE_OF_EACH_KIND,
    error={"other-handler": "OtherTrouble", "catch-all": "KeyError"},
    only=lambda place, error: place == ACTION or error == "OtherTrouble",
)
def a_failure_of_a_handler_goes_to_no_handler(place: int, error: str) -> WorkflowCase:
    return workflow(*failing_at(place), handler("Trouble", raising(error)), _ON_OTHER, _CATCH_ALL)


@case("EXC-06")
def an_exception_raised_again_does_not_go_to_a_wider_handler() -> WorkflowCase:
    return reaching(action(raising()), _RAISES_AGAIN, _CATCH_ALL)


@case("EXC-06", place=ONE_OF_EACH_KIND)
def a_failure_to_resolve_a_handler_goes_to_no_handler(place: int) -> Cases:
    handlers = handler("Trouble", "Note"), handler("ResolutionException", name="idle"), _CATCH_ALL
    twin = workflow(*up_to(place), *handlers, Bean("Note"))
    return [twin, workflow(*failing_at(place), *handlers)]


@case("EXC-06", needs="validation")
def a_violation_in_a_handler_goes_to_no_handler() -> Cases:
    recover = handler("Trouble", Parameter("int", constraints=(Constraint("gt", 0),)))
    handlers = recover, handler("ConstraintViolationException", name="idle"), _CATCH_ALL
    starts = trigger(returning(1)), trigger(returning(0))
    return [workflow(start, action(raising()), outcome(), *handlers) for start in starts]


@case("EXC-06", needs="validation")
def a_handler_whose_exception_is_invalid_is_not_passed_over() -> Cases:
    firsts = (Parameter("Trouble", constraints=(Constraint("not_labelled", it),)) for it in "ab")
    return [reaching(action(raising(), name="b"), handler(first=it), _CATCH_ALL) for it in firsts]


@case(
    "EXC-07",
    place=EVERY_PHASE,
    handlers={"no-handler": [], "no-match": [_ON_OTHER, handler("DeepTrouble")]},
    only=lambda place, handlers: not handlers or place in ONE_OF_EACH_KIND.values(),
)
def an_unhandled_exception_comes_out_of_fire(place: int, handlers: list[Phase]) -> WorkflowCase:
    return workflow(*failing_at(place), *handlers)


@case("EXC-07", error=AWKWARD_ERRORS)
def no_class_of_exception_is_wrapped_or_lost(error: str) -> WorkflowCase:
    handled = "KeyError" if error == "ExceptionGroup" else "Trouble"  # a group holds a KeyError
    return reaching(action(raising(error)), outcome(), handler(handled))


@case("EXC-07")
def a_handler_for_the_cause_is_no_match() -> WorkflowCase:
    return workflow(trigger(raising("OtherTrouble", cause="Trouble")), outcome(), handler())


@case("EXC-07")
def a_handled_failure_does_not_excuse_the_next() -> WorkflowCase:
    return workflow(trigger(raising()), action(raising("OtherTrouble")), outcome(), handler())


@case("EXC-07")
def an_unhandled_exception_ends_only_its_own_workflow() -> WorkflowCase:
    shared = agent(trigger(raising(when="fail")), outcome("Ping"), scope="application")
    return workflow(shared, *pings("fail", "pass"))


def _past_the_catch_all(place: int, error: str) -> Cases:
    twin = workflow(*up_to(place), _CATCH_ALL)
    return [twin, workflow(*failing_at(place, raising(error)), _CATCH_ALL)]


@case("EXC-11", place=ONE_OF_EACH_KIND)
def a_base_exception_goes_to_no_handler(place: int) -> Cases:
    return _past_the_catch_all(place, "Interruption")


@case("EXC-11", error=INTERRUPTIONS)
def the_built_in_interruptions_come_out_of_fire(error: str) -> Cases:
    return _past_the_catch_all(ACTION, error)


@case("EXC-11")
def a_base_exception_from_a_handler_comes_out_of_fire() -> WorkflowCase:
    return workflow(trigger(raising()), outcome(), handler("Exception", raising("Interruption")))


@case(
    "EXC-13",
    returned={
        "false": returning(False),
        "failed-result": returning(success=False),
        "exception": making("Trouble", label="kept"),
    },
    place={"decision": 1, "action": ACTION},
    only=lambda returned, place: place != ACTION or returned.literal is False,
)
def what_a_handler_returns_does_not_stop_the_workflow(returned: Ending, place: int) -> WorkflowCase:
    phases = *failing_at(place, raising(label="kept")), handler("Trouble", returned)
    return workflow(*phases, objects=(Object("Trouble", "kept"),), assumes=("EXC-13",))


@case("EXC-13", success={"object": None, "details": True}, kind=["decision", "action"])
def what_a_handler_returns_does_not_enter_the_state(success: bool | None, kind: Kind) -> Cases:
    phases = producing("trigger"), _revising(kind), outcome("Note")
    recover = handler("Trouble", making("Note", success=success))
    return workflow(*phases, recover, assumes=("EXC-13",))


@case("EXC-14", place={"first-decision": 1, "later-decision": 3})
def an_unresolved_decision_ends_the_workflow(place: int) -> Cases:
    phases = *failing_at(place, "Note"), _CATCH_ALL
    return [workflow(*phases, *beans, assumes=("EXC-14",)) for beans in ([Bean("Note")], [])]


@case("EXC-14")
def an_unresolved_last_decision_skips_the_outcome() -> WorkflowCase:
    return reaching(decision("Note"), outcome(), _CATCH_ALL, assumes=("EXC-14",))

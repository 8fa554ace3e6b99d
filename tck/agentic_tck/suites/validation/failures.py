"""Where a violation goes, and what runs after it."""

from typing import Any

from agentic_tck._cases.workflows.form import (
    Bean,
    Constraint,
    Effect,
    Parameter,
    Phase,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    action,
    agent,
    decision,
    handler,
    having,
    making,
    outcome,
    pings,
    raising,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case
from agentic_tck.suites.validation._guards import (
    NOT_BAD,
    POSITIVE,
    VALID_ORDER,
    constrained,
    guarded,
    literals,
    record,
    with_orders,
)

VIOLATION = "ConstraintViolationException"
RECOVER = handler(VIOLATION)
GATES = ("trigger", "decision")
KINDS = (*GATES, "action", "outcome")
GUARDS = {"constraint": constrained("Order", NOT_BAD), "valid": VALID_ORDER}


def flow(kind: Any, guard: Parameter = GUARDS["constraint"]) -> list[Phase]:
    """A guarded phase, with a step of each kind after it where there can be one."""
    later = [action(name="pay"), decision(name="review")] * (kind != "outcome")
    return [*guarded(kind, guard), *later]


def good_then_bad(*phases: Phase, **more: Any) -> WorkflowCase:
    return with_orders(list(phases), record("dataclass"), **more)


@case(
    "VAL-04",
    kind=KINDS,
    handles={"own-class": VIOLATION, "exception": "Exception"},
    only=lambda kind, handles: handles == VIOLATION or kind == "trigger",
)
def goes_to_a_matching_handler(kind: Any, handles: str) -> WorkflowCase:
    return workflow(*guarded(kind, POSITIVE), handler(handles), *literals("int", 1, 0), event="int")


@case("VAL-04", kind=KINDS)
def comes_out_of_fire_with_no_matching_handler(kind: str) -> WorkflowCase:
    return good_then_bad(*flow(kind), *[outcome()] * (kind != "outcome"), handler("Trouble"))


@case("VAL-04", kind=GATES)
def a_handler_may_raise_instead(kind: Any) -> WorkflowCase:
    return good_then_bad(*guarded(kind, GUARDS["constraint"]), having(RECOVER, raising()))


@case("VAL-04", guard=GUARDS)
def goes_on_after_an_action(guard: Parameter) -> WorkflowCase:
    return good_then_bad(*flow("action", guard), outcome(), RECOVER)


@case("VAL-04")
def goes_on_after_each_of_two_actions() -> WorkflowCase:
    steps = (action(POSITIVE, making("Note"), name=name) for name in ("reserve", "pay"))
    phases = trigger(making("Note")), *steps, outcome("Note"), having(RECOVER, "int")
    return workflow(*phases, *literals("int", 0), event="int")


@case("VAL-05", kind=GATES, guard=GUARDS)
def no_later_step_runs(kind: str, guard: Parameter) -> WorkflowCase:
    return good_then_bad(*flow(kind, guard), outcome(), RECOVER)


@case("VAL-05")
def at_a_later_decision() -> WorkflowCase:
    reserve = action(constrained("int", Constraint("gt", 1)), name="reserve")
    steps = decision(name="admit"), reserve, decision(POSITIVE), action()
    return workflow(trigger(), *steps, RECOVER, *literals("int", 1, 0), event="int")


@case("VAL-05")
def in_a_later_parameter_of_the_trigger() -> list[WorkflowCase]:
    phases = trigger(constrained("Note", NOT_BAD)), action(), RECOVER
    return [workflow(*phases, Bean("Note", label=it)) for it in ("good", "bad")]


@case("VAL-05", kind=GATES)
def the_next_workflow_is_not_stopped(kind: Any) -> WorkflowCase:
    shared = agent(*guarded(kind, POSITIVE), action(), RECOVER, event="int", scope="application")
    return workflow(shared, *literals("int", 0, 1, 0))


@case("VAL-05", kind=GATES)
def a_violation_from_the_body_is_not_its_own(kind: str) -> WorkflowCase:
    inner = agent(
        trigger(name="inner", first=constrained("Pong", NOT_BAD)), name="Inner", event="Pong"
    )
    firing = Effect("fire", "Pong", label="bad")
    gates = (having(it, firing) if it.kind == kind else it for it in (trigger(), decision()))
    return workflow(inner, *gates, action(), RECOVER, *pings("first"))


@case("VAL-07", kind=GATES)
def the_outcome_is_skipped(kind: str) -> WorkflowCase:
    return good_then_bad(*flow(kind), outcome(), RECOVER, assumes=("VAL-07",))


@case("VAL-07")
def the_outcome_is_skipped_with_no_step_before_it() -> WorkflowCase:
    phases = trigger(first=POSITIVE), outcome(), RECOVER
    return workflow(*phases, *literals("int", 1, 0), event="int", assumes=("VAL-07",))

"""Constraints on a phase's parameters."""

from dataclasses import replace
from typing import Any

from agentic_tck._cases.workflows.form import (
    Bean,
    Constraint,
    Interceptor,
    Kind,
    Object,
    Parameter,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    KINDS,
    action,
    agent,
    handler,
    phase,
    pings,
    raising,
    returning,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case
from agentic_tck.suites.validation._guards import (
    ABOVE_ZERO,
    ANNOTATED_TYPES,
    FIELDS,
    NOT_BAD,
    POSITIVE,
    Boundary,
    boundary,
    constrained,
    guarded,
    literals,
)

AT_LEAST_ONE, AT_MOST_THREE = Constraint("ge", 1), Constraint("le", 3)
ONE_TO_THREE = constrained("int", AT_LEAST_ONE, AT_MOST_THREE)
ABOVE_FIVE = constrained("int", Constraint("gt", 5))


def both_sides(it: Boundary, kind: Kind = "action", **more: Any) -> WorkflowCase:
    events = literals(it.of.type, *it.values)
    return workflow(*guarded(kind, it.of), *events, event=it.of.type, **more)


@case("VAL-01", it=ANNOTATED_TYPES | FIELDS)
def both_sides_of_a_constraint(it: Boundary) -> WorkflowCase:
    return both_sides(it)


@case(
    "VAL-01",
    kind=[kind for kind in KINDS if kind != "action"],
    it={"gt": ANNOTATED_TYPES["gt"], "field-pattern": FIELDS["field-pattern"]},
)
def in_every_kind_of_phase(kind: Kind, it: Boundary) -> WorkflowCase:
    return both_sides(it, kind)


@case(
    "VAL-01",
    it={
        "float": boundary("gt", 0.5, 0.75, 0.5, 0.25),
        "float-multiple": boundary("multiple_of", 0.5, 1.5, 0.0, -2.0, 1.25, 0.125),
        "float-step": boundary("multiple_of", 2.0, 4, 0, -6, 3, -1),
        "list": boundary("min_length", 1, (0,), ()),
        "field-on-a-list": boundary("max_length", 0, (), (0,), by_field=True),
        "plain-class": None,
    },
)
def on_other_types(it: Boundary | None) -> WorkflowCase:
    if it:
        return both_sides(it)
    return workflow(*guarded("action", constrained("Ping", NOT_BAD)), *pings("good", "bad"))


@case(
    "VAL-01",
    parameter={
        "annotated-types": ONE_TO_THREE,
        "one-field": replace(ONE_TO_THREE, written="Annotated[int, Field(ge=1, le=3)]"),
        "mixed": constrained("int", replace(AT_LEAST_ONE, by_field=True), AT_MOST_THREE),
        "two-predicates": constrained("int", Constraint("differs", 0), Constraint("differs", 4)),
        "among-other-metadata": replace(
            ONE_TO_THREE, written='Annotated[int, "doc", Ge(1), 7, Le(3), Field(description="doc")]'
        ),
    },
)
def each_of_several_constraints(parameter: Parameter) -> WorkflowCase:
    return both_sides(Boundary(parameter, (1, 3, 0, 4)))


@case(
    "VAL-01",
    parameter={
        "alias-annotated-again": replace(
            POSITIVE, written='Annotated[Annotated[int, Gt(0)], "doc"]'
        ),
        "or-none-outside": replace(POSITIVE, optional=True),
        "or-none-inside": replace(POSITIVE, optional=True, spelling="none-inside"),
    },
)
def however_it_is_spelled(parameter: Parameter) -> WorkflowCase:
    return both_sides(Boundary(parameter, (1, 0)))


@case("VAL-01")
def under_postponed_annotations() -> WorkflowCase:
    return both_sides(FIELDS["field-gt"], is_postponed=True)


@case(
    "VAL-01",
    parameter={
        "none-outside": constrained("int", ABOVE_ZERO, optional=True),
        "none-inside": constrained(
            "int", Constraint("differs"), optional=True, spelling="none-inside"
        ),
        "default": constrained("str", Constraint("max_length", 1), has_default=True),
    },
)
def a_fallback_is_not_checked(parameter: Parameter) -> WorkflowCase:
    return workflow(trigger(), action(parameter))


@case("VAL-01", place={"first": 0, "last": 2})
def on_each_parameter(place: int) -> WorkflowCase:
    subject = action(*(ABOVE_FIVE if at == place else POSITIVE for at in range(3)))
    return workflow(trigger(), subject, *literals("int", 6, 5), event="int")


@case("VAL-01", kind=("action", "decision"))
def on_the_latest_value_in_the_state(kind: Kind) -> WorkflowCase:
    # The earlier value is valid, and a constraint must not make the engine fall back on it.
    success = True if kind == "decision" else None
    endings = returning(2, when="good", success=success), returning(0, success=success)
    parse = phase(kind, "parse", *endings)
    return workflow(trigger(returning(1)), parse, action(POSITIVE), *pings("good", "bad"))


@case("VAL-01", kind=("trigger", "action"))
def on_a_bean(kind: Kind) -> list[WorkflowCase]:
    phases = *[trigger()] * (kind != "trigger"), phase(kind, "read", constrained("Note", NOT_BAD))
    return [workflow(*phases, Bean("Note", label=it)) for it in ("good", "bad")]


@case("VAL-01")
def on_the_exception_of_a_handler() -> WorkflowCase:
    return workflow(
        trigger(raising("DeepTrouble", when="grave", label="bad"), raising("DeepTrouble")),
        handler(first=constrained("Trouble", NOT_BAD)),
        *pings("mild", "grave"),
        objects=(Object("DeepTrouble", "bad"),),
    )


@case("VAL-01")
def afresh_in_each_workflow() -> WorkflowCase:
    shared = agent(trigger(first=POSITIVE), event="int", scope="application")
    return workflow(shared, *literals("int", 1, 0, 2, 0))


@case("VAL-01")
def only_in_the_phase_that_declares_it() -> WorkflowCase:
    steps = action("int", name="free"), action(ABOVE_FIVE, name="strict")
    return workflow(trigger(first=POSITIVE), *steps, *literals("int", 6, 5), event="int")


@case("VAL-01")
def in_an_inherited_and_intercepted_phase() -> WorkflowCase:
    start = trigger(first=POSITIVE, interceptors=(Interceptor(),))
    base = agent(start, name="Base", event="int", is_agent=False)
    return workflow(base, agent(bases=("Base",), event="int"), *literals("int", 1, 0))

"""The first two sources of an argument: the event and the state."""

from agentic_tck._cases.workflows.form import (
    Bean,
    Class,
    Ending,
    Event,
    Kind,
    Object,
    Parameter,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    FALSY,
    LATER_KINDS,
    PRODUCERS,
    UNTESTABLE,
    Part,
    action,
    asking,
    decision,
    handler,
    making,
    optional,
    outcome,
    pings,
    producing,
    raising,
    reaching,
    returning,
    trigger,
    type_of,
    workflow,
)
from agentic_tck._checking.cases import case


@case("RES-01", kind=LATER_KINDS)
def every_phase_can_take_the_event(kind: Kind) -> WorkflowCase:
    return reaching(asking(kind, "LoudPing", "Ping"), Event("LoudPing", "fired"))


@case(
    "RES-01",
    event={
        "falsy": Event("FalsyPing", "fired"),
        "text": Event("str", "fired", "hello"),
        "zero": Event("int", "fired", 0),
        "dict": Event("dict", "fired"),
    },
)
def any_object_can_be_the_event(event: Event) -> WorkflowCase:
    return reaching(action(event.type), event, event=event.type)


@case("RES-01")
def a_parameter_of_class_object_gets_the_event() -> WorkflowCase:
    return workflow(producing("trigger"), action("object"))


@case("RES-01")
def each_workflow_gets_its_own_event() -> WorkflowCase:
    return reaching(action("Ping"), Event("Ping", "first"), Event("LoudPing", "second"))


@case("RES-02", producer=["trigger", "action"], kind=LATER_KINDS)
def a_result_reaches_a_later_phase(producer: str, kind: Kind) -> WorkflowCase:
    return reaching(producing(producer, "UrgentNote"), asking(kind, "UrgentNote", "Note"))


@case("RES-02", declared={"base-class": "Note", "object": "object", "undeclared": None})
def the_class_of_the_value_counts_not_the_declared_one(declared: str | None) -> WorkflowCase:
    make = action(making("UrgentNote"), returns=declared and Parameter(declared))
    return reaching(make, outcome("UrgentNote"))


@case(
    "RES-02",
    producer=["trigger", "action"],
    made={**FALSY, "false": returning(False)},
    only=lambda producer, made: producer == "action" or type_of(made) == "int",
)
def falsy_return(producer: str, made: Ending) -> WorkflowCase:
    return reaching(producing(producer, made), action(type_of(made)))


_OBJECTS = {"tuple": making("tuple"), "exception": making("Trouble"), "class": making("type")}


@case("RES-02", made={**UNTESTABLE, "true": returning(True), **_OBJECTS})
def a_result_is_kept_as_it_is(made: Ending) -> WorkflowCase:
    return reaching(producing("action", made), outcome(type_of(made)))


@case("RES-02")
def a_result_stays_for_every_later_phase() -> WorkflowCase:
    steps = action("Note", making("Receipt")), decision("Note")
    return workflow(producing("trigger"), *steps, outcome("Note", "Receipt"))


@case("RES-02", wanted={"required": "Note", "optional": optional("Note")})
def returning_none_hides_nothing(wanted: Part) -> WorkflowCase:
    return workflow(producing("trigger"), action(returns=optional("Note")), outcome(wanted))


@case("RES-02")
def classes_of_one_name_are_told_apart() -> WorkflowCase:
    namesake = Class("Namesake", shown_as="Note")
    return workflow(producing("trigger"), action(making("Namesake")), outcome("Note"), namesake)


@case("RES-03", kind=LATER_KINDS)
def the_latest_wins_in_every_phase(kind: Kind) -> WorkflowCase:
    return reaching(producing("trigger"), producing("action", "UrgentNote"), asking(kind, "Note"))


@case("RES-03", older=PRODUCERS, newer=PRODUCERS[1:], only=lambda older, newer: older != newer)
def the_latest_wins_whoever_made_it(older: str, newer: str) -> WorkflowCase:
    return reaching(producing(older), producing(newer), outcome("Note"))


@case(
    "RES-03",
    notes={
        "subclass-first": ["UrgentNote", "Note"],
        "base-again": ["Note", "UrgentNote", "Note"],
        "subclass-again": ["UrgentNote", "Note", "UrgentNote"],
        "same-object-again": ["kept", "UrgentNote", "kept"],
        "equal-objects": ["EqualNote", "EqualNote"],
        "falsy-last": ["Note", "FalsyNote"],
    },
)
def the_latest_wins_whatever_came_before(notes: list[str]) -> WorkflowCase:
    made = [making("Note", label=it) if it == "kept" else making(it) for it in notes]
    steps = [producing("action", it, f"make_{at}") for at, it in enumerate(made)]
    equal = [Class("EqualNote", ("Note",), traits=("equal",))] * ("EqualNote" in notes)
    kept = (Object("Note", "kept"),) * ("kept" in notes)
    return reaching(*steps, outcome("Note"), *equal, objects=kept)


@case("RES-03")
def a_later_value_that_does_not_match_hides_nothing() -> WorkflowCase:
    return workflow(producing("trigger", "UrgentNote"), producing("action"), outcome("UrgentNote"))


@case("RES-03", kind=["decision", "action"])
def taking_a_value_does_not_make_it_the_latest(kind: Kind) -> WorkflowCase:
    steps = producing("trigger", "UrgentNote"), producing("action"), asking(kind, "UrgentNote")
    return workflow(*steps, outcome("Note"))


@case("RES-03")
def each_phase_gets_the_latest_so_far() -> WorkflowCase:
    steps = [action("Note", making("Note"), name=name) for name in ("revise", "sign")]
    return workflow(producing("trigger"), *steps, outcome("Note"))


@case(
    "RES-04",
    kind=LATER_KINDS,
    producer=PRODUCERS,
    only=lambda kind, producer: kind == "outcome" or producer == "trigger",
)
def the_event_wins_over_the_state(kind: Kind, producer: str) -> WorkflowCase:
    return reaching(producing(producer, "Ping"), asking(kind, "Ping"))


@case("RES-04", event={"subclass": "LoudPing", "falsy": "FalsyPing"})
def the_event_wins_over_a_value_of_exactly_the_class(event: str) -> WorkflowCase:
    return workflow(producing("trigger", "Ping"), action("Ping"), Event(event, "fired"))


@case("RES-04")
def the_state_serves_a_parameter_that_the_event_does_not_match() -> WorkflowCase:
    start = trigger(making("LoudPing"), returns=Parameter("Ping"))
    return workflow(start, action("LoudPing", "Ping"))


@case("RES-04")
def the_event_still_wins_after_a_handled_failure() -> WorkflowCase:
    return workflow(producing("trigger", "Ping"), decision(raising()), outcome("Ping"), handler())


@case("RES-08")
def a_phase_is_resolved_afresh_in_each_workflow() -> WorkflowCase:
    start = trigger(making("Note", when="second"))
    events = *pings("first", "second"), Event("Note", "third")
    return workflow(start, action("Note"), Bean("Note"), *events, event="object")

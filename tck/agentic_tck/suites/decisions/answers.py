"""What a decision's return value does."""

from dataclasses import replace
from functools import partial

from agentic_tck._cases.workflows.form import Class, Ending, Kind, Parameter, Phase, WorkflowCase
from agentic_tck._cases.workflows.parts import (
    FALSY,
    LATER_KINDS,
    UNTESTABLE,
    action,
    agent,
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
from agentic_tck._checking.cases import Cases, case, store
from agentic_tck.suites._heirs import base, heir

BOOL, RESULT, MAYBE = Parameter("bool"), Parameter("Result"), optional("Note")
PLACES = {"first": 0, "middle": 1, "last": 2}
MIDDLE = PLACES["middle"]
STOPS = {
    "false": decision(returning(False), returns=BOOL),
    "none": decision(returning(None), returns=MAYBE),
    "failed-result": decision(returning(success=False), returns=RESULT),
}
_LOOK_ALIKE = Class("LookAlike", looks_failed=True, shown_as="Result")


def _around(step: Phase, place: int, *wanted: str, assumes: tuple[str, ...] = ()) -> WorkflowCase:
    """With `step` before, between or after two actions."""
    steps = [action(name="prepare"), action(name="deliver")]
    steps.insert(place, step)
    classes = [_LOOK_ALIKE] * (_LOOK_ALIKE.name in wanted)
    return reaching(*steps, outcome(*wanted), *classes, assumes=assumes)


def _store_answers(check: str, everywhere: dict[str, Phase], once: dict[str, Phase]) -> None:
    """A check for each decision: at every place, or only in the middle."""
    for label, step in (everywhere | once).items():
        for where in PLACES if label in everywhere else ["middle"]:
            make = partial(_around, step, PLACES[where])
            store(f"{check}[{label},{where}]", check.partition("/")[0], make)


def _declaring(answer: Ending, **declared: Parameter | None) -> dict[str, Phase]:
    return {label: decision(answer, returns=it) for label, it in declared.items()}


_store_answers(
    "DEC-01/true_proceeds", {"declared": decision(returns=BOOL)}, {"undeclared": decision()}
)
_store_answers(
    "DEC-02/false_stops",
    {"declared": STOPS["false"]},
    _declaring(returning(False), undeclared=None, object=Parameter("object")),
)
_store_answers(
    "DEC-03/a_successful_result_proceeds",
    {
        "no-details": decision(returning(success=True), returns=RESULT),
        "details": decision(making("Note", success=True), returns=RESULT),
        "false-details": decision(returning(False, success=True), returns=RESULT),
    },
    {"undeclared": decision(returning(success=True))},
)
_store_answers(
    "DEC-04/a_failed_result_stops",
    {
        "no-details": STOPS["failed-result"],
        "details": decision(making("Note", success=False), returns=RESULT),
    },
    {"undeclared": decision(returning(True, success=False))},
)
_store_answers(
    "DEC-07/none_stops",
    {"optional": STOPS["none"]},
    _declaring(returning(None), undeclared=None, bool=BOOL, result=RESULT),
)


@case("DEC-02")
def false_stops_at_a_later_decision() -> WorkflowCase:
    return reaching(decision(name="screen"), STOPS["false"], action(), outcome())


@case("DEC-05", details={"object": making("Note"), **FALSY, "false": returning(False)})
def details_enter_the_state(details: Ending) -> WorkflowCase:
    return reaching(producing("details", details), outcome(type_of(details)))


@case("DEC-05", kind=LATER_KINDS)
def details_reach_every_phase_by_their_class_or_a_base(kind: Kind) -> WorkflowCase:
    return reaching(
        producing("details", "UrgentNote"), action(), asking(kind, "UrgentNote", "Note")
    )


@case("DEC-05")
def the_details_of_every_decision_are_kept() -> Cases:
    steps = producing("details"), producing("details", "Receipt"), decision(returning(success=True))
    outcomes = outcome("Note", "Receipt"), outcome(MAYBE, optional("Receipt"))
    return [reaching(*steps, it) for it in outcomes]


@case(
    "DEC-06",
    made={
        "object": making("Note"),
        "one": returning(1),
        "the-word-false": returning("false"),
        "pair-with-false": making("tuple"),
        "exception": making("Trouble"),
    },
    place=PLACES,
    only=lambda made, place: type_of(made) in ("Note", "int") or place == MIDDLE,
)
def any_other_object_proceeds_and_enters_the_state(made: Ending, place: int) -> WorkflowCase:
    return _around(producing("decision", made), place, type_of(made))


@case(
    "DEC-06",
    declared={
        "undeclared": None,
        "optional": MAYBE,
        "union-with-bool": Parameter("bool", also=("Note",)),
    },
)
def an_object_enters_under_its_own_class_whatever_is_declared(declared: Parameter | None) -> Cases:
    return reaching(decision(making("UrgentNote"), returns=declared), action("UrgentNote", "Note"))


@case("DEC-08", made={**FALSY, "look-alike": making(_LOOK_ALIKE.name)}, place=PLACES)
def truthiness_plays_no_part(made: Ending, place: int) -> WorkflowCase:
    return _around(producing("decision", made), place, type_of(made))


@case("DEC-08", made=UNTESTABLE)
def an_answer_is_neither_tested_nor_compared(made: Ending) -> WorkflowCase:
    return _around(producing("decision", made), MIDDLE, type_of(made))


@case("DEC-09", stop=STOPS, place=PLACES)
def a_stop_at_any_decision_skips_the_rest_and_calls_no_handler(stop: Phase, place: int) -> Cases:
    gates = [decision(name="screen"), decision(name="approve")]
    gates.insert(place, stop)
    steps = gates[0], action(name="prepare"), *gates[1:], action(name="deliver")
    return reaching(*steps, outcome(), handler("Exception"))


@case("DEC-09", stop=STOPS)
def a_stop_after_a_handled_failure_skips_the_rest(stop: Phase) -> WorkflowCase:
    steps = action(raising()), stop, action(name="deliver")
    return reaching(*steps, outcome(), handler("Exception"))


@case("DEC-09")
def skipped_phases_need_no_arguments() -> WorkflowCase:
    return reaching(STOPS["none"], action("Note"), outcome("Note"))


@case("DEC-09")
def a_stop_ends_only_its_own_workflow() -> WorkflowCase:
    gate = decision(returning(False, when="stop"), returning(False, when="halt"))
    shared = agent(trigger(), gate, outcome("Ping"), scope="application")
    return workflow(shared, *pings("stop", "go", "halt", "resume"))


@case("DEC-10", stop=STOPS)
def a_trigger_cannot_stop_the_workflow(stop: Phase) -> WorkflowCase:
    return workflow(replace(stop, kind="trigger", name="start"), decision(), action(), outcome())


@case(
    "DEC-10",
    stop=STOPS,
    place=PLACES,
    only=lambda stop, place: stop is STOPS["false"] or place == MIDDLE,
)
def an_action_cannot_stop_the_workflow(stop: Phase, place: int) -> WorkflowCase:
    steps = [decision(name="screen"), decision(name="approve")]
    steps.insert(place, replace(stop, kind="action", name="act"))
    return reaching(*steps, outcome())


@case("DEC-10", stop=STOPS, needs="lifecycle")
def an_action_that_overrides_a_decision_cannot_stop(stop: Phase) -> WorkflowCase:
    override = replace(stop, kind="action", name="act", method=stop.name)
    return workflow(base(trigger(), decision()), heir(override, outcome()))


@case(
    "DEC-11",
    earlier={"int": returning(7), "false": returning(False)},
    declared={"declared": BOOL, "undeclared": None},
    only=lambda earlier, declared: earlier.literal or declared,
)
def true_hides_no_earlier_value(earlier: Ending, declared: Parameter | None) -> WorkflowCase:
    steps = producing("action", earlier), decision(returns=declared)
    return reaching(*steps, outcome(type_of(earlier)), assumes=("DEC-11",))


@case("DEC-11")
def true_is_no_source() -> WorkflowCase:
    return reaching(decision(returns=BOOL), action(optional("bool")), assumes=("DEC-11",))


def _refused(answer: Ending, place: int = 0, declared: Parameter = BOOL) -> Cases:
    steps = decision(returns=declared), decision(answer, returns=declared)
    return [_around(step, place, assumes=("DEC-12",)) for step in steps]


@case(
    "DEC-12",
    answer={
        "zero": returning(0),
        "one": returning(1),
        "object": making("Note"),
        "array-false": making("FalsyNote"),
    },
)
def a_bool_decision_may_return_nothing_else(answer: Ending) -> Cases:
    return _refused(answer)


@case("DEC-12", place=PLACES)
def empty_text_is_refused_at_any_step(place: int) -> Cases:
    return _refused(returning(""), place)


@case("DEC-12", success={"successful": True, "failed": False})
def a_result_is_refused_too(success: bool) -> Cases:
    return _refused(returning(success=success))


@case("DEC-12")
def a_string_annotation_counts() -> Cases:
    return _refused(returning(""), declared=Parameter("bool", spelling="quoted"))


@case(
    "DEC-12",
    step={
        "optional-bool": decision(returning(""), returns=Parameter("str", written="bool | None")),
        "action": action(returning(""), returns=Parameter("str", written="bool")),
    },
)
def only_a_decision_declared_exactly_bool_is_held_to_it(step: Phase) -> WorkflowCase:
    return reaching(step, outcome(), assumes=("DEC-12",))

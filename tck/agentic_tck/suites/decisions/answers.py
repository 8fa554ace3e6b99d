"""What a decision's return value does."""

from dataclasses import dataclass
from typing import Any

from agentic_tck._checking.samples import Note, Ping, Receipt, Trouble, UrgentNote
from agentic_tck._checking.toolkit import (
    Trace,
    call,
    check,
    deployed,
    expect_that,
    fire,
    impl,
    raises,
)
from agentic_tck.suites._odd_values import FALSY, UNTESTABLE, FalsyNote
from agentic_tck.suites._sketches import (
    LATER_KINDS,
    Phase,
    Sketch,
    action,
    asking,
    decision,
    handler,
    outcome,
    producing,
    trigger,
)

Answer = tuple[str, str]
"""What a phase returns and its return annotation, both as source."""

FIRST, MIDDLE, LAST = range(3)
PLACES = {"first": FIRST, "middle": MIDDLE, "last": LAST}
STOPS = {
    "false": ("False", "bool"),
    "none": ("None", "Note | None"),
    "failed-result": ("impl.Result(False)", "impl.Result"),
}


@dataclass
class Result:
    """Has the name and the fields of the implementation's class, and is not that class."""

    success: bool
    details: object = None

    def __repr__(self) -> str:
        return f"<another class named Result: success={self.success}, details={self.details}>"


def around(step: Phase, place: int) -> list[Phase]:
    """A workflow with `step` before, between or after two actions."""
    steps = [action("prepare"), action("deliver")]
    steps.insert(place, step)
    return [trigger(), *steps, outcome()]


def expect_proceeds(answer: Answer, place: int) -> None:
    phases = around(decision().returning(*answer), place)
    Sketch(*phases).fire().expect(*(phase.name for phase in phases))


def expect_stops(answer: Answer, place: int) -> None:
    phases = around(decision().returning(*answer), place)
    Sketch(*phases).fire().expect(*(phase.name for phase in phases[: place + 1]), "decide")


def expect_proceeds_with(value: object, place: int) -> None:
    *phases, finish = around(decision().returning("answer", "Answer"), place)
    sketch = Sketch(*phases, finish.taking("value: Answer"), Answer=type(value), answer=value)
    sketch.fire().expect(*(phase.name for phase in phases), "finish")
    sketch.expect_given("finish", value=value)


@check(
    "DEC-01",
    declared={"declared": "bool", "undeclared": ""},
    place=PLACES,
    only=lambda declared, place: declared == "bool" or place == MIDDLE,
)
def true_proceeds(declared: str, place: int) -> None:
    expect_proceeds(("True", declared), place)


@check(
    "DEC-02",
    declared={"declared": "bool", "undeclared": "", "object": "object"},
    place=PLACES,
    only=lambda declared, place: declared == "bool" or place == MIDDLE,
)
def false_stops(declared: str, place: int) -> None:
    expect_stops(("False", declared), place)


@check(
    "DEC-03",
    answer={
        "no-details": ("impl.Result(True)", "impl.Result"),
        "details": ("impl.Result(True, Note())", "impl.Result"),
        "false-details": ("impl.Result(True, False)", "impl.Result"),
        "undeclared": ("impl.Result(success=True, details=None)", ""),
    },
    place=PLACES,
    only=lambda answer, place: answer[1] or place == MIDDLE,
)
def a_successful_result_proceeds(answer: Answer, place: int) -> None:
    expect_proceeds(answer, place)


@check(
    "DEC-04",
    answer={
        "no-details": ("impl.Result(False)", "impl.Result"),
        "details": ("impl.Result(False, Note())", "impl.Result"),
        "undeclared": ("impl.Result(success=False, details=True)", ""),
    },
    place=PLACES,
    only=lambda answer, place: answer[1] or place == MIDDLE,
)
def a_failed_result_stops(answer: Answer, place: int) -> None:
    expect_stops(answer, place)


def after_a_decision(answer: Answer) -> Sketch:
    """A workflow whose second decision gives this answer."""
    second = decision("decide_again").returning(*answer)
    return Sketch(trigger(), decision(), second, action(), outcome()).fire()


@check("DEC-01")
def true_proceeds_to_another_decision() -> None:
    after_a_decision(("True", "bool")).expect("start", "decide", "decide_again", "act", "finish")


@check("DEC-02")
def false_stops_at_a_later_decision() -> None:
    after_a_decision(("False", "bool")).expect("start", "decide", "decide_again")


@check("DEC-06")
def the_object_of_every_decision_is_kept() -> None:
    note, receipt = Note(), Receipt()
    earlier = producing("decision", "note"), producing("decision", "receipt", "Receipt")
    phases = asking("outcome", "first: Note, second: Receipt", *earlier)
    Sketch(*phases, note=note, receipt=receipt).fire().expect_given(first=note, second=receipt)


@check("DEC-05", details={"object": Note("details"), **FALSY, "false": False})
def details_enter_the_state(details: object) -> None:
    phases = asking("outcome", "value: Details", producing("details", "details", name="decide"))
    Sketch(*phases, Details=type(details), details=details).fire().expect_given(value=details)


@check("DEC-05", kind=LATER_KINDS)
def details_reach_every_phase_by_their_class_or_a_base(kind: str) -> None:
    details = UrgentNote("details")
    earlier = producing("details", "details", name="decide"), action()
    sketch = Sketch(*asking(kind, "own: UrgentNote, base: Note", *earlier), details=details)
    sketch.fire().expect_given(own=details, base=details)


@check("DEC-05")
def details_that_are_a_result_enter_the_state() -> None:
    details = impl.Result(False, Note("second opinion"))
    answer = impl.Result(True, details)
    decide = decision().returning("answer", "impl.Result")
    phases = asking("outcome", "value: Details | None", decide)
    got = Sketch(*phases, Details=type(details), answer=answer).fire().trace.only("ask", "value")
    # The decision's own Result may enter the state too, and would then hide its details.
    wanted = "the details, or the Result that holds them"
    expect_that(got is details or got is answer, wanted, got, "what ask() gets for `value`")


@check("DEC-05")
def the_details_of_every_decision_are_kept() -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

        @impl.decision
        def screen(self) -> impl.Result:
            return impl.Result(True, Note("screened"))

        @impl.decision
        def approve(self) -> impl.Result:
            return impl.Result(True, Receipt("approved"))

        @impl.decision
        def confirm(self) -> impl.Result:
            return impl.Result(True, None)

        @impl.outcome
        def finish(self, note: Note | None, receipt: Receipt | None) -> None:
            trace()

    fire(Sample)
    trace.expect(call("finish", note=Note("screened"), receipt=Receipt("approved")))


@check(
    "DEC-06",
    value={
        "object": Note("answer"),
        "one": 1,
        "the-word-false": "false",
        "pair-with-false": (False, Note()),
        "exception": Trouble("returned, not raised"),
    },
    place=PLACES,
    only=lambda value, place: isinstance(value, Note | int) or place == MIDDLE,
)
def any_other_object_proceeds_and_enters_the_state(value: object, place: int) -> None:
    expect_proceeds_with(value, place)


@check(
    "DEC-06",
    declared={"undeclared": "", "optional": "Note | None", "union-with-bool": "bool | Note"},
)
def an_object_enters_under_its_own_class_whatever_is_declared(declared: str) -> None:
    note = UrgentNote("answer")
    phases = asking(
        "action", "own: UrgentNote, base: Note", producing("decision", "note", declared)
    )
    Sketch(*phases, note=note).fire().expect_given(own=note, base=note)


@check(
    "DEC-07",
    declared={"optional": "Note | None", "undeclared": "", "bool": "bool", "result": "impl.Result"},
    place=PLACES,
    only=lambda declared, place: declared == "Note | None" or place == MIDDLE,
)
def none_stops(declared: str, place: int) -> None:
    expect_stops(("None", declared), place)


@check(
    "DEC-08",
    value={**FALSY, "look-alike": Result(False, Note())},
    place=PLACES,
)
def truthiness_plays_no_part(value: object, place: int) -> None:
    expect_proceeds_with(value, place)


@check("DEC-08", value=UNTESTABLE)
def an_answer_is_neither_tested_nor_compared(value: object) -> None:
    expect_proceeds_with(value, MIDDLE)


@check("DEC-08")
def a_successful_look_alike_is_not_unpacked() -> None:
    answer = Result(True, Note("inside"))
    phases = asking(
        "outcome", "whole: Answer, inside: Note | None", producing("decision", "answer", "")
    )
    Sketch(*phases, Answer=Result, answer=answer).fire().expect_given(whole=answer, inside=None)


@check("DEC-09", stop=STOPS, place=PLACES)
def a_stop_at_any_decision_skips_the_rest_and_calls_no_handler(stop: Answer, place: int) -> None:
    gates = [decision("screen"), decision("approve"), decision("confirm")]
    gates[place] = gates[place].returning(*stop)
    phases = [trigger(), gates[0], action("prepare"), gates[1], gates[2], action("deliver")]
    reached = phases[: phases.index(gates[place]) + 1]
    sketch = Sketch(*phases, outcome(), handler("Exception"))
    sketch.fire().expect(*(phase.name for phase in reached))


@check("DEC-09", stop=STOPS)
def a_stop_after_a_handled_failure_skips_the_rest(stop: Answer) -> None:
    steps = action().raising("Trouble()"), decision().returning(*stop), action("deliver")
    sketch = Sketch(trigger(), *steps, outcome(), handler("Exception"))
    sketch.fire().expect("start", "act", "recover", "decide")


@check("DEC-09")
def skipped_phases_need_no_arguments() -> None:
    stop = decision().returning("None", "Note | None")
    sketch = Sketch(trigger(), stop, action().taking("note: Note"), outcome().taking("note: Note"))
    sketch.fire().expect("start", "decide")


@check("DEC-09")
def a_stop_ends_only_its_own_workflow() -> None:
    trace = Trace()

    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

        @impl.decision
        def decide(self, ping: Ping) -> bool:
            return ping.label == "go"

        @impl.outcome
        def finish(self, ping: Ping) -> None:
            trace()

    with deployed(Sample) as runtime:
        for label in ("stop", "go", "stop", "go"):
            runtime.fire(Ping(label))
    finished = call("finish", ping=Ping("go"))
    trace.expect(finished, finished, about="four events: stop, go, stop, go")


@check("DEC-10", stop=STOPS)
def a_trigger_cannot_stop_the_workflow(stop: Answer) -> None:
    sketch = Sketch(trigger().returning(*stop), decision(), action(), outcome())
    sketch.fire().expect("start", "decide", "act", "finish")


@check(
    "DEC-10",
    stop=STOPS,
    place=PLACES,
    only=lambda stop, place: stop == STOPS["false"] or place == MIDDLE,
)
def an_action_cannot_stop_the_workflow(stop: Answer, place: int) -> None:
    steps = [decision("screen"), decision("approve")]
    steps.insert(place, action().returning(*stop))
    sketch = Sketch(trigger(), *steps, outcome())
    sketch.fire().expect("start", *(step.name for step in steps), "finish")


@check(
    "DEC-11",
    earlier={"int": 7, "false": False},
    declared={"declared": "bool", "undeclared": ""},
    only=lambda earlier, declared: earlier or declared,
)
def true_hides_no_earlier_value(earlier: int, declared: str) -> None:
    steps = producing("action", "made", "Made"), decision().returning("True", declared)
    sketch = Sketch(*asking("outcome", "value: Made", *steps), Made=type(earlier), made=earlier)
    sketch.fire().expect_given(value=earlier)


@check("DEC-11")
def true_is_no_source() -> None:
    Sketch(*asking("action", "value: bool | None", decision())).fire().expect_given(value=None)


def expect_refused(expression: str, declared: str, place: int = FIRST, **names: Any) -> None:
    expect_proceeds(("True", declared), place)
    phases = around(decision().returning(expression, declared), place)
    sketch = Sketch(*phases, **names)
    with raises(TypeError):
        sketch.fire()
    sketch.expect(*(phase.name for phase in phases[: place + 1]), "decide")


@check("DEC-12", value={"zero": 0, "one": 1, "object": Note(), "array-false": FalsyNote()})
def a_bool_decision_may_return_nothing_else(value: object) -> None:
    expect_refused("answer", "bool", answer=value)


@check("DEC-12", place=PLACES)
def empty_text_is_refused_at_any_step(place: int) -> None:
    expect_refused("''", "bool", place)


@check("DEC-12", success={"successful": True, "failed": False})
def a_result_is_refused_too(success: bool) -> None:
    expect_refused(f"impl.Result({success})", "bool")


@check("DEC-12")
def a_string_annotation_counts() -> None:
    expect_refused("''", "'bool'")


@check(
    "DEC-12",
    step={
        "optional-bool": decision().returning("''", "bool | None"),
        "action": action().returning("''", "bool"),
    },
)
def only_a_decision_declared_exactly_bool_is_held_to_it(step: Phase) -> None:
    Sketch(trigger(), step, outcome()).fire().expect("start", step.name, "finish")

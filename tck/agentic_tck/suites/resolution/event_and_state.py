"""The first two sources of an argument: the event and the state."""

from collections.abc import Mapping
from typing import Any

from agentic_tck._checking.samples import LoudPing, Note, Ping, Receipt, Trouble, UrgentNote
from agentic_tck._checking.toolkit import Trace, call, check, deployed, expect_same, fire, impl
from agentic_tck.suites._odd_values import FALSY, UNTESTABLE, FalsyNote, FalsyPing
from agentic_tck.suites._sketches import (
    LATER_KINDS,
    PRODUCERS,
    Sketch,
    action,
    asking,
    decision,
    handler,
    outcome,
    producing,
    trigger,
)


@check("RES-01", kind=LATER_KINDS)
def every_phase_can_take_the_event(kind: str) -> None:
    event = LoudPing("fired")
    # The trigger names the base class: what counts is the class of the object fired.
    sketch = Sketch(*asking(kind, "own: LoudPing, base: Ping"))
    sketch.fire(event=event).expect_given(own=event, base=event)


@check("RES-01", wanted={"own-class": "LoudPing", "base-class": "Ping"})
def the_trigger_gets_the_very_event(wanted: str) -> None:
    event = LoudPing("fired")
    Sketch(trigger(wanted)).fire(event=event).expect_given("start", event=event)


@check("RES-01", event={"falsy": FalsyPing(), "text": "hello", "zero": 0, "dict": {"id": 7}})
def any_object_can_be_the_event(event: object) -> None:
    sketch = Sketch(*asking("action", "value: Fired", event="Fired"), Fired=type(event))
    sketch.fire(event=event).expect_given(value=event)


@check("RES-01")
def a_parameter_of_class_object_gets_the_event() -> None:
    event = Ping("fired")
    sketch = Sketch(*asking("action", "value: object", producing("trigger", "Note()")))
    sketch.fire(event=event).expect_given(value=event)


@check("RES-01")
def each_workflow_gets_its_own_event() -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

        @impl.action
        def act(self, ping: Ping) -> None:
            trace()

    with deployed(Sample) as runtime:
        runtime.fire(Ping("first"))
        runtime.fire(LoudPing("second"))
    trace.expect(call("act", ping=Ping("first")), call("act", ping=LoudPing("second")))


@check("RES-02", producer=["trigger", "action"], kind=LATER_KINDS)
def a_result_reaches_a_later_phase(producer: str, kind: str) -> None:
    note = UrgentNote("made")
    phases = asking(kind, "own: UrgentNote, base: Note", producing(producer, "note", "UrgentNote"))
    Sketch(*phases, note=note).fire().expect_given(own=note, base=note)


@check("RES-02", declared={"base-class": "Note", "object": "object", "undeclared": ""})
def the_class_of_the_value_counts_not_the_declared_one(declared: str) -> None:
    note = UrgentNote("made")
    phases = asking("outcome", "value: UrgentNote", producing("action", "note", declared))
    Sketch(*phases, note=note).fire().expect_given(value=note)


@check(
    "RES-02",
    producer=["trigger", "action"],
    value={**FALSY, "false": False},
    only=lambda producer, value: producer == "action" or type(value) is int,
)
def falsy_return(producer: str, value: object) -> None:
    phases = asking("action", "value: Made", producing(producer, "made", "Made"))
    Sketch(*phases, Made=type(value), made=value).fire().expect_given(value=value)


@check(
    "RES-02",
    value={
        **UNTESTABLE,
        "true": True,
        "tuple": (Note(), Receipt()),
        "exception": Trouble("returned, not raised"),
        "class": Note,
    },
)
def a_result_is_kept_as_it_is(value: object) -> None:
    phases = asking("outcome", "value: Made", producing("action", "made", "Made"))
    Sketch(*phases, Made=type(value), made=value).fire().expect_given(value=value)


@check("RES-02")
def a_result_matches_an_abstract_base_class() -> None:
    prices = {"tea": 3}
    phases = asking("outcome", "value: Mapping", producing("action", "prices", "dict"))
    Sketch(*phases, Mapping=Mapping, prices=prices).fire().expect_given(value=prices)


@check("RES-02")
def a_result_stays_for_every_later_phase() -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> Note:
            return Note("kept")

        @impl.action
        def bill(self, note: Note) -> Receipt:
            trace()
            return Receipt("paid")

        @impl.decision
        def decide(self, note: Note) -> bool:
            trace()
            return True

        @impl.outcome
        def finish(self, note: Note, receipt: Receipt) -> None:
            trace()

    fire(Sample)
    trace.expect(
        call("bill", note=Note("kept")),
        call("decide", note=Note("kept")),
        call("finish", note=Note("kept"), receipt=Receipt("paid")),
    )


@check("RES-02", wanted={"required": "Note", "optional": "Note | None"})
def returning_none_hides_nothing(wanted: str) -> None:
    note = Note("kept")
    earlier = producing("trigger", "note"), action().returning("None", "Note | None")
    sketch = Sketch(*asking("outcome", f"value: {wanted}", *earlier), note=note)
    sketch.fire().expect_given(value=note)


@check("RES-02")
def classes_of_one_name_are_told_apart() -> None:
    note, namesake = Note("wanted"), type("Note", (), {})()
    earlier = producing("trigger", "note"), producing("action", "namesake", "object")
    sketch = Sketch(*asking("outcome", "value: Note", *earlier), note=note, namesake=namesake)
    sketch.fire().expect_given(value=note)


@check("RES-03", kind=LATER_KINDS)
def the_latest_wins_in_every_phase(kind: str) -> None:
    first, second = Note("first"), UrgentNote("second")
    earlier = producing("trigger", "first"), producing("action", "second")
    sketch = Sketch(*asking(kind, "value: Note", *earlier), first=first, second=second)
    sketch.fire().expect_given(value=second)


@check("RES-03", older=PRODUCERS, newer=PRODUCERS[1:], only=lambda older, newer: older != newer)
def the_latest_wins_whoever_made_it(older: str, newer: str) -> None:
    first, second = Note("first"), Note("second")
    earlier = producing(older, "first"), producing(newer, "second")
    sketch = Sketch(*asking("outcome", "value: Note", *earlier), first=first, second=second)
    sketch.fire().expect_given(value=second)


_RETURNED_TWICE = Note("first and last")


@check(
    "RES-03",
    notes={
        "subclass-first": [UrgentNote("first"), Note("second")],
        "base-again": [Note("first"), UrgentNote("second"), Note("third")],
        "subclass-again": [UrgentNote("first"), Note("second"), UrgentNote("third")],
        "same-object-again": [_RETURNED_TWICE, UrgentNote("second"), _RETURNED_TWICE],
        "equal-objects": [Note("alike"), Note("alike")],
        "falsy-last": [Note("first"), FalsyNote("second")],
    },
)
def the_latest_wins_whatever_came_before(notes: list[Note]) -> None:
    names: dict[str, Any] = {f"note_{number}": note for number, note in enumerate(notes, 1)}
    phases = asking("outcome", "value: Note", *(producing("action", name) for name in names))
    Sketch(*phases, **names).fire().expect_given(value=notes[-1])


@check("RES-03")
def a_later_value_that_does_not_match_hides_nothing() -> None:
    urgent = UrgentNote("first")
    earlier = producing("trigger", "urgent"), action().returning("Note('second')", "Note")
    sketch = Sketch(*asking("outcome", "value: UrgentNote", *earlier), urgent=urgent)
    sketch.fire().expect_given(value=urgent)


@check("RES-03")
def each_phase_gets_the_latest_so_far() -> None:
    sketch = Sketch(
        trigger().returning("Note('draft')", "Note"),
        action("revise").taking("note: Note").returning("Note('revised')", "Note"),
        action("sign").taking("note: Note").returning("Note('signed')", "Note"),
        outcome().taking("note: Note"),
    )
    sketch.fire().expect(
        "start",
        call("revise", note=Note("draft")),
        call("sign", note=Note("revised")),
        call("finish", note=Note("signed")),
    )


@check(
    "RES-04",
    kind=LATER_KINDS,
    producer=PRODUCERS,
    only=lambda kind, producer: kind == "outcome" or producer == "trigger",
)
def the_event_wins_over_the_state(kind: str, producer: str) -> None:
    event = Ping("fired")
    phases = asking(kind, "value: Ping", producing(producer, "made", "Ping"))
    Sketch(*phases, made=Ping("made")).fire(event=event).expect_given(value=event)


@check("RES-04", event={"subclass": LoudPing("fired"), "falsy": FalsyPing("fired")})
def the_event_wins_over_a_value_of_exactly_the_class(event: Ping) -> None:
    phases = asking("action", "value: Ping", producing("trigger", "made", "Ping"))
    Sketch(*phases, made=Ping("made")).fire(event=event).expect_given(value=event)


@check("RES-04")
def the_state_serves_a_parameter_that_the_event_does_not_match() -> None:
    event, made = Ping("fired"), LoudPing("made")
    phases = asking("action", "loud: LoudPing, ping: Ping", producing("trigger", "made", "Ping"))
    Sketch(*phases, made=made).fire(event=event).expect_given(loud=made, ping=event)


@check("RES-04")
def the_event_still_wins_after_a_handled_failure() -> None:
    event = Ping("fired")
    earlier = producing("trigger", "Ping('made')", "Ping"), decision().raising("Trouble()")
    sketch = Sketch(*asking("outcome", "value: Ping", *earlier), handler())
    sketch.fire(event=event).expect_given(value=event)


@check("RES-08")
def a_phase_is_resolved_afresh_in_each_workflow() -> None:
    trace = Trace()
    bean, made, fired = Note("bean"), Note("made"), Note("fired")

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: object) -> Note | None:
            return made if event == Ping("make one") else None

        @impl.action
        def act(self, note: Note) -> None:
            trace()

    with deployed(Sample, bean) as runtime:
        for event, expected in [(Ping(), bean), (Ping("make one"), made), (fired, fired)]:
            trace.calls.clear()
            runtime.fire(event)
            about = f"what act() gets for the event {event}, with {bean} deployed"
            expect_same(trace.only("act", "note"), expected, about)

"""A phase's list of parameters: their order, their fallbacks, and those with no source."""

import itertools

from agentic_tck._checking.samples import Note, Ping, Receipt, UrgentNote
from agentic_tck._checking.toolkit import InstanceOf, check, expect, impl, raises
from agentic_tck.suites._odd_values import FalsyNote
from agentic_tck.suites._sketches import (
    KINDS,
    LATER_KINDS,
    Sketch,
    action,
    asking,
    outcome,
    producing,
    trigger,
)

_PARAMETER_FOR = {"event": "ping: Ping", "state": "note: Note", "bean": "receipt: Receipt"}


def expect_three_sources(kind: str, parameters: str, **wanted: str) -> Sketch:
    """Fire with an event, a state and a bean; `wanted` gives the source of each parameter."""
    values = {"event": Ping("fired"), "state": Note("made"), "bean": Receipt("bean")}
    sketch = Sketch(*asking(kind, parameters, producing("trigger", "made")), made=values["state"])
    sketch.fire(values["bean"], event=values["event"])
    sketch.expect_given(**{parameter: values[source] for parameter, source in wanted.items()})
    return sketch


@check("RES-08", order={"-".join(order): order for order in itertools.permutations(_PARAMETER_FOR)})
def parameters_come_in_any_order(order: tuple[str, ...]) -> None:
    parameters = ", ".join(_PARAMETER_FOR[source] for source in order)
    expect_three_sources("action", parameters, ping="event", note="state", receipt="bean")


@check("RES-08", kind=LATER_KINDS)
def two_of_one_type_get_the_same_value(kind: str) -> None:
    parameters = "a: Note, b: Receipt, c: Ping, d: Ping, e: Receipt, f: Note"
    expect_three_sources(
        kind, parameters, a="state", b="bean", c="event", d="event", e="bean", f="state"
    )


@check("RES-08")
def two_of_one_type_both_get_the_latest() -> None:
    first, second = Note("first"), Note("second")
    earlier = producing("trigger", "first"), producing("action", "second")
    phases = asking("outcome", "first: Note, second: Note", *earlier)
    Sketch(*phases, first=first, second=second).fire().expect_given(first=second, second=second)


@check("RES-08")
def names_play_no_part() -> None:
    wanted = {"event": "state", "llm": "bean", "note": "event", "name": "state", "cls": "bean"}
    parameters = "event: Note, llm: Receipt, note: Ping, name: Note, cls: Receipt"
    expect_three_sources("action", parameters, **wanted)


@check("RES-08", kind=["action", "handler"])
def every_source_can_serve_one_phase(kind: str) -> None:
    parameters = (
        "absent: Pong | None, events: impl.Events, receipt: Receipt,"
        " llm: impl.LargeLanguageModel, limit: float = 0.5, note: Note = None, ping: Ping = None"
    )
    sketch = expect_three_sources(kind, parameters, ping="event", note="state", receipt="bean")
    got = {name: sketch.trace.only("ask", name) for name in ("absent", "events", "limit")}
    expect(got, {"absent": None, "events": InstanceOf(impl.Events), "limit": 0.5})


@check("RES-08")
def one_phase_gets_the_event_and_a_result_of_each_kind() -> None:
    event, note, receipt = Ping("fired"), Note("trigger"), Receipt("decision")
    words = "action"
    earlier = (
        producing("trigger", "note"),
        producing("decision", "receipt", "Receipt"),
        producing("action", "words", "str"),
    )
    phases = asking("outcome", "third: str, ping: Ping, second: Receipt, first: Note", *earlier)
    sketch = Sketch(*phases, note=note, receipt=receipt, words=words).fire(event=event)
    sketch.expect_given(ping=event, first=note, second=receipt, third=words)


@check("RES-09", kind=KINDS)
def with_no_source_the_default_is_used_else_none(kind: str) -> None:
    default = Note("default")
    parameters = "optional: Note | None, plain: Note = default, both: Note | None = default"
    sketch = Sketch(*asking(kind, parameters), default=default)
    sketch.fire().expect_given(optional=None, plain=default, both=default)


@check("RES-09", default={"none": None, "falsy": FalsyNote("default")})
def a_falsy_default_is_a_default(default: object) -> None:
    phases = asking("action", "plain: Note = default, both: Note | None = default")
    Sketch(*phases, default=default).fire().expect_given(plain=default, both=default)


@check(
    "RES-09",
    wanted={
        "bar": "Receipt | None",
        "none-first": "None | Receipt",
        "optional": "Optional[Receipt]",
    },
)
def hints_optional(wanted: str) -> None:
    phases = asking("outcome", f"value: {wanted}", producing("action", "made", "Receipt | None"))
    for made in (Receipt("made"), None):
        Sketch(*phases, made=made).fire().expect_given(value=made)


@check(
    "RES-09",
    source=["event", "state", "bean"],
    kind=KINDS,
    only=lambda source, kind: kind != "trigger" or source == "bean",
)
def a_source_wins_over_both_fallbacks(source: str, kind: str) -> None:
    value, default = FalsyNote(f"the {source}"), Note("default")
    parameters = "optional: Note | None, plain: Note = default, both: Note | None = default"
    if source == "event":
        sketch = Sketch(*asking(kind, parameters, event="Note"), default=default).fire(event=value)
    elif source == "state":
        phases = asking(kind, parameters, producing("trigger", "made"))
        sketch = Sketch(*phases, default=default, made=value).fire()
    else:
        sketch = Sketch(*asking(kind, parameters), default=default).fire(value)
    sketch.expect_given(optional=value, plain=value, both=value)


@check("RES-09")
def a_default_is_no_source_for_another_parameter() -> None:
    earlier = action().taking("note: Note = Note('default')")
    Sketch(*asking("outcome", "value: Note | None", earlier)).fire().expect_given(value=None)


def expect_unresolved(sketch: Sketch, *beans: object) -> None:
    with raises(impl.ResolutionException):
        sketch.fire(*beans)
    expect("ask" in sketch.trace.names, False, about="whether the body of ask() ran")


@check("RES-10", kind=LATER_KINDS)
def a_parameter_with_no_source_fails_its_phase(kind: str) -> None:
    made = Note("made")
    phases = asking(kind, "ping: Ping, value: Note", producing("trigger", "made"))
    Sketch(*phases, made=made).fire().expect_given(value=made)
    expect_unresolved(Sketch(*phases, made=None))


@check("RES-10", wanted={"str": "text", "int": 7, "list": ["item"]})
def no_empty_value_is_made_up(wanted: object) -> None:
    phases = asking("action", "value: Wanted", producing("trigger", "made", ""))
    Sketch(*phases, Wanted=type(wanted), made=wanted).fire().expect_given(value=wanted)
    expect_unresolved(Sketch(*phases, Wanted=type(wanted), made=None))


@check("RES-10", source=["event", "state", "bean"])
def an_instance_of_a_base_class_is_no_source(source: str) -> None:
    def fired_with(note: Note, sketch: Sketch) -> Sketch:
        beans = [note] if source == "bean" else []
        return sketch.fire(*beans, event=note if source == "event" else None)

    start = trigger("Note" if source == "event" else "Ping")
    if source == "state":
        start = start.returning("note", "Note")
    phases, urgent, plain = asking("action", "value: UrgentNote", start), UrgentNote(), Note()
    fired_with(urgent, Sketch(*phases, note=urgent)).expect_given(value=urgent)
    sketch = Sketch(*phases, note=plain)
    with raises(impl.ResolutionException):
        fired_with(plain, sketch)
    sketch.expect("start")


@check("RES-10", holder={"tuple": "(note,)", "list": "[note]", "dict": "{'value': note}"})
def an_item_inside_a_result_is_no_source(holder: str) -> None:
    note = Note("made")
    phases = asking("action", "value: Note", producing("trigger", "note", ""))
    Sketch(*phases, note=note).fire().expect_given(value=note)
    phases = asking("action", "value: Note", producing("trigger", holder, ""))
    expect_unresolved(Sketch(*phases, note=note))


@check("RES-10")
def only_the_phase_that_asks_fails_and_not_before_its_turn() -> None:
    make, ask = action("make").returning("Note()", "Note"), action("ask").taking("value: Note")
    Sketch(trigger(), make, ask, outcome()).fire().expect("start", "make", "ask", "finish")
    sketch = Sketch(trigger(), action(), ask, make, outcome())
    with raises(impl.ResolutionException):
        sketch.fire()
    sketch.expect("start", "act")

"""The ways to write a parameter's type."""

from typing import Protocol, runtime_checkable

from agentic_tck._checking.samples import Note, Ping, Receipt, Trouble
from agentic_tck._checking.toolkit import (
    InstanceOf,
    RecordingModel,
    Trace,
    call,
    check,
    expect,
    fire,
    impl,
    program,
    raises,
)
from agentic_tck.suites._sketches import (
    KINDS,
    Sketch,
    action,
    asking,
    decision,
    handler,
    outcome,
    producing,
    trigger,
)

POSTPONED = "from __future__ import annotations"


@check(
    "RES-12",
    style={
        "quoted": ("", "'{}'"),
        "postponed": (POSTPONED, "{}"),
        "postponed-and-quoted": (POSTPONED, "'{}'"),
        "annotated": ("", "Annotated[{}, 'a remark']"),
        "postponed-and-annotated": (POSTPONED, "Annotated[{}, 'a remark']"),
    },
)
def every_source_is_found_however_the_type_is_written(style: tuple[str, str]) -> None:
    heading, written = style[0], style[1].format
    event, note, bean, error = Ping("fired"), Note("made"), Receipt("bean"), Trouble("raised")
    model = RecordingModel()
    sketch = Sketch(
        trigger(written("Ping")).taking(f"bean: {written('Receipt')}").returning("note", "Note"),
        decision().taking(f"llm: {written('impl.LargeLanguageModel')}").doing("llm.query('Hi')"),
        action().taking(f"events: {written('impl.Events')}").raising(),
        handler(written("Trouble")).taking(f"note: {written('Note')}"),
        outcome().taking(f"ping: {written('Ping')}, absent: {written('Pong | None')}"),
        heading=heading,
        note=note,
        error=error,
    )
    sketch.fire(bean, event=event, model=model).expect(
        call("start", event=event, bean=bean),
        "decide",
        call("act", events=InstanceOf(impl.Events)),
        call("recover", caught=error, note=note),
        call("finish", ping=event, absent=None),
    )
    expect(bool(model.requests), True, about="whether the query reached the model")


_PARCEL_BELOW_THE_AGENT = """
    {heading}

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> {parcel}:
            return Parcel("made")

        @impl.action
        def act(self, parcel: {parcel}) -> None:
            trace()

    class Parcel(Value): ...
"""


@check("RES-12", style={"quoted": ("", "'Parcel'"), "postponed": (POSTPONED, "Parcel")})
def hints_postponed(style: tuple[str, str]) -> None:
    source = _PARCEL_BELOW_THE_AGENT.format(heading=style[0], parcel=style[1])
    # The second module has another class of the same name, which no cache may confuse.
    for _ in range(2):
        trace = Trace()
        with program(source, trace=trace) as module:
            fire(module.Sample)
            trace.expect(call("act", parcel=module.Parcel("made")))


@check("RES-12", needs="lifecycle")
def an_inherited_phase_uses_the_names_of_its_own_module() -> None:
    trace = Trace()
    base = """
        class Base:
            @impl.action
            def act(self, value: "Wanted") -> None:
                trace()

        Wanted = Note
    """
    derived = """
        # Base.act(self, value: "Wanted") is in another module, where Wanted = Note.
        @impl.agent
        class Sample(Base):
            @impl.trigger
            def start(self, event: Ping) -> Note:
                return Note("made")

        Wanted = Ping
    """
    with program(base, trace=trace) as library, program(derived, Base=library.Base) as module:
        fire(module.Sample)
    trace.expect(call("act", value=Note("made")))


@check(
    "RES-12",
    wanted={
        "hints-annotated": "Annotated[Receipt | None, 1]",
        "annotated-inside-optional": "Optional[Annotated[Receipt, 'a remark']]",
        "unhashable-metadata": "Annotated[Receipt | None, {'doc': []}]",
        "class-as-metadata": "Annotated[Receipt | None, Ping]",
        "quoted-inside-optional": "Optional['Receipt']",
        "quoted-inside-annotated": "Annotated['Receipt | None', 1]",
    },
)
def nested_forms_resolve_as_their_type(wanted: str) -> None:
    note = Note("made")
    earlier = producing("trigger", "note"), producing("action", "receipt", "Receipt | None")
    phases = asking("action", f"note: Annotated[Note, 'a remark'], value: {wanted}", *earlier)
    for receipt in (Receipt("made"), None):
        Sketch(*phases, note=note, receipt=receipt).fire().expect_given(note=note, value=receipt)


@check("RES-13", wanted={"bar": "Note | Receipt", "union": "Union[Note, Receipt]"})
def a_union_matches_either_class_and_no_other(wanted: str) -> None:
    phases = asking("action", f"value: {wanted}", producing("trigger", "made", ""))
    for made in (Note("made"), Receipt("made")):
        Sketch(*phases, made=made).fire().expect_given(value=made)
    with raises(impl.ResolutionException):
        Sketch(*phases, made="neither").fire()


@check(
    "RES-13",
    pair={
        "event-over-state": ("Ping", "Note"),
        "latest-over-earlier": ("Note", "Pong"),
        "state-over-bean": ("Note", "Receipt"),
        "state-over-facade": ("Note", "impl.LargeLanguageModel"),
        "bean-over-nothing": ("Receipt", "LoudPing"),
    },
)
def a_union_keeps_the_order_of_sources(pair: tuple[str, str]) -> None:
    winner, loser = pair
    values = {"Ping": Ping("fired"), "Note": Note("latest"), "Receipt": Receipt("bean")}
    earlier = trigger().returning("Pong('earlier')", "Pong"), producing("action", "latest")
    parameters = f"left: {winner} | {loser}, right: {loser} | {winner}"
    sketch = Sketch(*asking("outcome", parameters, *earlier), latest=values["Note"])
    sketch.fire(values["Receipt"], event=values["Ping"])
    sketch.expect_given(left=values[winner], right=values[winner])


@check("RES-13")
def a_union_with_none_is_optional() -> None:
    phases = asking("action", "value: Note | Receipt | None", producing("trigger", "made", ""))
    for made in (Receipt("made"), None):
        Sketch(*phases, made=made).fire().expect_given(value=made)


@check("RES-13", kind=KINDS)
def keyword_only_parameters_resolve_like_the_others(kind: str) -> None:
    bean, default = Receipt("bean"), Note("default")
    parameters = "*, note: Note = default, bean: Receipt, absent: Pong | None"
    sketch = Sketch(*asking(kind, parameters), default=default)
    sketch.fire(bean).expect_given(note=default, bean=bean, absent=None)


@check("RES-13")
def keyword_only_parameters_get_the_event_and_the_state() -> None:
    event, made = Ping("fired"), Note("made")
    phases = asking("action", "*, ping: Ping, note: Note = None", producing("trigger", "made"))
    Sketch(*phases, made=made).fire(event=event).expect_given(ping=event, note=made)
    with raises(impl.ResolutionException):
        Sketch(*asking("action", "*, note: Note")).fire()


_SIZES = {"filled": 2, "empty": 0}


@check(
    "RES-14",
    declared={"declared": "list[Note]", "undeclared": ""},
    size=_SIZES,
    only=lambda declared, size: declared or size,
)
def a_list_parameter_gets_a_list(declared: str, size: int) -> None:
    notes = [Note()] * size
    phases = asking("action", "value: list[Note]", producing("trigger", "notes", declared))
    Sketch(*phases, notes=notes).fire().expect_given(value=notes)


@check(
    "RES-14",
    producer=["action", "decision"],
    size=_SIZES,
    only=lambda producer, size: producer == "action" or size,
)
def lists_of_unrelated_classes_are_told_apart(producer: str, size: int) -> None:
    notes, receipts = [Note()] * size, [Receipt()] * size
    phases = asking(
        "outcome",
        "notes: list[Note], receipts: list[Receipt]",
        producing("trigger", "notes", "list[Note]"),
        producing(producer, "receipts", "list[Receipt]"),
    )
    sketch = Sketch(*phases, notes=notes, receipts=receipts)
    sketch.fire().expect_given(notes=notes, receipts=receipts)


@check("RES-14", size=_SIZES)
def a_list_of_an_unrelated_class_is_no_source(size: int) -> None:
    receipts = [Receipt()] * size
    start = producing("trigger", "receipts", "list[Receipt]")
    twin = Sketch(*asking("action", "value: list[Receipt]", start), receipts=receipts)
    twin.fire().expect_given(value=receipts)
    with raises(impl.ResolutionException):
        Sketch(*asking("action", "value: list[Note]", start), receipts=receipts).fire()


class Scale(Protocol):
    def weigh(self) -> int: ...


@runtime_checkable
class CheckableScale(Protocol):
    def weigh(self) -> int: ...


class BenchScale(Scale, CheckableScale):
    def weigh(self) -> int:
        return 5


@check(
    "RES-15",
    protocol={"hints-protocol": Scale, "runtime-checkable": CheckableScale},
    source=["event", "state", "bean", "bean-class", "nothing"],
    only=lambda protocol, source: protocol is Scale or source in ("state", "bean"),
)
def a_protocol_matches_classes_that_inherit_from_it(protocol: type, source: str) -> None:
    scale = BenchScale()
    phases = asking(
        "outcome",
        "value: Wanted" + (" | None" if source == "nothing" else ""),
        trigger("object").returning("scale" if source == "state" else "None", ""),
        action().returning("Note('no scale')", "Note"),
    )
    beans: dict[str, list[object]] = {"bean": [scale], "bean-class": [BenchScale]}
    sketch = Sketch(*phases, Wanted=protocol, scale=scale)
    sketch.fire(
        Receipt("no scale"), *beans.get(source, []), event=scale if source == "event" else None
    )
    expected = {"bean-class": InstanceOf(BenchScale), "nothing": None}.get(source, scale)
    expect(sketch.trace.only("ask", "value"), expected, "what ask() gets for `value`")

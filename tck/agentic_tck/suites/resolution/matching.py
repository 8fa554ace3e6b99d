"""A value matches the classes of which it is an instance and no other, whatever is declared."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import make_dataclass
from datetime import date, datetime
from numbers import Number
from types import SimpleNamespace
from typing import Annotated, Any, Optional, Protocol, TypeVar, runtime_checkable

from agentic_tck._checking.samples import Note, Ping, Receipt
from agentic_tck._checking.toolkit import (
    Trace,
    check,
    deployed,
    expect,
    expect_same,
    fire,
    impl,
    program,
)
from agentic_tck.suites._signals import signals
from agentic_tck.suites.resolution._sources import expect_given, expect_kept

_SOURCE = """
    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: object): return {}
        @impl.action
        def revise(self, event: object): return {}
        @impl.action
        def ask(self, {}): trace()
"""
_BASES = (Note, Exception, BaseException, Mapping, Sequence, Iterator, Number, date, complex)


def _values() -> list[object]:
    return [*signals(), True, False, 7, bytearray(), OrderedDict(), datetime.min, date.min]


def _expect_matches(events: Sequence[object], results: Sequence[object], by: int = 0) -> None:
    """One phase asks for every class, in a workflow for each event and result of phase `by`."""
    trace, classes = Trace(), [*dict.fromkeys([*map(type, _values()), *_BASES])]
    parameters = ", ".join(f"p{at}: classes[{at}] = None" for at in range(len(classes)))
    source = _SOURCE.format(*("made[0]" if it == by else None for it in range(2)), parameters)
    made: list[object] = []
    with (
        program(source, trace=trace, made=made, classes=classes) as module,
        deployed(module.Sample) as runtime,
    ):
        for event, result in zip(events, results, strict=True):
            made[:], trace.calls[:] = [result], []
            runtime.fire(event)
            for at, cls in enumerate(classes):
                expected = next((it for it in (event, result) if isinstance(it, cls)), None)
                expect_same(trace.only("ask", f"p{at}"), expected, f"a parameter of {cls}")


@check("RES-01")
def every_event_matches_its_classes() -> None:
    _expect_matches(_values(), [None for _ in _values()])


@check("RES-02")
@check("RES-09")
def every_result_matches_its_classes() -> None:
    _expect_matches([Ping() for _ in _values()], _values())


@check("RES-03")
def the_latest_wins_whatever_it_looks_like() -> None:
    expect_kept("action")


@check("RES-04")
def every_event_wins_over_its_like() -> None:
    for by in range(2):
        _expect_matches(_values(), _values(), by)


@check("RES-02")
def no_return_annotation_keeps_a_result_out() -> None:
    note, names = Note(), {"Any": Any, "T": TypeVar("T"), "Annotated": Annotated}
    for it in "Any", "T", "Note | Pong", "Optional[Note]", "Annotated[Note, []]", "'Value'":
        expect_given("it: Note", {"it": note}, made=note, declared=it, Optional=Optional, **names)


_AMONG_PARTS = """
    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: object): return parts[0]
        @impl.action
        def second(self): return parts[1]
        @impl.action
        def third(self): return parts[2]
        @impl.outcome
        def ask(self, value: Wanted{}): trace()
"""


def _ask_among(parts: Sequence[object], wanted: object, default: str, *beans: object) -> object:
    source, trace = _AMONG_PARTS.format(default), Trace()
    with program(source, trace=trace, parts=parts, Wanted=wanted) as module:
        try:
            fire(module.Sample, *beans, event=SimpleNamespace(value=Receipt(), note=Note()))
        except impl.ResolutionException:
            return "ResolutionException"
    return trace.only("ask", "value")


@check("RES-09", default={"default": " = None"})
@check("RES-10", default={"required": ""})
def nothing_is_put_together_or_converted(default: str) -> None:
    unresolved, notes = None if default else "ResolutionException", [Note(it) for it in "abc"]
    holder = make_dataclass("Holder", [("note", Note)])
    forms: list[Any] = [list[Note], tuple[Note, ...], set[Note], dict[str, Note], type[Note]]
    for wanted in *forms, Sequence[Note], Iterable[Note], Callable[[], Note], list, holder, str:
        try:
            if _ask_among([None] * 3, wanted, default) != unresolved:
                continue
        except Exception:
            continue  # no MUST rule demands that a generic form works at all
        for parts, beans in (notes, []), ([Note(), None, None], []), ([None] * 3, notes[:2]):
            expect(_ask_among(parts, wanted, default, *beans), unresolved, f"a {wanted}")
    for wanted in holder, Receipt, float, bytes, tuple, date:
        got = _ask_among([{"note": Note()}, 7, "2020-01-01"], wanted, default)
        expect(got, unresolved, f"a {wanted}")


@runtime_checkable
class Addressed(Protocol):
    address: str


@check("RES-15", source=["event", "state"])
def an_earlier_value_of_its_class_does_not_sway_a_match(source: str) -> None:
    """No rule says that a member alone makes a match, so a fresh runtime is the measure."""
    trace, value = Trace(), SimpleNamespace()
    text = _SOURCE.format("made", None, "it: Addressed | None")

    def matches(*turns: bool) -> bool:
        with deployed(module.Sample) as runtime:
            for has_address in turns:
                value.__dict__.clear()
                value.__dict__.update({"address": "here"} if has_address else {})
                trace.calls.clear()
                runtime.fire(value if source == "event" else Ping())
        return trace.only("ask", "it") is value

    made = value if source == "state" else None
    with program(text, trace=trace, made=made, Addressed=Addressed) as module:
        for last in True, False:
            expect(matches(not last, last), matches(last), "whether the second value matches")

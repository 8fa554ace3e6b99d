"""A value matches the classes of which it is an instance and no other, whatever is declared."""

from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from numbers import Number
from typing import Annotated, Any, Optional, TypeVar

from agentic_tck._checking.samples import Note, Ping
from agentic_tck._checking.toolkit import Trace, check, deployed, expect_same, program
from agentic_tck.suites._signals import signals
from agentic_tck.suites.resolution._sources import expect_given, expect_kept

_SOURCE = """
    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: object): return made[0]
        @impl.action
        def ask(self, {}): trace()
"""
_BASES = (Note, Exception, BaseException, Mapping, Sequence, Iterator, Number, date, complex)


def _values() -> list[object]:
    return [*signals(), True, False, 7, bytearray(), OrderedDict(), datetime.min, date.min]


def _expect_matches(events: Sequence[object], results: Sequence[object]) -> None:
    """One phase asks for every class, in a workflow for each event and result."""
    trace, classes = Trace(), [*dict.fromkeys([*map(type, _values()), *_BASES])]
    source = _SOURCE.format(", ".join(f"p{at}: classes[{at}] = None" for at in range(len(classes))))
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
    _expect_matches(_values(), _values())


@check("RES-02")
def no_return_annotation_keeps_a_result_out() -> None:
    note, names = Note(), {"Any": Any, "T": TypeVar("T"), "Annotated": Annotated}
    for it in "Any", "T", "Note | Pong", "Optional[Note]", "Annotated[Note, []]", "'Value'":
        expect_given("it: Note", {"it": note}, made=note, declared=it, Optional=Optional, **names)

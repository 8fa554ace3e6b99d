"""Ordinary decorators around a phase."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from agentic_tck._checking.samples import Note, Ping, Trouble
from agentic_tck._checking.toolkit import (
    Call,
    InstanceOf,
    Trace,
    call,
    check,
    fire,
    impl,
    program,
)
from agentic_tck.suites._lifecycle import START, agent_class, calls_in, method

Method = TypeVar("Method", bound=Callable[..., Any])

_PLACES = ["above", "below"]
_INTERCEPTOR = """\
import functools

def intercepted(phase):
    @functools.wraps(phase)
    def wrapper(*args, **kwargs):
        trace.add("before")
        try:
            return phase(*args, **kwargs)
        finally:
            trace.add("after")
    return wrapper
"""
_PHASES = {
    "trigger": method("start", "trigger", then='return Note("first")'),
    "decision": method("decide", "decision", parameters="note: Note, event: Ping"),
    "action": method("act", "action", parameters="note: Note", then="raise Trouble()"),
    "handler": method("recover", "handle_exception", parameters="error: Trouble, note: Note"),
    "outcome": method("finish", "outcome", parameters="event: Ping, note: Note"),
}
_CALLS = {
    "trigger": call("start", event=Ping()),
    "decision": call("decide", note=Note("first"), event=Ping()),
    "action": call("act", note=Note("first")),
    "handler": call("recover", error=InstanceOf(Trouble), note=Note("first")),
    "outcome": call("finish", event=Ping(), note=Note("first")),
}


def _intercept(source: str, place: str) -> str:
    if place == "above":
        return f"@intercepted\n{source}"
    return source.replace("def ", "@intercepted\ndef ", 1)


def _calls_around(*intercepted: str) -> list[Call | str]:
    calls: list[Call | str] = []
    for phase, made in _CALLS.items():
        calls += ["before", made, "after"] if phase in intercepted else [made]
    return calls


@check("FLOW-10", phase=list(_PHASES), place=_PLACES)
def interceptor_runs_once_around(phase: str, place: str) -> None:
    methods = _PHASES | {phase: _intercept(_PHASES[phase], place)}
    calls_in(_INTERCEPTOR, agent_class(*methods.values())).expect(*_calls_around(phase))


@check("FLOW-10", place=_PLACES)
def interceptor_from_another_module(place: str) -> None:
    trace = Trace()
    # In the interceptor's module `Memo` is undefined, and `Note` is another class.
    methods = [_intercept(source, place) for source in _PHASES.values()]
    methods[1] = methods[1].replace("note: Note", "note: Memo")
    header = "from __future__ import annotations\n\nMemo = Note\n\n"
    comment = "# `intercepted` uses functools.wraps, and comes from another module.\n"
    with (
        program(_INTERCEPTOR, trace=trace, Note=bytes) as library,
        program(
            header + comment + agent_class(*methods), trace=trace, intercepted=library.intercepted
        ) as module,
    ):
        fire(module.Sample)
    trace.expect(*_calls_around(*_PHASES))


@check("FLOW-10", place=_PLACES)
def intercepted_step_keeps_its_order(place: str) -> None:
    source = agent_class(
        START,
        _intercept(method("third", "action(order=3)"), place),
        method("second", "action(order=2)"),
        _intercept(method("first", "priority(1)", "action"), place),
    )
    calls_in(_INTERCEPTOR, source).expect(
        "start", "before", "first", "after", "second", "before", "third", "after"
    )


@check("FLOW-10")
def stacked_interceptors_each_shape_the_result() -> None:
    trace = Trace()

    def signed(name: str) -> Callable[[Method], Method]:
        def intercept(phase: Method) -> Method:
            @functools.wraps(phase)
            def wrapper(*args: object, **kwargs: object) -> Note:
                return Note(f"{phase(*args, **kwargs).label}, {name}")

            return cast(Method, wrapper)

        return intercept

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

        @signed("fourth")
        @signed("third")
        @impl.action
        @signed("second")
        @signed("first")
        def act(self, event: Ping) -> Note:
            return Note(event.label)

        @impl.outcome
        def finish(self, note: Note) -> None:
            trace()

    fire(Sample, event=Ping("event"))
    trace.expect(call("finish", note=Note("event, first, second, third, fourth")))

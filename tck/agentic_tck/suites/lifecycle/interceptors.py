"""Ordinary decorators around a phase."""

from dataclasses import replace
from itertools import permutations

from agentic_tck._cases.workflows.form import Interceptor, WorkflowCase
from agentic_tck._cases.workflows.parts import (
    action,
    decision,
    handler,
    making,
    outcome,
    raising,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case
from agentic_tck._checking.samples import Note, Ping
from agentic_tck._checking.toolkit import Trace, call, check, fire, program
from agentic_tck.suites.lifecycle.methods import expect_calls

PLACES = {"above": Interceptor(is_above=True), "below": Interceptor()}
PHASES = (
    trigger(making("Note")),
    decision("Note", "Ping"),
    action("Note", raising()),
    handler("Trouble", "Note"),
    outcome("Ping", "Note"),
)


@case("FLOW-10", kind=[it.kind for it in PHASES], place=PLACES)
def interceptor_runs_once_around(kind: str, place: Interceptor) -> WorkflowCase:
    return workflow(*(replace(it, interceptors=(place,) * (it.kind == kind)) for it in PHASES))


@case("FLOW-10", place=PLACES)
def intercepted_step_keeps_its_order(place: Interceptor) -> WorkflowCase:
    return workflow(
        trigger(),
        action(name="third", order=3, interceptors=(place,)),
        action(name="second", order=2),
        action(name="first", priority=1, interceptors=(place,)),
    )


@case("FLOW-10")
def each_of_several_interceptors_runs_once() -> WorkflowCase:
    stack = (*PLACES.values(),) * 2
    return workflow(trigger(), action("Ping", making("Note"), interceptors=stack), outcome("Note"))


@check("FLOW-10", marks={"above": "@intercepted{}@impl.{}", "below": "@impl.{1}{0}@intercepted"})
def interceptor_from_another_module(marks: str) -> None:
    library = """
        import functools

        Note = bytes

        def intercepted(phase):
            @functools.wraps(phase)
            def wrapper(*args, **kwargs):
                trace.add("around")
                return phase(*args, **kwargs)
            return wrapper
    """
    source = """
        from __future__ import annotations

        # In the module of `intercepted`, `Memo` is undefined and `Note` is another class.
        Memo = Note

        @impl.agent
        class Sample:
            {}
            def start(self, event: Ping): return Note("first")
            {}
            def decide(self, note: Memo, event: Ping): trace(); return True
            {}
            def act(self, note: Note): trace(); raise Trouble()
            {}
            def recover(self, error: Trouble, note: Note): trace()
            {}
            def finish(self, event: Ping, note: Note): trace()
    """
    kinds = ("trigger", "decision", "action", "handle_exception", "outcome")
    source, trace = source.format(*(marks.format("\n" + " " * 12, it) for it in kinds)), Trace()
    with (
        program(library, trace=trace) as other,
        program(source, trace=trace, intercepted=other.intercepted) as module,
    ):
        fire(module.Sample)
    calls = (call(it, note=Note("first")) for it in ("decide", "act", "recover", "finish"))
    trace.expect("around", *(each for it in calls for each in (call("around"), it)))


@check("FLOW-10")
def stacked_interceptors_each_shape_the_result() -> None:
    source = """
        from functools import wraps

        def signed(name):
            return lambda f: wraps(f)(lambda *args, **more: Note(f(*args, **more).label + name))

        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping) -> None: ...
            @signed("d")
            @signed("c")
            @impl.action
            @signed("b")
            @signed("a")
            def act(self, event: Ping) -> Note: return Note(event.label)
            @impl.outcome
            def finish(self, note: Note) -> None: trace()
    """
    with program(source, trace=(trace := Trace())) as module:
        fire(module.Sample, event=Ping("signed by "))
    trace.expect(call("finish", note=Note("signed by abcd")))


@check("FLOW-10", marks={"above": ("around", "impl.{}"), "below": ("impl.{}", "around")})
def an_interceptor_may_be_an_object(marks: tuple[str, str]) -> None:
    source = """
        from functools import wraps
        from types import MethodType

        class around:
            def __init__(self, phase): wraps(phase)(self)
            def __get__(self, it, cls=None): return self if it is None else MethodType(self, it)
            def __call__(self, /, *args, **kwargs):
                trace.add("around")
                return self.__wrapped__(*args, **kwargs)

        @impl.agent
        class Sample:"""
    phases = {
        "trigger": "start(self, event: Ping): trace()",
        "decision": "decide(self, event: 'Ping'): trace(); return True",
        "action": "act(self, event: Ping): trace(); raise Trouble()",
        "handle_exception": "recover(self, error: Trouble): trace()",
        "outcome": "finish(self, event: Ping): trace()",
    }
    for kind, method in phases.items():
        lines = *(f"@{it.format(kind)}" for it in marks), f"def {method}"
        source += "".join(f"\n            {it}" for it in lines)
    names = (it.partition("(")[0] for it in phases.values())
    expect_calls(source, *(it for name in names for it in ("around", name)))


@check("FLOW-10", marks={"above": ("{}", "impl.decision"), "below": ("impl.decision", "{}")})
def an_interceptor_decides_what_the_phase_does(marks: tuple[str, str]) -> None:
    source = f"""
        from contextlib import suppress
        from functools import wraps

        def refusing(phase): return wraps(phase)(lambda *args, **kwargs: False)
        def retrying(phase):
            @wraps(phase)
            def wrapper(*args, **kwargs):
                with suppress(Trouble): phase(*args, **kwargs)
                return phase(*args, **kwargs)
            return wrapper

        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping): ...
            @{marks[0]}
            @{marks[1]}
            def decide(self, event: Ping): trace(); raise Trouble()
            @impl.handle_exception
            def recover(self, error: Trouble): trace()
            @impl.outcome
            def finish(self): trace()
    """
    expect_calls(source.format("refusing"))
    expect_calls(source.format("retrying"), "decide", "decide", "recover", "finish")


# The signature of a wrapper, and its call of the phase.
_WRAPPERS = {
    "*args, times=1, tag='', loud=False, note=None, **more": (
        "phase(*args, **more) if (times, tag, loud, note) == (1, '', False, None) else None"
    ),
    "self, /, *args, **more": "phase(self, *args, **more)",
    "this, *args: Pong, **more: Pong": "phase(this, *args, **more)",
    "self, number, text, flag, memo": "phase(self, number, text, flag, memo)",
}


@check("FLOW-10", marks={"above": ("around", "impl.action"), "below": ("impl.action", "around")})
def the_signature_of_an_interceptor_is_its_own(marks: tuple[str, str]) -> None:
    source = """
        from functools import wraps

        def around(phase):
            @wraps(phase)
            def wrapper({}): trace.add("around"); return {}
            return wrapper

        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: bool): return Note()
            @impl.action
            def write(self): return "text"
            @{}
            @{}
            def act(self, number: int, text: str, flag: bool, memo: Note): trace()
    """
    for wrapper in _WRAPPERS.items():
        with program(source.format(*wrapper, *marks), trace=(trace := Trace())) as module:
            fire(module.Sample, event=True)
        trace.expect("around", call("act", number=True, text="text", flag=True, memo=Note()))


@check("FLOW-05")
@check("FLOW-10")
def an_interceptor_may_stand_between_priority_and_phase() -> None:
    source = """
        from functools import wraps

        def around(phase):
            return wraps(phase)(lambda *a, **k: trace.add("around") or phase(*a, **k))

        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping): ...
            @impl.action(order=2)
            def second(self): trace()
            @{}
            @{}
            @{}
            def first(self, event: Ping): trace()
    """
    for marks in permutations(["around", "impl.priority(1)", "impl.action(order=3)"]):
        expect_calls(source.format(*marks), "around", "first", "second")

"""Offers a value to a phase: in a case, or in a program where only Python can say it."""

from typing import Any

from agentic_tck._cases.workflows.form import Bean, Phase, WorkflowCase
from agentic_tck._cases.workflows.parts import producing, reaching
from agentic_tck._checking.samples import Ping, Trouble
from agentic_tck._checking.toolkit import (
    InstanceOf,
    Trace,
    deployed,
    expect,
    expect_same,
    fire,
    impl,
    program,
)
from agentic_tck.suites._signals import signals

_ASKING = """
    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: {event}){returns}:
            return made

        @impl.action
        def act(self):
            {act}

        @impl.{kind}
        def ask(self, {parameters}):
            trace()
"""


def offering(type: str, source: str, *phases: Phase) -> WorkflowCase:
    """These phases, with a value of that class as the event, in the state or as a bean."""
    start = [producing("trigger", type)] * (source == "state")
    beans = [Bean(type)] * (source == "bean")
    return reaching(*start, *phases, *beans, event=type if source == "event" else "Ping")


def expect_given(
    parameters: str, expected: dict[str, object], /, *beans: object, **names: Any
) -> None:
    """What `ask` gets, in each of two workflows.

    Of the `names`, `event` is fired, `made` is returned by the trigger, which is `declared` to
    return that, and `kind` is that of `ask`.
    """
    trace, kind, declared = Trace(), names.pop("kind", "action"), names.pop("declared", "")
    is_handler = kind == "handler"
    source = _ASKING.format(
        event="object" if "event" in names else "Ping",
        returns=declared and f" -> {declared}",
        act="raise error" if is_handler else "pass",
        kind="handle_exception" if is_handler else kind,
        parameters=parameters,
    )
    names = {"made": None, "error": Trouble(), **names}
    with (
        program(source, trace=trace, **names) as module,
        deployed(module.Sample, *beans) as runtime,
    ):
        for workflow in ("first", "second"):
            trace.calls.clear()
            runtime.fire(names.get("event", Ping()))
            for name, value in expected.items():
                compare = expect if isinstance(value, InstanceOf) else expect_same
                compare(trace.only("ask", name), value, f"`{name}` in the {workflow} workflow")


def expect_kept(kind: str, returned: str = "{}") -> None:
    """Each signal that a step of this kind returns reaches the next, and nothing inside it does."""
    source = """
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping): ..."""
    steps = """
            @impl.{1}
            def make_{0}(self): return {2}
            @impl.action
            def take_{0}(self, it: classes[{0}], inside: Note | None): trace()"""
    # A decision's own `Result` may enter the state too, and may be a tuple.
    values = [it for it in signals() if not isinstance(impl.Result(success=True), type(it))]
    if (kind, returned) == ("decision", "{}"):  # that a false one proceeds is DEC-08's to say
        values = [it for it in values if it is NotImplemented or it]
    trace = Trace()
    for at in range(len(values)):
        source += steps.format(at, kind, returned.format(f"values[{at}]"))
    with program(source, trace=trace, values=values, classes=[*map(type, values)]) as module:
        fire(module.Sample)
    for at, value in enumerate(values):
        expect_same(trace.only(f"take_{at}", "it"), value, f"what take_{at}() gets")
        expect_same(trace.only(f"take_{at}", "inside"), None, f"`inside` in take_{at}()")

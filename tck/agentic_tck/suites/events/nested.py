"""A phase that fires an event of its own."""

from contextlib import suppress

from agentic_tck._checking.samples import Interruption, Note, Ping, Pong, Receipt, Trouble
from agentic_tck._checking.toolkit import (
    RecordingModel,
    Trace,
    call,
    check,
    deployed,
    expect,
    fire,
    impl,
    program,
)
from agentic_tck.suites._lifecycle import agent_class, method
from agentic_tck.suites._scopes import SCOPES, WORKFLOW, decorator, expect_instances, prompts_sent

_INNER_ENDINGS = ["completed", "stopped", "failed", "interrupted"]


def _end_as(ending: str) -> bool:
    if ending == "failed":
        raise Trouble
    if ending == "interrupted":
        raise Interruption
    return ending == "completed"


@check("EVT-04", firing=["trigger", "decision", "action", "handler", "outcome"])
def inner_workflow_ends_before_the_call_returns(firing: str) -> None:
    trace = Trace()
    phases = {
        "trigger": ("start", "trigger", "event: Ping, ", "pass"),
        "decision": ("decide", "decision", "", "return True"),
        "action": ("act", "action", "", "raise Trouble()"),
        "handler": ("recover", "handle_exception", "error: Trouble, ", "pass"),
        "outcome": ("finish", "outcome", "", "pass"),
    }
    methods, expected = [], []
    for phase, (name, kind, first, last) in phases.items():
        expected.append(name)
        if phase == firing:
            last = f'events.fire(Pong()); trace.add("returned"); {last}'.removesuffix("; pass")
            expected += ["inner_start", "inner_finish", "returned"]
        methods.append(method(name, kind, parameters=f"{first}events: impl.Events", then=last))
    inner = agent_class(
        method("inner_start", "trigger", parameters="event: Pong"),
        method("inner_finish", "outcome"),
        heading="Inner",
    )
    with program(f"{agent_class(*methods, heading='Outer')}\n{inner}", trace=trace) as module:
        fire(module.Outer, module.Inner)
    trace.expect(*expected)


@check("EVT-04", inner_ends=_INNER_ENDINGS)
def inner_and_outer_keep_their_own_state(inner_ends: str) -> None:
    trace = Trace()

    @impl.agent
    class Outer:
        @impl.trigger
        def start(self, event: Ping) -> Note:
            return Note("outer")

        @impl.action
        def act(self, events: impl.Events) -> None:
            with suppress(Trouble, Interruption):
                events.fire(Pong())

        @impl.outcome
        def finish(self, ping: Ping, pong: Pong | None, note: Note, paid: Receipt | None) -> None:
            trace()

    @impl.agent
    class Inner:
        @impl.trigger
        def start(self, event: Pong) -> Receipt:
            return Receipt("inner")

        @impl.action
        def look(self, ping: Ping | None, note: Note | None, paid: Receipt) -> Note:
            trace()
            return Note("inner")

        @impl.decision
        def decide(self) -> bool:
            return _end_as(inner_ends)

    fire(Outer, Inner)
    trace.expect(
        call("look", ping=None, note=None, paid=Receipt("inner")),
        call("finish", ping=Ping(), pong=None, note=Note("outer"), paid=None),
    )


@check("EVT-04", inner_ends=_INNER_ENDINGS)
def inner_and_outer_keep_their_own_instances(inner_ends: str) -> None:
    trace = Trace()

    class Drawer:
        @impl.pre_destroy
        def close(self) -> None:
            trace(drawer=self)

    @impl.agent
    class Outer:
        @impl.trigger
        def start(self, event: Ping, events: impl.Events, drawer: Drawer) -> None:
            trace()
            with suppress(Trouble, Interruption):
                events.fire(Pong())

        @impl.outcome
        def finish(self, drawer: Drawer) -> None:
            trace()

    @impl.agent
    class Inner:
        @impl.trigger
        def start(self, event: Pong) -> None: ...

        @impl.decision
        def decide(self, drawer: Drawer) -> bool:
            trace()
            return _end_as(inner_ends)

    fire(Outer, Inner, Drawer)
    trace.expect("start", "decide", "close", "finish", "close")
    drawers = (made.arguments["drawer"] for made in trace.calls)
    expect_instances(drawers, "#1 #2 #2 #1 #1", f"the drawer in {', '.join(trace.names)}")


@check("EVT-04", inner_ends=_INNER_ENDINGS)
def inner_and_outer_keep_their_own_history(inner_ends: str) -> None:
    model = RecordingModel()

    @impl.agent
    class Outer:
        @impl.trigger
        def start(self, event: Ping, events: impl.Events, llm: impl.LargeLanguageModel) -> None:
            llm.query("otter-1")
            with suppress(Trouble, Interruption):
                events.fire(Pong())
            runtime.llm.query("otter-2")

        @impl.outcome
        def finish(self, llm: impl.LargeLanguageModel) -> None:
            llm.query("otter-3")

    @impl.agent
    class Inner:
        @impl.trigger
        def start(self, event: Pong, llm: impl.LargeLanguageModel) -> None:
            llm.query("heron-1")

        @impl.decision
        def decide(self) -> bool:
            runtime.llm.query("heron-2")
            return _end_as(inner_ends)

    with deployed(Outer, Inner, model=model) as runtime:
        runtime.fire(Ping())
    inner = [["heron-1"], ["heron-1", "heron-2"]]
    outer = [["otter-1", "otter-2"], ["otter-1", "otter-2", "otter-3"]]
    expect(prompts_sent(model), [["otter-1"], *inner, *outer], "the prompts in each request")


@check("EVT-04", scope=SCOPES)
def agent_fires_at_itself(scope: str) -> None:
    trace, scoped = Trace(), decorator(scope)

    @impl.agent
    @scoped
    class Sample:
        def __init__(self, events: impl.Events) -> None:
            self.events = events

        @impl.trigger
        def start(self, depth: int) -> Note:
            return Note(f"depth {depth}")

        @impl.action
        def descend(self, depth: int) -> None:
            trace(agent=self)
            if depth < 3:
                self.events.fire(depth + 1)

        @impl.outcome
        def finish(self, depth: int, note: Note) -> None:
            trace(agent=self)

    with deployed(Sample) as runtime:
        # The second time, an `Events` that the agent got in an earlier workflow may be in use.
        for _ in range(2):
            trace.calls.clear()
            runtime.fire(1)
            trace.expect(
                *(call("descend", depth=depth) for depth in (1, 2, 3)),
                *(call("finish", depth=depth, note=Note(f"depth {depth}")) for depth in (3, 2, 1)),
            )
    expected = "#1 #2 #3 #3 #2 #1" if scope == WORKFLOW else "#1 #1 #1 #1 #1 #1"
    agents = (made.arguments["agent"] for made in trace.calls)
    expect_instances(agents, expected, "the agent on the way down and up again")


@check("EVT-04", kind={"exception": Trouble, "interruption": Interruption})
def inner_exception_comes_out_of_the_call(kind: type[BaseException]) -> None:
    trace, error = Trace(), kind()

    @impl.agent
    class Outer:
        @impl.trigger
        def start(self, event: Ping, events: impl.Events) -> None:
            try:
                events.fire(Pong())
            except BaseException as raised:
                trace(caught=raised)

        @impl.handle_exception
        def recover(self, error: Exception) -> None:
            trace()

        @impl.outcome
        def finish(self) -> None:
            trace()

    @impl.agent
    class Inner:
        @impl.trigger
        def start(self, event: Pong) -> None:
            raise error

    fire(Outer, Inner)
    trace.expect(call("start", caught=error), "finish")


@check("EVT-04")
def exception_from_an_inner_handler_fails_the_outer_phase() -> None:
    trace, trouble = Trace(), Trouble()

    @impl.agent
    class Outer:
        @impl.trigger
        def start(self, event: Ping) -> Note:
            return Note("outer")

        @impl.action
        def act(self, events: impl.Events) -> None:
            events.fire(Pong())

        @impl.handle_exception
        def recover(self, error: Trouble, note: Note) -> None:
            trace()

        @impl.outcome
        def finish(self) -> None:
            trace()

    @impl.agent
    class Inner:
        @impl.trigger
        def start(self, event: Pong) -> Note:
            return Note("inner")

        @impl.action
        def act(self) -> None:
            raise trouble

        @impl.handle_exception
        def give_up(self, error: Trouble) -> None:
            trace()
            raise error

    fire(Outer, Inner)
    trace.expect("give_up", call("recover", error=trouble, note=Note("outer")), "finish")

"""Instances and their callbacks under `afire`."""

import asyncio
import threading
from typing import Any

from agentic_tck._checking.samples import Note, Ping
from agentic_tck._checking.scene import CheckFailed
from agentic_tck._checking.toolkit import (
    Meeting,
    Trace,
    call,
    check,
    current_scene,
    deployed,
    expect,
    impl,
    program,
)
from agentic_tck.suites._endings import MAIN_ENDINGS, Ending, agent_that_ends, check_endings
from agentic_tck.suites._garbage import watching
from agentic_tck.suites._scopes import (
    APPLICATION,
    CLOSING_DRAWER,
    RETIRE_METHOD,
    SCOPES,
    WORKFLOW,
    decorator,
    expect_in_any_order,
    expect_instances,
)
from agentic_tck.suites.asynchronous._async import ASYNC, STYLES, Style, styled


async def afire_to_the_end(runtime: Any, ending: Ending) -> None:
    """Which exception comes out of `afire` is for the checks on handlers to judge."""
    current_scene().last_call = lambda: "await runtime.afire(Ping())"
    try:
        await runtime.afire(Ping())
    except BaseException as error:
        if isinstance(error, CheckFailed) or not ending.fire_raises:
            raise


@check_endings("ASY-01", MAIN_ENDINGS)
async def instances_are_destroyed_once_after(ending: Ending) -> None:
    source = agent_that_ends(
        ending,
        WORKFLOW,
        beans=CLOSING_DRAWER.format(scope=WORKFLOW),
        members=RETIRE_METHOD,
        asks="drawer: Drawer",
    )
    trace = Trace()
    with (
        program(styled(source, ASYNC), trace=trace, asyncio=asyncio) as module,
        deployed(module.Sample, module.Drawer) as runtime,
    ):
        await afire_to_the_end(runtime, ending)
        ran = trace.names
    expect_in_any_order(ran[-2:], ["close", "retire"], "the last two calls before afire ends")
    callbacks = [name for name in trace.names if name in ("close", "retire")]
    expect_in_any_order(callbacks, ["close", "retire"], "every call of a pre_destroy")


@check("ASY-01", scope=SCOPES, style=STYLES)
async def instances_live_as_long_as_their_scope(scope: str, style: Style) -> None:
    source = f"""
        class Drawer: ...

        @impl.agent
        @impl.{scope}
        class Sample:
            @impl.post_construct
            def prepare(self) -> None:
                trace(agent=self)
            @impl.trigger
            def start(self, event: Ping, drawer: Drawer) -> None:
                trace(agent=self)
            @impl.outcome
            def finish(self, drawer: Drawer) -> None:
                trace(agent=self)
            @impl.pre_destroy
            def retire(self) -> None:
                trace(agent=self)
    """
    trace = Trace()
    with (
        program(styled(source, style), trace=trace, asyncio=asyncio) as module,
        deployed(module.Sample, module.Drawer) as runtime,
    ):
        await runtime.afire(Ping())
        await runtime.afire(Ping())
        trace.add("closing")
    phases = ["start", "finish"]
    if scope == APPLICATION:
        trace.expect("prepare", *phases, *phases, "closing", "retire", about="two workflows")
    else:
        trace.expect(*["prepare", *phases, "retire"] * 2, "closing", about="two workflows")
    made = [one.arguments for one in trace.calls if one.name in phases]
    agents = "#1 #1 #1 #1" if scope == APPLICATION else "#1 #1 #2 #2"
    expect_instances((one["agent"] for one in made), agents, "the agent in each phase")
    expect_instances((one["drawer"] for one in made), "#1 #1 #2 #2", "the drawer in each phase")


@check("ASY-01", scope=SCOPES)
async def the_state_never_passes_to_a_later_workflow(scope: str) -> None:
    trace, scoped = Trace(), decorator(scope)

    @impl.agent
    @scoped
    class Sample:
        @impl.trigger
        async def start(self, event: Ping) -> Note | None:
            return Note() if event.label == "with a note" else None

        @impl.outcome
        async def finish(self, note: Note | None) -> None:
            trace()

    with deployed(Sample) as runtime:
        await runtime.afire(Ping("with a note"))
        await runtime.afire(Ping("without"))
    trace.expect(call("finish", note=Note()), call("finish", note=None))


@check("ASY-01")
async def fire_and_afire_share_the_application_scope() -> None:
    trace = Trace()

    @impl.application_scoped
    class Vault: ...

    class Drawer: ...

    @impl.agent
    class Sample:
        def __init__(self, vault: Vault, drawer: Drawer) -> None:
            self.vault, self.drawer = vault, drawer

        @impl.trigger
        def start(self, event: Ping, drawer: Drawer) -> None:
            trace(vault=self.vault, shared=self.drawer is drawer)

    with deployed(Sample, Vault, Drawer) as runtime:
        await runtime.afire(Ping())
        await asyncio.to_thread(runtime.fire, Ping())
    expect(trace.values("start", "shared"), [True, True], "constructor and phase share a drawer")
    expect_instances(trace.values("start", "vault"), "#1 #1", "the vault under afire, then fire")


@check("ASY-01")
async def first_events_race_for_an_application_scoped_agent() -> None:
    trace, constructing = Trace(), Meeting(3)

    @impl.agent
    @impl.application_scoped
    class Sample:
        def __init__(self) -> None:
            trace()
            constructing.linger()

        @impl.trigger
        async def start(self, event: Ping) -> None:
            trace()

    with deployed(Sample) as runtime:
        await asyncio.gather(*(runtime.afire(Ping()) for _ in range(3)))
    trace.expect("__init__", "start", "start", "start", about="three events at once")


@check("ASY-01")
async def fire_on_a_thread_shares_the_agent_that_afire_is_creating() -> None:
    trace, begun, constructing = Trace(), threading.Event(), Meeting(2)
    patience = current_scene().patience

    @impl.agent
    @impl.application_scoped
    class Sample:
        def __init__(self) -> None:
            trace()
            begun.set()
            constructing.linger()

        @impl.trigger
        def start(self, event: Ping) -> None:
            trace()

    def fire_meanwhile() -> None:
        begun.wait(patience)
        runtime.fire(Ping())

    with deployed(Sample) as runtime:
        await asyncio.gather(asyncio.to_thread(fire_meanwhile), runtime.afire(Ping()))
    trace.expect("__init__", "start", "start", about="afire, and fire on another thread")


@check("ASY-01")
async def an_ended_workflow_can_be_collected() -> None:
    kept: list[object] = []
    with watching() as watch:

        @impl.agent
        class Sample:
            @impl.trigger
            async def start(self, event: Ping) -> Note:
                watch("agent", self)
                return watch("state", Note())

            @impl.outcome
            def finish(self, note: Note, llm: impl.LargeLanguageModel, events: impl.Events) -> None:
                kept.extend([llm, events])

        with deployed(Sample) as runtime:
            await runtime.afire(watch("event", Ping()))
            expect(len(kept), 2, "how many services the outcome has kept")
            # On a thread, so that the loop can drop the callback that has just resumed this task.
            await asyncio.to_thread(watch.expect_collected, "event", "state", "agent")

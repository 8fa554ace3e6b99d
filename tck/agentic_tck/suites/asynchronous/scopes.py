"""Instances and their callbacks under `afire`."""

import asyncio
import threading

from agentic_tck._cases import sizes
from agentic_tck._cases.workflows.form import (
    Bean,
    Class,
    Constraint,
    Parameter,
    Phase,
    Scope,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    action,
    agent,
    decision,
    handler,
    making,
    optional,
    outcome,
    pings,
    raising,
    returning,
    trigger,
)
from agentic_tck._checking.cases import case
from agentic_tck._checking.samples import Note, Ping
from agentic_tck._checking.toolkit import (
    Meeting,
    Trace,
    check,
    current_scene,
    deployed,
    expect,
    expect_same,
    impl,
)
from agentic_tck.suites._garbage import watching
from agentic_tck.suites.asynchronous._styles import SCOPES, STYLES, Style, awaited

DRAWER = Class("Drawer", has_callbacks=True), Bean("Drawer", "workflow")
START, FINISH = trigger("Drawer"), outcome("Drawer")
REFUSED = Parameter("Ping", constraints=(Constraint("not_labelled", "first"),))


@case(
    "ASY-01",
    needs="validation",
    phases={"decision-violation-handled": [START, decision(REFUSED), handler("Exception")]},
)
@case(
    "ASY-01",
    phases={
        "completed": [START, decision(), action(), FINISH],
        "stopped": [START, decision(returning(False)), FINISH],
        "trigger-fails": [trigger("Drawer", raising()), FINISH],
        "action-fails": [START, action(raising()), FINISH],
        "outcome-fails": [START, outcome(raising())],
        "action-handled": [START, action(raising()), FINISH, handler()],
        "outcome-handled": [START, outcome(raising()), handler()],
        "handler-raises": [START, action(raising()), handler("Trouble", raising("OtherTrouble"))],
        "action-unresolved": [START, action("Receipt"), FINISH],
        "action-interrupted": [START, action(raising("Interruption")), FINISH],
    },
)
def instances_are_destroyed_once_after(phases: list[Phase]) -> WorkflowCase:
    return awaited(agent(*phases, has_callbacks=True), *DRAWER)


@case("ASY-01", scope=SCOPES, style=STYLES)
def instances_live_as_long_as_their_scope(scope: Scope, style: Style) -> WorkflowCase:
    sample = agent(START, FINISH, scope=scope, has_callbacks=True)
    return awaited(sample, *DRAWER, *pings("first", "second"), style=style)


@case("ASY-01", scope=SCOPES)
def the_state_never_passes_to_a_later_workflow(scope: Scope) -> WorkflowCase:
    phases = trigger(making("Note", when="first")), outcome(optional("Note"))
    return awaited(agent(*phases, scope=scope), *pings("first", "second"))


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
    first, second = trace.values("start", "vault")
    expect_same(second, first, "the vault under afire, then fire")


@check("ASY-01")
async def first_events_race_for_an_application_scoped_agent() -> None:
    trace, constructing = Trace(), Meeting(sizes.WORKFLOWS)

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
        await asyncio.gather(*(runtime.afire(Ping()) for _ in range(sizes.WORKFLOWS)))
    trace.expect("__init__", *["start"] * sizes.WORKFLOWS, about="many events at once")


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

"""Instances and their callbacks under `afire`."""

import asyncio
import gc
import logging
import weakref
from contextlib import ExitStack

from agentic_tck._cases import sizes
from agentic_tck._cases.workflows.form import Bean, Class, Parameter, Scope, WorkflowCase
from agentic_tck._cases.workflows.parts import agent, making, optional, outcome, pings, trigger
from agentic_tck._checking.cases import case
from agentic_tck._checking.samples import Note, Ping, Pong
from agentic_tck._checking.toolkit import check, deployed, expect, impl
from agentic_tck.suites._endings import (
    ALL_ENDINGS,
    MAIN_ENDINGS,
    SCOPES,
    Phases,
    case_by_ending,
    each,
)
from agentic_tck.suites._races import AGENT, BEAN, racing
from agentic_tck.suites.asynchronous._styles import STYLES, Style, awaited

_IN_A_HANDLER = ("handler-unresolved", "handler-interrupted")
DRAWER = Class("Drawer", has_callbacks=True), Bean("Drawer", "workflow")


@case_by_ending("ASY-01", MAIN_ENDINGS | {it: ALL_ENDINGS[it] for it in _IN_A_HANDLER})
def instances_are_destroyed_once_after(ending: Phases) -> WorkflowCase:
    return awaited(agent(*each(ending, "Drawer"), has_callbacks=True), *DRAWER)


@case("ASY-01", scope=SCOPES, style=STYLES)
def instances_live_as_long_as_their_scope(scope: Scope, style: Style) -> WorkflowCase:
    phases, needs = (trigger("Drawer"), outcome("Drawer")), (Parameter("Drawer"),)
    sample = agent(*phases, scope=scope, has_callbacks=True, needs=needs * (scope == "workflow"))
    return awaited(sample, *DRAWER, *pings("first", "second"), style=style)


@case("ASY-01", scope=SCOPES)
def the_state_never_passes_to_a_later_workflow(scope: Scope) -> WorkflowCase:
    phases = trigger(making("Note", when="first")), outcome(optional("Note"))
    return awaited(agent(*phases, scope=scope), *pings("first", "second"))


@check("ASY-01")
async def fire_and_afire_share_the_application_scope() -> None:
    with racing(BEAN) as race:
        await race.runtime.afire(Pong())
        await asyncio.to_thread(race.runtime.fire, Pong())
    race.expect_one_instance(uses=2)


@check("ASY-01")
async def first_events_race_for_an_application_scoped_agent() -> None:
    with racing(AGENT, define="async def") as race:
        await asyncio.gather(*(race.runtime.afire(Ping()) for _ in range(sizes.WORKFLOWS)))
    race.expect_one_instance(uses=sizes.WORKFLOWS)


@check("ASY-01")
async def fire_on_a_thread_shares_the_agent_that_afire_is_creating() -> None:
    with racing(AGENT) as race:
        await asyncio.gather(asyncio.to_thread(race.fire_meanwhile), race.runtime.afire(Ping()))
    race.expect_one_instance(uses=2)


@check("ASY-01")
async def an_ended_workflow_can_be_collected() -> None:
    """Not a case, since the loop has to turn first: it holds what has just resumed this task."""
    kept, alive = list[object](), weakref.WeakValueDictionary[str, object]()

    @impl.agent
    class Sample:
        @impl.trigger
        async def start(self, event: Ping) -> Note:
            alive.update(agent=self, event=event, state=(note := Note()))
            return note

        @impl.outcome
        def finish(self, note: Note, llm: impl.LargeLanguageModel, events: impl.Events) -> None:
            kept.extend([llm, events])

    with ExitStack() as stack, deployed(Sample) as runtime:
        # pytest keeps log records, and with them any event that an engine has logged.
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        await runtime.afire(Ping())
        expect(len(kept), 2, "how many services the outcome has kept")
        # Cheapest first. The pauses let a worker thread drop the job that it has just finished.
        for generation, pause in ((0, 0), (1, 0.001), (2, 0), (2, 0.02), (2, 0.2)):
            if alive:
                await asyncio.sleep(pause)
                gc.collect(generation)
        expect(sorted(alive), [], "what is still alive")

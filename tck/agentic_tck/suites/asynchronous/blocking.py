"""Plain phases under `afire`: off the event loop, and in the caller's context."""

import asyncio
import threading
from collections.abc import Callable
from contextvars import ContextVar

from agentic_tck._checking.samples import Ping, Pong
from agentic_tck._checking.toolkit import (
    Trace,
    call,
    check,
    current_scene,
    deployed,
    expect,
    impl,
)
from agentic_tck.suites._sketches import KINDS, asking
from agentic_tck.suites.asynchronous._async import PLAIN, AsyncSketch, afire
from agentic_tck.suites.asynchronous._async_overlap import TaskMeeting

RUNNING, STALLED = "the loop runs", "the loop is stalled"
tenant: ContextVar[str] = ContextVar("tenant", default="not set")


def loop_probe() -> Callable[[], str]:
    """A function that blocks until the running loop has taken a turn, and says if it did."""
    loop, loop_thread = asyncio.get_running_loop(), threading.get_ident()

    def block() -> str:
        if threading.get_ident() == loop_thread:  # waiting could only run out
            return STALLED
        turned = threading.Event()
        loop.call_soon_threadsafe(turned.set)
        return RUNNING if turned.wait(current_scene().patience) else STALLED

    return block


@check("ASY-06", kind=KINDS)
async def blocking_phase_does_not_stall_the_loop(kind: str) -> None:
    phases = asking(kind, "", does="seen.append(block())")
    among_async = tuple(phase.name != "ask" for phase in phases)
    for style in dict.fromkeys([PLAIN, among_async]):
        seen: list[str] = []
        await AsyncSketch(style, *phases, block=loop_probe(), seen=seen).afire()
        expect(seen, [RUNNING], "while ask() blocks")


@check("ASY-06")
async def plain_phases_see_the_callers_context() -> None:
    tenant.set("otter")
    for kind in KINDS:
        seen: list[str] = []
        phases = asking(kind, "", does="seen.append(tenant.get())")
        await AsyncSketch(PLAIN, *phases, tenant=tenant, seen=seen).afire()
        expect(seen, ["otter"], "after the caller's tenant.set('otter')")


@check("ASY-06")
async def each_workflow_sees_the_context_of_its_own_caller() -> None:
    trace, both = Trace(), TaskMeeting(2)

    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.trigger
        async def start(self, event: Ping) -> None:
            if event.label != "stoat":
                await both.wait()

        @impl.outcome
        def finish(self, event: Ping) -> None:
            trace(seen=(event.label, tenant.get()))

    async def fire_as(label: str) -> None:
        tenant.set(label)
        await runtime.afire(Ping(label))

    with deployed(Sample) as runtime:
        await asyncio.gather(fire_as("heron"), fire_as("otter"))
        await fire_as("stoat")
    expected = [(label, label) for label in ("heron", "otter", "stoat")]
    expect(
        sorted(trace.values("finish", "seen")), expected, "each caller's tenant, and the phase's"
    )


@check("ASY-06")
async def the_same_holds_under_afire_of_events() -> None:
    trace, block = Trace(), loop_probe()

    @impl.agent
    class Outer:
        @impl.trigger
        async def start(self, event: Ping, events: impl.Events) -> None:
            tenant.set("otter")
            await events.afire(Pong())

    @impl.agent
    class Inner:
        @impl.trigger
        def start(self, event: Pong) -> None:
            trace(meanwhile=block(), tenant=tenant.get())

    await afire(Outer, Inner)
    trace.expect(call("start", meanwhile=RUNNING, tenant="otter"))

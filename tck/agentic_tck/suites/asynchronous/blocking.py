"""Plain phases under `afire`: off the event loop, and in the caller's context."""

import asyncio
import threading
from collections.abc import Callable
from contextvars import ContextVar
from itertools import product

from agentic_tck._cases import sizes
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
from agentic_tck.suites.asynchronous._every_kind import every_kind
from agentic_tck.suites.asynchronous._overlap import Signal, TaskMeeting
from agentic_tck.suites.asynchronous._styles import KINDS, PLAIN_STACKS

RUNNING, STALLED = "the loop runs", "the loop is stalled"
TENANTS = [f"otter {number:02}" for number in range(sizes.WORKFLOWS)]
_LINGER_SECONDS = 0.05
tenant: ContextVar[str] = ContextVar("tenant", default="not set")


def loop_probe(released: threading.Event | None = None) -> Callable[[], str]:
    """A function that blocks until the running loop sets `released`, or else takes a turn."""
    loop, loop_thread = asyncio.get_running_loop(), threading.get_ident()

    def block() -> str:
        if threading.get_ident() == loop_thread:  # waiting could only run out
            return STALLED
        turned = released or threading.Event()
        if not released:
            loop.call_soon_threadsafe(turned.set)
        is_running = turned.wait(current_scene().patience)
        turned.set()
        return RUNNING if is_running else STALLED

    return block


async def expect_of_each_spelling(kind: str, look: Callable[[], str], *expected: str) -> None:
    """What `look()` gives in the plain phase, for two tenants and then for none."""
    for stack, among_async in product(PLAIN_STACKS, (False, True)):
        seen: list[str] = []
        first, names = "seen.append(look())", {"seen": seen, "look": look}
        with (
            every_kind(kind, first, stack, among_async=among_async, **names) as module,
            deployed(module.Sample) as runtime,
        ):
            for label in ("otter", "heron"):
                token = tenant.set(label)
                await runtime.afire(Ping())
                tenant.reset(token)
            await runtime.afire(Ping())
        expect(seen, list(expected), "what look() finds under three calls of afire")


@check("ASY-06", kind=KINDS)
async def blocking_phase_does_not_stall_the_loop(kind: str) -> None:
    await expect_of_each_spelling(kind, loop_probe(), RUNNING, RUNNING, RUNNING)


@check("ASY-06")
async def plain_phases_see_the_callers_context() -> None:
    for kind in KINDS:
        await expect_of_each_spelling(kind, tenant.get, "otter", "heron", "not set")


@check("ASY-06")
async def many_blocking_phases_do_not_stall_the_loop() -> None:
    seen, arrived = list[str](), list[str]()
    released, first = threading.Event(), Signal("a plain phase begins")
    block = loop_probe(released)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None:
            arrived.append(event.label)
            first.set()
            seen.append(block())

    with deployed(Sample) as runtime:
        tasks = [asyncio.ensure_future(runtime.afire(Ping(label))) for label in TENANTS]
        await first.wait(*tasks)
        # A right engine may queue some behind a small pool, so that not all arrive.
        if len(arrived) < len(TENANTS):
            await asyncio.wait(tasks, timeout=_LINGER_SECONDS)
        released.set()
        await asyncio.gather(*tasks)
    expect(sorted(set(seen)), [RUNNING], f"while {len(TENANTS)} workflows block")


@check("ASY-06")
async def each_workflow_sees_the_context_of_its_own_caller() -> None:
    seen, everyone = dict[str, str](), TaskMeeting(len(TENANTS))

    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.trigger
        async def start(self, event: Ping) -> None:
            await everyone.wait()

        @impl.outcome
        def finish(self, event: Ping) -> None:
            seen[event.label] = tenant.get()

    async def fire_as(label: str) -> None:
        tenant.set(label)
        await runtime.afire(Ping(label))

    with deployed(Sample) as runtime:
        await asyncio.gather(*map(fire_as, TENANTS))
        await fire_as("stoat")
    expect(seen, {it: it for it in (*TENANTS, "stoat")}, "each caller's tenant, and the phase's")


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

    @impl.agent
    class Beside(Inner): ...

    with deployed(Outer, Inner, Beside) as runtime:
        await runtime.afire(Ping())
    trace.expect(*[call("start", meanwhile=RUNNING, tenant="otter")] * 2)


@check("ASY-06")
async def a_phase_that_blocks_in_the_engine_does_not_stall_the_loop() -> None:
    trace, block = Trace(), loop_probe()

    class Model:
        def complete(self, messages: object, *, schema: object = None) -> str:
            return block()

        async def acomplete(self, messages: object, *, schema: object = None) -> str:
            return RUNNING

    @impl.agent
    class Outer:
        @impl.trigger
        def ask(self, event: Ping, llm: impl.LargeLanguageModel, events: impl.Events) -> None:
            trace(meanwhile=llm.query("Anyone there?"))
            events.fire(Pong())

    @impl.agent
    class Inner:
        @impl.trigger
        def start(self, event: Pong) -> None:
            trace(meanwhile=block())

    with deployed(Outer, Inner, model=Model()) as runtime:
        await runtime.afire(Ping())
    trace.expect(call("ask", meanwhile=RUNNING), call("start", meanwhile=RUNNING))

"""Plain phases under `afire`: off the event loop, and in the caller's context."""

import asyncio
import threading
from collections.abc import Callable
from contextvars import ContextVar
from itertools import product
from typing import Any

from agentic_tck._cases.workflows.parts import KINDS
from agentic_tck._checking.echoing import EchoingModel
from agentic_tck._checking.samples import Ping, Pong
from agentic_tck._checking.toolkit import Trace, call, check, current_scene, deployed, expect, impl
from agentic_tck._checking.waiting import waited
from agentic_tck.suites._errands import Errand, errands
from agentic_tck.suites.asynchronous._every_kind import every_kind
from agentic_tck.suites.asynchronous._overlap import LABELS, Signal, TaskMeeting
from agentic_tck.suites.asynchronous._styles import PLAIN_STACKS

RUNNING, STALLED = "the loop runs", "the loop is stalled"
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
        is_running = waited(turned.wait, current_scene().patience)
        turned.set()
        return RUNNING if is_running else STALLED

    return block


async def expect_of_each_spelling(kind: str, look: Callable[[], str], *expected: str) -> None:
    """What `look()` gives in the plain phase, for two tenants and then for none."""
    for stack, among_async in product(PLAIN_STACKS, (False, True)):
        seen: list[str] = []
        line = "seen.append(look())"
        with (
            every_kind(kind, line, stack, among_async=among_async, seen=seen, look=look) as module,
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

    def meanwhile(errand: Errand) -> None:
        arrived.append(errand.label)
        first.set()
        seen.append(block())

    with errands(meanwhile) as run:
        tasks = [asyncio.ensure_future(run.runtime.afire(Ping(label))) for label in LABELS]
        await first.wait(*tasks)
        # A right engine may queue some behind a small pool, so that not all arrive.
        if len(arrived) < len(LABELS):
            await asyncio.wait(tasks, timeout=_LINGER_SECONDS)
        released.set()
        await asyncio.gather(*tasks)
    expect(sorted(set(seen)), [RUNNING], f"while {len(LABELS)} workflows block")


@check("ASY-06")
async def each_workflow_sees_the_context_of_its_own_caller() -> None:
    seen, everyone = dict[str, str](), TaskMeeting(len(LABELS))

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
        await asyncio.gather(*map(fire_as, LABELS))
        await fire_as("stoat")
    expect(seen, {it: it for it in (*LABELS, "stoat")}, "each caller's tenant, and the phase's")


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
    seen, block = list[str](), loop_probe()

    class Model(EchoingModel):
        def complete(self, messages: Any, *, schema: object = None) -> str:
            seen.append(block())
            return self.answer(messages)

    def meanwhile(errand: Errand) -> None:
        seen.append(block())
        if errand.label == "outer":
            errand.llm.query("Anyone there?")
            errand.events.fire(Ping("inner"))

    with errands(meanwhile, model=Model()) as run:
        await run.runtime.afire(Ping("outer"))
    expect(sorted(set(seen)), [RUNNING], "in the phases, and in the model's complete()")
    expect(len(run.finished), 2, "how many workflows finish")

"""A coroutine is never taken for a phase's result."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

from agentic_tck._cases.workflows.form import Interceptor, WorkflowCase
from agentic_tck._cases.workflows.parts import (
    KINDS,
    action,
    decision,
    handler,
    making,
    outcome,
    raising,
    returning,
    trigger,
)
from agentic_tck._checking.cases import case
from agentic_tck._checking.samples import Ping, Pong
from agentic_tck._checking.scene import CheckFailed
from agentic_tck._checking.toolkit import (
    Call,
    Trace,
    check,
    current_scene,
    deployed,
    describe,
    expect,
    fail,
    impl,
)
from agentic_tck.suites.asynchronous._every_kind import WHOLE_RUN, every_kind, names_before
from agentic_tck.suites.asynchronous._styles import PLAIN, Stack, awaited, stacks

PLACES = {"above": True, "below": False}
SUSPEND = "await asyncio.sleep(0)"


def wrapped(kind: str, stack: Stack, *, is_async: bool) -> WorkflowCase:
    """Each phase has an effect that is lost if its coroutine is taken for its result."""
    phases = (
        trigger(making("Note")),
        decision(making("Receipt", success=True)),
        action("Note", "Receipt", raising()),
        handler("Exception"),
        outcome(),
    )
    return awaited(
        *(replace(it, interceptors=stack) if it.kind == kind else it for it in phases),
        style=tuple(is_async and it.kind == kind for it in phases),
    )


@case("ASY-05", kind=KINDS)
def coroutine_from_a_plain_wrapper_is_awaited(kind: str) -> list[WorkflowCase]:
    return [wrapped(kind, (Interceptor(above),), is_async=True) for above in PLACES.values()]


@case("ASY-05", above=PLACES)
def wrapped_decision_still_stops(above: bool) -> list[WorkflowCase]:
    gates = (decision(returning(False), interceptors=(Interceptor(above),) * n) for n in (1, 2))
    style = (False, True, False, False)
    return [awaited(trigger(), it, action(), handler("Exception"), style=style) for it in gates]


@case("ASY-05")
def coroutine_from_an_async_wrapper_of_a_plain_phase_is_awaited() -> list[WorkflowCase]:
    return [
        wrapped(kind, (Interceptor(above, is_async=True),), is_async=False)
        for kind, above in product(KINDS, PLACES.values())
    ]


@case("ASY-05")
def a_decision_under_plain_and_async_wrappers_still_stops() -> list[WorkflowCase]:
    mixed = (stack for stack in stacks(2) if len({it.is_async for it in stack}) > 1)
    gates = (decision(returning(False), interceptors=stack) for stack in mixed)
    return [awaited(trigger(), gate, action(), style=PLAIN) for gate in gates]


def expect_runs_or_raises(
    fire: Callable[[Ping], object], trace: Trace, kind: str, whole_run: Sequence[Call]
) -> None:
    """It runs the whole workflow, or raises at the latest where it meets the phase of that kind."""
    trace.calls.clear()
    try:
        fire(Ping())
    except CheckFailed:
        raise
    except Exception as error:
        allowed, ran = names_before(kind), trace.names
        if ran != allowed[: len(ran)]:
            fail(
                f"a whole run, or an exception after at most: {', '.join(allowed) or 'nothing'}",
                f"{', '.join(ran)}, and then raises {describe(error)}",
            )
    else:
        trace.expect(*whole_run)


def try_each_spelling(kind: str, wrappers: list[Stack], *whole_run: Call, **more: Any) -> None:
    """Twice on each runtime. With nothing async, it has to run."""
    for stack, first, has_catch_all in product(wrappers, ("", SUSPEND), (True, False)):
        with (
            every_kind(kind, first, stack, has_catch_all=has_catch_all, **more) as module,
            deployed(module.Sample) as runtime,
        ):
            current_scene().last_call = lambda: "runtime.fire(Ping())  # twice"
            if first or any(it.is_async for it in stack):
                for _ in range(2):
                    expect_runs_or_raises(runtime.fire, module.trace, kind, whole_run)
            else:
                runtime.fire(Ping())
                module.trace.expect(*whole_run)


PLAIN_LAYERS = (Interceptor(),) * 3
BURIED = (*PLAIN_LAYERS, Interceptor(is_async=True), *PLAIN_LAYERS)
WRAPPED_OR_NOT = {"bare": stacks(0), "wrapped": [*stacks(2)[1:], PLAIN_LAYERS, BURIED]}


@check("ASY-05", kind=KINDS, wrappers=WRAPPED_OR_NOT)
def fire_runs_an_async_phase_or_raises(kind: str, wrappers: list[Stack]) -> None:
    try_each_spelling(kind, wrappers, *WHOLE_RUN)


@check("ASY-05", wrappers=WRAPPED_OR_NOT)
def fire_never_passes_an_async_decision_that_stops(wrappers: list[Stack]) -> None:
    try_each_spelling("decision", wrappers, *WHOLE_RUN[:2], answer="False")


ASYNC_SPELLINGS = [
    (SUSPEND, ()),
    (SUSPEND, (Interceptor(),)),
    ("", (Interceptor(is_async=True),)),
]


@check("ASY-05")
async def fire_inside_a_running_loop_runs_an_async_phase_or_raises() -> None:
    for kind, (first, stack) in product(KINDS, ASYNC_SPELLINGS):
        with every_kind(kind, first, stack) as module, deployed(module.Sample) as runtime:
            current_scene().last_call = lambda: "await runtime.afire(Ping()); runtime.fire(Ping())"
            await runtime.afire(Ping())
            module.trace.expect(*WHOLE_RUN)
            expect_runs_or_raises(runtime.fire, module.trace, kind, WHOLE_RUN)


@check("ASY-05", outer=["fire", "afire"])
def fire_of_events_runs_an_inherited_async_phase_or_raises(outer: str) -> None:
    @impl.agent
    class Outer:
        @impl.trigger
        def begin(self, event: Pong, events: impl.Events) -> None:
            expect_runs_or_raises(events.fire, module.trace, kind, WHOLE_RUN)
            tried.append(kind)

    for kind, (first, stack) in product(KINDS, ASYNC_SPELLINGS):
        tried: list[str] = []
        with every_kind(kind, first, stack) as module:
            heir = impl.agent(type("Heir", (module.Sample,), {"__module__": module.__name__}))
            with deployed(Outer, heir) as runtime:
                asyncio.run(runtime.afire(Pong())) if outer == "afire" else runtime.fire(Pong())
        expect(tried, [kind], "the calls of events.fire()")


@check("ASY-05", outer=["fire", "afire"])
def a_coroutine_from_a_plain_decision_never_opens_the_gate(outer: str) -> None:
    """Nothing about the method says that it is async. The engine may await it, or raise."""

    async def refuse() -> bool:
        return False

    with every_kind("decision", "", answer="refuse()", refuse=refuse, has_catch_all=False) as it:
        with deployed(it.Sample) as runtime, suppress(Exception):
            asyncio.run(runtime.afire(Ping())) if outer == "afire" else runtime.fire(Ping())
        it.trace.expect("start", "decide")

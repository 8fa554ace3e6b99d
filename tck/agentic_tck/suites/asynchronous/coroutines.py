"""A coroutine is never taken for a phase's result."""

import asyncio

from agentic_tck._checking.samples import Note, Receipt, Trouble
from agentic_tck._checking.scene import CheckFailed
from agentic_tck._checking.toolkit import Call, InstanceOf, call, check, describe, fail
from agentic_tck.suites._sketches import action, decision, handler, outcome, trigger
from agentic_tck.suites.asynchronous._async import PLAIN, AsyncSketch, Style, only_at

INTERCEPTORS = """
import functools

def logged(method):
    @functools.wraps(method)
    def wrapper(*arguments, **keywords):
        return method(*arguments, **keywords)
    return wrapper

def logged_twice(method):
    return logged(logged(method))

def awaiting(method):
    @functools.wraps(method)
    async def wrapper(*arguments, **keywords):
        await asyncio.sleep(0)
        return method(*arguments, **keywords)
    return wrapper
"""

# Each phase has an effect that is lost if its coroutine is taken for its result.
PHASES = (
    trigger().returning("Note('started')", "Note"),
    decision().returning("impl.Result(True, Receipt())", "impl.Result"),
    action().taking("note: Note | None, receipt: Receipt | None").raising("Trouble()"),
    handler("Exception"),
    outcome(),
)
NAMES = {
    "trigger": "start",
    "decision": "decide",
    "action": "act",
    "handler": "recover",
    "outcome": "finish",
}
WHOLE_RUN: list[Call | str] = [
    "start",
    "decide",
    call("act", note=Note("started"), receipt=Receipt()),
    call("recover", caught=InstanceOf(Trouble)),
    "finish",
]
PLACES = {"above": True, "below": False}


def sample(style: Style, name: str = "", interceptor: str = "", above: bool = False) -> AsyncSketch:
    if not interceptor:
        return AsyncSketch(style, *PHASES)
    sketch = AsyncSketch(style, *PHASES, heading=INTERCEPTORS)
    return sketch.intercepted(name, interceptor, above=above)


def closed_gate(interceptor: str = "", above: bool = False) -> AsyncSketch:
    """A coroutine is an object, so taking it for this decision's answer would proceed."""
    phases = trigger(), decision().returning("False", ""), action(), handler("Exception")
    sketch = AsyncSketch(
        only_at("decide", phases), *phases, heading=INTERCEPTORS if interceptor else ""
    )
    return sketch.intercepted("decide", interceptor, above=above) if interceptor else sketch


@check("ASY-05", name=NAMES)
async def coroutine_from_a_plain_wrapper_is_awaited(name: str) -> None:
    for above in PLACES.values():
        (await sample(only_at(name, PHASES), name, "logged", above).afire()).expect(*WHOLE_RUN)


@check("ASY-05", above=PLACES)
async def wrapped_decision_still_stops(above: bool) -> None:
    for interceptor in ("logged", "logged_twice"):
        (await closed_gate(interceptor, above).afire()).expect("start", "decide")


@check("ASY-05")
async def coroutine_from_an_async_wrapper_of_a_plain_phase_is_awaited() -> None:
    for above in PLACES.values():
        (await sample(PLAIN, "decide", "awaiting", above).afire()).expect(*WHOLE_RUN)


def expect_runs_or_raises(sketch: AsyncSketch, name: str, *whole_run: Call | str) -> None:
    """`fire` runs the whole workflow, or raises at the latest where it meets the phase `name`."""
    try:
        sketch.fire()
    except CheckFailed:
        raise
    except Exception as error:
        names = [made if isinstance(made, str) else made.name for made in whole_run]
        allowed, ran = names[: names.index(name)], sketch.trace.names
        if ran != allowed[: len(ran)]:
            fail(
                f"a whole run, or an exception after at most: {', '.join(allowed) or 'nothing'}",
                f"{', '.join(ran)}, and then raises {describe(error)}",
            )
    else:
        sketch.expect(*whole_run)


WRAPPED_OR_NOT = {"bare": "", "wrapped": "logged"}


@check("ASY-05", name=NAMES, interceptor=WRAPPED_OR_NOT)
def fire_runs_an_async_phase_or_raises(name: str, interceptor: str) -> None:
    sample(PLAIN, name, interceptor).fire().expect(*WHOLE_RUN)
    expect_runs_or_raises(sample(only_at(name, PHASES), name, interceptor), name, *WHOLE_RUN)


@check("ASY-05", interceptor=WRAPPED_OR_NOT)
def fire_never_passes_an_async_decision_that_stops(interceptor: str) -> None:
    asyncio.run(closed_gate(interceptor).afire()).expect("start", "decide")
    expect_runs_or_raises(closed_gate(interceptor), "decide", "start", "decide")


@check("ASY-05")
async def fire_inside_a_running_loop_runs_an_async_phase_or_raises() -> None:
    (await closed_gate().afire()).expect("start", "decide")
    expect_runs_or_raises(closed_gate(), "decide", "start", "decide")

"""Cancelling `afire` while a phase awaits."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any

from agentic_tck._cases import sizes
from agentic_tck._cases.workflows.parts import KINDS
from agentic_tck._checking.echoing import EchoingModel
from agentic_tck._checking.oddities import ODD_TRAITS
from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import check, current_scene, deployed, expect, fail, impl, raises
from agentic_tck._checking.waiting import awaited
from agentic_tck.suites._endings import SCOPES
from agentic_tck.suites._errands import Errand, errands
from agentic_tck.suites.asynchronous._every_kind import WHOLE_RUN, every_kind, names_before
from agentic_tck.suites.asynchronous._overlap import LABELS, Hold
from agentic_tck.suites.asynchronous._styles import Stack, stacks


async def cancel(task: asyncio.Task[Any], hold: Hold) -> None:
    """The `CancelledError` is raised where the phase awaits, and then reaches the caller."""
    current_scene().last_call = lambda: "# runtime.afire(...) is cancelled in `await hold.wait()`"
    task.cancel()
    await awaited([task], current_scene().patience / 2)
    hold.release()
    if not task.done():
        fail("afire raises CancelledError", "still running")
    with raises(asyncio.CancelledError, about="what the cancelled afire does"):
        task.result()
    if not hold.cancellations:
        fail("CancelledError inside the phase", "the phase is still awaiting")


async def cancel_when_held(runtime: Any, hold: Hold, event: object) -> None:
    await cancel(await hold.start(runtime.afire(event)), hold)


class HeldModel(EchoingModel):
    hold: Hold

    async def acomplete(
        self, messages: Sequence[Mapping[str, str]], *, schema: object = None
    ) -> str:
        await self.hold.wait()
        return self.answer(messages)


async def cancel_twice_then_fire(kind: str, line: str, stack: Stack = (), **more: Any) -> None:
    """Two workflows in turn are cancelled in that line, and a third runs to its end."""
    model = HeldModel()
    with every_kind(kind, line, stack, **more) as module:
        with deployed(module.Sample, model=model) as runtime:
            module.runtime = runtime
            for number in (1, 2):
                module.hold = model.hold = Hold()
                await cancel_when_held(runtime, module.hold, Ping())
                module.trace.expect(*names_before(kind) * number)
                expect(len(module.retired), number, "the calls of pre_destroy")
            await runtime.afire(Ping())
        module.trace.expect(*names_before(kind) * 2, *WHOLE_RUN, about="with a third workflow")
        expect(len(module.retired), 3, "the calls of pre_destroy, after close()")


@check("ASY-04", kind=KINDS)
async def nothing_but_pre_destroy_follows_a_cancellation(kind: str) -> None:
    for stack, among_async in product(stacks(1), (False, True)):
        await cancel_twice_then_fire(kind, "await hold.wait()", stack, among_async=among_async)
    await cancel_twice_then_fire(kind, "await hold.wait()", has_catch_all=False)


@check("ASY-04")
async def cancellation_inside_the_model_is_no_llm_exception() -> None:
    for kind, typed in product(KINDS, ("", ", result_type=str")):
        line = f"await runtime.llm.aquery('Anyone there?'{typed})  # the model awaits hold.wait()"
        await cancel_twice_then_fire(kind, line)


@check("ASY-04")
async def a_second_cancellation_reaches_a_phase_that_tidies_up() -> None:
    async def wait_then_tidy_up() -> None:
        try:
            await first.wait()
        finally:
            await hold.wait()

    for kind in KINDS:
        first, hold = Hold(), Hold()
        with every_kind(kind, "await wait()", wait=wait_then_tidy_up) as it:
            with deployed(it.Sample) as runtime:
                task = await first.start(runtime.afire(Ping()))
                task.cancel()
                await hold.reached.wait(task)
                await cancel(task, hold)
            it.trace.expect(*names_before(kind))
            expect(len(it.retired), 1, "the calls of pre_destroy")


@check("ASY-04", scope=SCOPES)
async def cancellation_swallowed(scope: str) -> None:
    async def meanwhile(errand: Errand) -> None:
        await hold.wait()

    for trait in (None, *ODD_TRAITS):
        hold = Hold()
        with errands(meanwhile, scope, drawer_trait=trait) as run:
            await cancel_when_held(run.runtime, hold, Ping("otter"))
            destroyed = (["otter"], ["otter"] * (scope == "workflow"))
            expect((run.closed, run.retired), destroyed, "the drawers and agents destroyed")
        expect((run.closed, run.retired), (["otter"], ["otter"]), "those, after close()")
        expect((run.failed, run.finished), ([], []), "the calls of recover() and finish()")


@check("ASY-04")
async def cancellation_ends_an_inner_workflow_and_then_the_outer() -> None:
    async def fire_or_wait(agent: Any) -> None:
        begun.append(agent)
        await (agent.events.afire(Ping()) if len(begun) < depth else hold.wait())

    for kind, depth in product(KINDS, (2, sizes.WORKFLOWS)):
        hold, begun = Hold(), list[object]()
        line = "await fire_or_wait(self)  # events.afire(Ping()), or hold.wait() in the innermost"
        with every_kind(kind, line, fire_or_wait=fire_or_wait) as module:
            with deployed(module.Sample) as runtime:
                await cancel_when_held(runtime, hold, Ping())
            module.trace.expect(*names_before(kind) * depth)
            destroyed = [begun.index(it) + 1 for it in module.retired]
            expect(destroyed, list(range(depth, 0, -1)), "the depth of each pre_destroy")


@check("ASY-04")
async def cancelling_an_inner_workflow_leaves_the_outer_running() -> None:
    async def meanwhile(errand: Errand) -> None:
        if errand.label == "inner":
            expiries[0]()
            await Hold().wait()
            return
        with raises(TimeoutError):
            async with asyncio.timeout(None) as limit:
                soon = asyncio.get_running_loop().call_soon_threadsafe
                expiries.append(partial(soon, limit.reschedule, 0))
                await errand.events.afire(Ping("inner"))
        expect(run.retired, ["inner"], "the agents destroyed by then")

    expiries: list[Any] = []
    with errands(meanwhile) as run:
        await run.runtime.afire(Ping("outer"))
    expect(run.failed, [], "what the handlers got")
    run.expect_finished("outer")


@check("ASY-04")
async def no_other_recipient_goes_on_after_a_cancellation() -> None:
    hold = Hold()
    with every_kind("trigger", "await hold.wait()", hold=hold) as module:
        other = impl.agent(type("Other", (module.Sample,), {"__module__": module.__name__}))
        with deployed(module.Sample, other) as runtime:
            await cancel_when_held(runtime, hold, Ping())
        module.trace.expect()


@check("ASY-04")
async def cancellation_ends_only_its_own_workflow() -> None:
    async def meanwhile(errand: Errand) -> None:
        if hold := holds.get(errand.label):
            await hold.wait()

    holds, cancelled, spared = {it: Hold() for it in LABELS}, LABELS[::2], LABELS[1::2]
    with errands(meanwhile, "application", EchoingModel()) as run:
        tasks = {it: await holds[it].start(run.runtime.afire(Ping(it))) for it in holds}
        for label in cancelled:
            await cancel(tasks[label], holds[label])
        for label in spared:
            expect(holds[label].cancellations, 0, "cancellations in a workflow beside those")
            holds[label].release()
            await tasks[label]
        await run.runtime.afire(Ping("heron"))
    run.expect_finished(*spared, "heron")

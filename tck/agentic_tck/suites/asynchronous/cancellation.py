"""Cancelling `afire` while a phase awaits."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

from agentic_tck._checking.samples import Note, Ping, Pong, Trouble
from agentic_tck._checking.toolkit import (
    RecordingModel,
    Trace,
    call,
    check,
    current_scene,
    deployed,
    expect,
    fail,
    impl,
    raises,
)
from agentic_tck.suites._scopes import SCOPES, WORKFLOW, decorator, expect_in_any_order
from agentic_tck.suites.asynchronous._async_overlap import Hold

PHASES = ["start", "decide", "stumble", "recover", "act", "finish"]


async def cancel_when_held(runtime: Any, hold: Hold, event: object) -> None:
    """The `CancelledError` is raised where the phase awaits, and then reaches the caller."""
    current_scene().last_call = lambda: "# runtime.afire(...) is cancelled in `await hold.wait()`"
    task = await hold.start(runtime.afire(event))
    task.cancel()
    await asyncio.wait([task], timeout=current_scene().patience / 2)
    if not task.done():
        hold.release()
        fail("afire raises CancelledError", "still running")
    with raises(asyncio.CancelledError, about="what the cancelled afire does"):
        task.result()
    if not hold.cancellations:
        hold.release()
        fail("CancelledError inside the phase", "the phase is still awaiting")


@check(
    "ASY-04",
    held={
        "trigger": "start",
        "decision": "decide",
        "handler": "recover",
        "action": "act",
        "outcome": "finish",
    },
)
async def nothing_but_pre_destroy_follows_a_cancellation(held: str) -> None:
    trace, hold = Trace(), Hold()

    async def reach(name: str) -> None:
        trace.add(name)
        if name == held:
            await hold.wait()

    @impl.agent
    class Sample:
        @impl.trigger
        async def start(self, event: Ping) -> None:
            await reach("start")

        @impl.decision
        async def decide(self) -> bool:
            await reach("decide")
            return True

        @impl.action
        def stumble(self) -> None:
            trace()
            raise Trouble()

        @impl.action
        async def act(self) -> None:
            await reach("act")

        @impl.outcome
        async def finish(self) -> None:
            await reach("finish")

        @impl.handle_exception
        async def recover(self, error: Exception) -> None:
            await reach("recover")

        @impl.pre_destroy
        def retire(self) -> None:
            trace()

    expected = [*PHASES[: PHASES.index(held) + 1], "retire"]
    with deployed(Sample) as runtime:
        await cancel_when_held(runtime, hold, Ping())
        trace.expect(*expected)
    trace.expect(*expected, about="after close()")


@check("ASY-04", scope=SCOPES)
async def cancellation_swallowed(scope: str) -> None:
    trace, hold, scoped = Trace(), Hold(), decorator(scope)

    class Drawer:
        @impl.pre_destroy
        def close(self) -> None:
            trace()

    @impl.agent
    @scoped
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

        @impl.action
        def prepare(self, drawer: Drawer) -> None: ...

        @impl.action
        async def deliver(self) -> None:
            await hold.wait()

        @impl.action
        def confirm(self) -> None:
            trace()

        @impl.handle_exception
        def recover(self, error: Exception) -> None:
            trace()

        @impl.pre_destroy
        def retire(self) -> None:
            trace()

    with deployed(Sample, Drawer) as runtime:
        await cancel_when_held(runtime, hold, Ping())
        destroyed = ["close", "retire"] if scope == WORKFLOW else ["close"]
        expect_in_any_order(trace.names, destroyed, "the calls after the cancellation")
    expect_in_any_order(trace.names, ["close", "retire"], "those calls and the ones of close()")


@check("ASY-04")
async def cancellation_inside_the_model_is_no_llm_exception() -> None:
    trace, hold = Trace(), Hold()

    class SlowModel(RecordingModel):
        async def acomplete(
            self, messages: Sequence[Mapping[str, str]], *, schema: object = None
        ) -> str:
            await hold.wait()
            return self.answer(messages)

    @impl.agent
    class Sample:
        @impl.trigger
        async def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            await llm.aquery("Anyone there?")  # the model awaits `hold.wait()`

        @impl.outcome
        async def finish(self) -> None:
            trace()

        @impl.handle_exception
        async def recover(self, error: impl.LLMException) -> None:
            trace()

        @impl.pre_destroy
        def retire(self) -> None:
            trace()

    with deployed(Sample, model=SlowModel()) as runtime:
        await cancel_when_held(runtime, hold, Ping())
    trace.expect("retire")


@check("ASY-04")
async def cancellation_ends_an_inner_workflow_and_then_the_outer() -> None:
    trace, hold = Trace(), Hold()

    class Recovering:
        @impl.outcome
        async def finish(self) -> None:
            trace()

        @impl.handle_exception
        async def recover(self, error: Exception) -> None:
            trace()

        @impl.pre_destroy
        def retire(self) -> None:
            trace(outer=isinstance(self, Outer))

    @impl.agent
    class Outer(Recovering):
        @impl.trigger
        async def start(self, event: Ping, events: impl.Events) -> None:
            await events.afire(Pong())

    @impl.agent
    class Inner(Recovering):
        @impl.trigger
        async def start(self, event: Pong) -> None:
            await hold.wait()

    with deployed(Outer, Inner) as runtime:
        await cancel_when_held(runtime, hold, Ping())
    trace.expect(call("retire", outer=False), call("retire", outer=True))


@check("ASY-04")
async def cancellation_ends_only_its_own_workflow() -> None:
    trace, holds = Trace(), {"cancelled": Hold(), "beside": Hold()}

    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.trigger
        async def start(self, event: Ping) -> Note:
            if hold := holds.get(event.label):
                await hold.wait()
            return Note(event.label)

        @impl.outcome
        async def finish(self, note: Note) -> None:
            trace()

    with deployed(Sample) as runtime:
        beside = await holds["beside"].start(runtime.afire(Ping("beside")))
        await cancel_when_held(runtime, holds["cancelled"], Ping("cancelled"))
        expect(holds["beside"].cancellations, 0, "cancellations in the workflow beside it")
        holds["beside"].release()
        await beside
        await runtime.afire(Ping("later"))
    trace.expect(call("finish", note=Note("beside")), call("finish", note=Note("later")))

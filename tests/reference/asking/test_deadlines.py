"""What stalls here never ends by itself, so only a limit can make a test pass."""

import asyncio
import threading
from collections.abc import Iterator

import pytest

from agentic_ref import (
    Events,
    LargeLanguageModel,
    LimitExceeded,
    Limits,
    LLMException,
    ScriptedModel,
    action,
    agent,
    deploy,
    handle_exception,
    pre_destroy,
    provides,
    record_of,
    trigger,
)

SOON, NEVER = 0.2, 30


class Stalled:
    def __init__(self):
        self.released = threading.Event()

    def complete(self, messages, *, schema=None):
        self.released.wait(NEVER)
        return "too late"

    async def acomplete(self, messages, *, schema=None):
        await asyncio.sleep(NEVER)
        return "too late"

    def stream(self, messages):
        yield "one"
        yield self.complete(messages)

    async def astream(self, messages):
        yield "one"
        yield await self.acomplete(messages)


@pytest.fixture
def stalled():
    yield (model := Stalled())
    model.released.set()


def test_a_timeout_ends_a_query(ask, stalled):
    with pytest.raises(LLMException, match="timeout") as failure:
        ask(LargeLanguageModel(stalled), "Hello", timeout=0.01)
    assert (failure.value.kind, failure.value.retryable) == ("transport", True)
    assert ask(LargeLanguageModel(ScriptedModel("Hi")), "Hello", timeout=NEVER) == "Hi"


def test_a_timeout_ends_a_stream(read, stalled):
    with pytest.raises(LLMException, match="timeout"):
        read(LargeLanguageModel(stalled), pieces := [], "Hello", timeout=SOON)
    read(LargeLanguageModel(ScriptedModel("two three")), pieces, "Hello", timeout=NEVER)
    assert pieces == ["one", "two ", "three"]


@pytest.mark.parametrize("timeout", [0, -1, "5", True, float("nan")])
def test_a_timeout_that_is_no_time_is_refused(timeout):
    with pytest.raises(ValueError, match="timeout"):
        LargeLanguageModel(ScriptedModel()).query("Hello", timeout=timeout)


def past_the_deadline(run):
    with pytest.raises(LimitExceeded) as failure:
        run()
    assert (failure.value.limit, failure.value.value) == ("deadline", SOON)
    return failure.value


def test_a_deadline_ends_a_request(ask, in_a_workflow, stalled):
    options = {"model": stalled, "limits": Limits(deadline=SOON)}
    error = past_the_deadline(lambda: in_a_workflow(lambda llm: ask(llm, "Hi"), **options))
    assert (error.where, record_of(error).model_calls[0].error) == ("Sample.start", error)


def test_a_deadline_ends_a_stream(read, in_a_workflow, stalled):
    options, pieces = {"model": stalled, "limits": Limits(deadline=SOON)}, []
    past_the_deadline(lambda: in_a_workflow(lambda llm: read(llm, pieces, "Hi"), **options))
    assert pieces == ["one"]


def test_the_earlier_of_a_timeout_and_a_deadline_decides(ask, in_a_workflow, stalled):
    with pytest.raises(LLMException, match="timeout"):
        in_a_workflow(
            lambda llm: ask(llm, "Hi", timeout=0.01), model=stalled, limits=Limits(deadline=NEVER)
        )


class Transaction: ...


@pytest.mark.parametrize("way", ["waits", "catches", "nests", "handles"])
def test_a_deadline_cancels_an_async_phase_and_spares_the_teardown(way):
    log = []

    @provides
    def transaction() -> Iterator[Transaction]:
        try:
            yield Transaction()
        except LimitExceeded:
            log.append("rolled back")

    @agent
    class Sample:
        @trigger
        async def start(self, way: str, events: Events, transaction: Transaction):
            if way == "handles":
                raise LookupError
            try:
                await (events.afire("waits") if way == "nests" else asyncio.sleep(NEVER))
            except asyncio.CancelledError:
                if way != "catches":
                    raise

        @action
        async def later(self):
            log.append("went on")

        @handle_exception
        async def mend(self, error: Exception):
            await asyncio.sleep(NEVER)

        @pre_destroy
        async def close(self):
            await asyncio.sleep(0.03)
            log.append("destroyed")

    async def main():
        try:
            await deploy(Sample, transaction, limits=Limits(deadline=SOON)).afire(way)
        finally:
            assert asyncio.current_task().cancelling() == 0

    past_the_deadline(lambda: asyncio.run(main()))
    assert log == ["rolled back", "destroyed"] * (1 + (way == "nests"))


def test_a_cancellation_from_outside_stays_one_under_a_deadline():
    @agent
    class Sample:
        @trigger
        async def start(self, cancels: bool):
            if cancels:
                asyncio.current_task().cancel()
            await asyncio.sleep(0)

    runtime = deploy(Sample, limits=Limits(deadline=NEVER))
    assert asyncio.run(runtime.afire(False))[0].ending == "completed"
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(runtime.afire(True))

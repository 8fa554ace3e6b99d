"""Waits that could never end."""

import asyncio
import threading
from collections.abc import Iterator

import pytest

from agentic_ref import (
    Events,
    LargeLanguageModel,
    ResolutionException,
    Runtime,
    ScriptedModel,
    agent,
    application_scoped,
    deploy,
    post_construct,
    pre_destroy,
    provides,
    trigger,
)
from reference.extras.slow_work import PATIENCE, Log

CLOSINGS = [Runtime.close, lambda it: asyncio.run(asyncio.wait_for(it.aclose(), PATIENCE))]


def test_two_beans_whose_creations_need_each_other_fail_as_on_one_thread():
    meeting, arrivals = threading.Barrier(2), iter(range(2))

    def needing(own, other):
        @agent
        @application_scoped
        class Needy:
            def __init__(self, events: Events):
                self.events = events

            @post_construct
            def open(self):
                if next(arrivals, None) is not None:
                    meeting.wait(PATIENCE)
                self.events.fire(other())

            @trigger
            def start(self, event: own): ...

        return Needy

    with deploy(needing(int, str), needing(str, int)) as runtime:
        for future in [runtime.submit(1), runtime.submit("")]:
            assert isinstance(future.exception(PATIENCE), ResolutionException)


class Transaction: ...


@provides
def transaction(log: Log) -> Iterator[Transaction]:
    try:
        yield Transaction()
    except BaseException:
        log.append("rolled back")
        raise


@agent
class Waiter:
    def __init__(self, log: Log, transaction: Transaction):
        self.log = log

    @trigger
    async def wait(self, released: asyncio.Event):
        asyncio.get_running_loop().stop()
        await released.wait()

    @pre_destroy
    async def close(self):
        self.log.append("destroyed")


def stranded(runtime, event):
    loop = asyncio.new_event_loop()
    task = loop.create_task(runtime.afire(event))
    loop.run_forever()
    return loop, task


@pytest.mark.parametrize("close", CLOSINGS)
def test_a_workflow_on_a_stopped_loop_is_reported_and_may_still_end(close, caplog):
    runtime = deploy(Waiter, transaction, log := Log())
    loop, task = stranded(runtime, released := asyncio.Event())
    close(runtime)
    assert (log, "waiter is left unfinished" in caplog.text) == ([], True)
    released.set()
    loop.run_until_complete(task)
    loop.close()
    assert log == ["destroyed"]


@pytest.mark.parametrize("close", CLOSINGS)
def test_a_workflow_on_a_closed_loop_gets_its_teardown(close):
    runtime = deploy(Waiter, transaction, log := Log())
    stranded(runtime, asyncio.Event())[0].close()
    close(runtime)
    assert log == ["destroyed", "rolled back"]


def test_nobody_waits_for_a_creation_on_a_stopped_loop():
    stops = iter([True])

    @agent
    @application_scoped
    class Shared:
        @post_construct
        async def open(self):
            if next(stops, False):
                asyncio.get_running_loop().stop()
                await asyncio.Event().wait()

        @trigger
        async def start(self, event: int): ...

    with deploy(Shared) as runtime:
        loop, _ = stranded(runtime, 1)
        assert isinstance(runtime.submit(2).exception(PATIENCE), ResolutionException)
        loop.close()
        assert runtime.submit(3).result(PATIENCE)[0].ending == "completed"


@pytest.mark.parametrize("is_nested", [False, True])
def test_a_cancelled_plain_phase_starts_no_further_request(is_nested):
    entered, cancelled = threading.Event(), threading.Event()

    @agent
    class Asker:
        @trigger
        def ask(self, nests: bool, llm: LargeLanguageModel, events: Events):
            if nests:
                events.fire(False)
            for _ in range(5):
                llm.query("More?")
                entered.set()
                assert cancelled.wait(PATIENCE)

    async def main():
        firing = asyncio.create_task(deploy(Asker, model=model).afire(is_nested))
        assert await asyncio.to_thread(entered.wait, PATIENCE)
        firing.cancel()
        await asyncio.sleep(0)
        cancelled.set()
        await asyncio.wait([firing], timeout=PATIENCE)
        return firing.cancelled()

    model = ScriptedModel(lambda messages: "Yes")
    assert (asyncio.run(main()), len(model.requests)) == (True, 1)

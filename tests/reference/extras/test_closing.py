import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentic_ref import (
    Events,
    Limits,
    agent,
    application_scoped,
    deploy,
    observes,
    pre_destroy,
    trigger,
)
from reference.extras.slow_work import PATIENCE, Log, Quick, Slow, Work


def wait_until_closed(runtime):
    pause = threading.Event()
    for _ in range(PATIENCE * 1000):
        runtime.fire(None)
        pause.wait(0.001)


@pytest.mark.parametrize("how", ["fire", "submit"])
def test_close_waits_for_workflows_and_what_they_nest(how):
    log, work = Log(), Work()
    runtime = deploy(Slow, Quick, log, limits=Limits(workers=1))
    with ThreadPoolExecutor(3) as pool:
        calls = [pool.submit(getattr(runtime, how), work)]
        assert work.entered.wait(PATIENCE)
        runtime.submit(work)
        calls.append(pool.submit(runtime.close))
        with pytest.raises(RuntimeError, match="closed"):
            wait_until_closed(runtime)
        with pytest.raises(RuntimeError, match="closed"):
            runtime.submit(work)
        work.released.set()
        for call in calls:
            call.result(PATIENCE)
    assert (log.count("nested"), log[-1]) == (2, "destroyed")


def test_aclose_waits_for_afire():
    async def main():
        log, work = Log(), Work()
        runtime = deploy(Slow, Quick, log)
        firing = asyncio.create_task(runtime.afire(work))
        await asyncio.to_thread(work.entered.wait, PATIENCE)
        asyncio.get_running_loop().call_soon(work.released.set)
        await asyncio.wait_for(runtime.aclose(), PATIENCE)
        await firing
        return log

    assert asyncio.run(main()) == ["nested", "work", "destroyed"]


@pytest.mark.parametrize("decorator", [trigger, observes])
@pytest.mark.parametrize("how", ["fire", "submit"])
def test_closing_from_inside_is_an_error_and_no_deadlock(how, decorator):
    @application_scoped
    class Closer:
        @decorator
        def end(self, event: int):
            runtime.close()

    runtime = deploy(agent(Closer) if decorator is trigger else Closer)
    with pytest.raises(RuntimeError, match="its own caller"):
        getattr(runtime, how)(1).result(PATIENCE)


def test_an_observer_can_still_fire_while_close_waits_for_it():
    @application_scoped
    class Relay:
        def __init__(self, events: Events):
            self.events = events

        @observes
        def relay(self, work: Work):
            assert work.released.wait(PATIENCE)
            self.events.fire("relayed")

    log, work = Log(), Work()
    runtime = deploy(Relay, Quick, log)
    future = runtime.submit(work)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(runtime.close)
        with pytest.raises(RuntimeError, match="closed"):
            wait_until_closed(runtime)
        work.released.set()
    assert (future.exception(PATIENCE), "relayed" in log) == (None, True)


def test_a_second_close_takes_nothing_from_under_the_first():
    log, work = Log(), Work()

    @agent
    @application_scoped
    class Flusher:
        @trigger
        def start(self, event: Work): ...

        @pre_destroy
        def flush(self):
            runtime.close()
            log.append("flushed")

    runtime = deploy(Slow, Flusher, log)
    work.released.set()
    runtime.fire(work)
    runtime.close()
    assert log == ["flushed", "destroyed"]


def test_closing_in_a_futures_callback_is_refused_and_loses_nothing(caplog):
    log, work, called = Log(), Work(), threading.Event()
    with deploy(Slow, log) as runtime:
        future = runtime.submit(work)
        future.add_done_callback(lambda _: runtime.close())
        future.add_done_callback(lambda _: called.set())
        work.released.set()
        assert called.wait(PATIENCE)
    assert ("its own caller" in caplog.text, log) == (True, ["destroyed"])


def test_close_waits_for_afire_unless_it_would_block_its_loop():
    async def main():
        log, work = Log(), Work()
        runtime = deploy(Slow, Quick, log)
        firing = asyncio.create_task(runtime.afire(work))
        await asyncio.to_thread(work.entered.wait, PATIENCE)
        with pytest.raises(RuntimeError, match="aclose"):
            runtime.close()
        closing = asyncio.create_task(asyncio.to_thread(runtime.close))
        with pytest.raises(RuntimeError, match="closed"):
            await asyncio.to_thread(wait_until_closed, runtime)
        work.released.set()
        await asyncio.wait_for(asyncio.gather(firing, closing), PATIENCE)
        return log

    assert asyncio.run(main()) == ["nested", "work", "destroyed"]


def test_a_second_aclose_waits_for_the_first():
    async def main():
        entered, released = asyncio.Event(), asyncio.Event()

        @agent
        @application_scoped
        class Flusher:
            @trigger
            async def start(self, event: int): ...

            @pre_destroy
            async def flush(self):
                entered.set()
                await released.wait()

        runtime = deploy(Flusher)
        await runtime.afire(1)
        closers = [asyncio.create_task(runtime.aclose()) for _ in range(2)]
        await entered.wait()
        were_done = [closer.done() for closer in closers]
        released.set()
        await asyncio.gather(*closers)
        return were_done

    assert asyncio.run(asyncio.wait_for(main(), PATIENCE)) == [False, False]


def test_observers_can_pass_work_on_to_tasks_and_schedule_the_close():
    seen, tasks = [], []

    @application_scoped
    class Relay:
        @observes
        async def relay(self, left: int):
            seen.append(left)
            tasks.append(asyncio.create_task(runtime.afire(left - 1) if left else runtime.aclose()))
            await asyncio.sleep(0)

    async def main():
        await runtime.afire(9)
        for task in tasks:
            await task

    runtime = deploy(Relay, limits=Limits(depth=3))
    asyncio.run(asyncio.wait_for(main(), PATIENCE))
    assert len(seen) == 10
    with pytest.raises(RuntimeError, match="closed"):
        runtime.fire(None)

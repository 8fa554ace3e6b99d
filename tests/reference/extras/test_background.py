import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import pytest

from agentic_ref import (
    Events,
    Limits,
    QueueFull,
    agent,
    application_scoped,
    deploy,
    observes,
    pre_destroy,
    trigger,
)

PATIENCE = 30


@dataclass
class Work:
    entered: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)


class Log(list): ...


@agent
@application_scoped
class Slow:
    def __init__(self, log: Log):
        self.log = log

    @trigger
    def wait(self, work: Work, events: Events):
        work.entered.set()
        assert work.released.wait(PATIENCE)
        events.fire("nested")

    @pre_destroy
    def end(self):
        self.log.append("destroyed")


@agent
class Quick:
    @trigger
    def note(self, event: Work | str, log: Log):
        log.append(event if isinstance(event, str) else "work")


def test_a_full_agent_refuses_for_all_and_starves_no_other():
    log, work = Log(), Work()
    with deploy(Quick, Slow, log, limits=Limits(workers=1, queue=2)) as runtime:
        futures = []
        for _ in range(3):
            futures.append(runtime.submit(work))
            runtime.submit("other").result(PATIENCE)
        with pytest.raises(QueueFull, match="slow has 1 events running and 2 waiting"):
            runtime.submit(work)
        assert not any(future.done() or future.cancel() for future in futures)
        work.released.set()
        for future in futures:
            assert [record.agent for record in future.result(PATIENCE)] == ["quick", "slow"]
        runtime.submit(work)
    assert log.count("work") == 4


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


def test_an_async_agent_can_be_submitted_and_a_second_failure_is_logged(caplog):
    def failing(error):
        @agent
        class Failing:
            @trigger
            async def start(self, event: int):
                await asyncio.sleep(0)
                raise error

        return Failing

    first, second = KeyError(), OSError()
    with deploy(failing(first), failing(second)) as runtime:
        assert runtime.submit(1).exception(PATIENCE) is first
    assert [record.exc_info[1] for record in caplog.records] == [second]

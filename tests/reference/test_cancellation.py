"""Cancelling `afire` while plain code, which nothing can stop, runs on its thread."""

import asyncio
import threading
from collections.abc import Iterator

import pytest

from agentic_ref import (
    action,
    agent,
    deploy,
    handle_exception,
    post_construct,
    pre_destroy,
    provides,
    trigger,
)

PATIENCE = 30


class Transaction: ...


def cancelled_in(place, times=1, fails=False):
    """Everything that ran, when the cancellations arrive in the middle of `place`."""
    log, entered, released = [], threading.Event(), threading.Event()

    def step(name):
        if name == place:
            entered.set()
            assert released.wait(PATIENCE)
        log.append(name)
        if name == place and fails:
            raise OSError

    @provides
    def transaction() -> Iterator[Transaction]:
        step("begin")
        try:
            yield Transaction()
        except asyncio.CancelledError:
            step("rollback")
            raise
        step("commit")

    @agent
    class Sample:
        def __init__(self):
            step("init")

        @post_construct
        def open(self):
            step("open")

        @trigger
        def start(self, event: int, transaction: Transaction):
            step("start")

        @action
        async def later(self):
            step("later")

        @handle_exception
        def mend(self, error: Exception):
            step("mend")

        @pre_destroy
        def close(self):
            step("close")

    async def main():
        firing = asyncio.create_task(deploy(Sample, transaction).afire(1))
        assert await asyncio.to_thread(entered.wait, PATIENCE)
        for _ in range(times):
            firing.cancel()
            await asyncio.sleep(0)
        released.set()
        await asyncio.wait([firing], timeout=PATIENCE)
        assert firing.cancelled()
        return " ".join(log)

    return asyncio.run(main())


@pytest.mark.parametrize("times", [1, 5])
@pytest.mark.parametrize(
    ("place", "ran"),
    [
        ("init", "init open close"),
        ("open", "init open close"),
        ("begin", "init open begin rollback close"),
        ("start", "init open begin start rollback close"),
        ("commit", "init open begin start later commit close"),
        ("close", "init open begin start later commit close"),
    ],
)
def test_what_runs_ends_first_and_what_was_opened_is_closed(place, ran, times):
    assert cancelled_in(place, times) == ran


@pytest.mark.parametrize("place", ["begin", "start", "commit"])
def test_an_error_meanwhile_is_logged_and_goes_to_no_handler(place, caplog):
    assert "mend" not in cancelled_in(place, fails=True)
    assert [record.exc_info[0] for record in caplog.records] == [OSError]


def test_a_cancellation_in_a_constructor_does_not_wait_for_async_code():
    async def main():
        loop, seen = asyncio.get_running_loop(), threading.Event()

        @agent
        class Sample:
            def __init__(self):
                loop.call_soon_threadsafe(lambda: (firing.cancel(), seen.set()))
                assert seen.wait(PATIENCE)

            @post_construct
            async def connect(self):
                await asyncio.Event().wait()

            @trigger
            def start(self, event: int): ...

        firing = asyncio.create_task(deploy(Sample).afire(1))
        await asyncio.wait([firing], timeout=PATIENCE)
        return firing.cancelled()

    assert asyncio.run(main())

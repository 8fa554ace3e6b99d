"""What the reference engine promises under `afire`, beyond the rules."""

import asyncio
import sqlite3
import threading
from types import SimpleNamespace

import pytest

from agentic_ref import (
    LargeLanguageModel,
    action,
    agent,
    application_scoped,
    deploy,
    handle_exception,
    outcome,
    post_construct,
    pre_destroy,
    trigger,
)


def run(coroutine):
    return asyncio.run(asyncio.wait_for(coroutine, 20))


def test_a_thread_bound_connection_works_across_a_workflow():
    meeting, rows = asyncio.Barrier(8), []

    class Database:
        def __init__(self):
            self.connection = sqlite3.connect(":memory:")

        @post_construct
        def prepare(self):
            self.connection.execute("create table t (n)")

        @pre_destroy
        def close(self):
            rows.extend(self.connection.execute("select n from t"))
            self.connection.close()

    @agent
    class Sample:
        @trigger
        def start(self, event: int, database: Database): ...

        @action
        async def overlap(self):
            await meeting.wait()

        @outcome
        def write(self, event: int, database: Database):
            database.connection.execute("insert into t values (?)", (event,))

    async def main():
        runtime = deploy(Sample, Database)
        await asyncio.gather(*map(runtime.afire, range(8)))

    run(main())
    assert sorted(rows) == [(n,) for n in range(8)]


def test_an_agent_with_no_plain_code_starts_no_thread(monkeypatch):
    @agent
    class Sample:
        @trigger
        async def start(self, event: list):
            event.append("ran")

    monkeypatch.setattr(threading.Thread, "start", None)
    run(deploy(Sample).afire(got := []))
    assert got == ["ran"]


@pytest.fixture
def shared():
    log = []

    @agent
    @application_scoped
    class Shared:
        @post_construct
        async def open(self):
            await asyncio.sleep(0)  # lets the other workflows ask for the instance meanwhile
            log.append("opened")

        @trigger
        async def start(self, event: int):
            log.append("ran")

        @pre_destroy
        async def close(self):
            log.append("closed")

    return deploy(Shared), log


def test_async_callbacks_are_awaited_once(shared):
    runtime, log = shared

    async def main():
        async with runtime:
            await asyncio.gather(*map(runtime.afire, range(3)))

    run(main())
    assert log == ["opened", "ran", "ran", "ran", "closed"]


def test_close_awaits_an_async_callback_outside_a_loop(shared):
    runtime, log = shared
    with runtime:
        run(runtime.afire(1))
    assert log[-1] == "closed"


def test_fire_can_use_an_async_bean_once_it_exists():
    @agent
    @application_scoped
    class Shared:
        @post_construct
        async def load(self): ...

        @trigger
        def start(self, event: int): ...

    runtime = deploy(Shared)
    with pytest.raises(TypeError, match=r"^Shared\.load: it is async"):
        runtime.fire(1)
    run(runtime.afire(1))
    assert runtime.fire(1)[0].ending == "completed"


def test_a_with_block_that_cannot_close_keeps_its_own_exception(shared, caplog):
    runtime, _ = shared

    async def main():
        with runtime:
            await runtime.afire(1)
            raise KeyError

    with pytest.raises(KeyError):
        run(main())
    assert "async with" in caplog.text


def test_close_inside_a_loop_names_aclose_and_loses_nothing(shared):
    runtime, log = shared

    async def main():
        await runtime.afire(1)
        with pytest.raises(RuntimeError, match="aclose"):
            runtime.close()
        await runtime.aclose()

    run(main())
    assert log[-1] == "closed"


@pytest.mark.parametrize("error", [StopIteration(), TimeoutError()], ids=repr)
def test_a_plain_phases_exception_reaches_its_handler_unchanged(error):
    @agent
    class Sample:
        @trigger
        def start(self, event: list):
            raise error

        @handle_exception
        def recover(self, caught: Exception, event: list):
            event.append(caught)

    run(deploy(Sample).afire(got := []))
    assert got == [error]


def test_fire_refuses_an_async_agent_before_anything_runs():
    @agent
    class Sample:
        @trigger
        def start(self, event: list):
            event.append("ran")

        @action
        async def later(self): ...

    with pytest.raises(TypeError, match=r"Sample\.later: it is async.*afire"):
        deploy(Sample).fire(got := [])
    assert got == []


def test_aquery_runs_a_model_without_acomplete_off_the_loop():
    model = SimpleNamespace(complete=lambda messages, schema: str(threading.get_ident()))
    assert run(LargeLanguageModel(model).aquery("Where?")) != str(threading.get_ident())


def test_fire_on_the_loop_does_not_wait_for_a_bean_that_the_loop_is_creating():
    entered, released = threading.Event(), threading.Event()

    @agent
    @application_scoped
    class Shared:
        def __init__(self):
            entered.set()
            assert released.wait(20)

        @trigger
        def start(self, event: int): ...

    async def main():
        runtime = deploy(Shared)
        firing = asyncio.create_task(runtime.afire(1))
        assert await asyncio.to_thread(entered.wait, 20)
        with pytest.raises(TypeError, match=r"the creation of Shared.*afire"):
            runtime.fire(2)
        released.set()
        await firing
        return runtime.fire(3)

    assert asyncio.run(main())[0].ending == "completed"


def workflow_threads():
    return [thread for thread in threading.enumerate() if thread.name == "agentic-workflow"]


@pytest.mark.parametrize("has_constructor", [False, True])
def test_workflows_that_await_after_their_plain_code_hold_no_thread(has_constructor):
    meeting, earlier = asyncio.Barrier(101), workflow_threads()

    class Sample:
        @trigger
        def start(self, event: int) -> str:
            return "a value"

        @action
        async def wait(self):
            await meeting.wait()
            await meeting.wait()

    if has_constructor:
        Sample.__init__ = lambda self: None

    async def main():
        firings = asyncio.gather(*map(deploy(agent(Sample)).afire, range(100)))
        await meeting.wait()
        for thread in set(workflow_threads()) - set(earlier):
            thread.join(5)
            assert not thread.is_alive()
        await meeting.wait()
        await firings

    run(main())


@pytest.mark.parametrize("leaves", ["a value", "an attribute", "nothing"])
def test_later_plain_code_gets_the_same_thread_if_something_was_left_for_it(leaves):
    @agent
    class Sample:
        @trigger
        def start(self, threads: list):
            threads.append(threading.current_thread())
            if leaves == "an attribute":
                self.connection = object()
            return object() if leaves == "a value" else None

        @action
        async def wait(self): ...

        @outcome
        def finish(self, threads: list):
            threads.append(threading.current_thread())

    run(deploy(Sample).afire(threads := []))
    assert (threads[0] is threads[1]) == (leaves != "nothing")

import asyncio
import threading
from collections.abc import AsyncIterator

import pytest

from agentic_ref import (
    Events,
    LargeLanguageModel,
    Limits,
    Pool,
    QueueFull,
    Runtime,
    ScriptedModel,
    action,
    agent,
    application_scoped,
    deploy,
    observes,
    provides,
    trigger,
)
from reference.extras.slow_work import PATIENCE, Log, Quick, Slow, Work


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


class Client:
    def __init__(self):
        self.loop, self.is_open = asyncio.get_running_loop(), True


@pytest.mark.parametrize("close", [Runtime.close, lambda it: asyncio.run(it.aclose())])
def test_a_shared_async_resource_lives_on_one_loop_until_close(close):
    seen = []

    @provides
    @application_scoped
    async def connect() -> AsyncIterator[Client]:
        client = Client()
        try:
            yield client
            seen.append(client.loop is asyncio.get_running_loop())
        finally:
            client.is_open = False

    @agent
    class User:
        @trigger
        async def use(self, event: int, client: Client):
            seen.append(client.is_open and client.loop is asyncio.get_running_loop())

    runtime = deploy(User, connect)
    for number in range(2):
        runtime.submit(number).result(PATIENCE)
    close(runtime)
    assert seen == [True] * 3


@pytest.mark.parametrize("error", [StopIteration(), SystemExit(), TimeoutError()], ids=repr)
def test_an_async_agents_exception_arrives_unchanged_and_spares_the_loop(error):
    @agent
    class Failing:
        @trigger
        def start(self, event: bool):
            if event:
                raise error

        @action
        async def later(self): ...

    with deploy(Failing) as runtime:
        assert runtime.submit(True).exception(PATIENCE) is error
        assert runtime.submit(False).result(PATIENCE)[0].ending == "completed"


def test_what_a_workflow_submits_shares_nothing_with_it():
    parents = []

    @application_scoped
    class Listener:
        def __init__(self, llm: LargeLanguageModel, events: Events):
            self.llm, self.events = llm, events

        @observes
        def hear(self, event: float):
            self.llm.query("second")
            parents.append(self.events.fire("nested")[0].parent_id)

    @agent
    class Sender:
        @trigger
        def send(self, event: int, llm: LargeLanguageModel):
            llm.query("first")
            runtime.submit(0.5).result(PATIENCE)

    model = ScriptedModel(lambda messages: str(len(messages)))
    limits = Limits(model_calls=1)
    with deploy(Sender, Listener, Quick, Log(), model=model, limits=limits) as runtime:
        runtime.fire(1)
    assert (parents, [len(it["messages"]) for it in model.requests]) == ([None], [1, 1])


def test_an_exit_in_a_child_task_spares_the_loop_and_a_stray_task_ends_at_close():
    log, strays = [], []

    async def leave():
        raise SystemExit

    async def linger():
        try:
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0)
            log.append("cleaned up")

    @agent
    class Spawner:
        @trigger
        async def start(self, exits: bool):
            strays.append(asyncio.create_task(leave() if exits else linger()))
            await (strays[-1] if exits else asyncio.sleep(0))

    with deploy(Spawner) as runtime:
        assert isinstance(runtime.submit(True).exception(PATIENCE), SystemExit)
        assert runtime.submit(False).result(PATIENCE)[0].ending == "completed"
    assert log == ["cleaned up"]


def test_async_agents_do_not_queue_for_the_loops_threads():
    meeting = threading.Barrier(40)

    @agent
    class Blocker:
        @trigger
        async def start(self, event: int):
            await asyncio.to_thread(meeting.wait, PATIENCE)

    with deploy(Blocker, limits=Limits(workers=40)) as runtime:
        futures = [runtime.submit(number) for number in range(40)]
    assert {future.exception() for future in futures} == {None}


def test_an_agents_own_pool_wins_over_the_limits():
    work, limits = Work(), Limits(workers=3, queue=0)
    with deploy(Slow, Log(), limits=limits, pools={Slow: Pool(workers=1, queue=1)}) as runtime:
        futures = [runtime.submit(work), runtime.submit(work)]
        with pytest.raises(QueueFull, match="slow has 1 events running and 1 waiting"):
            runtime.submit(work)
        work.released.set()
    assert {future.exception(0) for future in futures} == {None}


def test_what_a_pool_leaves_out_comes_from_the_limits():
    work, pools = Work(), {Slow: Pool(queue=0), Quick: Pool(queue=9)}
    with deploy(Slow, Quick, Log(), limits=Limits(workers=1), pools=pools) as runtime:
        runtime.submit(work)
        with pytest.raises(QueueFull, match="slow has 1 events running and 0 waiting"):
            runtime.submit(work)
        work.released.set()


@pytest.mark.parametrize(
    ("error", "pools"),
    [
        (ValueError, lambda: {Quick: Pool(workers=1)}),
        (ValueError, lambda: {"slow": Pool(workers=1)}),
        (ValueError, lambda: {Slow: Pool(workers=0)}),
        (TypeError, lambda: {Slow: 2}),
        (TypeError, lambda: Pool(workers=1)),
    ],
)
def test_a_pool_that_would_do_nothing_is_refused(error, pools):
    with pytest.raises(error, match=r"[pP]ool"):
        deploy(Slow, Log(), pools=pools())

"""`close(timeout=...)`."""

import asyncio
import pickle
import threading

import pytest

from agentic_ref import (
    CloseTimeout,
    Limits,
    Runtime,
    agent,
    application_scoped,
    deploy,
    pre_destroy,
    trigger,
)
from reference.extras.slow_work import PATIENCE, Log, Slow, Work


@pytest.fixture(params=["close", "aclose"])
def close(request):
    if request.param == "close":
        return Runtime.close
    return lambda runtime, timeout: asyncio.run(runtime.aclose(timeout))


def test_in_time_it_is_an_ordinary_close(close):
    runtime, work = deploy(Slow, log := Log()), Work()
    futures = [runtime.submit(work) for _ in range(9)]
    work.released.set()
    close(runtime, PATIENCE)
    assert (log, {it.exception(0) for it in futures}) == (["destroyed"], {None})


def test_too_late_it_hands_back_the_queue_and_names_what_runs(close):
    works = [Work() for _ in range(3)]
    with deploy(Slow, log := Log(), limits=Limits(workers=1)) as runtime:
        running, *queued = map(runtime.submit, works)
        assert works[0].entered.wait(PATIENCE)
        with pytest.raises(CloseTimeout, match=r"running: slow \(1\).*slow \(2\)") as failure:
            close(runtime, 0.01)
    assert (failure.value.running, failure.value.unstarted) == (["slow"], {"slow": works[1:]})
    assert [future.exception(0) for future in queued] == [failure.value] * 2
    assert log == []  # a running workflow keeps its beans
    works[0].released.set()
    runtime.close()
    assert (running.exception(0), log, works[1].entered.is_set()) == (None, ["destroyed"], False)


def test_a_teardown_that_blocks_is_named(close):
    released = threading.Event()

    @agent
    @application_scoped
    class Flusher:
        @trigger
        def start(self, event: int): ...

        @pre_destroy
        def flush(self):
            assert released.wait(PATIENCE)

    runtime = deploy(Flusher)
    runtime.fire(1)
    with pytest.raises(CloseTimeout) as failure:
        close(runtime, 0)
    released.set()
    close(runtime, PATIENCE)
    assert pickle.loads(pickle.dumps(failure.value)).running == ["the teardown of Flusher"]


@pytest.mark.parametrize("timeout", [-1, "5", float("nan"), True])
def test_a_limit_that_is_no_number_closes_nothing(close, timeout):
    runtime = deploy()
    with pytest.raises(ValueError, match="timeout"):
        close(runtime, timeout)
    assert runtime.fire(1) == []

"""Event loops other than the caller's: an async resource works only on the one that opened it."""

import asyncio
import threading
import weakref
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from agentic_ref._running.resources import started_on

T = TypeVar("T")

_MOST_THREADS = 1024  # for `to_thread`; with asyncio's few, a slow agent would starve the others
_SECONDS_FOR_STRAY_TASKS = 5


class BackgroundLoop:
    """Runs on a thread of its own until it is stopped or dropped."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(ThreadPoolExecutor(_MOST_THREADS, "agentic"))
        end = self._loop.create_future()
        thread = threading.Thread(target=_serve, args=[end], name="agentic", daemon=True)
        thread.start()
        self.stop = weakref.finalize(self, _stop, end, thread)

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        result: T = started_on(self._loop, work).result().unwrap()
        return result


def _serve(end: asyncio.Future[None]) -> None:
    with asyncio.Runner(loop_factory=end.get_loop) as runner:
        while not end.done():
            # These come out of the loop as well as out of their task, and other agents must go on.
            with suppress(SystemExit, KeyboardInterrupt):
                runner.get_loop().run_until_complete(end)


def _stop(end: asyncio.Future[None], thread: threading.Thread) -> None:
    end.get_loop().call_soon_threadsafe(end.set_result, None)
    if thread is not threading.current_thread():
        thread.join(_SECONDS_FOR_STRAY_TASKS)

"""The event loop on which submitted events meet async code."""

import asyncio
import threading
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from agentic_ref._running.homes import started_on
from agentic_ref._threads import ThreadForEach

T = TypeVar("T")

_SECONDS_FOR_STRAY_TASKS = 5


class BackgroundLoop:
    """Runs on a thread of its own until it is stopped or dropped."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(ThreadForEach())
        self._end = end = self._loop.create_future()
        self._thread = threading.Thread(target=_serve, args=[end], name="agentic", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self.__del__()
        if self._thread is not threading.current_thread():
            self._thread.join(_SECONDS_FOR_STRAY_TASKS)

    def __del__(self) -> None:
        if self._thread.is_alive():  # which it is not in the child of a fork
            with suppress(RuntimeError):  # it has been stopped before
                self._loop.call_soon_threadsafe(self._end.cancel)

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        result: T = started_on(self._loop, work).result().unwrap()
        return result


def _serve(end: asyncio.Future[None]) -> None:
    # Closing a runner starts a thread, which Python 3.12 refuses at exit.
    with suppress(RuntimeError), asyncio.Runner(loop_factory=end.get_loop) as runner:
        while not end.done():
            # These come out of the loop as well as out of their task, and other agents must go on.
            with suppress(SystemExit, KeyboardInterrupt, asyncio.CancelledError):
                runner.get_loop().run_until_complete(end)

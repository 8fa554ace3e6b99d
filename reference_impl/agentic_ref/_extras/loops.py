"""Event loops other than the caller's: an async resource works only on the one that opened it."""

import asyncio
import inspect
import threading
import weakref
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from agentic_ref._calling import Outcome, uncarried
from agentic_ref._plan import Function

T = TypeVar("T")


class BackgroundLoop:
    """Runs on a thread of its own until it is stopped or dropped."""

    def __init__(self) -> None:
        started: Future[asyncio.AbstractEventLoop] = Future()
        stopped: Future[None] = Future()

        async def serve() -> None:
            started.set_result(asyncio.get_running_loop())
            await asyncio.wrap_future(stopped)

        threading.Thread(target=asyncio.run, args=[serve()], name="agentic", daemon=True).start()
        self._loop = started.result()
        self.stop = weakref.finalize(self, stopped.set_result, None)

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        result: T = _started_on(self._loop, work).result().unwrap()
        return result


def tied_to_this_loop(callback: Function) -> Function:
    """An async callback that comes back to the present event loop, if that is still running."""
    home = asyncio._get_running_loop()
    if home is None or not inspect.iscoroutinefunction(callback):
        return callback

    async def at_home(argument: object) -> object:
        if home is asyncio.get_running_loop() or not home.is_running():
            return await callback(argument)
        return (await asyncio.wrap_future(_started_on(home, callback(argument)))).unwrap()

    return at_home


def _started_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> Future[Outcome]:
    async def outcome() -> Outcome:
        try:
            return Outcome(await work)
        except BaseException as error:  # a `SystemExit` would end the loop for everyone
            return Outcome(error=uncarried(error))

    return asyncio.run_coroutine_threadsafe(outcome(), loop)

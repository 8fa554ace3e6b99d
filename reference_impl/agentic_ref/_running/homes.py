"""An async resource works only on the event loop that opened it, which is its home."""

import asyncio
import inspect
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any

from agentic_ref._coroutines import Outcome, uncarried
from agentic_ref._planning.plan import Function

_POLL_SECONDS = 0.05


def tied_to(home: asyncio.AbstractEventLoop | None, callback: Function) -> Function:
    """An async callback that goes to its home, if that is still running."""
    if home is None or not inspect.iscoroutinefunction(callback):
        return callback

    async def at_home(argument: object) -> object:
        if home is asyncio.get_running_loop() or not home.is_running():
            return await callback(argument)
        ended = asyncio.wrap_future(started_on(home, callback(argument)))
        try:
            await _until_stopped(home, ended)
        finally:
            await _until_stopped(home, ended)  # after a cancellation, what it uses must outlast it
        if not ended.done():
            raise RuntimeError(f"the event loop stopped before {callback.__qualname__} ended")
        return ended.result().unwrap()

    return at_home


async def _until_stopped(home: asyncio.AbstractEventLoop, ended: asyncio.Future[Outcome]) -> None:
    is_running = True
    while is_running and not ended.done():
        is_running = home.is_running()
        await asyncio.wait([ended], timeout=_POLL_SECONDS)


def started_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, Any]) -> Future[Outcome]:
    async def outcome() -> Outcome:
        try:
            return Outcome(await work)
        except BaseException as error:  # a `SystemExit` would end the loop for everyone
            return Outcome(error=uncarried(error))

    return asyncio.run_coroutine_threadsafe(outcome(), loop)

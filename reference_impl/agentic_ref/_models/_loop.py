"""The one thread that does all HTTP work, for sync and async callers alike.

A pooled connection belongs to the loop that opened it, and only cancellation can bound a whole
request. With a loop of their own, the clients need one pool and one implementation.
"""

import asyncio
import os
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

from agentic_ref._threads import ThreadForEach

T = TypeVar("T")

_lock = threading.Lock()
_loop: asyncio.AbstractEventLoop | None = None


def run(work: Coroutine[Any, Any, T]) -> T:
    future = asyncio.run_coroutine_threadsafe(work, _started())
    try:
        return future.result()
    finally:
        future.cancel()  # after Ctrl-C


async def arun(work: Coroutine[Any, Any, T]) -> T:
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, _started()))


def current() -> asyncio.AbstractEventLoop | None:
    return _loop


def _started() -> asyncio.AbstractEventLoop:
    global _loop
    with _lock:
        if _loop is None:
            loop = asyncio.new_event_loop()
            loop.set_default_executor(ThreadForEach())
            threading.Thread(target=loop.run_forever, name="agentic-http", daemon=True).start()
            _loop = loop
        return _loop


def _forget() -> None:
    global _lock, _loop
    _lock, _loop = threading.Lock(), None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)  # the thread does not survive a fork

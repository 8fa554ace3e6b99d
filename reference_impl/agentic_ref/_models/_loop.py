"""The one thread that does all HTTP work, for sync and async callers alike.

A pooled connection belongs to the loop that opened it, and only cancellation can bound a whole
request. With a loop of their own, the clients need one pool and one implementation.
"""

import asyncio
import os
import threading
from collections.abc import Coroutine, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from agentic_ref._threads import ThreadForEach

T = TypeVar("T")

_lock = threading.Lock()
_loop: asyncio.AbstractEventLoop | None = None
_opened: ContextVar[list[asyncio.Transport]] = ContextVar("opened connections")


class _Loop(asyncio.SelectorEventLoop):
    async def create_connection(self, *arguments: Any, **keywords: Any) -> Any:
        transport, protocol = await super().create_connection(*arguments, **keywords)
        _opened.get([]).append(transport)
        return transport, protocol


@contextmanager
def connections_aborted_on_failure() -> Iterator[None]:
    """anyio and httpcore lose track of a socket when they are cancelled while they set it up."""
    opened: list[asyncio.Transport] = []
    _opened.set(opened)
    try:
        yield
    except BaseException:
        for transport in opened:
            if not transport.is_closing():
                transport.abort()
        raise


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    return asyncio.run_coroutine_threadsafe(work, started())


def run(work: Coroutine[Any, Any, T]) -> T:
    future = submit(work)
    try:
        return future.result()
    finally:
        future.cancel()  # after Ctrl-C


async def arun(work: Coroutine[Any, Any, T]) -> T:
    return await asyncio.wrap_future(submit(work))


def current() -> asyncio.AbstractEventLoop | None:
    return _loop


def started() -> asyncio.AbstractEventLoop:
    global _loop
    with _lock:
        if _loop is None:
            loop = _Loop()
            loop.set_default_executor(ThreadForEach())
            threading.Thread(target=loop.run_forever, name="agentic-http", daemon=True).start()
            _loop = loop
        return _loop


def _forget() -> None:
    global _lock, _loop
    _lock, _loop = threading.Lock(), None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)  # the thread does not survive a fork

"""How the engine calls user code.

The rules are written once, as coroutines that await a `Caller`. Under `fire` the caller never
suspends, so `run_now` takes such a coroutine to its end with no event loop.
"""

import asyncio
import contextvars
import inspect
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from types import CoroutineType
from typing import Any, Protocol, TypeVar

from agentic_ref._errors import Unrecoverable, worded

T = TypeVar("T")


class NeedsEventLoop(Unrecoverable, TypeError):
    def __init__(self, where: str) -> None:
        remedy = "Use `await runtime.afire(event)`, or `await events.afire(event)` in a phase"
        super().__init__(worded(where, "it is async, and `fire` can't await", "ASY-05", remedy))


class CarriedStopIteration(Exception):
    """Takes a `StopIteration` through coroutines, which would make it a `RuntimeError`."""


def uncarried(error: BaseException) -> Any:
    return error.args[0] if type(error) is CarriedStopIteration else error


def run_now(rules: Coroutine[Any, Any, T]) -> T:
    try:
        rules.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    except CarriedStopIteration as carrier:
        error = uncarried(carrier)
    else:
        raise AssertionError("only a caller under afire suspends")
    raise error  # outside the `except`, so that the carrier does not become its context


def _call_plain(function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
    try:
        return function(*arguments)
    except StopIteration as error:
        raise CarriedStopIteration(error) from error


class Caller(Protocol):
    async def call(self, function: Callable[..., Any], *arguments: object) -> Any: ...

    async def wait_for(self, future: Future[None]) -> None: ...

    def close(self) -> None: ...


class DirectCaller:
    """Under `fire`: everything runs on the calling thread."""

    async def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        result = _call_plain(function, arguments)
        if type(result) is CoroutineType:
            result.close()
            raise NeedsEventLoop(result.__qualname__)
        return result

    async def wait_for(self, future: Future[None]) -> None:
        future.result()

    def close(self) -> None:
        pass


class LoopCaller:
    """Under `afire`: plain code runs off the loop (ASY-06), all on one thread of its own."""

    _thread: ThreadPoolExecutor | None = None

    async def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        # As `inspect.iscoroutinefunction`, which would take as long as the rest of a phase.
        if getattr(getattr(function, "__code__", None), "co_flags", 0) & inspect.CO_COROUTINE:
            result = function(*arguments)
        else:
            self._thread = self._thread or ThreadPoolExecutor(1, "agentic-workflow")
            context = contextvars.copy_context()
            # The exception travels as a value: asyncio would replace some classes with its own.
            result, error = await asyncio.wrap_future(
                self._thread.submit(context.run, _result_or_error, function, arguments)
            )
            if error is not None:
                raise error
        while type(result) is CoroutineType:  # also from a plain interceptor (ASY-05)
            result = await result
        return result

    async def wait_for(self, future: Future[None]) -> None:
        await asyncio.shield(asyncio.wrap_future(future))

    def close(self) -> None:
        if self._thread is not None:
            self._thread.shutdown(wait=False)


def _result_or_error(
    function: Callable[..., Any], arguments: tuple[object, ...]
) -> tuple[Any, BaseException | None]:
    try:
        return _call_plain(function, arguments), None
    except BaseException as error:
        return None, error

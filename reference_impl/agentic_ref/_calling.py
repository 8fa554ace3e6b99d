"""How the engine calls user code.

The rules are written once, as coroutines that await a `Caller`. Under `fire` the caller never
suspends, so `run_now` takes such a coroutine to its end with no event loop.
"""

import asyncio
import contextvars
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from types import CoroutineType
from typing import Any, ClassVar, TypeAlias, TypeVar

from agentic_ref._errors import Unrecoverable, worded

T = TypeVar("T")
Arguments = tuple[object, ...]
Pending: TypeAlias = "CoroutineType[Any, Any, Any]"


class NeedsEventLoop(Unrecoverable, TypeError):
    def __init__(self, where: str) -> None:
        remedy = "Use `await runtime.afire(event)`, or `await events.afire(event)` in a phase"
        super().__init__(worded(where, "it is async, and `fire` can't await", "ASY-05", remedy))


class CarriedStopIteration(Exception):
    """Takes a `StopIteration` through coroutines, which would make it a `RuntimeError`."""


def carried(error: BaseException) -> BaseException:
    return CarriedStopIteration(error) if isinstance(error, StopIteration) else error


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


def _call_plain(function: Callable[..., Any], arguments: Arguments) -> Any:
    try:
        return function(*arguments)
    except StopIteration as error:
        raise CarriedStopIteration(error) from error


class Caller(ABC):
    is_direct: ClassVar[bool]

    async def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        result = await self._call_once(function, arguments)
        while type(result) is CoroutineType:  # also from a plain interceptor (ASY-05)
            result = await self.awaitable(result)
        return result

    @abstractmethod
    async def _call_once(self, function: Callable[..., Any], arguments: Arguments) -> Any: ...

    @abstractmethod
    def awaitable(self, coroutine: Pending) -> Pending:
        """The same coroutine, if it can be awaited here."""

    @abstractmethod
    async def wait_for(self, future: Future[None]) -> None: ...

    @abstractmethod
    def close(self) -> None: ...


class DirectCaller(Caller):
    """Under `fire`: everything runs on the calling thread."""

    is_direct = True

    async def _call_once(self, function: Callable[..., Any], arguments: Arguments) -> Any:
        return _call_plain(function, arguments)

    def awaitable(self, coroutine: Pending) -> Pending:
        coroutine.close()
        raise NeedsEventLoop(coroutine.__qualname__)

    async def wait_for(self, future: Future[None]) -> None:
        future.result()

    def close(self) -> None:
        pass


class LoopCaller(Caller):
    """Under `afire`: plain code runs off the loop (ASY-06), all on one thread of its own."""

    is_direct = False
    _thread: ThreadPoolExecutor | None = None

    def awaitable(self, coroutine: Pending) -> Pending:
        return coroutine

    async def _call_once(self, function: Callable[..., Any], arguments: Arguments) -> Any:
        if inspect.iscoroutinefunction(function):
            return function(*arguments)
        self._thread = self._thread or ThreadPoolExecutor(1, "agentic-workflow")
        context = contextvars.copy_context()
        # The exception travels as a value: asyncio would replace some classes with its own.
        result, error = await asyncio.wrap_future(
            self._thread.submit(context.run, _result_or_error, function, arguments)
        )
        if error is not None:
            raise error
        return result

    async def wait_for(self, future: Future[None]) -> None:
        await asyncio.shield(asyncio.wrap_future(future))

    def close(self) -> None:
        if self._thread is not None:
            self._thread.shutdown(wait=False)


def _result_or_error(
    function: Callable[..., Any], arguments: Arguments
) -> tuple[Any, BaseException | None]:
    try:
        return _call_plain(function, arguments), None
    except BaseException as error:
        return None, error

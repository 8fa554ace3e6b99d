"""How the engine calls user code. This is all that differs between `fire` and `afire`."""

import asyncio
import contextvars
import inspect
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext
from types import CoroutineType
from typing import Any, ClassVar, TypeAlias

from agentic_ref._api.errors import Unrecoverable, worded
from agentic_ref._coroutines import CarriedStopIteration, Outcome, uncarried
from agentic_ref._planning.plan import Phase

Arguments = tuple[object, ...]
Pending: TypeAlias = "CoroutineType[Any, Any, Any]"

_PAUSE_SECONDS = 0.001
_log = logging.getLogger("agentic_ref")


class NeedsEventLoop(Unrecoverable, TypeError):
    def __init__(self, where: str) -> None:
        remedy = "Use `await runtime.afire(event)`, or `await events.afire(event)` in a phase"
        super().__init__(worded(where, "it is async, and `fire` can't await", "ASY-05", remedy))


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

    async def call_phase(self, phase: Phase, arguments: Sequence[object]) -> Any:
        """As `call`, without its two further coroutines, which would take a fifth of the time."""
        if not (self.is_direct or phase.is_async):
            return await self.call(phase.function, *arguments)
        try:
            result = phase.function(*arguments)
        except StopIteration as error:
            raise CarriedStopIteration(error) from error
        while type(result) is CoroutineType:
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
    def uninterrupted(self, *, to_the_end: bool = False) -> AbstractContextManager[None]:
        """A cancellation that meets plain code in this block waits for async code, or the end."""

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

    def uninterrupted(self, *, to_the_end: bool = False) -> AbstractContextManager[None]:
        return nullcontext()

    def close(self) -> None:
        pass


class _Cancellation:
    """Holds one back until the outermost block ends, since a thread can't be stopped."""

    __slots__ = ("_blocks", "held", "to_the_end")

    def __init__(self) -> None:
        self._blocks, self.to_the_end = 0, False
        self.held: asyncio.CancelledError | None = None

    def __enter__(self) -> None:
        self._blocks += 1

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._blocks -= 1
        if self.held is not None and not self._blocks:
            held, self.held = self.held, None
            if isinstance(error, Exception):
                _log.error("a cancelled workflow failed too", exc_info=uncarried(error))
            raise held


class LoopCaller(Caller):
    """Under `afire`: plain code runs off the loop (ASY-06), all on one thread of its own."""

    is_direct = False
    _thread: ThreadPoolExecutor | None = None
    _cancellation: _Cancellation | None = None

    def awaitable(self, coroutine: Pending) -> Pending:
        cancellation = self._cancellation
        if cancellation and cancellation.held and not cancellation.to_the_end:
            coroutine.close()
            raise cancellation.held
        return coroutine

    async def _call_once(self, function: Callable[..., Any], arguments: Arguments) -> Any:
        if inspect.iscoroutinefunction(function):
            return function(*arguments)
        self._thread = self._thread or ThreadPoolExecutor(1, "agentic-workflow")
        context = contextvars.copy_context()
        job = self._thread.submit(context.run, _outcome, function, arguments)
        ended = asyncio.wrap_future(job)
        with (cancellation := self.uninterrupted()):
            while not ended.done():
                try:
                    await asyncio.shield(ended)
                except asyncio.CancelledError as cancelled:
                    if cancellation.held:  # anyio cancels on every turn, which would spin the loop
                        wait([job], _PAUSE_SECONDS)
                    cancellation.held = cancelled
            return job.result().unwrap()

    async def wait_for(self, future: Future[None]) -> None:
        await asyncio.shield(asyncio.wrap_future(future))

    def uninterrupted(self, *, to_the_end: bool = False) -> _Cancellation:
        self._cancellation = self._cancellation or _Cancellation()
        self._cancellation.to_the_end |= to_the_end
        return self._cancellation

    def close(self) -> None:
        if self._thread is not None:
            self._thread.shutdown(wait=False)


def _outcome(function: Callable[..., Any], arguments: Arguments) -> Outcome:
    try:
        return Outcome(_call_plain(function, arguments))
    except BaseException as error:
        return Outcome(error=error)

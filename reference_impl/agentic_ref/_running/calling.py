"""How the engine calls user code. This is all that differs between `fire` and `afire`."""

import asyncio
import math
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Coroutine, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from types import CoroutineType
from typing import Any, ClassVar, TypeAlias

from agentic_ref._api.errors import Unrecoverable, worded
from agentic_ref._coroutines import CarriedStopIteration, running_loop
from agentic_ref._planning.plan import Function, Phase

Arguments = Sequence[object]
Pending: TypeAlias = "CoroutineType[Any, Any, Any]"

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.0005, 0.05


class NeedsEventLoop(Unrecoverable, TypeError):
    def __init__(self, where: str) -> None:
        remedy = "Use `await runtime.afire(event)`, or `await events.afire(event)` in a phase"
        super().__init__(worded(where, "it is async, and `fire` can't await", "ASY-05", remedy))


def call_plain(function: Function, arguments: Arguments) -> Any:
    try:
        return function(*arguments)
    except StopIteration as error:
        raise CarriedStopIteration(error) from error


class Caller(ABC):
    is_direct: ClassVar[bool]
    is_cancelled = False
    """Whether a cancellation waits for plain code to return."""

    async def call(self, function: Function, *arguments: object) -> Any:
        result = await self._call_once(function, arguments, None)
        while type(result) is CoroutineType:  # also from a plain interceptor (ASY-05)
            result = await self._awaitable(result)
        return result

    async def call_phase(self, phase: Phase, arguments: Arguments) -> Any:
        result = await self._call_once(phase.function, arguments, phase)
        while type(result) is CoroutineType:
            result = await self._awaitable(result)
        return result

    async def call_into(self, results: list[Any], function: Function, *arguments: object) -> None:
        """As `call`. If the function returns, no interrupt can keep that from being noted."""
        results.append(await self.call(function, *arguments))

    async def wait_until(self, condition: Callable[[], object], seconds: float = math.inf) -> bool:
        """It polls, since an interrupt or a stopped loop could lose a wake-up."""
        deadline, pause = time.monotonic() + seconds, _SHORTEST_PAUSE
        while not condition():
            if (left := deadline - time.monotonic()) <= 0:
                return False
            await self._pause(min(pause, left))
            pause = min(1.5 * pause, _LONGEST_PAUSE)
        return True

    def uninterrupted(self, *, to_the_end: bool = False) -> AbstractContextManager[None]:
        """A cancellation that meets plain code in this block waits for async code, or the end."""
        return nullcontext()

    def after(self, error: BaseException | None) -> "Caller":
        """The caller for the teardown that follows this error."""
        return self

    def close(self) -> None:  # noqa: B027
        """When nothing more is to be called."""

    @abstractmethod
    async def _call_once(
        self, function: Function, arguments: Arguments, phase: Phase | None
    ) -> Any: ...

    @abstractmethod
    def _awaitable(self, coroutine: Pending) -> Coroutine[Any, Any, Any]:
        """What to await for the coroutine's result."""

    @abstractmethod
    async def _pause(self, seconds: float) -> None: ...


class DirectCaller(Caller):
    """Under `fire`: everything runs on the calling thread."""

    is_direct = True

    async def call_phase(self, phase: Phase, arguments: Arguments) -> Any:
        """A shortcut: two further calls for each phase would take a fifth of the time."""
        try:
            result = phase.function(*arguments)
        except StopIteration as error:
            raise CarriedStopIteration(error) from error
        return await self._awaitable(result) if type(result) is CoroutineType else result

    async def call_into(self, results: list[Any], function: Function, *arguments: object) -> None:
        # A `defaultdict` calls and stores in one step of C code, which no interrupt splits.
        returned: defaultdict[None, Any] = defaultdict(partial(function, *arguments))
        noted = returned.values()
        try:
            returned[None] = await self.call(returned.__getitem__, None)
        except Exception:
            returned.clear()  # of a coroutine, which failed or could not be awaited
            raise
        finally:
            results.extend(noted)

    async def _call_once(
        self, function: Function, arguments: Arguments, phase: Phase | None
    ) -> Any:
        return call_plain(function, arguments)

    def _awaitable(self, coroutine: Pending) -> Coroutine[Any, Any, Any]:
        coroutine.close()
        raise NeedsEventLoop(coroutine.__qualname__)

    async def _pause(self, seconds: float) -> None:
        time.sleep(seconds)


class BlockingCaller(DirectCaller):
    """For a teardown with no event loop: async code gets a loop of its own."""

    def _awaitable(self, coroutine: Pending) -> Coroutine[Any, Any, Any]:
        return super()._awaitable(coroutine) if running_loop() else _on_a_new_loop(coroutine)


async def _on_a_new_loop(coroutine: Pending) -> Any:
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(coroutine)

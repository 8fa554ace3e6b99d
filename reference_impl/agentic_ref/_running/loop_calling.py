"""Calling user code under `afire`: async code on the event loop, plain code off it (ASY-06)."""

import asyncio
import contextvars
import inspect
import logging
from collections.abc import Coroutine
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any

from agentic_ref._coroutines import Outcome, uncarried
from agentic_ref._planning.plan import Function, Phase
from agentic_ref._running.affinity import Affinity
from agentic_ref._running.calling import Arguments, BlockingCaller, Caller, Pending, call_plain
from agentic_ref._threads import Workers

_PAUSE_SECONDS = 0.001
_log = logging.getLogger("agentic_ref")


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
    """It keeps one thread for as long as `affinity` says, or else until it is closed."""

    is_direct = False
    _thread: Workers | None = None
    _cancellation: _Cancellation | None = None

    def __init__(self, affinity: Affinity | None = None) -> None:
        self._affinity = affinity

    @property
    def is_cancelled(self) -> bool:  # type: ignore[override]
        cancellation = self._cancellation
        return bool(cancellation and cancellation.held and not cancellation.to_the_end)

    def uninterrupted(self, *, to_the_end: bool = False) -> _Cancellation:
        self._cancellation = self._cancellation or _Cancellation()
        self._cancellation.to_the_end |= to_the_end
        return self._cancellation

    def after(self, error: BaseException | None) -> Caller:
        """A coroutine that is being closed, as when its loop is gone, can't await any more."""
        return BlockingCaller() if isinstance(error, GeneratorExit) else self

    def close(self) -> None:
        if self._thread is not None:
            self._thread.stop()
            self._thread = None

    async def _call_once(
        self, function: Function, arguments: Arguments, phase: Phase | None
    ) -> Any:
        if phase.is_async if phase else inspect.iscoroutinefunction(function):
            if phase and self._thread:
                self._close_unless_needed(phase)
            return function(*arguments)

        def on_the_thread() -> Outcome:
            outcome = Outcome.of(call_plain, function, arguments)
            if self._affinity:
                self._affinity.note(phase, arguments, outcome)
            if phase:  # here, since a busy loop would let thousands of idle threads pile up
                self._close_unless_needed(phase)
            return outcome

        self._thread = self._thread or Workers("agentic-workflow")
        context = contextvars.copy_context()
        return await self._result_of(self._thread.start(lambda: context.run(on_the_thread)))

    def _close_unless_needed(self, phase: Phase) -> None:
        if self._affinity and not self._affinity.needs_thread_after(phase):
            self.close()

    async def _result_of(self, job: Future[Outcome]) -> Any:
        loop, ended = asyncio.get_running_loop(), asyncio.Event()

        def wake(_: object) -> None:
            with suppress(RuntimeError):  # the loop has been closed
                loop.call_soon_threadsafe(ended.set)

        job.add_done_callback(wake)
        with (cancellation := self.uninterrupted()):
            while not ended.is_set():
                try:
                    await ended.wait()
                except asyncio.CancelledError as cancelled:
                    if cancellation.held:  # anyio cancels on every turn, which would spin the loop
                        wait([job], _PAUSE_SECONDS)
                    cancellation.held = cancelled
            return job.result().unwrap()

    def _awaitable(self, coroutine: Pending) -> Coroutine[Any, Any, Any]:
        if self._cancellation and self._cancellation.held and self.is_cancelled:
            coroutine.close()
            raise self._cancellation.held
        return coroutine

    async def _pause(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

"""Closing a runtime: it waits for what runs, and then destroys the application scope (SCO-09)."""

import asyncio
import contextvars
import logging
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import takewhile

from agentic_ref._api.errors import worded
from agentic_ref._coroutines import Outcome, run_now, running_loop, running_task, unset
from agentic_ref._extras.background import Background, Job, counted
from agentic_ref._process import ProcessPart
from agentic_ref._running.calling import BlockingCaller, Caller
from agentic_ref._running.delivery import Delivery
from agentic_ref._running.gate import Visit
from agentic_ref._running.loop_calling import LoopCaller
from agentic_ref._threads import Workers

_WOULD_BLOCK = worded(
    "close",
    "it would block the event loop, which an `afire` or a pre_destroy needs",
    "SCO-09",
    "Use `await runtime.aclose()` or `async with` here",
)
_LEAST_SECONDS_FOR_TEARDOWN = 1
_SECONDS_AT_EXIT = 5
_log = logging.getLogger("agentic_ref")


class CloseTimeout(TimeoutError):
    """`close` ran out of time. A later `close` finishes what is left.

    `running` names the agents, or the teardown, that still run. `unstarted` holds, by the agent's
    name, the submitted events that were taken out of its queue.
    """

    def __init__(
        self, running: Sequence[str] = (), unstarted: Mapping[str, list[object]] | None = None
    ) -> None:
        self.running, self.unstarted = list(running), dict(unstarted or {})
        queued = counted([name for name, events in self.unstarted.items() for _ in events])
        super().__init__(
            f"close: the time is up. Still running: {counted(running) or 'nothing'}. "
            f"Never started, and handed back in `unstarted`: {queued or 'nothing'}."
        )

    def __reduce__(self) -> tuple[object, ...]:
        return CloseTimeout, (self.running, self.unstarted)


class _Turn(Visit):
    """One `close` tears down at a time, since two would break the order (SCO-12)."""


class Closer(ProcessPart):
    def __init__(self, delivery: Delivery, background: Background) -> None:
        super().__init__()
        self._delivery, self._background = delivery, background
        self._gate, self._scope = delivery.gate, delivery.scope
        self._in_teardown = contextvars.ContextVar("in teardown", default=False)

    def close(self, timeout: float | None = None) -> None:
        if self._in_teardown.get():
            return
        if self._would_block_the_loop():
            raise RuntimeError(_WOULD_BLOCK)
        self._refuse_from_inside(self._delivery.is_in_observer())
        try:
            run_now(self._close(BlockingCaller(), threading.get_ident(), timeout))
        except BaseException as error:
            if not isinstance(error, Exception) and timeout is None and not self._running():
                # An interrupt ends a wait, but no teardown.
                run_now(self._close(BlockingCaller(), threading.get_ident(), None))
            raise

    async def aclose(self, timeout: float | None = None) -> None:
        if not self._in_teardown.get():
            self._refuse_from_inside(False)
            await self._close(LoopCaller(), asyncio.current_task(), timeout)

    def leave_block(self, error: BaseException | None) -> None:
        if error is not None and self._would_block_the_loop():
            _log.error(_WOULD_BLOCK)  # and the block's own exception comes out
        elif not self._has_given_up():
            self.close()

    async def aleave_block(self) -> None:
        if not self._has_given_up():
            await self.aclose()

    def after_fork(self) -> None:
        self._gate.after_fork()
        self._scope.after_fork()

    def at_exit(self) -> None:
        if not (self._scope.lives or self._gate.visits()):
            return
        try:
            self._gate.is_closed = True
            patience = 0 if self._background.is_given_up else _SECONDS_AT_EXIT
            if not run_now(BlockingCaller().wait_until(lambda: not self._running(), patience)):
                raise self._out_of_time()
            self.close()
        except Exception:
            _log.exception("closing a runtime at exit failed")

    def _has_given_up(self) -> bool:
        """After a `CloseTimeout`, the end of a `with` block must not wait without a limit."""
        return self._background.is_given_up and bool(self._running())

    def _would_block_the_loop(self) -> bool:
        loop = running_loop()
        return loop is not None and (
            any(life.ends_async for life in self._scope.lives)
            or any(visit.loop is loop for visit in self._gate.visits())
        )

    def _refuse_from_inside(self, is_inside: bool) -> None:
        me = threading.get_ident(), running_task()
        is_inside |= any(it.owner is not None and it.owner in me for it in self._gate.visits())
        if is_inside or self._delivery.contexts.current.get().is_open:
            raise RuntimeError("close: it would wait for its own caller. Close after `fire` ends.")

    def _running(self, turn: _Turn | None = None) -> list[Visit]:
        """Without later turns, and tasks whose event loop has stopped, which would never end."""
        visits = self._gate.visits()
        earlier = set(takewhile(lambda it: it is not turn, visits))
        ahead = (it for it in visits if it in earlier or not isinstance(it, _Turn))
        return [it for it in ahead if it.loop is None or it.loop.is_running()]

    async def _close(self, caller: Caller, owner: object, timeout: float | None) -> None:
        if timeout is not None:
            return await self._close_within(caller, timeout)
        turn, token = _Turn(owner, "another close"), None
        try:
            self._gate.is_closed = True  # SCO-14
            self._gate.enter(turn, even_if_closed=True)
            await caller.wait_until(lambda: not self._running(turn))
            token = self._in_teardown.set(True)
            try:
                self._background.stop_workers()
                await self._end_the_stranded(caller)
                await self._scope.destroy(caller)  # SCO-09
            finally:
                self._background.stop_loop()
        finally:
            self._gate.leave(turn, None)
            unset(token)
            caller.close()

    async def _close_within(self, caller: Caller, timeout: float) -> None:
        if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not timeout >= 0:
            raise ValueError(f"close(timeout={timeout!r}): give a number of seconds from 0 up")
        deadline, self._gate.is_closed = time.monotonic() + timeout, True
        if await caller.wait_until(lambda: not self._running(), timeout):
            context = contextvars.copy_context()
            teardown = Workers("agentic-close").start(lambda: context.run(Outcome.of, self.close))
            left = max(deadline - time.monotonic(), _LEAST_SECONDS_FOR_TEARDOWN)
            if await caller.wait_until(teardown.done, left):
                teardown.result().unwrap()
                return
            teardown.add_done_callback(lambda it: _report_late(it.result()))
        raise self._out_of_time()

    def _out_of_time(self) -> CloseTimeout:
        jobs: list[Job] = self._background.take_back()
        unstarted: dict[str, list[object]] = {}
        for job in jobs:
            unstarted.setdefault(job.name, []).append(job.submission.event)
        names = [it.name for it in self._running() if not isinstance(it, _Turn)]
        ending = [f"the teardown of {it.bean.make.__name__}" for it in self._scope.lives[-1:]]
        error = CloseTimeout(names or ([] if jobs else ending), unstarted)
        for job in jobs:
            job.submission.settle(job.receiver, Outcome(error=error))
        return error

    async def _end_the_stranded(self, caller: Caller) -> None:
        """Workflows whose event loop has stopped. If it is closed too, they get their teardown."""
        for visit in self._gate.visits():
            task, loop = visit.owner, visit.loop
            if isinstance(task, asyncio.Task) and loop and not loop.is_running():
                _log.error("%s is left unfinished, since its event loop has stopped", visit.name)
                self._gate.leave(visit, None)
                if loop.is_closed() and (coroutine := task.get_coro()):
                    with suppress(Exception):  # the task's own code may object to being closed
                        await caller.call(coroutine.close)


def _report_late(outcome: Outcome) -> None:
    if outcome.error is not None:
        _log.error("a teardown failed after `close` ran out of time", exc_info=outcome.error)

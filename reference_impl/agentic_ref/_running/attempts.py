"""Lets one thread or task at a time create an application-scoped instance (SCO-02)."""

import threading
from collections.abc import Awaitable, Callable
from contextvars import ContextVar

from agentic_ref._api.errors import ResolutionException, worded
from agentic_ref._coroutines import running_loop, unset
from agentic_ref._planning.plan import Bean
from agentic_ref._running.calling import Caller, NeedsEventLoop

_SECONDS_FOR_A_STOPPED_LOOP = 1


class _Attempt:
    """In place of a lock, because threads and tasks must both be able to wait for it."""

    def __init__(self, bean: Bean) -> None:
        self.name, self.loop, self.has_ended = bean.make.__name__, running_loop(), False
        self.waits_for: list[_Attempt] = []

    def is_over(self) -> bool:
        return self.has_ended or (self.loop is not None and self.loop.is_closed())

    def is_stalled(self) -> bool:
        return not self.is_over() and self.loop is not None and not self.loop.is_running()

    def needs_any_of(self, others: "tuple[_Attempt, ...]") -> bool:
        reached = [self]
        for attempt in reached:
            reached += (it for it in attempt.waits_for.copy() if it not in reached)
        return any(it in others and not it.has_ended for it in reached)


under_construction: ContextVar[tuple[_Attempt, ...]] = ContextVar("creating", default=())


class Attempts:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: dict[Bean, _Attempt] = {}

    async def make_or_await(
        self, bean: Bean, caller: Caller, create: Callable[[], Awaitable[None]]
    ) -> None:
        """Run `create`, or wait while another does. After a failure, the next to ask tries."""
        mine, token = _Attempt(bean), None
        try:
            with self._lock:
                if bean not in self._latest or self._latest[bean].is_over():
                    self._latest[bean] = mine
                attempt = self._latest[bean]
            if attempt is mine:
                token = under_construction.set((*under_construction.get(), mine))
                await create()
            else:
                await _wait_for(attempt, caller)
        finally:
            mine.has_ended = True
            unset(token)


async def _wait_for(attempt: _Attempt, caller: Caller) -> None:
    own = under_construction.get()
    for outer in own:  # first, so that of two threads which wait for each other, one sees it
        outer.waits_for.append(attempt)
    try:
        if attempt.needs_any_of(own):
            problem = "its own creation fired an event that needs it"
            remedy = "Fire that event from a phase"
            raise ResolutionException(worded(attempt.name, problem, "SCO-07", remedy))
        if caller.is_direct and attempt.loop is not None and attempt.loop is running_loop():
            raise NeedsEventLoop(f"the creation of {attempt.name}")
        await caller.wait_until(lambda: attempt.is_over() or attempt.is_stalled())
        if not await caller.wait_until(
            lambda: not attempt.is_stalled(), _SECONDS_FOR_A_STOPPED_LOOP
        ):
            problem = "it is being created on an event loop that has stopped"
            raise ResolutionException(worded(attempt.name, problem, "SCO-02", "Close that loop"))
    finally:
        for outer in own:
            outer.waits_for.remove(attempt)

"""Forced overlap of tasks. Every wait has a limit, and works on any thread's event loop."""

import asyncio
import itertools
from collections.abc import Coroutine
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any

from agentic_tck._cases import sizes
from agentic_tck._checking.toolkit import current_scene, fail
from agentic_tck._checking.waiting import awaited

LABELS = [f"otter {number:02}" for number in range(sizes.WORKFLOWS)]
"""One for each of as many workflows as may overlap or nest."""


class Signal:
    """Something that happens once. `wording` says what, for when it does not."""

    def __init__(self, wording: str) -> None:
        self._wording = wording
        self._happened: Future[None] = Future()

    def set(self) -> None:
        with suppress(InvalidStateError):
            self._happened.set_result(None)

    async def wait(self, *tasks: asyncio.Task[Any]) -> None:
        """Give up at once if one of `tasks`, which should bring it about, ends first."""
        await awaited([asyncio.wrap_future(self._happened), *tasks], current_scene().patience)
        if not self._happened.done():
            for task in tasks:
                if task.done():
                    task.result()
            fail(self._wording, "that did not happen")


class TaskMeeting:
    """A barrier for a number of tasks, used once."""

    def __init__(self, parties: int) -> None:
        self._parties, self._arrivals = parties, itertools.count(1)
        self._complete = Signal(f"{parties} tasks at this point at once")

    async def wait(self) -> None:
        if next(self._arrivals) == self._parties:
            self._complete.set()
        await self._complete.wait()


class Hold:
    """Keeps a phase awaiting while the check does something else."""

    def __init__(self) -> None:
        self.reached = Signal("the workflow reaches `hold.wait()`")
        self._released = Signal("`hold.wait()` is released or cancelled")
        self.cancellations = 0

    async def wait(self) -> None:
        self.reached.set()
        try:
            await self._released.wait()
        except asyncio.CancelledError:
            self.cancellations += 1
            raise

    async def start(self, firing: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Run `firing` as a task, until it is held."""
        task = asyncio.ensure_future(firing)
        await self.reached.wait(task)
        return task

    def release(self) -> None:
        self._released.set()

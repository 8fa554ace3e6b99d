"""Refuses events once the runtime is closed (SCO-14), and knows what is still running."""

import asyncio
import threading
import time

from agentic_ref._api.errors import worded
from agentic_ref._coroutines import running_loop

_POLL_SECONDS = 0.002  # only closing polls, so that firing takes no lock
_CLOSER = object()


class Gate:
    def __init__(self) -> None:
        self._is_closed = False
        self._running: dict[object, object] = {}

    def enter(self, owner: object, *, even_if_closed: bool = False) -> object:
        """`owner` is a thread's id or a task. Return the ticket to leave with."""
        ticket = object()
        self._running[ticket] = owner  # first, so that a `close` can't slip in between
        if self._is_closed and not even_if_closed:
            self.leave(ticket)
            raise RuntimeError(worded("fire", "the runtime is closed", "SCO-14", "Deploy again"))
        return ticket

    def hand_over(self, ticket: object, owner: object) -> None:
        self._running[ticket] = owner

    def leave(self, ticket: object) -> None:
        del self._running[ticket]

    def shut(self, is_inside: bool) -> None:
        me = asyncio.current_task() if running_loop() else None
        if is_inside or {threading.get_ident(), me} & set(self._running.copy().values()):
            raise RuntimeError("close: it would wait for its own caller. Close after `fire` ends.")
        self._is_closed = True

    def has_tasks_on(self, loop: asyncio.AbstractEventLoop) -> bool:
        owners = self._running.copy().values()
        return any(isinstance(it, asyncio.Task) and it.get_loop() is loop for it in owners)

    def wait_for_turn(self) -> None:
        """Until nothing runs or closes. A task whose event loop has stopped would never end."""
        while any(
            not isinstance(owner, asyncio.Task) or owner.get_loop().is_running()
            for owner in self._running.copy().values()
        ) or not self._take_turn(threading.get_ident()):
            time.sleep(_POLL_SECONDS)

    async def await_turn(self) -> None:
        while self._running or not self._take_turn(asyncio.current_task()):
            await asyncio.sleep(_POLL_SECONDS)

    def _take_turn(self, owner: object) -> bool:
        """One closer at a time, since two would break the order of teardown (SCO-12)."""
        return self._running.setdefault(_CLOSER, owner) is owner

    def end_turn(self) -> None:
        self.leave(_CLOSER)

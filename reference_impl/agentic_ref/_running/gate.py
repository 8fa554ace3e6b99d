"""Refuses events once the runtime is closed (SCO-14), and knows what is still running."""

import asyncio

from agentic_ref._api.errors import worded


class Visit:
    """Work that a `close` must wait for. `owner` is a thread's id, a task, or `None` in a queue."""

    __slots__ = ("name", "owner")

    def __init__(self, owner: object, name: str = "an event") -> None:
        self.owner, self.name = owner, name

    @property
    def loop(self) -> asyncio.AbstractEventLoop | None:
        return self.owner.get_loop() if isinstance(self.owner, asyncio.Task) else None


class Gate:
    def __init__(self) -> None:
        self.is_closed = False
        self._visits: dict[Visit, None] = {}
        self.leave = self._visits.pop
        """`leave(visit, None)` is C code, so that no interrupt can get in before it."""

    def enter(self, visit: Visit, even_if_closed: bool = False) -> None:
        """Call it inside the `try` whose `finally` leaves."""
        if even_if_closed or not self.is_closed:
            self._visits[visit] = None
        if self.is_closed and not even_if_closed:  # afterwards, so that no `close` slips between
            raise RuntimeError(worded("fire", "the runtime is closed", "SCO-14", "Deploy again"))

    def visits(self) -> list[Visit]:
        """In the order in which they came."""
        return list(self._visits.copy())

    def after_fork(self) -> None:
        self._visits.clear()

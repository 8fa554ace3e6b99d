"""Forced overlap. Every wait has a limit, and explains itself when that runs out."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from agentic_tck._checking.expectations import fail
from agentic_tck._checking.scene import current_scene

T = TypeVar("T")

_LINGER_SECONDS = 0.05


class Meeting:
    """A barrier for a number of threads."""

    def __init__(self, parties: int) -> None:
        self._barrier = threading.Barrier(parties)
        self._patience = current_scene().patience

    def wait(self) -> None:
        """For a place where the rule says that all can be at once."""
        try:
            self._barrier.wait(self._patience)
        except threading.BrokenBarrierError:
            fail(f"{self._barrier.parties} threads at this point at once", "not all arrived")

    def linger(self) -> None:
        """For a place that a right engine may guard with a lock: hold it open for a moment."""
        with suppress(threading.BrokenBarrierError):
            self._barrier.wait(_LINGER_SECONDS)


def wait_for(signal: threading.Event, what: str) -> None:
    if not signal.wait(current_scene().patience):
        fail(what, "it did not happen in time")


def in_parallel(*jobs: Callable[[], T]) -> list[T]:
    """Start each job on a new thread at once. Return their results, or raise the first error."""
    results: dict[int, T] = {}
    errors: list[BaseException] = []
    start = Meeting(len(jobs))

    def work(index: int) -> None:
        try:
            start.wait()
            results[index] = jobs[index]()
        except BaseException as error:
            errors.append(error)

    threads = [threading.Thread(target=work, args=(i,), daemon=True) for i in range(len(jobs))]
    for thread in threads:
        thread.start()
    # Longer than a `Meeting` waits, whose failure says more.
    deadline = time.monotonic() + 2 * current_scene().patience
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    if errors:
        raise errors[0]
    if len(results) < len(jobs):
        fail(f"{len(jobs)} threads finish", f"{len(results)} finished in time")
    return [results[index] for index in range(len(jobs))]

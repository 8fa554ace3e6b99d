"""Forced overlap. Every wait has a limit, and explains itself when that runs out."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from agentic_tck._checking.expectations import fail
from agentic_tck._checking.scene import current_scene
from agentic_tck._checking.waiting import waited

T = TypeVar("T")

_LINGER_SECONDS = 0.05


class Meeting:
    """A barrier for a number of threads. Once one has waited in vain, no other waits."""

    def __init__(self, parties: int) -> None:
        self._parties, self._patience = parties, current_scene().patience
        self._change = threading.Condition()
        self._arrivals, self._is_broken = 0, False

    def wait(self) -> None:
        """For a place where the rule says that all can be at once."""
        if not self._all_arrive_within(self._patience):
            fail(f"{self._parties} threads at this point at once", "not all arrived")

    def linger(self) -> None:
        """For a place that a right engine may guard with a lock: hold it open for a moment."""
        self._all_arrive_within(_LINGER_SECONDS)

    def _all_arrive_within(self, seconds: float) -> bool:
        with self._change:
            needed = (self._arrivals // self._parties + 1) * self._parties
            self._arrivals += not self._is_broken
            is_over = partial(
                self._change.wait_for, lambda: self._is_broken or self._arrivals >= needed
            )
            self._is_broken = not waited(is_over, seconds) or self._is_broken
            self._change.notify_all()
            return self._arrivals >= needed


def wait_for(signal: threading.Event, what: str) -> None:
    if not waited(signal.wait, current_scene().patience):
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
    waited(partial(_have_ended, threads), 2 * current_scene().patience)
    if errors:
        raise errors[0]
    if len(results) < len(jobs):
        fail(f"{len(jobs)} threads finish", f"{len(results)} finished in time")
    return [results[index] for index in range(len(jobs))]


def _have_ended(threads: list[threading.Thread], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    return not any(thread.is_alive() for thread in threads)

"""Watches what can be garbage collected."""

import gc
import logging
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from agentic_tck._checking.toolkit import fail

T = TypeVar("T")


class Watch:
    """`watch(name, value)` notes a value without keeping it alive, and returns it."""

    def __init__(self) -> None:
        self._references: list[tuple[str, weakref.ref[Any]]] = []

    def __call__(self, name: str, value: T) -> T:
        self._references.append((name, weakref.ref(value)))
        return value

    def expect_collected(self, *names: str) -> None:
        if unseen := set(names) - {name for name, _ in self._references}:
            fail("a workflow that runs", f"no phase saw the {' or '.join(sorted(unseen))}")
        # Cheapest first. The pauses let a worker thread drop the job that it has just finished.
        for generation, pause in ((0, 0), (1, 0.001), (2, 0), (2, 0.02), (2, 0.2)):
            if not self._alive(names):
                return
            time.sleep(pause)
            gc.collect(generation)
        if alive := self._alive(names):
            fail(f"collected: {', '.join(names)}", f"still alive: {', '.join(alive)}")

    def _alive(self, names: tuple[str, ...]) -> list[str]:
        alive = {name for name, reference in self._references if reference() is not None}
        return [name for name in names if name in alive]


@contextmanager
def watching() -> Iterator[Watch]:
    # pytest keeps log records, and with them any event or traceback that an engine has logged.
    level = logging.root.manager.disable
    logging.disable()
    try:
        yield Watch()
    finally:
        logging.disable(level)

"""Waits with a limit that stands still while a debugger is open."""

import asyncio
import gc
import sys
import threading
import traceback
from collections.abc import Callable, Collection, Iterator
from types import FrameType
from typing import Any

MOMENT = 0.25
"""The seconds between two looks for a debugger."""
_looking = threading.Lock()


def stacks() -> dict[int, list[tuple[FrameType, int]]]:
    """Each thread's frames with their lines, the innermost first.

    Python 3.11 may deadlock or crash if it collects garbage while it reads another thread's frames.
    """
    with _looking:
        must_pause = sys.version_info < (3, 12) and gc.isenabled()
        if must_pause:
            gc.disable()
        try:
            return {it: [*traceback.walk_stack(top)] for it, top in sys._current_frames().items()}
        finally:
            if must_pause:
                gc.enable()


def is_debugger_open() -> bool:
    if "pydevd" in sys.modules:  # that of an IDE, which does not show when it has stopped
        return True
    frames = (frame for stack in stacks().values() for frame, _ in stack)
    return any(it.f_globals.get("__name__") in ("bdb", "pdb") for it in frames)


def waited(has_happened: Callable[[float], object], seconds: float) -> bool:
    """`has_happened` waits for the seconds that it is given, as `Event.wait` does."""
    return any(map(has_happened, _moments(seconds)))


async def awaited(futures: Collection[asyncio.Future[Any]], seconds: float) -> bool:
    """Until one of them is done."""
    for moment in _moments(seconds):
        done, _ = await asyncio.wait(futures, timeout=moment, return_when=asyncio.FIRST_COMPLETED)
        if done:
            return True
    return False


def _moments(seconds: float) -> Iterator[float]:
    # Counted, not timed: a debugger on the waiting thread itself has closed before the next look.
    while seconds > 0:
        yield min(seconds, MOMENT)
        if not is_debugger_open():
            seconds -= MOMENT

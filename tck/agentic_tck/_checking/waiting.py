"""Waits with a limit that stands still while a debugger is open."""

import asyncio
import gc
import sys
import traceback
from collections.abc import Callable, Collection, Iterator
from types import FrameType
from typing import Any

MOMENT = 0.25
"""The seconds between two looks for a debugger."""


def top_frames() -> dict[int, FrameType]:
    """By thread. Python before 3.11.9 deadlocks if it collects garbage while it lists them."""
    must_pause = sys.version_info < (3, 11, 9) and gc.isenabled()
    if must_pause:
        gc.disable()
    try:
        return sys._current_frames()
    finally:
        if must_pause:
            gc.enable()


def is_debugger_open() -> bool:
    if "pydevd" in sys.modules:  # that of an IDE, which does not show when it has stopped
        return True
    frames = (it for top in top_frames().values() for it, _ in traceback.walk_stack(top))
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

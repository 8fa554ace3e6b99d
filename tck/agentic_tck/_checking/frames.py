"""The engine's own frames: those that are neither the kit's nor the standard library's."""

import sys
import traceback
from collections.abc import Iterable
from types import FrameType, TracebackType

from agentic_tck._checking.waiting import stacks

PROGRAM_PREFIX = "tck_program_"
"""Of the modules that the kit makes from source text."""

Place = tuple[FrameType, int]


def is_the_kits(module: str) -> bool:
    return module.startswith(("agentic_tck.", PROGRAM_PREFIX))


def origin_of(error: BaseException) -> str:
    """The innermost one, by module name, since paths differ between machines."""
    for frame, line in _engines(traceback.walk_tb(error.__traceback__))[-1:]:
        return f"in {frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}, line {line}"
    return ""


def as_the_engines(error: BaseException | None) -> BaseException | None:
    """With no other frames in its traceback or those of its causes. None, if none is left."""
    if error is None or not origin_of(error):
        return None
    chain = [error]
    for link in chain:
        linked = (it for it in (link.__cause__, link.__context__) if it is not None)
        chain += (it for it in linked if id(it) not in map(id, chain))
        places = traceback.walk_tb(link.__traceback__)
        BaseException.with_traceback(link, _traceback_of(places))
    return error


def stuck_in(thread: int | None) -> BaseException:
    """An exception that stands for where a thread is now."""
    places = reversed(stacks().get(thread or 0, []))
    return TimeoutError("the check was still running here").with_traceback(_traceback_of(places))


def _traceback_of(places: Iterable[Place]) -> TracebackType | None:
    inner = None
    for frame, line in reversed(_engines(places)):
        inner = TracebackType(inner, frame, -1, line)
    return inner


def _engines(places: Iterable[Place]) -> list[Place]:
    def is_engines(module: str) -> bool:
        return not (is_the_kits(module) or module.partition(".")[0] in sys.stdlib_module_names)

    return [it for it in places if is_engines(str(it[0].f_globals.get("__name__")))]

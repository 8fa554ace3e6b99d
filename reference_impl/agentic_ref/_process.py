"""Tells the parts of a runtime when their process forks or exits."""

import atexit
import concurrent.futures.thread  # noqa: F401  (its exit hook must be the earlier, to run later)
import os
import threading
import weakref

# No `WeakSet`: its callback is Python code, and a Ctrl-C that lands in a callback is lost.
_parts: dict[weakref.ref["ProcessPart"], None] = {}
exiting = threading.Event()


class ProcessPart:
    __slots__ = ("__weakref__",)

    def __init__(self) -> None:
        _parts[weakref.ref(self, _parts.pop)] = None

    def after_fork(self) -> None:
        """In the child, where no other thread has survived."""

    def before_exit(self) -> None:
        """The main thread has ended, and thread pools still take work."""

    def at_exit(self) -> None:
        """After the program's own `atexit` functions."""


def _tell(news: str) -> None:
    for reference in reversed(_parts.copy()):
        if (part := reference()) is not None:
            getattr(part, news)()


def _before_exit() -> None:
    exiting.set()
    _tell("before_exit")


atexit.register(_tell, "at_exit")
atexit.register(_before_exit)  # again, for what other threads have submitted since
if threading.main_thread().is_alive():
    # No public hook runs before `concurrent.futures` refuses work, which a phase may need.
    threading._register_atexit(_before_exit)  # type: ignore[attr-defined]  # noqa: SLF001
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _tell("after_fork"))

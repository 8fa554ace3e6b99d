"""The guard's own process. It is run as a script, and takes orders on standard input.

When a limit runs out it raises the alarm on standard output. If no order follows, it has the stacks
shown and kills the run. However the run ends, it then kills the processes that the run started.
"""

import json
import math
import os
import queue
import signal
import sys
import threading
import time
from contextlib import suppress
from functools import cached_property
from typing import Any

import psutil

if sys.platform != "win32":
    SHOW_STACKS = signal.SIGUSR2
_ANSWER_SECONDS = 5
_LOOK_SECONDS = 1
_PAUSED = (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)


def announcement(complaint: str) -> bytes:
    return f"\n{complaint}\nThis is where each thread was:\n".encode(errors="backslashreplace")


class _Watchdog:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._orders: queue.SimpleQueue[list[Any] | None] = queue.SimpleQueue()
        self._left, self._complaint, self._has_alarmed = math.inf, "", False
        self._spared: set[int] = set()
        self._is_collecting = False
        self.children: set[psutil.Process] = set()

    @cached_property
    def _run(self) -> psutil.Process:
        """Not at the start, when a short run may be over, with orders still to be read."""
        return psutil.Process(self._pid)

    def watch(self) -> None:
        threading.Thread(target=self._read, daemon=True).start()
        looked = time.monotonic()
        while True:
            with suppress(queue.Empty):
                order = self._orders.get(timeout=_LOOK_SECONDS)
                if order is None:
                    return
                self._obey(*order)
            if time.monotonic() - looked >= _LOOK_SECONDS:
                looked = time.monotonic()
                self._look()

    def _read(self) -> None:
        # Not `sys.stdin`, whose lock Python needs in order to exit.
        with open(os.dup(0), "rb") as orders:
            for line in orders:
                self._orders.put(json.loads(line))
        self._orders.put(None)

    def _obey(self, word: str, value: Any, complaint: str = "") -> None:
        if word == "limit":
            self._left = math.inf if value is None else value
            self._complaint, self._has_alarmed = complaint, False
        elif word == "collect":
            self._spared, self._is_collecting = {*value, os.getpid()}, True
        else:
            self._is_collecting = False
            for pid in set(value) - self._spared:
                with suppress(psutil.NoSuchProcess):
                    self.children.add(psutil.Process(pid))

    def _look(self) -> None:
        """Time is counted in looks, so that a suspended run, or machine, uses none."""
        if self._run.status() not in _PAUSED:
            self._left -= _LOOK_SECONDS
        if self._is_collecting or self._left < 0:
            found = (it for it in self._run.children(recursive=True) if it.pid not in self._spared)
            self.children.update(found)
        if self._left >= 0:
            return
        if not self._has_alarmed:
            self._left, self._has_alarmed = _ANSWER_SECONDS, True
            os.write(1, b"!")
            return
        os.write(2, announcement(self._complaint))
        if sys.platform != "win32":
            self._run.send_signal(SHOW_STACKS)
            time.sleep(_LOOK_SECONDS)
        self._run.kill()


if __name__ == "__main__":
    watchdog = _Watchdog(int(sys.argv[1]))
    with suppress(psutil.NoSuchProcess, OSError):
        watchdog.watch()
    for child in watchdog.children:
        with suppress(psutil.Error):
            child.kill()

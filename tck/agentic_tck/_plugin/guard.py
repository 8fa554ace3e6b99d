"""The pytest process's side of the guard, a process that ends this one when it is stuck.

The runner fails a check that takes too long, and goes on. The guard is for what it can't leave
behind: an import, C code that keeps the interpreter lock, and the interpreter's exit.
"""

import faulthandler
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache

import psutil
import pytest

from agentic_tck._checking.waiting import is_debugger_open
from agentic_tck._plugin import watchdog

_CHECK_GRACE_SECONDS = 10
_SHORTEST_IMPORT_LIMIT = 10  # a limit that suits one check may not suit a large library's import
_EXIT_SECONDS = 5


class Guard:
    """A plugin that tells the watchdog, stage by stage, how long the run may take."""

    def __init__(self, config: pytest.Config) -> None:
        self._link = _link_of(os.getpid())
        self._session: pytest.Session | None = None
        self._seconds: float | None = None
        self._earlier_threads = set(threading.enumerate())
        self._earlier_children = _children()
        self._link.send("collect", list(self._earlier_children))
        config.add_cleanup(self._finish)

    def during_import(self, name: str, timeout: float) -> None:
        seconds = max(timeout, _SHORTEST_IMPORT_LIMIT)
        problem = f"importing it did not end within {seconds:g} s; see --tck-timeout"
        complaint = f"ERROR: can't load the implementation {name!r}: {problem}"
        self._link.limit(seconds, complaint, pytest.ExitCode.USAGE_ERROR)

    def after_loading(self, timeout: float) -> None:
        self._seconds = timeout + _CHECK_GRACE_SECONDS
        self.between_checks()

    def during_check(self, check_id: str) -> None:
        complaint = f"ERROR: the run is stuck in {check_id}, and ends here; see --tck-timeout"
        self._link.limit(self._seconds, complaint, pytest.ExitCode.TESTS_FAILED)

    def between_checks(self) -> None:
        """A worker may have to wait for long, so it is enough that Python still runs."""
        self._link.limit(self._seconds, "ERROR: the run is stuck, and ends here", None)

    def lift(self) -> None:
        self._link.limit(None, "", None)

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session

    def _finish(self) -> None:
        """A program that has called `pytest.main` may go on, so the next limit is for its exit."""
        self.lift()
        self._link.send("keep", list(_children() - self._earlier_children))
        # Unlike `atexit`, this comes before Python joins the threads. There is no public way.
        threading._register_atexit(self._during_exit)  # type: ignore[attr-defined]

    def _during_exit(self) -> None:
        callers = self._earlier_threads - {threading.main_thread()}
        if not any(it.is_alive() and not it.daemon for it in callers):
            status = self._session.exitstatus if self._session else pytest.ExitCode.USAGE_ERROR
            complaint = f"WARNING: Python did not exit within {_EXIT_SECONDS} s, and is ended"
            self._link.limit(_EXIT_SECONDS, complaint, status)


def _children() -> set[int]:
    return {it.pid for it in psutil.Process().children(recursive=True)}


class _Link:
    """Where Python still runs, this side does the ending, since only it can set the status."""

    def __init__(self) -> None:
        self._limit: tuple[float | None, str, int | None] = None, "", None
        self._terminal = os.dup(2)  # now, while pytest is not capturing
        if sys.platform != "win32":
            faulthandler.register(watchdog.SHOW_STACKS, self._terminal)
        command = [sys.executable, "-P", watchdog.__file__, str(os.getpid())]
        pipe = subprocess.PIPE
        self._watchdog = subprocess.Popen(
            command, 0, stdin=pipe, stdout=pipe, start_new_session=True
        )
        assert self._watchdog.stdin and self._watchdog.stdout
        self._orders, self._alarms = self._watchdog.stdin, self._watchdog.stdout
        if sys.platform != "win32":  # the pipe's end tells the watchdog that this process is gone
            os.register_at_fork(after_in_child=self._orders.close)
        threading.Thread(target=self._listen, name="agentic-tck guard", daemon=True).start()

    def send(self, *order: object) -> None:
        with suppress(OSError, ValueError):  # in a fork, the pipe is closed
            self._orders.write(json.dumps(order).encode() + b"\n")

    def limit(self, seconds: float | None, complaint: str, status: int | None) -> None:
        self._limit = seconds, complaint, status
        # An IDE's debugger stops the listening thread too.
        self.send("limit", None if "pydevd" in sys.modules else seconds, complaint)

    def _listen(self) -> None:
        while self._alarms.read(1):
            _, complaint, status = self._limit
            if status is None or is_debugger_open():
                self.limit(*self._limit)
                continue
            for stream in (sys.stdout, sys.stderr):
                with suppress(OSError, ValueError):
                    stream.flush()
            os.write(self._terminal, watchdog.announcement(complaint))
            faulthandler.dump_traceback(self._terminal)
            os._exit(status)


@cache
def _link_of(process: int) -> _Link:
    """One serves all the runs of a process."""
    return _Link()

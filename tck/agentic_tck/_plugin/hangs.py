"""The ways out of a hang that the runner's timed join can't give."""

import faulthandler
import math
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import pytest

_EXIT_GRACE_SECONDS = 2
_LAST_RESORT_GRACE_SECONDS = 10


class LastResort:
    """Ends the process when C code, such as a runaway regular expression, never lets Python run."""

    def __init__(self, timeout: float) -> None:
        self._seconds = timeout + _LAST_RESORT_GRACE_SECONDS
        self._terminal = os.dup(2)  # now, while pytest is not capturing
        self._set_at = -math.inf

    def postpone(self) -> None:
        if time.monotonic() - self._set_at > 1:  # setting it takes as long as most checks
            self._set_at = time.monotonic()
            faulthandler.dump_traceback_later(self._seconds, exit=True, file=self._terminal)

    def cancel(self) -> None:
        if self._set_at > -math.inf:
            self._set_at = -math.inf
            faulthandler.cancel_dump_traceback_later()

    def close(self) -> None:
        self.cancel()
        os.close(self._terminal)


@contextmanager
def limited_import(name: str, timeout: float) -> Iterator[None]:
    """The import stays on the main thread, where it may install a signal handler."""

    def give_up() -> None:
        problem = f"importing it did not end within {timeout:g} s; see --tck-timeout"
        print(f"ERROR: can't load the implementation {name!r}: {problem}", file=sys.stderr)
        _leave(pytest.ExitCode.USAGE_ERROR)

    timer = threading.Timer(timeout, give_up)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


class StuckThreads:
    """Python joins threads on its way out, so one that is stuck would block the exit."""

    def __init__(self) -> None:
        self._earlier = set(threading.enumerate())
        self._session: pytest.Session | None = None

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session

    def pytest_unconfigure(self) -> None:
        status = self._session.exitstatus if self._session else pytest.ExitCode.USAGE_ERROR
        threads = set(threading.enumerate()) - self._earlier
        exiting = threading.Event()

        def leave_if_stuck() -> None:
            exiting.wait()
            time.sleep(_EXIT_GRACE_SECONDS)
            if any(thread.is_alive() for thread in threads):
                _leave(status)

        if threads:
            threading.Thread(target=leave_if_stuck, daemon=True).start()
            # Unlike `atexit`, this comes before the joining.
            threading._register_atexit(exiting.set)  # type: ignore[attr-defined]


def _leave(status: int) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(status)

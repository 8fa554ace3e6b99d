"""Runs pytest in a fork of a process that has imported the kit, which spares a second each time."""

import multiprocessing.popen_forkserver  # now, or pytester forgets the server after each test
import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest


def run(arguments, environment, timeout):
    """As `pytester.runpytest_subprocess`, except that the process ends without `atexit`."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["preloaded"])
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        child = context.Process(target=_become_pytest, args=(arguments, environment, outputs))
        child.start()
        try:
            child.join(timeout)
            status = child.exitcode
        finally:
            child.kill()
        assert status is not None, f"pytest {arguments} did not end within {timeout} s"
        out, err = (path.read_text("utf-8").splitlines() for path in outputs)
    with suppress(ValueError):
        status = pytest.ExitCode(status)
    return pytest.RunResult(status, out, err, time.monotonic() - started)


def _become_pytest(arguments, environment, outputs):
    for descriptor, path in enumerate(outputs, 1):
        with path.open("wb") as file:
            os.dup2(file.fileno(), descriptor)
    os.environ.clear()
    os.environ.update(environment)
    sys.path.insert(0, os.getcwd())
    sys.argv = ["pytest", *arguments]
    sys.exit(pytest.main())

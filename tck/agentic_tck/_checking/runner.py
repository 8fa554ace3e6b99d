"""Runs one check against an implementation, whatever that does."""

import asyncio
import ctypes
import gc
import inspect
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from agentic_tck._checking.explanation import explain
from agentic_tck._checking.registry import Check
from agentic_tck._checking.scene import CheckFailed, Failure, Scene, Settings, Silence, enter_scene
from agentic_tck._checking.symptoms import DIFFERENCE

_PROGRESS_SECONDS = 5


@dataclass(frozen=True)
class Finding:
    """A broken rule, and the text that shows how."""

    rule: str
    message: str
    symptom: str = DIFFERENCE
    """Or `TIME_OUT`, or the name of a stray exception's class."""
    is_advice: bool = False
    unanswered: Silence = ""
    """Then nothing is known of the rule."""


def run_check(
    check: Check,
    implementation: object,
    settings: Settings,
    progress: Callable[[int], None] = lambda cases_run: None,
) -> list[Finding]:
    """Return what the check found: nothing, if it passed."""
    # Checks collect garbage, and need not walk what was imported, or what earlier ones have left.
    gc.collect()
    gc.freeze()
    scene = Scene(implementation, settings, check.id, check.rule)
    enter_scene(scene)

    def work() -> None:
        try:
            result = check.body(**check.case)
            if inspect.iscoroutine(result):
                asyncio.run(result)
        except BaseException as error:  # an exit or a skip from the implementation is a failure too
            scene.failures.append(scene.failure_from(error))

    # Only a daemon thread can be left behind when the implementation hangs.
    thread = threading.Thread(target=work, name=check.id, daemon=True)
    thread.start()
    while True:
        left = scene.started + settings.timeout - time.monotonic()
        thread.join(min(left, _PROGRESS_SECONDS))
        if not thread.is_alive():
            failures = scene.failures
            break
        if left <= 0:
            limit = f"an end within {settings.timeout:g} s (--tck-timeout)"
            failures = [*scene.failures, scene.failure_from(CheckFailed(limit, "still running"))]
            _abandon(thread, scene)
            break
        if check.is_wide:
            progress(scene.cases_run)
    return [_finding(check, it) for it in failures]


def _finding(check: Check, failure: Failure) -> Finding:
    error, found = failure.error, Finding(failure.rule, explain(check, failure), failure.symptom)
    if not isinstance(error, CheckFailed):
        return replace(found, is_advice=check.is_advice)
    is_advice = check.is_advice or bool(error.readings)
    return replace(found, is_advice=is_advice, unanswered=error.unanswered)


def _abandon(thread: threading.Thread, scene: Scene) -> None:
    """End a busy loop, which would slow every later check. A blocked thread stays as it is."""
    enter_scene(Scene(scene.implementation, scene.settings))
    ident, error = ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, error)
    thread.join(0.1)

"""Runs one check against an implementation, whatever that does."""

import asyncio
import ctypes
import gc
import inspect
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from agentic_tck._checking.explanation import cause_of, difference_of, explain, summary_of
from agentic_tck._checking.frames import as_the_engines, stuck_in
from agentic_tck._checking.registry import Check
from agentic_tck._checking.scene import CheckFailed, Failure, Scene, Settings, Silence, enter_scene
from agentic_tck._checking.symptoms import DIFFERENCE
from agentic_tck._checking.waiting import MOMENT, is_debugger_open
from agentic_tck._impl import Missing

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
    summary: str = ""
    """What was expected and what happened, on one line."""
    cause: str = ""
    """Alike for the failures that one line of the engine brings about."""
    lacks: str = ""
    """The name that the implementation does not export, where that is why."""
    raised: BaseException | None = field(default=None, compare=False)
    """With the engine's frames alone. It stays in the process that ran the check."""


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
    if _ends_in_time(thread, scene, progress):
        failures = scene.failures
    else:
        late = CheckFailed(f"an end within {settings.timeout:g} s (--tck-timeout)", "still running")
        late.raised = stuck_in(thread.ident)
        failures = [*scene.failures, scene.failure_from(late)]
        _abandon(thread, scene)
    return [_finding(check, it, settings) for it in failures]


def _ends_in_time(thread: threading.Thread, scene: Scene, progress: Callable[[int], None]) -> bool:
    told = time.monotonic()
    while (looked := time.monotonic()) < scene.started + scene.settings.timeout:
        thread.join(MOMENT)
        now = time.monotonic()
        if not thread.is_alive():
            return True
        if is_debugger_open():
            scene.started, told = min(now, scene.started + now - looked), now
        elif now - told > _PROGRESS_SECONDS:
            told = now
            progress(scene.cases_run)
    return False


def _finding(check: Check, failure: Failure, settings: Settings) -> Finding:
    difference = difference_of(failure.error)
    return Finding(
        failure.rule,
        explain(check, failure, difference, settings),
        failure.symptom,
        is_advice=check.is_advice or bool(difference.readings),
        unanswered=difference.unanswered,
        summary=summary_of(difference),
        cause=cause_of(difference, failure.symptom),
        lacks=difference.name if isinstance(difference, Missing) else "",
        raised=as_the_engines(difference.raised),
    )


def _abandon(thread: threading.Thread, scene: Scene) -> None:
    """End a busy loop, which would slow every later check. A blocked thread stays as it is."""
    enter_scene(Scene(scene.implementation, scene.settings))
    ident, error = ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, error)
    thread.join(0.1)

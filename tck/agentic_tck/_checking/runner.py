"""Runs one check against an implementation, whatever that does."""

import asyncio
import inspect
import threading
import time
from dataclasses import dataclass

from agentic_tck._checking.explanation import explain
from agentic_tck._checking.registry import Check
from agentic_tck._checking.scene import CheckFailed, Scene, Settings, enter_scene


@dataclass(frozen=True)
class Finding:
    """A broken rule, and the text that shows how."""

    rule: str
    message: str


def run_check(check: Check, implementation: object, settings: Settings) -> list[Finding]:
    """Return what the check found: nothing, if it passed."""
    scene = Scene(implementation, settings)
    enter_scene(scene)
    endings: list[BaseException | None] = []

    def work() -> None:
        try:
            result = check.body(**check.case)
            if inspect.iscoroutine(result):
                asyncio.run(result)
            endings.append(None)
        except BaseException as error:  # an exit or a skip from the implementation is a failure too
            endings.append(error)

    # Only a daemon thread can be left behind when the implementation hangs.
    thread = threading.Thread(target=work, name=check.id, daemon=True)
    thread.start()
    while thread.is_alive() and (left := scene.started + settings.timeout - time.monotonic()) > 0:
        thread.join(left)
    hang = CheckFailed(f"an end within {settings.timeout:g} s (--tck-timeout)", "still running")
    error = endings[0] if endings else hang
    return [] if error is None else [Finding(check.rule, explain(check, scene, error))]

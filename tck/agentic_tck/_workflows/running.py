"""Runs a case's program on the implementation, and collects what it prints."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from typing import Annotated, Any, Optional

from agentic_tck._checking.scene import CheckFailed
from agentic_tck._checking.toolkit import current_scene, impl, program, show
from agentic_tck._workflows.cases import Case
from agentic_tck._workflows.rendering import BINDING_NAMES, Program

Printed = tuple[Any, ...]
"""A record's name, then its values."""


@dataclass
class Value:
    """The base of a program's classes. A copy changes its label, so that it shows."""

    label: str = ""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (f"copy of {self.label}",)


@dataclass
class Observation:
    lanes: dict[str, list[Printed]]
    names: dict[str, Any] = field(default_factory=dict)
    """The program's globals."""
    error: BaseException | None = None
    """What was raised outside `fire`."""


class _Meeting:
    """A one-time barrier that also opens when a workflow ends, since that one will never come."""

    def __init__(self, parties: int, is_async: bool) -> None:
        self._absent = parties
        self._lock = threading.Lock()
        self._patience = current_scene().patience
        self.opened = asyncio.Event() if is_async else threading.Event()

    def wait(self) -> object:
        with self._lock:
            self._absent -= 1
            if not self._absent:
                self.opened.set()
        if isinstance(self.opened, asyncio.Event):
            return asyncio.wait_for(self.opened.wait(), self._patience)
        if not self.opened.wait(self._patience):
            raise threading.BrokenBarrierError
        return None


def observe(case: Case, source: Program) -> Observation:
    lanes = [event.label for event in case.events] if case.overlap else [""]
    observation = Observation({lane: [] for lane in lanes})
    meeting = _Meeting(len(case.events), source.is_async)

    def record(*printed: Any) -> None:
        lane, *entry = printed if case.overlap else ("", *printed)
        observation.lanes.setdefault(lane, []).append(tuple(entry))
        if entry[0] in ("returned", "raised"):
            meeting.opened.set()

    shown = source.standalone(current_scene().settings.target)
    show(shown)
    names = {name: _exported(name) for name in source.binding_names} | {
        "print": record,
        "Value": Value,
        "Barrier": lambda parties, timeout=None: meeting,
        "Annotated": Annotated,
        "Optional": Optional,
        "ThreadPoolExecutor": ThreadPoolExecutor,
        "closing": closing,
        "gather": asyncio.gather,
        "run": asyncio.run,
    }
    try:
        with program(source.body, shown, **names) as module:
            observation.names = dict(vars(module))
    except CheckFailed:
        raise
    except BaseException as error:
        observation.error = error
    return observation


def _exported(name: str) -> object:
    try:
        return getattr(impl, name)
    except CheckFailed as missing:
        missing.rule = BINDING_NAMES[name]
        raise

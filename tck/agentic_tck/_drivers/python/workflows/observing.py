"""Runs a case's program on the implementation, and describes what it notes as plain data."""

import asyncio
import gc
import logging
import threading
import time
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from itertools import count
from typing import Any

from agentic_tck import _impl as impl
from agentic_tck._cases.workflows.form import EVENTS, FACADE, WorkflowCase
from agentic_tck._cases.workflows.trace import Noted, Observation, Seen
from agentic_tck._cases.workflows.world import BUILT_IN, ENGINE_ERRORS, World
from agentic_tck._checking.driving import blank_module, run_in
from agentic_tck._checking.expectations import describe, shortened
from agentic_tck._checking.frames import origin_of
from agentic_tck._checking.holding import holders_of
from agentic_tck._checking.scene import CheckFailed, current_scene
from agentic_tck._checking.symptoms import stray_class_of
from agentic_tck._checking.waiting import awaited, waited
from agentic_tck._drivers.python.workflows.program import BINDING_NAMES, IMPORTS, render

# Cheapest first. The pauses let a worker thread drop the job that it has just finished.
_COLLECTIONS = ((0, 0), (1, 0.001), (2, 0), (2, 0.02), (2, 0.2))
_OF_THE_BINDING = (*ENGINE_ERRORS, "DeploymentException", EVENTS, FACADE)


def observe(case: WorkflowCase) -> Observation:
    source = render(World(case))
    notes = _Notes(case)
    names = {name: getattr(impl, name) for name in BINDING_NAMES if source.uses(name)}
    names |= _imported() | {
        "note": notes.note,
        "new": notes.new,
        "label": notes.label,
        "survivors": notes.survivors,
        "Barrier": lambda parties, timeout=None: notes.meeting,
    }
    heading = "from __future__ import annotations\n" * case.is_postponed
    # pytest keeps log records, and with them any event or traceback that an engine has logged.
    level = logging.root.manager.disable
    logging.disable(logging.CRITICAL if case.follows_with("collect") else level)
    try:
        with blank_module(**names) as module:
            notes.read_names_from(vars(module))
            run_in(module, heading + source.body, heading + source.helpers)
            return Observation(tuple(notes.records))
    except CheckFailed:
        raise
    except BaseException as error:
        return Observation(tuple(notes.records), notes.seen(error))
    finally:
        logging.disable(level)


def _is_stray(error: BaseException) -> bool:
    return bool(stray_class_of(error, current_scene().implementation))


@cache
def _imported() -> dict[str, object]:
    modules = {import_module(module): names.split() for module, names in IMPORTS.items()}
    return {name: getattr(module, name) for module, names in modules.items() for name in names}


@dataclass
class _Known:
    serial: int
    value: Callable[[], object]
    """A weak reference where the object allows one, so that its address can be used again."""
    label: str = ""


class _Notes:
    def __init__(self, case: WorkflowCase) -> None:
        self.records: list[Noted] = []
        self.meeting = _Meeting(len(case.events), case.is_async)
        self._case, self._serials, self._lock = case, count(1), threading.RLock()
        self._known: dict[int, _Known] = {}
        self._holders: dict[int, str] = {}
        self._globals: dict[str, Any] = {}
        self._declared = {"Value", *(it.name for it in (*case.classes, *case.agents))}
        self._names: dict[int, list[str]] = {}

    def read_names_from(self, names: dict[str, Any]) -> None:
        self._globals = names

    def new(self, value: object, label: str) -> object:
        self._entry(value).label = label
        return value

    def label(self, value: object) -> str:
        known = self._known.get(id(value))
        return known.label if known and known.value() is value else ""

    def note(self, by: object, name: str, *values: object, lane: str = "") -> None:
        maker = None if by is None else self.seen(by)
        self.records.append(Noted(name, tuple(map(self.seen, values)), maker, lane))
        if name in ("returned", "raised"):
            self.meeting.opened.set()

    def seen(self, value: Any) -> Seen:
        if value is None or type(value) in (bool, int, float, str):
            return Seen(value)
        if type(value) is list and not self.label(value) and all(type(it) is int for it in value):
            return Seen(tuple(value))
        known, types = self._entry(value), self._types_of(value.__class__)
        is_made_here = known.label or types[0] in self._declared
        text = "" if is_made_here else shortened(describe(value))
        if self._holders:  # `survivors` has just found a leak
            text = self._holders.pop(id(value), text)
        elif text and isinstance(value, BaseException):
            if not self._case.follows_with("collect"):  # its traceback holds the workflow
                current_scene().errors.append(value)
            if _is_stray(value):
                text = f"{text} {origin_of(value)}".strip()
        if types[0] == "object" and hasattr(value, "query"):  # its class is left open
            types = (FACADE, *types)
        elif types[0] == "object" and isinstance(value, getattr(impl, EVENTS, ())):
            types = (EVENTS, *types)
        return Seen(None, types, known.label, known.serial, text)

    def survivors(self) -> list[object]:
        """The objects seen so far that something still holds."""
        self._known = {  # an exception's traceback would keep its workflow
            key: it for key, it in self._known.items() if not isinstance(it.value(), BaseException)
        }
        for generation, pause in _COLLECTIONS:
            if not any(map(self._may_be_a_leak, self._known.values())):
                break
            time.sleep(pause)
            gc.collect(generation)
        leaks = [key for key, it in self._known.items() if self._may_be_a_leak(it)]
        self._holders = holders_of(leaks) if leaks else {}
        weak = (it.value() for it in self._known.values() if isinstance(it.value, weakref.ref))
        return [it for it in weak if it is not None]

    def _may_be_a_leak(self, known: _Known) -> bool:
        """Only to decide how hard to collect. What may stay is for the comparison to say."""
        case, value = self._case, known.value()
        if value is None or not isinstance(known.value, weakref.ref):
            return False
        if known.label:
            lasting = [it.label for it in case.objects] + [it.label for it in case.beans]
            return known.label not in ("foreign", *lasting)
        scoped = [(it.type, it.scope) for it in case.beans] + [
            (it.name, it.scope) for it in case.agents
        ]
        return (self._types_of(type(value))[0], "workflow") in scoped

    def _entry(self, value: object) -> _Known:
        with self._lock:
            known = self._known.get(id(value))
            if known is None or known.value() is not value:
                try:
                    known = _Known(next(self._serials), weakref.ref(value))
                except TypeError:
                    known = _Known(next(self._serials), lambda: value)
                self._known[id(value)] = known
            return known

    def _types_of(self, cls: type) -> tuple[str, ...]:
        """By identity: classes may share a name, and an engine may give one class several."""
        if not self._names:  # the program has defined its classes by the time that it notes any
            found = {name: self._globals.get(name) for name in self._declared}
            found |= {name: getattr(impl, name, None) for name in _OF_THE_BINDING}
            for name, it in (*found.items(), *BUILT_IN.items()):
                self._names.setdefault(id(it), []).append(name)
        return tuple(name for it in cls.__mro__ for name in self._names.get(id(it), ()))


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
            return self._as_a_task(self.opened)
        if not waited(self.opened.wait, self._patience):
            raise threading.BrokenBarrierError
        return None

    async def _as_a_task(self, opened: asyncio.Event) -> None:
        if not await awaited([asyncio.ensure_future(opened.wait())], self._patience):
            raise TimeoutError

"""Bounds on nesting, time, model calls, tokens and background work."""

import asyncio
import math
import threading
from dataclasses import dataclass, fields
from time import monotonic, perf_counter
from typing import Any, Literal

from agentic_ref._api.errors import Unrecoverable
from agentic_ref._api.records import WorkflowRecord

LimitName = Literal["depth", "seconds", "deadline", "model_calls", "tokens"]


@dataclass(frozen=True, kw_only=True)
class Limits:
    """`seconds`, `deadline`, `model_calls` and `tokens` are for a workflow with all that it nests.

    `seconds` is looked at between phases and requests; `deadline` also ends those that it can.
    `workers` and `queue` are for each agent's submitted events.
    """

    depth: int = 32
    seconds: float | None = None
    model_calls: int | None = None
    tokens: int | None = None
    workers: int = 4
    queue: int = 100
    deadline: float | None = None

    def __post_init__(self) -> None:
        _require_numbers(self)

    @property
    def has_budget(self) -> bool:
        return {self.seconds, self.deadline, self.model_calls, self.tokens} != {None}


@dataclass(frozen=True, kw_only=True)
class Pool:
    """How many of one agent's submitted events run, and how many wait. `None` is as in `Limits`."""

    workers: int | None = None
    queue: int | None = None

    def __post_init__(self) -> None:
        _require_numbers(self)


def _require_numbers(settings: Limits | Pool) -> None:
    for field in fields(settings):
        value, least = getattr(settings, field.name), int(field.name in ("depth", "workers"))
        kinds = (int, float) if field.name in ("seconds", "deadline") else (int,)
        is_unset = value is None and field.default is None
        if not (is_unset or (type(value) in kinds and value >= least)):
            setting = f"{type(settings).__name__}({field.name}={value!r})"
            raise ValueError(f"{setting}: give a number from {least} up")


class LimitExceeded(Unrecoverable):
    """`limit` names a field of `Limits`, and `where` the agent or phase that met it."""

    def __init__(self, limit: LimitName, value: float, where: str) -> None:
        super().__init__(limit, value, where)
        self.limit, self.value, self.where = limit, value, where

    def __str__(self) -> str:
        hint = " Raise it, or end the chain of events." if self.limit == "depth" else ""
        return f"{self.where}: this goes past Limits({self.limit}={self.value}).{hint}"


class Budget:
    """Shared by a workflow and those that it nests."""

    def __init__(self, limits: Limits) -> None:
        self._limits, self._started = limits, perf_counter()
        self.deadline = monotonic() + (math.inf if limits.deadline is None else limits.deadline)
        self._lock = threading.Lock()
        self._used: dict[LimitName, float] = {"model_calls": 0, "tokens": 0}
        self._spent: tuple[Any, ...] | None = None
        self.places: dict[int, str] = {}
        """Where each running workflow is, by its id."""
        self.alarms: dict[object, asyncio.Timeout] = {}
        """For each task, that of the phase which it is in."""

    def place_of(self, record: WorkflowRecord) -> str:
        return self.places.get(record.id, record.agent)

    def spend(self, limit: LimitName, amount: float, where: str) -> None:
        with self._lock:
            self._used[limit] += amount
        self._require(limit, self._used[limit], where)

    def require_time(self, where: str) -> None:
        if monotonic() >= self.deadline:
            raise self.out_of_time(where)
        self._require("seconds", perf_counter() - self._started, where)

    def out_of_time(self, where: str) -> LimitExceeded:
        self._spent = self._spent or ("deadline", self._limits.deadline, where)
        return LimitExceeded(*self._spent)

    def _require(self, limit: LimitName, used: float, where: str) -> None:
        allowed = getattr(self._limits, limit)
        if allowed is not None and used > allowed:
            self._spent = self._spent or (limit, allowed, where)
        self.require_unspent()

    def require_unspent(self) -> None:
        if self._spent:  # again and again, so that code which catches the error gains nothing
            raise LimitExceeded(*self._spent)

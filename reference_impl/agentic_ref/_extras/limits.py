"""Bounds on nesting, time, model calls, tokens and background work."""

import threading
from dataclasses import dataclass, fields
from time import perf_counter
from typing import Any, Literal

from agentic_ref._api.errors import Unrecoverable
from agentic_ref._api.records import ModelCall
from agentic_ref._extras.recording import reply_in
from agentic_ref._extras.watching import Around, Run, Watcher
from agentic_ref._planning.plan import Agent, Phase

LimitName = Literal["depth", "seconds", "model_calls", "tokens"]

_CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True, kw_only=True)
class Limits:
    """`seconds`, `model_calls` and `tokens` are for a workflow with all that it nests.

    `workers` and `queue` are for each agent's submitted events.
    """

    depth: int = 32
    seconds: float | None = None
    model_calls: int | None = None
    tokens: int | None = None
    workers: int = 4
    queue: int = 100

    def __post_init__(self) -> None:
        _require_numbers(self)

    @property
    def has_budget(self) -> bool:
        return (self.seconds, self.model_calls, self.tokens) != (None, None, None)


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
        kinds = (int, float) if field.name == "seconds" else (int,)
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


class _Budget:
    """Shared by a workflow and those that it nests."""

    def __init__(self, limits: Limits) -> None:
        self._limits, self._started = limits, perf_counter()
        self._lock = threading.Lock()
        self._used: dict[LimitName, float] = {"model_calls": 0, "tokens": 0}
        self._spent: tuple[Any, ...] | None = None
        self.places: dict[int, str] = {}
        """Where each running workflow is, by its id."""

    def spend(self, limit: LimitName, amount: float, where: str) -> None:
        with self._lock:
            self._used[limit] += amount
        self._require(limit, self._used[limit], where)

    def require_time(self, where: str) -> None:
        self._require("seconds", perf_counter() - self._started, where)

    def _require(self, limit: LimitName, used: float, where: str) -> None:
        allowed = getattr(self._limits, limit)
        if allowed is not None and used > allowed:
            self._spent = self._spent or (limit, allowed, where)
        self.require_unspent()

    def require_unspent(self) -> None:
        if self._spent:  # again and again, so that code which catches the error gains nothing
            raise LimitExceeded(*self._spent)


@dataclass(frozen=True)
class Budgeting(Watcher):
    limits: Limits

    def workflow(self, run: Run, agent: Agent) -> Around:
        budget: _Budget = run.shared.setdefault(Budgeting, _Budget(self.limits))
        budget.places[run.record.id] = agent.name
        yield
        del budget.places[run.record.id]

    def phase(self, run: Run, phase: Phase) -> Around:
        budget: _Budget = run.shared[Budgeting]
        budget.require_time(phase.where)
        outer, budget.places[run.record.id] = budget.places[run.record.id], phase.where
        error = yield
        budget.places[run.record.id] = outer
        if _may_give_way(error):
            budget.require_unspent()

    def model_call(self, run: Run | None, call: ModelCall) -> Around:
        if run is None:
            yield
            return
        budget: _Budget = run.shared[Budgeting]
        where = budget.places.get(run.record.id, run.record.agent)
        budget.require_time(where)
        budget.spend("model_calls", 1, where)
        error = yield
        if error is None or reply_in(error) is not None:
            budget.spend("tokens", _tokens_of(call), where)


def _may_give_way(error: BaseException | None) -> bool:
    """To a spent budget's error. An interrupt must come out as it is (EXC-11)."""
    return isinstance(error, Exception | None) and not isinstance(error, LimitExceeded)


def _tokens_of(call: ModelCall) -> float:
    if call.input_tokens is None or call.output_tokens is None:  # or the budget would be endless
        return call.characters / _CHARACTERS_PER_TOKEN
    return call.input_tokens + call.output_tokens

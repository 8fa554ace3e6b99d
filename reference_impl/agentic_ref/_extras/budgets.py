"""Keeps a workflow, with all that it nests, within its time, its model calls and its tokens."""

import asyncio
import inspect
import math
import threading
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import Any

from agentic_ref._api.records import ModelCall
from agentic_ref._api.window import CHARACTERS_PER_TOKEN
from agentic_ref._coroutines import run_now, running_loop
from agentic_ref._extras.limits import LimitExceeded, LimitName, Limits
from agentic_ref._extras.recording import reply_in
from agentic_ref._extras.watching import Around, Run, Watcher
from agentic_ref._llm.deadlines import Deadline
from agentic_ref._planning.plan import Agent, Phase

_GRACE_SECONDS = 0.02
"""A phase is cancelled this much later, so that its request ends first, with the clearer error."""


class _Budget:
    """Shared by a workflow and those that it nests."""

    def __init__(self, limits: Limits) -> None:
        self._limits, self._started = limits, monotonic()
        self.deadline = self._started + (math.inf if limits.deadline is None else limits.deadline)
        self._lock = threading.Lock()
        self._used: dict[LimitName, float] = {"model_calls": 0, "tokens": 0}
        self._spent: tuple[Any, ...] | None = None
        self.places: dict[int, str] = {}
        """Where each running workflow is, by its id."""
        self.alarms: dict[object, asyncio.Timeout] = {}
        """For each task, that of the phase which it is in."""

    def place_of(self, run: Run) -> str:
        return self.places.get(run.record.id, run.record.agent)

    def spend(self, limit: LimitName, amount: float, where: str) -> None:
        with self._lock:
            self._used[limit] += amount
        self._require(limit, self._used[limit], where)

    def require_time(self, where: str) -> None:
        if monotonic() >= self.deadline:
            raise self.out_of_time(where)
        self._require("seconds", monotonic() - self._started, where)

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


@dataclass(frozen=True)
class Budgeting(Watcher):
    limits: Limits

    def workflow(self, run: Run, agent: Agent) -> Around:
        budget: _Budget = run.shared.setdefault(Budgeting, _Budget(self.limits))
        budget.places[run.record.id] = agent.name
        # An outer phase's alarm waits, since it could cancel this workflow's teardown.
        alarm = budget.alarms.pop(task := _task(), None)
        when = _reschedule(alarm, None)
        yield
        if alarm is not None:
            budget.alarms[task] = alarm
            _reschedule(alarm, when)
        del budget.places[run.record.id]

    def phase(self, run: Run, phase: Phase) -> Around:
        budget: _Budget = run.shared[Budgeting]
        budget.require_time(phase.where)
        outer, budget.places[run.record.id] = budget.places[run.record.id], phase.where
        try:
            error = yield from _cancelling_at_the_deadline(budget, phase)
        finally:
            budget.places[run.record.id] = outer
        if _may_give_way(error):
            budget.require_unspent()

    def deadline(self, run: Run) -> Deadline | None:
        budget: _Budget = run.shared[Budgeting]
        out_of_time = partial(budget.out_of_time, budget.place_of(run))
        return None if budget.deadline == math.inf else Deadline(budget.deadline, out_of_time)

    def model_call(self, run: Run | None, call: ModelCall) -> Around:
        if run is None:
            yield
            return
        budget: _Budget = run.shared[Budgeting]
        where = budget.place_of(run)
        budget.require_time(where)
        budget.spend("model_calls", 1, where)
        error = yield
        is_answered = reply_in(error) is not None or call.first_piece_seconds is not None
        if error is None or is_answered:
            with suppress(*([] if _may_give_way(error) else [LimitExceeded])):
                budget.spend("tokens", _tokens_of(call), where)


def _cancelling_at_the_deadline(
    budget: _Budget, phase: Phase
) -> Generator[None, BaseException | None, BaseException | None]:
    """A handler is still within the phase that has failed, and so under that one's alarm."""
    may_await = phase.is_async or inspect.iscoroutinefunction(inspect.unwrap(phase.function))
    if budget.deadline == math.inf or not may_await or (task := _task()) in (None, *budget.alarms):
        return (yield)
    alarm = budget.alarms[task] = asyncio.timeout(budget.deadline + _GRACE_SECONDS - monotonic())
    run_now(alarm.__aenter__())
    error = yield
    del budget.alarms[task]
    try:
        run_now(alarm.__aexit__(None if error is None else type(error), error, None))
    except TimeoutError:
        raise budget.out_of_time(phase.where) from error
    if alarm.expired():  # the phase has caught its cancellation
        budget.out_of_time(phase.where)
    return error


def _task() -> object:
    return asyncio.current_task() if running_loop() else None


def _reschedule(alarm: asyncio.Timeout | None, when: float | None) -> float | None:
    """Returns the time that it had."""
    if alarm is None or alarm.expired():
        return None
    before = alarm.when()
    alarm.reschedule(when)
    return before


def _may_give_way(error: BaseException | None) -> bool:
    """To a spent budget's error. An interrupt must come out as it is (EXC-11)."""
    return isinstance(error, Exception | None) and not isinstance(error, LimitExceeded)


def _tokens_of(call: ModelCall) -> float:
    if call.input_tokens is None or call.output_tokens is None:  # or the budget would be endless
        return call.characters / CHARACTERS_PER_TOKEN
    return call.input_tokens + call.output_tokens

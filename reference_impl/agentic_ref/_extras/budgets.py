"""Keeps a workflow, with all that it nests, within its time, its model calls and its tokens."""

import asyncio
import inspect
import math
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from time import monotonic

from agentic_ref._api.records import ModelCall
from agentic_ref._api.window import CHARACTERS_PER_TOKEN
from agentic_ref._coroutines import run_now, running_task
from agentic_ref._extras.limits import Budget, LimitExceeded, Limits
from agentic_ref._extras.recording import reply_in
from agentic_ref._extras.watching import Around, Run, Watcher
from agentic_ref._llm.deadlines import Deadline
from agentic_ref._planning.plan import Agent, Phase

_GRACE_SECONDS = 0.02
"""A phase is cancelled this much later, so that its request ends first, with the clearer error."""


@dataclass(frozen=True)
class Budgeting(Watcher):
    limits: Limits

    def workflow(self, run: Run, agent: Agent) -> Around:
        budget: Budget = run.shared.setdefault(Budgeting, Budget(self.limits))
        budget.places[run.record.id] = agent.name
        # An outer phase's alarm waits, since it could cancel this workflow's teardown.
        alarm = budget.alarms.pop(task := running_task(), None)
        when = _reschedule(alarm, None)
        yield
        if alarm is not None:
            budget.alarms[task] = alarm
            _reschedule(alarm, when)
        del budget.places[run.record.id]

    def phase(self, run: Run, phase: Phase) -> Around:
        budget: Budget = run.shared[Budgeting]
        budget.require_time(phase.where)
        outer, budget.places[run.record.id] = budget.places[run.record.id], phase.where
        try:
            error = yield from _cancelling_at_the_deadline(budget, phase)
        finally:
            budget.places[run.record.id] = outer
        if _may_give_way(error):
            budget.require_unspent()

    def deadline(self, run: Run) -> Deadline | None:
        budget: Budget = run.shared[Budgeting]
        out_of_time = partial(budget.out_of_time, budget.place_of(run.record))
        return None if budget.deadline == math.inf else Deadline(budget.deadline, out_of_time)

    def model_call(self, run: Run | None, call: ModelCall) -> Around:
        if run is None:
            yield
            return
        budget: Budget = run.shared[Budgeting]
        where = budget.place_of(run.record)
        budget.require_time(where)
        budget.spend("model_calls", 1, where)
        error = yield
        is_answered = reply_in(error) is not None or call.first_piece_seconds is not None
        if error is None or is_answered:
            with suppress(*([] if _may_give_way(error) else [LimitExceeded])):
                budget.spend("tokens", _tokens_of(call), where)


def _cancelling_at_the_deadline(
    budget: Budget, phase: Phase
) -> Generator[None, BaseException | None, BaseException | None]:
    """A handler is still within the phase that has failed, and so under that one's alarm."""
    may_await = phase.is_async or inspect.iscoroutinefunction(inspect.unwrap(phase.function))
    if (
        budget.deadline == math.inf
        or not may_await
        or (task := running_task()) in (None, *budget.alarms)
    ):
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

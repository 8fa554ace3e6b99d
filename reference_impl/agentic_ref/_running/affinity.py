"""Whether a workflow under `afire` must keep its thread while it awaits.

An object such as a connection of sqlite3 works only on the thread that made it. So the thread is
kept while plain code is still to come, if earlier plain code has left something for it.
"""

import inspect
from collections.abc import Iterable
from typing import NamedTuple

from agentic_ref._coroutines import Outcome
from agentic_ref._planning.plan import Agent, Bean, Function, Phase, Supply
from agentic_ref._running.calling import Arguments


class Ahead(NamedTuple):
    """What follows a phase."""

    is_plain_next: bool
    has_plain_code: bool


class Affinity:
    __slots__ = ("_ahead", "_has_left_something")

    def __init__(self, ahead: dict[str, Ahead]) -> None:
        self._ahead, self._has_left_something = ahead, False

    def note(self, phase: Phase | None, arguments: Arguments, outcome: Outcome) -> None:
        """After plain code, which is a bean's if it is no phase."""
        self._has_left_something |= bool(
            phase is None
            or outcome.error is not None
            or not isinstance(outcome.result, bool | None)
            or getattr(arguments[0], "__dict__", True)  # the agent's attributes
        )

    def needs_thread_after(self, phase: Phase) -> bool:
        ahead = self._ahead[phase.name]
        if ahead.is_plain_next and not phase.is_async:
            return True
        return ahead.has_plain_code and self._has_left_something


def what_lies_ahead(agent: Agent) -> dict[str, Ahead]:
    """For each phase, by its name."""
    handlers = agent.handlers.values()
    seen: set[Bean] = set()
    _beans_among([agent.bean], seen)
    first_needed = [_beans_among(_supplies(it), seen) for it in agent.phases]
    for_handlers = _beans_among((supply for it in handlers for supply in _supplies(it)), seen)
    has_plain_code = (
        any(not it.is_async for it in handlers)
        or any(map(_begins_plainly, for_handlers))
        or any(map(_ends_plainly, seen))
    )
    ahead, is_plain_next = {}, False
    for phase, beans in zip(agent.phases[::-1], first_needed[::-1], strict=True):
        ahead[phase.name] = Ahead(is_plain_next, has_plain_code)
        is_plain_next = not phase.is_async
        has_plain_code = has_plain_code or is_plain_next or any(map(_begins_plainly, beans))
    return ahead | {it.name: Ahead(False, has_plain_code) for it in handlers}


def _supplies(phase: Phase) -> list[Supply]:
    return [parameter.supply for parameter in phase.parameters]


def _beans_among(supplies: Iterable[Supply], seen: set[Bean]) -> list[Bean]:
    """The workflow-scoped ones, with those that they need, if they have not been seen."""
    found, waiting = [], list(supplies)
    while waiting:
        bean = waiting.pop()
        if isinstance(bean, Bean) and not bean.is_application_scoped and bean not in seen:
            seen.add(bean)
            found.append(bean)
            waiting += [*bean.positional, *bean.keywords.values()]
    return found


def _begins_plainly(bean: Bean) -> bool:
    return (bean.runs_code and _is_plain(bean.make)) or any(map(_is_plain, bean.post_construct))


def _ends_plainly(bean: Bean) -> bool:
    return (bean.is_generator and not bean.async_part) or any(map(_is_plain, bean.pre_destroy))


def _is_plain(function: Function) -> bool:
    return not inspect.iscoroutinefunction(function)

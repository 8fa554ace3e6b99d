"""Bounds on nesting, time, model calls, tokens and background work."""

from dataclasses import dataclass, fields
from typing import Literal

from agentic_ref._api.errors import Unrecoverable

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

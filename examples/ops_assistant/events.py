"""The events that turn the loop, and the values that they carry."""

from dataclasses import dataclass, field
from typing import Literal
from uuid import uuid4

from pydantic import BaseModel, Field

from .calls import Call, Health


class Intent(BaseModel):
    """All that the model gets to say."""

    goal: Literal["repair", "scale", "other"]
    service: str
    replicas: int | None = Field(ge=1, le=20)


@dataclass(frozen=True)
class Plan:
    calls: tuple[Call, ...]
    is_fallback: bool = False


@dataclass(frozen=True)
class Request:
    text: str
    id: str = field(default_factory=lambda: uuid4().hex)


@dataclass(frozen=True)
class Round:
    """A nested workflow starts with no state, so the event carries the story so far."""

    request_id: str
    intent: Intent
    in_vain: tuple[Plan, ...] = ()


@dataclass(frozen=True)
class Planned:
    round: Round
    plan: Plan
    memory_version: int


@dataclass(frozen=True)
class Command:
    request_id: str
    call: Call
    memory_version: int


@dataclass(frozen=True)
class Executed:
    round: Round
    plan: Plan
    completed: bool


@dataclass(frozen=True)
class Observed:
    executed: Executed
    health: Health

"""What comes in, what the model says, and what is decided."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from annotated_types import Gt, Le, MaxLen, Predicate


def is_identifier(text: str) -> bool:
    return re.fullmatch(r"[A-Za-z0-9_-]{1,40}", text) is not None


def has_no_surrogate(text: str) -> bool:
    return re.search(r"[\ud800-\udfff]", text) is None  # SQLite can't store one


@dataclass(frozen=True)
class RefundRequest:
    id: Annotated[str, Predicate(is_identifier)]
    order: Annotated[str, Predicate(is_identifier)]
    cents: Annotated[int, Gt(0), Le(100_000_000)]
    text: Annotated[str, MaxLen(1000), Predicate(has_no_surrogate)]

    def __post_init__(self) -> None:
        # Valid checks the constraints above but no types, so 0.5 or None would pass it.
        for name, kind in {"id": str, "order": str, "cents": int, "text": str}.items():
            if type(getattr(self, name)) is not kind:
                raise TypeError(f"{name} must be of type {kind.__name__}")


class Level(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    UNKNOWN = "unknown"

    @classmethod
    def _missing_(cls, value: object) -> "Level":
        return cls.UNKNOWN


@dataclass(frozen=True)
class Risk:
    level: Level


@dataclass(frozen=True)
class Verdict:
    why: str

    @property
    def status(self) -> str:
        return type(self).__name__.lower()


class Approved(Verdict): ...


class Rejected(Verdict): ...


class Escalated(Verdict): ...


class IdReused(Exception):
    """A request's id was already decided for another order or amount."""

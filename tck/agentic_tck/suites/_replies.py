"""Sample result types for hand-written checks."""

from dataclasses import dataclass
from enum import Enum

from pydantic import BaseModel

from agentic_tck._cases.queries.values import value_of
from agentic_tck._checking.toolkit import describe, fail


@dataclass
class Crate:
    count: int


class Pallet(BaseModel):
    count: int


class Size(Enum):
    BIG = "large"
    SMALL = "little"


def expect_result(got: object, expected: object) -> None:
    """Equal, and of the expected class at every depth: `1` is no `True`, and a dict no `Crate`."""
    if value_of(got) != value_of(expected):
        fail(describe(expected), describe(got))

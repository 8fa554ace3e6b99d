"""Sample result types, and what a query makes of the model's text."""

from dataclasses import dataclass, field, fields, is_dataclass
from enum import Enum, IntEnum, StrEnum
from typing import Any, get_args

from pydantic import BaseModel

from agentic_tck._checking.toolkit import (
    RecordingModel,
    current_scene,
    describe,
    fail,
    impl,
    query,
    shortened,
    show,
)


@dataclass
class Crate:
    count: int


class Pallet(BaseModel):
    count: int


@dataclass
class Memo:
    text: str


class Size(Enum):
    BIG = "large"
    SMALL = "little"


class Colour(StrEnum):
    RED = "crimson"


class Floor(IntEnum):
    GROUND = 0
    TOP = 9


@dataclass
class Truck:
    size: Size
    crates: list[Crate]
    pallets: dict[str, Pallet]
    sealed: bool = True
    notes: list[str] = field(default_factory=list)


class Depot(BaseModel):
    crate: Crate
    pallets: list[Pallet]
    tonnes: float = 1.5


def same_result(got: Any, expected: Any) -> bool:
    """Equal, and of the expected class at every depth: `1` is no `True`, and a dict no `Crate`."""
    if not isinstance(got, type(expected)) or isinstance(got, bool) != isinstance(expected, bool):
        return False
    if isinstance(expected, list):
        return len(got) == len(expected) and all(map(same_result, got, expected))
    if isinstance(expected, dict):
        return got.keys() == expected.keys() and all(same_result(got[k], expected[k]) for k in got)
    if isinstance(expected, BaseModel):
        names = list(type(expected).model_fields)
    elif is_dataclass(expected):
        names = [found.name for found in fields(expected)]
    else:
        return bool(got == expected)
    return all(
        hasattr(got, name) and same_result(getattr(got, name), getattr(expected, name))
        for name in names
    )


def read(reply: str, **options: object) -> Any:
    """What a query returns when the model answers `reply`, however often it is asked."""
    show(f"# The model replies {shortened(describe(reply))}")
    result_type = options.get("result_type")
    named = (result_type, *get_args(result_type))
    current_scene().subjects += [cls for cls in named if isinstance(cls, type)]
    return query(RecordingModel(reply), "What is in stock?", **options)


def expect_result(got: object, expected: object) -> None:
    if not same_result(got, expected):
        fail(describe(expected), describe(got))


def expect_read(reply: str, result_type: object, expected: object) -> None:
    expect_result(read(reply, result_type=result_type), expected)


def expect_unreadable(reply: str, result_type: object) -> None:
    """As `raises(LLMException)`, but a failure shows the value that the reply was made into."""
    try:
        got = f"returns {describe(read(reply, result_type=result_type))}"
    except impl.LLMException:
        return
    except Exception as error:
        got = f"raises {describe(error)}"
    fail("raises LLMException", got)

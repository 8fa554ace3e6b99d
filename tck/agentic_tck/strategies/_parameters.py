"""Parameters that every implementation must write as JSON."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum, IntEnum
from typing import Any
from uuid import UUID

from hypothesis import strategies as st
from pydantic import BaseModel

from agentic_tck.strategies._texts import TEXTS


@dataclass
class Box:
    item: object
    sealed: bool = False


class Sheet(BaseModel):
    item: object
    copies: int = 1


class Size(Enum):
    BIG = "large"
    NONE = 0


class Floor(IntEnum):
    TOP = 9


def parameters() -> st.SearchStrategy[Any]:
    """Values that every implementation must write as JSON: nested, with tokens and shared parts."""
    return _parameters()


def _moment(number: int) -> datetime:
    number, zone = divmod(number, 4)
    offset = (None, 0, 330, -480)[zone]
    start = datetime(
        1900, 1, 1, tzinfo=None if offset is None else timezone(timedelta(minutes=offset))
    )
    return start + timedelta(milliseconds=number)


def _numbers(size: int) -> st.SearchStrategy[int]:
    """Evenly spread, where `integers` would mostly give a few digits."""
    return st.binary(min_size=size, max_size=size).map(int.from_bytes)


_LEAVES: tuple[st.SearchStrategy[Any], ...] = (
    st.sampled_from([int, str, list, dict, tuple]).map(lambda empty: empty()),
    st.booleans(),
    TEXTS,
    st.integers(-(2**70), 2**70),
    st.floats(allow_nan=False, allow_infinity=False),
    TEXTS.map(str),
    st.sampled_from([*Size, *Floor]),
    _numbers(2).map(lambda days: date(1900, 1, 1) + timedelta(days)),
    _numbers(6).map(_moment),
    _numbers(14).map(lambda number: Decimal(f"{'-' * (number % 2)}{number >> 4}e-{number % 16}")),
    _numbers(16).map(lambda number: UUID(int=number)),
    st.binary(max_size=3).map(set),
)
_HOLDERS = (list, tuple, dict, Box, Sheet)
# One draw picks the kind, so that all are about as likely.
_ANY_KIND = st.sampled_from([*_LEAVES, *_HOLDERS])
_LEAF_KIND = st.sampled_from(_LEAVES)
# Which part stands in each place. A part that stands twice is a shared reference.
_LAYOUTS = st.sampled_from([(0,), (0, 0), (0, 1), (0, 1, 0)])
_DEEPEST = 4


def draw_parameter(draw: st.DrawFn, depth: int = 0) -> Any:
    kind: Any = draw(_ANY_KIND if depth < _DEEPEST else _LEAF_KIND)
    if isinstance(kind, st.SearchStrategy):
        return draw(kind)
    if kind in (Box, Sheet):
        return kind(item=draw_parameter(draw, depth + 1))
    layout = draw(_LAYOUTS)
    parts = [draw_parameter(draw, depth + 1) for _ in set(layout)]
    if kind is dict:
        stem = draw(TEXTS)
        return {stem + "k" * place: parts[part] for place, part in enumerate(layout)}
    return kind(parts[part] for part in layout)


@st.composite
def _parameters(draw: st.DrawFn) -> Any:
    return draw_parameter(draw)

"""Parameters, each built together with the JSON value that the rules give it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum, IntEnum
from typing import Any, NamedTuple
from uuid import UUID

from hypothesis import strategies as st
from pydantic import BaseModel

from agentic_tck.strategies._texts import TEXTS
from agentic_tck.suites._prompts import all_digits, any_order, iso_8601


class Parameter(NamedTuple):
    value: Any
    json: Any
    """JSON data, with a `Form` where the rules allow several spellings."""
    is_plain: bool = True
    """Made only of the types of PH-07."""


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
    return PARAMETERS.map(lambda parameter: parameter.value)


def plain(value: object) -> Parameter:
    return Parameter(value, value)


def _rich(value: Any, form: Callable[[Any], object]) -> Parameter:
    return Parameter(value, form(value), is_plain=False)


def _moment(number: int) -> datetime:
    """In whole milliseconds, since no rule asks for finer."""
    number, zone = divmod(number, 4)
    offset = (None, 0, 330, -480)[zone]
    start = datetime(
        1900, 1, 1, tzinfo=None if offset is None else timezone(timedelta(minutes=offset))
    )
    return start + timedelta(milliseconds=number)


def _numbers(size: int) -> st.SearchStrategy[int]:
    """Evenly spread, where `integers` would mostly give a few digits."""
    return st.binary(min_size=size, max_size=size).map(int.from_bytes)


_PLAIN_LEAVES = (
    st.sampled_from([0, "", [], {}, ()]).map(
        lambda empty: Parameter(type(empty)(), empty)  # a new one, which a test is free to change
    ),
    st.booleans().map(plain),
    TEXTS.map(plain),
    st.integers(-(2**70), 2**70).map(plain),
    st.floats(allow_nan=False, allow_infinity=False).map(plain),
)
_RICH_LEAVES = (
    st.sampled_from([*Size, *Floor]).map(lambda member: _rich(member, lambda it: it.value)),
    _numbers(2).map(lambda days: _rich(date(1900, 1, 1) + timedelta(days), iso_8601)),
    _numbers(6).map(lambda number: _rich(_moment(number), iso_8601)),
    _numbers(14).map(
        lambda number: _rich(
            Decimal(f"{'-' * (number % 2)}{number >> 4}e-{number % 16}"), all_digits
        )
    ),
    _numbers(16).map(lambda number: _rich(UUID(int=number), str)),
    st.binary(max_size=3).map(lambda items: _rich(set(items), lambda it: any_order(*sorted(it)))),
)
_LEAVES = (*_PLAIN_LEAVES, TEXTS.map(plain), *_RICH_LEAVES)
_HOLDERS = (list, tuple, dict, Box, Sheet)
# One draw picks the kind, so that all are about as likely.
_ANY_KIND = st.sampled_from([*_LEAVES, *_HOLDERS])
_LEAF_KIND = st.sampled_from(_LEAVES)
# Which part stands in each place. A part that stands twice is a shared reference.
_LAYOUTS = st.sampled_from([(0,), (0, 0), (0, 1), (0, 1, 0)])
_DEEPEST = 4


def draw_parameter(draw: st.DrawFn, depth: int = 0) -> Parameter:
    kind = draw(_ANY_KIND if depth < _DEEPEST else _LEAF_KIND)
    if isinstance(kind, st.SearchStrategy):
        leaf: Parameter = draw(kind)
        return leaf
    if kind is Box:
        item = draw_parameter(draw, depth + 1)
        return Parameter(Box(item.value), {"item": item.json, "sealed": False}, is_plain=False)
    if kind is Sheet:
        item = draw_parameter(draw, depth + 1)
        return Parameter(Sheet(item=item.value), {"item": item.json, "copies": 1}, is_plain=False)
    layout = draw(_LAYOUTS)
    parts = [draw_parameter(draw, depth + 1) for _ in set(layout)]
    values, jsons, plains = zip(*(parts[place] for place in layout), strict=True)
    if kind is dict:
        stem = draw(TEXTS)
        keys = [stem + "k" * place for place in range(len(layout))]
        value, json = (dict(zip(keys, items, strict=True)) for items in (values, jsons))
        return Parameter(value, json, all(plains))
    if kind is tuple:
        return Parameter(values, jsons, all(plains))
    return Parameter(list(values), list(jsons), all(plains))


@st.composite
def _parameters(draw: st.DrawFn) -> Parameter:
    return draw_parameter(draw)


PARAMETERS = _parameters()

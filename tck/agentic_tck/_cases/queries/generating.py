"""Random prompts, parameters, result types and replies, for the kit and for its strategies.

The plainest choice comes first, since that is the way that Hypothesis shrinks.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum, IntEnum
from random import Random
from typing import Any
from uuid import UUID

from pydantic import BaseModel

from agentic_tck._cases.queries import odd
from agentic_tck._cases.queries.form import TOKEN, Field, Query, Type, Value
from agentic_tck._cases.queries.samples import ask, declare, default, reading
from agentic_tck._cases.queries.texts import FIELD_NAMES, FRAGMENTS, SIGNALS
from agentic_tck._cases.queries.values import Types

# What stands right beside a token decides whether an engine sees it.
_EDGES = (("", ""), (" ", "\n"), ("{", "}"), ("\\", ""), ("{{", "}}"), ('"', '"'), ("$", ""))
FENCE_TAGS = ("json", "", "JSON", "json5", "javascript", "json-ld")
LINE_ENDS = ("\n", "\r\n", " \n\n")
_RESULTS = ("integer", "number", "boolean", "Size", "Floor", "Colour", "Crate", "Pallet", "Memo")
_FIELDS = ("string", "string", "decimal", "date", "datetime", "uuid")


@dataclass
class Parcel:
    item: object
    sealed: bool = False


class Letter(BaseModel):
    item: object
    copies: int = 1


declare("Parcel", Field("item"), default("sealed", "boolean", False))
declare("Letter", Field("item"), default("copies", "integer", 1), style="model")
Size = Enum("Size", {"BIG": "large", "NONE": 0})
Floor = IntEnum("Floor", {"GROUND": 0, "TOP": 9})


def any_text(random: Random) -> str:
    return "".join(_any_fragment(random) for _ in range(random.randint(0, 5)))


def _any_fragment(random: Random) -> str:
    if fragments := random.choice((FRAGMENTS, FRAGMENTS, FRAGMENTS, FRAGMENTS, SIGNALS, ())):
        return random.choice(fragments)
    code = _number(random, random.choice((1, 2, 3, 3))) % 0x110000
    return "" if 0xD800 <= code < 0xE000 else chr(code)


def _number(random: Random, size: int) -> int:
    """Evenly spread, where Hypothesis's `randint` would mostly give a few digits."""
    return int.from_bytes(random.randbytes(size))


def _any_moment(random: Random) -> datetime:
    zone = random.choice((None, timezone(timedelta(minutes=random.randint(-720, 720)))))
    return datetime(1900, 1, 1, tzinfo=zone) + timedelta(microseconds=_number(random, 7))


_LEAVES: tuple[Callable[[Random], object], ...] = (
    lambda it: it.choice((0, "", [], {}, ())),
    lambda it: it.choice((False, True)),
    *[any_text] * 3,
    lambda it: it.choice((1, -1)) * _number(it, it.randint(1, 9)),
    lambda it: it.choice((1, -1)) * _number(it, 7) * 10.0 ** it.randint(-320, 290),
    lambda it: it.choice((*Size, *Floor)),
    lambda it: date.min + timedelta(_number(it, 3) % 3_000_000),
    _any_moment,
    lambda it: Decimal(f"{it.choice('+-')}{_number(it, 17)}e-{it.randint(0, 50)}"),
    lambda it: UUID(int=_number(it, 16)),
    lambda it: set(it.randbytes(it.randint(0, 3))),
)
_HOLDERS = (list, tuple, dict, Parcel, Letter)


def any_parameter(random: Random, depth: int = 0) -> Any:
    kind: Any = random.choice(_LEAVES + _HOLDERS * (depth < 4))
    if kind in _LEAVES:
        return kind(random)
    if kind in (Parcel, Letter):
        return kind(item=any_parameter(random, depth + 1))
    # A part that stands in two places is a shared reference.
    places = random.choice([(0,), (0, 0), (0, 1), (0, 1, 0)])
    distinct = [any_parameter(random, depth + 1) for _ in set(places)]
    parts = [distinct[it] for it in places]
    return {any_text(random): it for it in parts} if kind is dict else kind(parts)


def any_prompt(random: Random) -> tuple[tuple[str, ...], tuple[Any, ...]]:
    """The pieces around its tokens, and a parameter for each token. Of many, most are plain."""
    count = random.choice((0, 1, 1, 2, 2, 3, 3, random.randint(4, 60)))
    pieces, values = [""] * (count + 1), list(range(count))
    pieces[0] = any_text(random)
    for place in random.sample(range(count), min(count, 3)):
        before, after = random.choice(_EDGES)
        pieces[place] += before
        pieces[place + 1] = after + any_text(random) + pieces[place + 1]
        values[place] = any_parameter(random)
    # A token that the fragments spell becomes a near miss.
    return tuple(it.replace(TOKEN, "{ }") for it in pieces), tuple(values)


def any_query(random: Random) -> Query:
    pieces, values = any_prompt(random)
    return ask(TOKEN.join(pieces), *values)


def any_type(random: Random, types: Types, depth: int = 0) -> str:
    """It adds the records that it makes to `types`."""
    choice = random.random() if depth < 3 else 1
    if choice < 0.25:
        return any_type(random, types, depth + 1) + random.choice(("[]", "{}"))
    if choice > 0.8 - 0.2 * depth:
        return random.choice(_RESULTS)
    fields = []
    for name in random.sample(FIELD_NAMES, random.randint(1, 3)):
        type = (
            any_type(random, types, depth + 1) if random.random() < 0.6 else random.choice(_FIELDS)
        )
        is_optional = random.random() < 0.2
        fields.append(Field(name, f"{type}?", Value("null")) if is_optional else Field(name, type))
    name = f"Record{len(types)}"
    types[name] = Type(name, tuple(fields), random.choice(("dataclass", "model")))
    return name


def any_reading(random: Random, types: Types) -> Query:
    type = any_type(random, types)
    text = json.dumps(odd.plain_data(type, types, random), **random.choice(odd.STYLES))
    return reading(text, type)

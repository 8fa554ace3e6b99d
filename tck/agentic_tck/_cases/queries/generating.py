"""Random prompts, parameters, result types and replies."""

import json
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from random import Random
from uuid import UUID

from agentic_tck._cases.queries import odd
from agentic_tck._cases.queries.form import TOKEN, Field, Query, Type, Value
from agentic_tck._cases.queries.samples import ask, held, reading
from agentic_tck._cases.queries.texts import FIELD_NAMES, FRAGMENTS, SIGNALS
from agentic_tck._cases.queries.values import Types, value_of

# What stands right beside a token decides whether an engine sees it.
EDGES = (
    ("", ""),
    (" ", "\n"),
    ("{", "}"),
    ("\\", ""),
    ("{{", "}}"),
    ('"', '"'),
    ("$", ""),
    ("", ""),
)
FENCE_TAGS = ("json", "", "JSON", "json5", "javascript", "json-ld")
LINE_ENDS = ("\n", "\r\n", " \n\n")
_HOLDERS = ("list", "tuple", "dict", "dataclass", "model")
_RESULTS = ("integer", "number", "boolean", "Size", "Floor", "Colour", "Crate", "Pallet", "Memo")
_FIELDS = ("string", "string", "decimal", "date", "datetime", "uuid")


def any_text(random: Random) -> str:
    code = random.randrange(random.choice((0xD800, 0x110000)))
    character = "" if 0xD800 <= code < 0xE000 else chr(code)
    parts = (*FRAGMENTS, *[character] * 9, *random.sample(SIGNALS, 9))
    return "".join(random.choices(parts, k=random.randint(0, 5)))


def any_parameter(random: Random, depth: int = 0) -> Value:
    if depth < 4 and random.random() < 0.4:
        holder = random.choice(_HOLDERS)
        parts = [any_parameter(random, depth + 1) for _ in range(random.randint(1, 3))]
        if holder in ("dataclass", "model"):
            return held(holder, parts[0])
        keyed = {any_text(random): it for it in parts}
        return value_of({"list": parts, "tuple": tuple(parts), "dict": keyed}[holder])
    number, zone = random.getrandbits(70), timezone(timedelta(minutes=random.randint(-720, 720)))
    start = datetime(1900, 1, 1, tzinfo=random.choice((None, zone)))
    plain = (
        0,
        "",
        [],
        {},
        (),
        True,
        False,
        number - 2**69,
        number * 10.0 ** random.randint(-99, 99),
    )
    rich = (
        date.min + timedelta(number % 3_000_000),
        start + timedelta(microseconds=number % 2**53),
        Decimal(f"{number**2 - 2**139}e-{number % 50}"),
        UUID(int=number << 58),
        set(random.randbytes(3)),
        *random.sample(odd.RICH_VALUES, 2),
    )
    return value_of(random.choice((*plain, *rich, *[any_text(random)] * 5)))


def any_query(random: Random) -> Query:
    """One with as many parameters as tokens."""
    count = random.choice((0, 1, 1, 2, 2, 3, 3, random.randint(4, 60)))
    pieces = [any_text(random) if n < 4 else "" for n in range(count + 1)]
    for place in range(count):
        before, after = random.choice(EDGES)
        pieces[place : place + 2] = pieces[place] + before, after + pieces[place + 1]
    values = [any_parameter(random) if n < 3 else n for n in range(count)]
    random.shuffle(values)
    # A token that the fragments spell becomes a near miss.
    return ask(TOKEN.join(it.replace(TOKEN, "{ }") for it in pieces), *values)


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

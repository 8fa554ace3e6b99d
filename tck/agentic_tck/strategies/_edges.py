"""The numbers and texts that programs tend to get wrong. The simplest of each list is first."""

import math
from collections.abc import Iterable
from decimal import Decimal

from agentic_tck.strategies._requests import Schema

BOUNDS = ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum")
ROUNDEST = (0.5, 50, 100, 1000)
ROUND = (0.1, 0.25, 0.5, 0.7, 0.75, 0.8, 0.9, 2, 3, 5, 10, 50, 100, 500, 1000, 5000, 10_000)
SCORES = (0.0, 0.05, 0.2, 0.5, 0.8, 0.95, 1.0)
NEGATIVE = (-1, -0.01, -100, -(2**31) - 1)
EXTREME = (0.005, 10**6, 2**31, 2**63, 10**30)

ODD_TEXTS = ("", "a", " ", "{}", "\n", 'It\'s "so"', "one\ntwo", "Use {} or {name}", " Padded ")
BLANK_TEXTS = ("", " ", "\n")
RARE_TEXTS = ("0", "null", "N/A", "a,b", "é😀", "%s \\1", "<b>&</b>", "../a", "long " * 1000)
YES = ("yes", "Yes", "YES", "Yes.", " yes\n", "true", "OK", "Yes, but not now.")
NO = ("no", "No", "NO", "No.", " no\n", "false", "Maybe", "No, I can't say yes.")

_UUID = "00000000-0000-{0}000-8000-000000000000 FFFFFFFF-FFFF-{0}FFF-BFFF-FFFFFFFFFFFF"
_FORMATS = {
    "date": "2000-01-01 1970-01-01 2024-02-29 2031-12-31 0001-01-01 9999-12-31",
    "date-time": "2000-01-01T00:00:00Z 1969-12-31T23:59:59.999999Z 2024-02-29T12:00:00+14:00 "
    "2031-12-31T23:59:59-03:30 9999-12-31T00:00:00Z",
    "time": "00:00:00 12:00:00 23:59:59.999999",
    "duration": "PT0S PT1S P1D -P1D P3650D",
    "uuid": _UUID.format(4),
    **{f"uuid{version}": _UUID.format(version) for version in range(1, 9)},
    "email": "a@example.com First.Last+tag@Example.ORG o'neil@mail.example.net",
    "name-email": "a@example.com",
    "uri": "https://example.com https://example.org:8443/a%20b?c=d&e#f",
    "ipv4": "192.0.2.0 192.0.2.255",
    "ipv6": "2001:db8:: 2001:db8::ffff",
    "ipvanyaddress": "192.0.2.0 2001:db8::",
    "base64": "YQ== e30=",
}
FORMATS = {name: examples.split() for name, examples in _FORMATS.items()}


def around(numbers: Iterable[float], schema: Schema) -> list[float]:
    """Each number and its two neighbours, in the steps that the schema has."""
    is_whole = schema.get("type") == "integer"
    step = Decimal(str(schema.get("multipleOf", 1 if is_whole else 0.01)))
    found = []
    for number in numbers:
        exact = Decimal(str(number))
        if is_whole or "multipleOf" in schema:
            exact = math.floor(exact / step) * step
        found += [exact, exact + step, exact - step]
    return [int(it) if is_whole else float(it) for it in found]


def bounds_of(schema: Schema) -> list[float]:
    return [schema[it] for it in BOUNDS if it in schema]


def past_bounds(schema: object) -> list[object]:
    """The numbers and texts at and beside each limit that is anywhere in the schema."""
    if isinstance(schema, list):
        return [it for part in schema for it in past_bounds(part)]
    if not isinstance(schema, dict):
        return []
    found = past_bounds(list(schema.values()))
    limits = {key: it for key, it in schema.items() if isinstance(it, int | float)}
    found += around(bounds_of(limits), schema)
    if "maxLength" in limits:
        found.append("x" * (schema["maxLength"] + 1))
    if limits.get("minLength"):
        found.append("x" * (schema["minLength"] - 1))
    if isinstance(members := schema.get("enum"), list):
        found += ["unheard-of", max((it for it in members if type(it) is int), default=1) + 1]
    return found

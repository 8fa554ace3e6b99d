"""Is this text these pieces, with the JSON of these values between them?

A value of the kind "opaque" stands for its own text, which need not be JSON.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from agentic_tck._cases.queries.form import Value
from agentic_tck._cases.queries.values import PARSERS, json_text

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_SPACE = re.compile(r"[ \t\n\r]*")
_GLIMPSE, _MOST_STARTS = 40, 2_000
_OPENINGS = {
    **dict.fromkeys(("string", "date", "datetime", "uuid"), '"'),
    **dict.fromkeys(("list", "tuple", "set"), r"\["),
    **dict.fromkeys(("map", "record"), r"\{"),
}


def same_json(got: Any, value: Value) -> bool:
    """By value: `2.0` is `2`, but `true` is not `1`. Numbers come as `Decimal`."""
    match value.kind:
        case "string" | "uuid":
            return bool(got == value.text)
        case "integer":
            return isinstance(got, Decimal) and got == int(value.text)
        case "null" | "boolean":
            return got is PARSERS[value.kind](value.text)
        case "number" if math.isfinite(number := float(value.text)):
            return isinstance(got, Decimal) and repr(float(got)) == repr(number)
        case "number":
            return got is None
        case "decimal":
            return _has_all_digits(got, Decimal(value.text))
        case "date" | "datetime":
            return _is_iso_8601(got, value)
        case "enum":
            return same_json(got, value.items[0])
        case "map" | "record":
            return (
                isinstance(got, dict)
                and got.keys() == set(value.keys)
                and all(map(same_json, map(got.get, value.keys), value.items))
            )
    if not isinstance(got, list) or len(got) != len(value.items):
        return False
    return (
        _in_any_order(got, value) if value.kind == "set" else all(map(same_json, got, value.items))
    )


def _has_all_digits(got: object, number: Decimal) -> bool:
    if isinstance(got, str) and _NUMBER.fullmatch(got):
        got = Decimal(got)
    return (
        isinstance(got, Decimal)
        and got == number
        and len(got.as_tuple().digits) >= len(number.as_tuple().digits)
    )


def _is_iso_8601(got: object, value: Value) -> bool:
    # `fromisoformat` takes any separator, so it would pass the blank that `str()` writes.
    if not isinstance(got, str) or (value.kind == "datetime" and "T" not in got):
        return False
    try:
        return bool(PARSERS[value.kind](got) == PARSERS[value.kind](value.text))
    except ValueError:
        return False


def _in_any_order(got: list[object], value: Value) -> bool:
    """Strings and integers, of which there may be many, are counted off first."""
    exact = ("string", "integer")
    wanted = Counter(PARSERS[it.kind](it.text) for it in value.items if it.kind in exact)
    others = [it for it in value.items if it.kind not in exact]
    for item in got:
        if isinstance(item, str | Decimal) and wanted[item]:
            wanted[item] -= 1
        elif found := next((it for it in others if same_json(item, it)), None):
            others.remove(found)
        else:
            return False
    return True


def is_filled(text: str, pieces: Sequence[str], values: Sequence[Value]) -> bool:
    return len(text) in _filled_ends(text, pieces, values)


def begins_filled(text: str, pieces: Sequence[str], values: Sequence[Value]) -> bool:
    return bool(_filled_ends(text, pieces, values))


def holds_filled(text: str, pieces: Sequence[str], values: Sequence[Value]) -> bool:
    """Anywhere. An empty or repeating start is tried only near the two ends of a long text."""
    if begins_filled(text, pieces, values):
        return True
    starts = [it.start() for it in re.finditer(f"(?={re.escape(pieces[0][:_GLIMPSE])})", text)]
    near_an_end = {*starts[:_MOST_STARTS], *starts[-_MOST_STARTS:]}
    return any(_filled_ends(text, pieces, values, start) for start in near_an_end)


def filled_text(pieces: Sequence[str], values: Sequence[Value]) -> str:
    """One of the texts that `is_filled` accepts, for a failure to show."""
    rest = zip(values, pieces[1:], strict=True)
    return pieces[0] + "".join(json_text(value) + piece for value, piece in rest)


def carrier_of(context: Value, prompt: str, request: Iterable[Sequence[str]]) -> str | None:
    """The message that holds the context as PH-05 asks, if a user message has the prompt."""
    messages = [(role, content) for role, content in request if role in ("system", "user")]
    asking = [n for n, it in enumerate(messages) if it[0] == "user" and it[1].startswith(prompt)]
    for place, (_, content) in reversed(list(enumerate(messages)) if asking else []):
        if _holds(content[len(prompt) :] if asking == [place] else content, context):
            return content
    return None


def _holds(text: str, value: Value) -> bool:
    """Its JSON is somewhere in the text, and not just as a part of a longer number."""
    if value.kind == "opaque":
        return value.text in text
    opening = _OPENINGS.get(value.kind, rf'{_NUMBER.pattern}|["\[]|true|false|null')
    readings = (next(_readings(text, it.start()), None) for it in re.finditer(opening, text))
    return any(reading is not None and same_json(reading[0], value) for reading in readings)


def _filled_ends(
    text: str, pieces: Sequence[str], values: Sequence[Value], at: int = 0
) -> set[int]:
    """Every place where the filled prompt can end.

    There may be several ways to read the text: `12` is one number, or two that touch, and a
    blank beside a value may belong to its JSON or to the piece. All are followed at once.
    """
    ends = {at + len(pieces[0])} if text.startswith(pieces[0], at) else set()
    for value, piece in zip(values, pieces[1:], strict=True):
        if value.kind == "opaque":
            whole = value.text + piece
            ends = {end + len(whole) for end in ends if text.startswith(whole, end)}
            continue
        ends = {
            padded + len(piece)
            for start in {_after_space(text, end) for end in ends}
            for got, end in _readings(text, start)
            if same_json(got, value)
            for padded in range(end, _after_space(text, end) + 1)
            if text.startswith(piece, padded)
        }
    return ends


def _after_space(text: str, start: int) -> int:
    space = _SPACE.match(text, start)
    return space.end() if space else start


def _readings(text: str, start: int) -> Iterator[tuple[object, int]]:
    """Each JSON value that begins at `start`, with its end, the longest first."""
    number = _NUMBER.match(text, start)
    sources = (text[start:end] for end in range(number.end(), start, -1)) if number else ()
    for source in filter(_NUMBER.fullmatch, sources):
        try:
            yield Decimal(source), start + len(source)
        except ArithmeticError:  # touching numbers can spell an exponent beyond any limit
            continue
    if not number:
        try:
            yield _DECODER.raw_decode(text, start)
        except (ValueError, ArithmeticError, RecursionError):
            return


def refuse_word(word: str) -> None:
    raise ValueError(f"{word} is not JSON")


def _without_repeats(members: list[tuple[str, object]]) -> dict[str, object]:
    if len(found := dict(members)) < len(members):
        raise ValueError("a key is repeated")
    return found


_DECODER = json.JSONDecoder(
    parse_int=Decimal,
    parse_float=Decimal,
    parse_constant=refuse_word,
    object_pairs_hook=_without_repeats,
)

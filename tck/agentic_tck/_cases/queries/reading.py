"""What the rules make of a typed reply: a value, an `LLMException`, or nothing that is fixed."""

import json
import math
import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from itertools import accumulate
from typing import Any

from agentic_tck._cases.family import Undecided, require
from agentic_tck._cases.queries.form import Type, Value
from agentic_tck._cases.queries.matching import refuse_word
from agentic_tck._cases.queries.samples import NULL
from agentic_tck._cases.queries.values import PARSERS, Types, member, python_of, value_of

_THINKING = re.compile(r"<think>.*?</think>", re.DOTALL)
_OPENING_FENCE = re.compile(r"\s*```[\w+#.-]*[ \t]*\r?\n")
_CLOSING_FENCE = re.compile(r"\n[ \t]*```\s*\Z")
_SYNTAX = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"?|[\[\]{}]', re.DOTALL)
_BEGINS_AS_JSON = re.compile(r'[\[\s]*(\{\s*["}]|["\d\]-]|true|false|null|\{?\s*\Z)')
_SCALAR = re.compile(r"\d|true|false|null", re.IGNORECASE)
_TRUTH_WORDS = ("", "0", "1", "t", "f", "y", "n", "true", "false", "yes", "no", "on", "off")


class Unreadable(Exception):
    """RPL-04 demands an `LLMException`."""


def split(reply: str) -> tuple[str, str, str]:
    """What opens a think block and a fence, what is meant to be JSON, and what closes the fence."""
    start = thinking.end() if (thinking := _THINKING.match(reply)) else 0
    opening = _OPENING_FENCE.match(reply, start)
    if opening and (closing := _CLOSING_FENCE.search(reply, opening.end())):
        return reply[: opening.end()], reply[opening.end() : closing.start()], closing[0]
    return reply[:start], reply[start:], ""


def is_cut_off(text: str) -> bool:
    """The bracket with which it begins is never closed."""
    depths = accumulate((it in "[{") - (it in "]}") for it in _SYNTAX.findall(text))
    return all(depths)


def decoded(text: str) -> Any:
    """Raises `ValueError` unless it is JSON. A number with a point or an exponent is a Decimal."""
    return _DECODER.decode(text)


def _members(pairs: list[tuple[str, object]]) -> dict[str, object]:
    require(len(found := dict(pairs)) == len(pairs), "a reply repeats a key")
    return found


_DECODER = json.JSONDecoder(
    parse_float=Decimal, parse_constant=refuse_word, object_pairs_hook=_members
)


def read(reply: str, type: str, types: Types, assumes: tuple[str, ...]) -> Value:
    head, body, tail = split(reply)
    is_thinking = head.startswith("<think>")
    require(not is_thinking or "RPL-10" in assumes, "a think block needs RPL-10")
    require(not tail or is_thinking or "RPL-09" in assumes, "a fence needs RPL-09")
    try:
        data = decoded(body)
    except ValueError:
        _require_no_value(body)
        raise Unreadable("it is not JSON") from None
    require("`" not in body or "RPL-09" in assumes, "backticks in a reply need RPL-09")
    return _converted(data, type, types)


def _require_no_value(text: str) -> None:
    """Prose around a value is left open, so nothing at the top level may pass for one."""
    depth, start, end = 0, 0, 0
    outside, groups = [], []
    for found in _SYNTAX.finditer(text):
        if not depth:
            outside.append(text[end : found.start()])
            start = found.start()
        depth = max(0, depth + (found[0] in "[{") - (found[0] in "]}"))
        end = found.end()
        if not depth:
            groups.append(text[start:end])
    (groups if depth else outside).append(text[start if depth else end :])
    require(not any(map(_SCALAR.search, outside)), "there is prose around a value")
    for group in groups:
        with suppress(ValueError):
            decoded(group)
            raise Undecided("there is prose around a value")
        is_prose = not _BEGINS_AS_JSON.match(group)
        require(not (is_prose and re.search(r"[\[{]", group[1:])), "brackets may be prose")


def _converted(data: Any, type: str, types: Types) -> Value:
    require(type != "any", "what an untyped field is read as is left open")
    if type.endswith("?"):
        return NULL if data is None else _converted(data, type[:-1], types)
    declared = types.get(type)
    is_record = declared is not None and not declared.is_enum
    shape = list if type.endswith("[]") else dict if is_record or type.endswith("{}") else None
    if data is None:
        raise Unreadable("null")
    if shape is not (data.__class__ if isinstance(data, list | dict) else None):
        _require_no_leniency(data, type, types)
        raise Unreadable("another shape")
    if shape is None:
        return _member(data, declared) if declared else _scalar(data, type)
    if declared:
        return _record(data, declared, types)
    parts = data if shape is list else data.values()
    items = _all(((part, type[:-2]) for part in parts), types)
    return Value("list", "", items) if shape is list else Value("map", "", items, tuple(data))


def _all(parts: Iterable[tuple[Any, str]], types: Types) -> tuple[Value, ...]:
    """One part that can't be read decides the matter, though another be left open."""
    items, left_open = [], None
    for data, type in parts:
        try:
            items.append(data if isinstance(data, Value) else _converted(data, type, types))
        except Undecided as reason:
            left_open = reason
    if left_open:
        raise left_open
    return tuple(items)


def _require_no_leniency(data: Any, type: str, types: Types) -> None:
    """An engine may wrap a lone item or unwrap one, and take anything for text."""
    parts = list(data.values()) if isinstance(data, dict) else data
    is_container = type.endswith(("[]", "{}"))
    require(type != "string" and not (is_container and parts in ([], "")), "a lenient conversion")
    guesses = [(parts[0], type)] if isinstance(parts, list) and len(parts) == 1 else []
    for guess in guesses + [(data, type[:-2])] * type.endswith("[]"):
        with suppress(Unreadable):
            _converted(*guess, types)
            raise Undecided("a lenient conversion")


def _record(data: dict[str, Any], record: Type, types: Types) -> Value:
    lacking = [it for it in record.fields if it.name not in data and it.value is None]
    # Only pydantic says whether a field that allows null and has no default is required.
    if any(record.style == "model" or not it.type.endswith("?") for it in lacking):
        raise Unreadable("a field is missing")
    sure = (it for it in record.fields if it not in lacking)
    items = _all(((data.get(it.name, it.value), it.type) for it in sure), types)
    keys = tuple(it.name for it in record.fields)
    require(not lacking and data.keys() <= set(keys), "a field is unknown, or may be optional")
    return Value("record", "", items, keys, record.name)


def _member(data: Any, enum: Type) -> Value:
    for it in enum.fields:
        if it.value == value_of(data):
            return member(enum, it.name)
    near = {
        str(word).lower() for it in enum.fields for word in (it.name, python_of(value_of(it.value)))
    }
    require(type(data) in (int, str) and str(data).strip().lower() not in near, "nearly a member")
    require(data not in range(len(enum.fields) + 1), "it may be a member's place")
    raise Unreadable("no such member")


def _scalar(data: Any, type: str) -> Value:
    value = value_of(data)
    if value.kind == type != "decimal":
        return value
    if value.kind in ("integer", "decimal") and type in ("number", "decimal"):
        number = float(Decimal(data))
        is_exact = type == "number" or Decimal(repr(number)) == data
        require(math.isfinite(number) and is_exact, "a float can't hold it")
        return value_of(number if type == "number" else Decimal(data))
    if value.kind == "decimal" and type == "integer" and float(data) % 1 > 0:
        raise Unreadable("a fraction")
    require(value.kind == "string", "a lenient conversion")
    with suppress(ValueError, ArithmeticError):
        if type in ("date", "datetime", "uuid") and value_of(PARSERS[type](data)).text == data:
            return value_of(PARSERS[type](data))
    word = data.strip().lower()
    is_near = re.search(r"\d|nan|inf", word) or word in _TRUTH_WORDS
    require(not is_near, "a lenient conversion")
    raise Unreadable("a word")

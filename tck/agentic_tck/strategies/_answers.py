"""Writes the reply of one kind to one request."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from agentic_tck._cases.queries.odd import incomplete, mistyped
from agentic_tck.strategies._dice import Dice
from agentic_tck.strategies._edges import past_bounds
from agentic_tck.strategies._requests import Echoes, Schema
from agentic_tck.strategies._schemas import fitting, is_refused
from agentic_tck.strategies._values import Builder, NoValueError, free_text, resolved

_FAILURES = (TimeoutError, ConnectionError, RuntimeError)
_PROSE = ("I cannot help with that.", "Sure! Here is the answer that you asked for:")
_TRIES, _TRIES_TO_SPOIL = 60, 4

Answer = tuple[str, str | type[Exception], Any]
"""A kind, a text or the class of an error, and the value if the text can be read."""


def title_of(schema: Schema) -> Any:
    return resolved(schema, schema).get("title")


def answer(kinds: Sequence[str], schema: Schema | None, dice: Dice, echoes: Echoes) -> Answer:
    """A reply of the first of these kinds that the request has one of, or else a valid one."""
    for kind in kinds:
        if kind == "failure":
            return kind, dice.pick(_FAILURES), None
        if kind == "empty":
            return kind, "", "" if schema is None else None
        if kind == "valid":
            break
        if schema is None:
            continue
        if kind == "prose":
            return kind, dice.pick(_PROSE), None
        if kind == "fenced":
            value = next(_values(schema, dice, echoes))
            return kind, f"```json\n{_json(value)}\n```", value
        for _, value in zip(range(_TRIES_TO_SPOIL), _values(schema, dice, echoes), strict=False):
            if text := _spoiled(kind, value, schema, dice):
                return kind, text, None
    if schema is None:
        text = free_text(dice, echoes)
        return "valid", text, text
    value = next(_values(schema, dice, echoes))
    return "valid", _json(value), value


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _values(schema: Schema, dice: Dice, echoes: Echoes) -> Iterator[Any]:
    is_found = False
    for attempt in range(_TRIES):
        try:
            for value in fitting(schema, [Builder(schema, dice, echoes).value(schema)]):
                is_found = True
                yield value
        except NoValueError:
            pass
        dice = Dice.seeded(attempt, dice.pick(range(256)))
    if not is_found:
        raise NoValueError("no value that fits it was found")


def _spoiled(kind: str, value: Any, schema: Schema, dice: Dice) -> str | None:
    if kind == "cut":
        text = _json(value)
        is_number = text[-1].isdigit()  # whose start is a number too
        return None if is_number else text[: dice.pick(range(1, len(text)))]
    if kind == "out_of_bounds":
        variants = list(_stretched(value, past_bounds(schema)))
    else:
        variants = list(mistyped(value) if kind == "mistyped" else incomplete(value))
    start = dice.pick(range(len(variants) + 1))
    nearby = (variants[start:] + variants[:start])[:_TRIES]
    return next((_json(it) for it in nearby if is_refused(schema, it)), None)


def _stretched(data: Any, extremes: list[object]) -> Iterator[Any]:
    """With one part swapped for another of its type, at any depth. Many of these still fit."""
    yield from (it for it in extremes if type(it) is type(data))
    if isinstance(data, list):
        yield from ([], data * 2, data * 20)
        for at, item in enumerate(data[:3]):
            yield from ([*data[:at], it, *data[at + 1 :]] for it in _stretched(item, extremes))
    elif isinstance(data, dict):
        for key, item in data.items():
            yield from (data | {key: it} for it in _stretched(item, extremes))

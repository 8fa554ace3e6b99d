"""Finds the one JSON value in a reply, in one pass (RPL-04, RPL-09, RPL-10).

An object or array may stand anywhere in prose. A number, string or boolean counts only when it
is the whole answer or a whole code block, since "that is not true" is no answer of `true`.
Nor does an array count where it could as well be a footnote, a checkbox or a link.
"""

import json
import math
import re
from decimal import Decimal
from typing import Any, NamedTuple, NoReturn

from agentic_ref._llm.markdown_marks import Standing, standing

MAX_NESTING = 100

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_REASONING_TAG = r"(?:think|thinking|reasoning)>"
_LANDMARK = re.compile(
    rf"(?P<reasoning><{_REASONING_TAG})|(?P<reasoned></{_REASONING_TAG})|(?P<bracket>[\[{{])"
    r'|(?:```++|~~~++)(?:[^\n`~{\["<]*+\n)?',
    re.IGNORECASE,
)
_REASONING_END = re.compile(f"</{_REASONING_TAG}", re.IGNORECASE)
_SCALAR = re.compile(
    rf"[\s\ufeff]*+(?:(?P<value>{_STRING}|[\w.+-]++)(?P<alone>\s*+(?=```|~~~|\Z))?|(?P<cut>\"))?",
    re.DOTALL,
)
_INSIDE_BRACKETS = re.compile(rf'{_STRING}|["\[\]{{}}]', re.DOTALL)
_STARTS_LIKE_JSON = re.compile(r'[\[{\s]*+"|\[\s*+(?:[\[{]|-?\d++\s*+,)')
_CUT_OFF = "its JSON is cut off"


class JsonValue(NamedTuple):
    text: str
    value: Any
    """With a `Decimal` for each number that has a fraction."""


def find_json(reply: str) -> JsonValue:
    """Raise `ValueError` unless there is exactly one, complete and well-formed."""
    if reply.startswith("{") and reply.count("{") + reply.count("[") <= MAX_NESTING:
        try:  # most replies are one bare object, which needs no search
            return JsonValue(reply, _DECODER.decode(reply))
        except ValueError:
            pass
    found: list[tuple[str, Standing]] = []
    position = _take_scalar(reply, 0, found)
    while landmark := _LANDMARK.search(reply, position):
        position = landmark.end()
        if landmark.lastgroup == "bracket":
            position = _end_of_brackets(reply, landmark.start())
            start = landmark.start()
            found.append((reply[start:position], standing(reply, start, position)))
            continue
        if landmark.lastgroup == "reasoning":
            if not (end := _REASONING_END.search(reply, position)):
                raise ValueError("its reasoning never ends")
            position = end.end()
        elif landmark.lastgroup == "reasoned":  # the server dropped the opening tag
            found.clear()
        position = _take_scalar(reply, position, found)
    return _the_only_json(found)


def _take_scalar(reply: str, position: int, found: list[tuple[str, Standing]]) -> int:
    scalar = _SCALAR.match(reply, position)
    assert scalar is not None
    if scalar["cut"]:
        raise ValueError(_CUT_OFF)
    if scalar["alone"] is not None:
        found.append((scalar["value"], "answer"))
    return scalar.end()


def _end_of_brackets(reply: str, start: int) -> int:
    depth = 0
    for token in _INSIDE_BRACKETS.finditer(reply, start):
        if (symbol := token[0]) == '"':
            break
        depth += (symbol in "[{") - (symbol in "]}")
        if depth == 0:
            return token.end()
        if depth > MAX_NESTING:
            raise ValueError(f"it nests deeper than {MAX_NESTING} levels")
    raise ValueError(_CUT_OFF)


def _the_only_json(candidates: list[tuple[str, Standing]]) -> JsonValue:
    only = None
    has_object = len(candidates) > 1 and any(
        stands == "answer" and _STARTS_LIKE_JSON.match(text) and text[0] == "{"
        for text, stands in candidates
    )
    for text, stands in candidates:
        if stands == "mark" or (stands == "answer or mark" and has_object):
            continue
        try:
            parsed = JsonValue(text, _DECODER.decode(text))
        except json.JSONDecodeError as error:
            if _STARTS_LIKE_JSON.match(text):
                raise ValueError(f"its JSON is malformed: {error}") from None
            continue  # prose, such as "[twice]"
        if only is not None:
            raise ValueError("it holds more than one JSON value")
        only = parsed
    if only is None:
        marked = any(stands == "mark" for _, stands in candidates)
        hint = ", only what could be a footnote, a checkbox or a link" if marked else ""
        raise ValueError(f"it holds no JSON value{hint}")
    return only


def number_in_range(literal: str) -> Decimal:
    number = Decimal(literal)
    # Past a float's range it would become infinity, or take hours to become an int.
    if number and not 0 < abs(float(literal)) < math.inf:
        raise ValueError("it holds a number out of range")
    return number


def _constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is not JSON")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError("it gives one field twice")
    return members


_DECODER = json.JSONDecoder(
    parse_float=number_in_range, parse_constant=_constant, object_pairs_hook=_object
)

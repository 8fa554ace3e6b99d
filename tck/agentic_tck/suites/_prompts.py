"""Is this text these literal pieces, with these JSON values between them?

An expected value is plain JSON data (`None`, `bool`, `int`, `float`, `str`, a list, a dict), with
a `Form` wherever the rules allow more than one way to write something.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from itertools import permutations
from typing import Any

from agentic_tck._checking.toolkit import RecordingModel, Request, describe, fail, query

TOKEN = "{}"

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_SPACE = frozenset(" \t\n\r")


@dataclass(frozen=True, repr=False)
class Form:
    """Stands for any JSON value that `accepts` takes. Numbers reach it as `Decimal`."""

    wording: str
    accepts: Callable[[Any], bool]

    def __repr__(self) -> str:
        return f"<{self.wording}>"


def any_order(*items: object) -> Form:
    """An array of a few items, as a set is written."""
    return Form(
        f"{_written(list(items))} in any order",
        lambda got: any(same_json(got, list(order)) for order in permutations(items)),
    )


def iso_8601(moment: date) -> Form:
    """Any ISO 8601 spelling of this date or instant."""

    def accepts(got: object) -> bool:
        # `fromisoformat` takes any separator, so it would pass the blank that `str()` writes.
        if not isinstance(got, str) or (isinstance(moment, datetime) and "T" not in got):
            return False
        try:
            return moment.fromisoformat(got) == moment
        except ValueError:
            return False

    return Form(f'"{moment.isoformat()}" in any ISO 8601 spelling', accepts)


def all_digits(number: Decimal) -> Form:
    """A string or a number that has every digit of `number`, trailing zeros too."""

    def accepts(got: object) -> bool:
        if isinstance(got, str) and _NUMBER.fullmatch(got):
            got = Decimal(got)
        return (
            isinstance(got, Decimal)
            and got == number
            and len(got.as_tuple().digits) >= len(number.as_tuple().digits)
        )

    return Form(f"{number} as a string or number", accepts)


def same_json(got: object, expected: object) -> bool:
    """Compare by value: `2.0` is `2`, but `true` is not `1` and `"1"` is neither."""
    match expected:
        case Form():
            return expected.accepts(got)
        case None | bool():
            return got is expected
        case int():
            return isinstance(got, Decimal) and got == expected
        case float():
            return isinstance(got, Decimal) and float(got) == expected
        case str():
            return got == expected
        case list() | tuple():
            return (
                isinstance(got, list)
                and len(got) == len(expected)
                and all(map(same_json, got, expected))
            )
        case dict():
            return (
                isinstance(got, dict)
                and got.keys() == expected.keys()
                and all(same_json(got[key], expected[key]) for key in got)
            )
    raise TypeError(f"an expected value must be JSON data or a Form, not {expected!r}")


def is_filled(text: str, pieces: Sequence[str], values: Sequence[object]) -> bool:
    """`text` is exactly the pieces, with one value between each two."""
    return len(text) in _filled_ends(text, pieces, values)


def begins_filled(text: str, pieces: Sequence[str], values: Sequence[object]) -> bool:
    """As `is_filled`, but anything may follow."""
    return bool(_filled_ends(text, pieces, values))


def holds_json(text: str, value: object) -> bool:
    """The value's JSON is somewhere in `text`, and not just as a part of a longer number."""
    starts = re.finditer(rf'{_NUMBER.pattern}|["\[{{tfn]', text)
    readings = (next(_readings(text, start.start()), None) for start in starts)
    return any(reading is not None and same_json(reading[0], value) for reading in readings)


def holds_context(request: Request, prompt: str, context: object) -> bool:
    """A user message begins with the prompt, and the context follows it or has its own message."""
    return any(
        holds_json(content[len(prompt) :] if place == prompt_place else content, context)
        for prompt_place, asking in enumerate(request)
        if asking.role == "user" and asking.content.startswith(prompt)
        for place, (role, content) in enumerate(request)
        if role in ("system", "user")
    )


def filled_text(pieces: Sequence[str], values: Sequence[object]) -> str:
    """One of the texts that `is_filled` accepts, for a failure to show."""
    rest = zip(values, pieces[1:], strict=True)
    return pieces[0] + "".join(_written(value) + piece for value, piece in rest)


def holds(expectation: Callable[[], object]) -> bool:
    try:
        expectation()
    except Exception:
        return False
    return True


def sent(prompt: object, *parameters: object) -> Request:
    """What the model gets for one untyped query."""
    model = RecordingModel()
    query(model, prompt, *parameters)
    return last_request(model)


def last_request(model: RecordingModel) -> Request:
    if not model.requests:
        fail("a request to the model", "none")
    return model.requests[-1]


def expect_filled(request: Request, pieces: Sequence[str], values: Sequence[object]) -> None:
    """The last message is the user's, and is exactly the filled prompt."""
    last = request[-1] if request else None
    if not (last and last.role == "user" and is_filled(last.content, pieces, values)):
        wanted = f"user: {describe(filled_text(pieces, values))}"
        fail(wanted, describe(last) if last else "no messages", "the request's last message")


def expect_begins_filled(request: Request, pieces: Sequence[str], values: Sequence[object]) -> None:
    """Some user message begins with the filled prompt."""
    if not any(role == "user" and begins_filled(text, pieces, values) for role, text in request):
        wanted = f"a user message that begins with {describe(filled_text(pieces, values))}"
        fail(wanted, transcript(request), "the request")


def expect_context(request: Request, prompt: str, context: object) -> None:
    if not holds_context(request, prompt, context):
        wanted = (
            f"a user message that begins with {describe(prompt)},\n"
            f"and {_written(context)} after that or in a system or user message of its own"
        )
        fail(wanted, transcript(request), "the request")


def transcript(request: Request) -> str:
    return "\n".join(map(describe, request)) or "no messages"


def _filled_ends(text: str, pieces: Sequence[str], values: Sequence[object]) -> set[int]:
    """Every place where the filled prompt can end.

    There may be several ways to read the text: `12` is one number, or two that touch, and a
    blank beside a value may belong to its JSON or to the piece. All are followed at once.
    """
    ends = {len(pieces[0])} if text.startswith(pieces[0]) else set()
    for value, piece in zip(values, pieces[1:], strict=True):
        ends = {
            padded + len(piece)
            for start in {max(_across_space(text, end)) for end in ends}
            for got, end in _readings(text, start)
            if same_json(got, value)
            for padded in _across_space(text, end)
            if text.startswith(piece, padded)
        }
    return ends


def _across_space(text: str, start: int) -> range:
    end = start
    while text[end : end + 1] in _SPACE:
        end += 1
    return range(start, end + 1)


def _readings(text: str, start: int) -> Iterator[tuple[object, int]]:
    """Each JSON value that begins at `start`, with its end, the longest first."""
    number = _NUMBER.match(text, start)
    sources = [text[start:end] for end in range(number.end(), start, -1)] if number else []
    for source in filter(_NUMBER.fullmatch, sources):
        try:
            yield Decimal(source), start + len(source)
        except ArithmeticError:  # touching numbers can spell an exponent beyond any limit
            continue
    if not number:
        try:
            yield _DECODER.raw_decode(text, start)
        except (ValueError, ArithmeticError):
            return


def _refuse_word(word: str) -> None:
    raise ValueError(f"{word} is not JSON")


def _without_repeats(members: list[tuple[str, object]]) -> dict[str, object]:
    if len(dict(members)) < len(members):
        raise ValueError("a key is repeated")
    return dict(members)


_DECODER = json.JSONDecoder(
    parse_int=Decimal,
    parse_float=Decimal,
    parse_constant=_refuse_word,
    object_pairs_hook=_without_repeats,
)


def _written(value: object) -> str:
    match value:
        case Form():
            return repr(value)
        case list() | tuple():
            return f"[{', '.join(map(_written, value))}]"
        case dict():
            members = (f"{_written(key)}: {_written(item)}" for key, item in value.items())
            return f"{{{', '.join(members)}}}"
    return json.dumps(value, ensure_ascii=False)

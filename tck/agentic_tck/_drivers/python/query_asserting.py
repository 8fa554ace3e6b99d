"""The demand that a query broke, as source that asserts it.

Of a request there are many things that any right engine keeps, however it spaces its JSON and
whatever system messages it adds. They are tried on what was sent, and the first to fail is shown.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from itertools import pairwise

from agentic_tck._cases.queries.comparing import QueryDemand, Seen, is_same
from agentic_tck._cases.queries.form import Value
from agentic_tck._cases.queries.model import Turn
from agentic_tck._cases.queries.values import PARSERS, parts_of
from agentic_tck._drivers.python.pasting import indented, listed
from agentic_tck._drivers.python.query_literals import Literals, text_source, type_source

_LONGEST_LITERAL = 400
_EXACT = {"string", "uuid", "integer", "number", "boolean", "null", "enum"}
_EXACT |= {"list", "tuple", "map", "record"}
_HELPERS = {
    "values_in": '''\
def values_in(text, first, *pieces, more=False):
    """The JSON values between the pieces, however they are spaced."""
    values, text = [], text.removeprefix(first)
    for piece in pieces:
        try: value, end = decoder.raw_decode(text := text.lstrip())
        except ValueError: return None
        gap, found, text = text[end:].partition(piece) if piece else ("", "", text[end:])
        if gap.strip() or found != piece: return None
        values.append(value)
    return values if more or not text.strip() else None''',
    "is_cut_into": '''\
def is_cut_into(text, piece, *rest, more=False):
    """The piece, a value's JSON, a piece and so on. Numbers may touch, so each cut is tried."""
    if not text.startswith(piece): return False
    if not rest: return more or text == piece
    for end in range(len(piece), len(text) + 1):
        with suppress(ValueError):
            value = json.loads(text[len(piece):end])
            if rest[0] in (..., value) and is_cut_into(text[end:], *rest[1:], more=more):
                return True''',
    "json_in": r"""
def json_in(text):
    for it in re.finditer(r'-?\d+(\.\d+)?([eE][-+]?\d+)?|["\[{]|true|false|null', text):
        with suppress(ValueError): yield decoder.raw_decode(text, it.start())[0]"""[1:],
    "some": """\
def some(values, test):
    for value in values:
        with suppress(Exception):
            if test(value): return True""",
}
_DECODERS = (
    "json.JSONDecoder()",
    "json.JSONDecoder(object_pairs_hook=lambda it: dict(it) if len(dict(it)) == len(it) else it)",
)
_NAMES = {"json": json, "re": re, "suppress": suppress}
_NAMES |= {"Decimal": Decimal, "date": date, "datetime": datetime}

Lines = list[str]


def assertion_of(demand: QueryDemand, turn: Turn, saw: Seen, model: str) -> Lines:
    """It reads `sent`, which has the requests of each query, and `results`."""
    at, is_refusable = demand.number, turn.may_be_refused and turn.outcome != "refused"
    if demand.kind == "unsent":
        is_refused = f"not isinstance(results[{at}], ValueError) or " * is_refusable
        return [f"assert {is_refused}sent[{at}] == [], sent[{at}]"]
    request = f"sent[{at}][{-1 if turn.outcome == 'returns' else 0}]"
    if demand.kind == "awaited":
        lines = [f"assert {request} == 'acomplete', {request}"]
    elif demand.kind in ("sent", "outcome", "cause"):
        lines = [f"result = results[{at}]", *_of_outcome(demand, turn, saw, model)]
    else:
        sent = {at: [[*map(tuple, it["messages"])] for it in saw["requests"]]}
        if demand.kind == "secret":
            request = f"[it for request in sent[{at}] for it in request]"
        tries = ([f"messages = {request}", *it] for it in _of_request(demand, turn))
        lines = _first_to_fail(tries, sent)
    if is_refusable:
        return [f"if not isinstance(results[{at}], ValueError):  # it may be", *indented(lines)]
    return lines


def _first_to_fail(tries: Iterator[Lines], sent: object) -> Lines:
    first: Lines = []
    for lines in tries:
        for whole in _with_helpers(lines):
            first = first or whole
            try:
                exec("\n".join(whole), {**_NAMES, "sent": sent})
            except Exception:
                return whole
    return first


def _with_helpers(lines: Lines) -> Iterator[Lines]:
    text = "\n".join(lines)
    helpers = [it for name, it in _HELPERS.items() if re.search(rf"(?<![\w.]){name}\(", text)]
    if not any("decoder." in it for it in helpers):
        yield [*helpers, *lines]
        return
    for decoder in ["json.JSONDecoder(parse_float=Decimal)"] if "Decimal(" in text else _DECODERS:
        yield [f"decoder = {decoder}", *helpers, *lines]


def _of_outcome(demand: QueryDemand, turn: Turn, saw: Seen, model: str) -> Iterator[str]:
    error = {"refused": "ValueError", "fails": "LLMException"}.get(turn.outcome)
    if "raised" in saw and demand.kind != "cause":
        other = f" and not isinstance(result, {error})" if error else ""
        yield f"if isinstance(result, Exception){other}: raise result"
    if demand.kind == "sent":
        yield f"assert sent[{demand.number}], 'the model was not asked'"
    elif demand.kind == "cause":
        yield "causes = [result]"
        yield "while causes[-1] is not None and len(causes) < 99:"
        yield "    causes.append(causes[-1].__cause__)"
        yield f"assert any(it is replies[{demand.number}] for it in causes), causes"
    elif error:
        yield f"assert isinstance(result, {error}), repr(result)"
    elif turn.result:
        yield f"assert {_of_result('result', turn.result, saw.get('returned', {}))}, repr(result)"
    else:
        yield f"assert result is {model}, repr(result)"


def _of_result(it: str, value: Value, got: Seen) -> str:
    """About the first part that is wrong."""
    kind, keys = value.kind, got.get("keys", ())
    if kind in ("null", "boolean", "enum"):
        return f"{it} is {Literals({}).source(value)}"
    if kind in PARSERS:
        is_flag = kind == "integer" and got.get("kind") == "boolean"
        is_typed = f"type({it}) is int" if is_flag else f"isinstance({it}, {type_source(kind)})"
        return f"{is_typed} and {it} == {Literals({}).source(value)}"
    if (got.get("kind"), got.get("type", "")) != (kind, value.type):
        return f"isinstance({it}, {value.type or type_source(kind)})"
    if set(keys) != set(value.keys):
        return f"set({it if kind == 'map' else f'vars({it})'}) == set({list(value.keys)})"
    items = got.get("items", ())
    if len(items) != len(value.items):
        return f"len({it}) == {len(value.items)}"
    parts = dict(zip(keys or range(len(items)), items, strict=True))
    pairs = zip(value.keys or range(len(items)), value.items, strict=True)
    key, part = next((key, part) for key, part in pairs if not is_same(parts[key], part))
    return _of_result(f"{it}.{key}" if kind == "record" else f"{it}[{key!r}]", part, parts[key])


def _of_request(demand: QueryDemand, turn: Turn) -> Iterator[Lines]:
    text = text_source(demand.text)
    match demand.kind:
        case "last message" if not turn.values:
            yield [f"assert messages[-1] == ('user', {text_source(turn.pieces[0])}), messages[-1]"]
        case "last message":
            start = ["role, text = messages[-1]"]
            yield from ([*start, *it] for it in _of_text(turn))
            yield [*start, "assert role == 'user', role"]
        case "beginning":
            start = ["asked = [text for role, text in messages if role == 'user']"]
            yield from ([*start, *it] for it in _of_beginning(turn))
        case "context":
            start = ["told = [text for role, text in messages if role in ('user', 'system')]"]
            yield from ([*start, *it] for it in _of_context(turn))
        case "mention":
            for it in [text] if demand.text else _mentions(turn):
                yield [f"assert any({it} in text for _, text in messages), messages"]
        case "letter":
            found = f"sum(text.count({text}) for _, text in messages)"
            yield [f"assert {found} >= {demand.count}, messages"]
        case "secret":
            for it in ("text", "text.encode().decode('unicode_escape', 'ignore')"):
                yield [f"assert not any({text} in {it} for _, text in messages), messages"]
        case "history":
            yield from _of_history(
                [None if it and it.may_be_refused else it for it in demand.history], turn
            )


def _mentions(turn: Turn) -> Iterator[str]:
    texts = (it.text for it in parts_of(*turn.values) if it.kind in ("string", "integer"))
    yield from map(text_source, turn.pieces)
    yield from (
        repr(f'"{it}"' if it.isalpha() else it) for it in texts if re.fullmatch(r"\w+", it, re.A)
    )


def _of_text(turn: Turn) -> Iterator[Lines]:
    first, last = map(text_source, (turn.pieces[0], turn.pieces[-1]))
    if cuts := _cuts(turn):
        yield [f"assert is_cut_into(text, {cuts}), text"]
        return
    yield [f"assert text.startswith({first}) and text.endswith({last}), text"]
    reading = f"values = values_in(text, {_pieces(turn)})"
    for test in _tests("values", Value("list", items=turn.values)):
        yield [reading, f"assert {test}, text"]


def _of_beginning(turn: Turn) -> Iterator[Lines]:
    yield [f"assert any(it.startswith({text_source(turn.pieces[0])}) for it in asked), asked"]
    if cuts := _cuts(turn):
        yield [f"assert any(is_cut_into(it, {cuts}, more=True) for it in asked), asked"]
    elif turn.values:
        reading = f"found = [values_in(it, {_pieces(turn)}, more=True) for it in asked]"
        yield from (
            [reading, f"assert {it}, asked"] for it in _among(Value("list", items=turn.values))
        )


def _of_context(turn: Turn) -> Iterator[Lines]:
    prompt = text_source(turn.pieces[0])
    reading = f"found = [it for text in told for it in json_in(text.removeprefix({prompt}))]"
    if turn.context:
        yield from ([reading, f"assert {it}, told"] for it in _among(turn.context))


def _pieces(turn: Turn) -> str:
    *pieces, last = map(text_source, turn.pieces)
    middle = pieces[1:]
    if len(middle) > 8 and len(set(middle)) == 1:
        middle = [f"*[{middle[0]}] * {len(middle)}"]
    return ", ".join([pieces[0], *middle, last])


def _cuts(turn: Turn) -> str:
    """The pieces and values in turn, if a number touches what could be more of it."""
    numbers = [it.kind in ("integer", "number", "decimal", "enum") for it in turn.values]
    if len(numbers) > 100 or not any(
        is_number and (re.match(r"\.?\d|[eE][-+]?\d|[.eE]$", piece) or (is_next and not piece))
        for (is_number, is_next), piece in zip(
            pairwise([*numbers, False]), turn.pieces[1:], strict=True
        )
    ):
        return ""
    rest = zip(turn.values, turn.pieces[1:], strict=True)
    parts = (f"{_literal(value) or '...'}, {text_source(piece)}" for value, piece in rest)
    return ", ".join([text_source(turn.pieces[0]), *parts])


def _among(value: Value) -> Iterator[str]:
    if literal := _literal(value):
        yield f"{literal} in found"
    tests = list(_tests("it", value))
    yield from (f"some(found, lambda it: {it})" for it in (*tests, " and ".join(tests[:50])))


def _literal(value: Value) -> str:
    """What its JSON reads as, if that is one short thing."""
    if any(it.kind not in _EXACT for it in parts_of(value)):
        return ""
    source = _read_as(value)
    return source * (len(source) <= _LONGEST_LITERAL)


def _read_as(value: Value) -> str:
    items = list(map(_read_as, value.items))
    if value.kind in ("map", "record"):
        return f"{{{', '.join(map('{!r}: {}'.format, value.keys, items))}}}"
    if value.kind in ("list", "tuple", "enum"):
        return items[0] if value.kind == "enum" else f"[{', '.join(items)}]"
    if value.kind in ("string", "uuid"):
        return text_source(value.text)
    return "None" if value.text in ("nan", "inf", "-inf") else repr(PARSERS[value.kind](value.text))


def _tests(it: str, value: Value) -> Iterator[str]:
    """Each is true of its JSON, once that is read. Together they allow little else."""
    kind, literal = value.kind, _literal(value)
    if kind == "enum":
        yield from _tests(it, value.items[0])
    elif literal in ("None", "True", "False"):
        yield f"{it} is {literal}"
    elif kind in ("integer", "number"):
        yield f"{it} == {_read_as(value)} and not isinstance({it}, bool)"
        yield from [f"str({it}).startswith('-')"] * (literal == "-0.0")
    elif kind in ("string", "uuid"):
        yield f"{it} == {_read_as(value)}"
    elif kind == "decimal":
        yield f"Decimal({it}) == Decimal({value.text!r})"
        digits = len(Decimal(value.text).as_tuple().digits)
        yield f"len(Decimal({it}).as_tuple().digits) >= {digits}"
    elif kind in ("date", "datetime"):
        yield f"{kind}.fromisoformat({it}) == {kind}.fromisoformat({value.text!r})"
        yield from [f"'T' in {it}"] * (kind == "datetime")
    else:
        yield from [f"{it} == {literal}"] * bool(literal)
        yield f"isinstance({it}, {'dict' if kind in ('map', 'record') else 'list'})"
        yield f"len({it}) == {len(value.items)}"
        for key, item in zip(value.keys or range(len(value.items)), value.items, strict=True):
            if kind == "set":
                yield from (f"some({it}, lambda item: {test})" for test in _tests("item", item))
            else:
                yield from _tests(f"{it}[{key!r}]", item)


def _of_history(earlier: Sequence[Turn | None], new: Turn) -> Iterator[Lines]:
    """A query that raised, which is None, may have left anything behind."""
    turns = [*earlier, new]
    chat = "chat = [it for it in messages if it[0] != 'system']"
    if all(it and not (it.values or it.context or it.is_typed) for it in turns):
        pairs = ((("user", it.pieces[0]), ("assistant", it.reply)) for it in turns if it)
        said = [f"({role!r}, {text_source(text)})" for pair in pairs for role, text in pair][:-1]
        if len("".join(said)) <= _LONGEST_LITERAL:
            yield [chat, listed("assert chat == ", said, ", chat")]
    replies = "answers = [text for role, text in messages if role == 'assistant']"
    count = f"{'>=' if None in earlier else '=='} {len([*filter(None, earlier)])}"
    yield [replies, f"assert len(answers) {count}, messages"]
    yield [chat, "assert chat[-1][0] == 'user', chat"]
    exchanges = [
        "exchanges = [[]]",
        "for role, text in messages:",
        "    if role == 'user': exchanges[-1].append(text)",
        "    if role == 'assistant': exchanges.append([])",
    ]
    gaps = [at for at, it in enumerate(turns) if it is None]
    for at, turn in enumerate(turns):
        if turn is None:
            continue
        place = at if not gaps or at < gaps[0] else at - len(turns) if at > gaps[-1] else None
        if turn is not new:
            found = "in answers" if place is None else f"== answers[{place + (place < 0)}]"
            yield [replies, f"assert {text_source(turn.reply)} {found}, answers"]
        asked = [
            *exchanges,
            f"asked = {'sum(exchanges, [])' if place is None else f'exchanges[{place}]'}",
        ]
        if not (place is None or turn.is_typed or turn.context or at - 1 in gaps):
            yield [*asked, "assert len(asked) == 1, messages"]
        yield from ([*asked, *it] for it in _of_beginning(turn))
        told = "told = asked + [text for role, text in messages if role == 'system']"
        yield from ([*asked, told, *it] for it in _of_context(turn))

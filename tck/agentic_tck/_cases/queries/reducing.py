"""The variants of a case that are plainer or smaller, and the rule to charge for the last one."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from agentic_tck._cases.family import Difference, Undecided
from agentic_tck._cases.queries.editing import data_of, with_json
from agentic_tck._cases.queries.form import TOKEN, Query, QueryCase, Session, Value
from agentic_tck._cases.queries.model import PARAMETER_SYNTAX, PROMPT_SYNTAX, has_syntax
from agentic_tck._cases.queries.reading import split
from agentic_tck._cases.queries.samples import with_types
from agentic_tck._cases.queries.values import PLAIN, Types, changed, parts_of, value_of
from agentic_tck._cases.shrinking import smaller

_SEVEN = value_of(7)
_OF_A_REQUEST = ("PH-01", "PH-02", "PH-05", "RPL-03")


def plainer(case: QueryCase) -> Iterator[QueryCase]:
    return _distinct(case, _plainer(case))


def simpler(case: QueryCase) -> Iterator[QueryCase]:
    return _distinct(case, _simpler(case))


def blame(case: QueryCase, difference: Difference) -> str:
    *earlier, query = case.queries
    if any(it.is_awaited for it in case.queries):
        return "ASY-02"
    if case.has_workflow and any(TOKEN in it.reply or has_syntax(it.parameters) for it in earlier):
        return "CONV-07"
    is_of_count = difference.rule in ("PH-04", "PH-06")
    if not is_of_count and difference.rule not in _OF_A_REQUEST:
        return difference.rule
    values = tuple(value for it in case.queries for value in it.parameters)
    features = {
        "RPL-03": query.result,
        "PH-05": query.has_context,
        "PH-03": PROMPT_SYNTAX.search((query.text or "").replace(TOKEN, "")),
        "PH-09": has_syntax(values),
        "PH-08": not is_of_count and any(it.kind not in PLAIN for it in parts_of(*values)),
        "PH-07": not is_of_count and not all(map(_is_small_number, values)),
    }
    return next((rule for rule, is_needed in features.items() if is_needed), difference.rule)


def _is_small_number(value: Value) -> bool:
    return value.kind == "integer" and len(value.text) < 5 and not value.variety


def _distinct(case: QueryCase, variants: Iterable[QueryCase]) -> Iterator[QueryCase]:
    for variant in variants:
        if variant != case:
            yield with_types(variant, {it.name: it for it in variant.types})


def _plainer(case: QueryCase) -> Iterator[QueryCase]:
    def each(change: Callable[[Query], Query]) -> QueryCase:
        sessions = (replace(it, queries=tuple(map(change, it.queries))) for it in case.sessions)
        return replace(case, sessions=tuple(sessions))

    def each_part(change: Callable[[Value], Value]) -> QueryCase:
        return each(
            lambda it: replace(it, parameters=tuple(changed(v, change) for v in it.parameters))
        )

    yield from (replace(case, sessions=it) for it in _fewer(case.sessions))
    yield from _with_a_session(
        case, lambda it: (replace(it, queries=q) for q in _fewer(it.queries))
    )
    yield replace(case, assumes=())
    yield each(lambda it: replace(it, is_awaited=False))
    yield each(lambda it: replace(it, phase="trigger", facade="parameter"))
    yield replace(
        case, sessions=tuple(Session(it.queries, runtime=it.runtime) for it in case.sessions)
    )
    yield replace(case, judges_history=False, scope="workflow")
    yield each(lambda it: replace(it, result=""))
    yield each(lambda it: replace(it, reply="ok"))
    yield each(lambda it: replace(it, prompt=f"{it.text} {TOKEN}") if it.has_context else it)
    yield each(lambda it: replace(it, prompt=_defused(it.text)) if it.text else it)
    yield each(_with_numbers)
    yield from _with_a_query(case, _with_fewer_parameters)
    yield each_part(_as_plain)
    yield each_part(_without_syntax)


def _defused(prompt: str) -> str:
    return TOKEN.join(PROMPT_SYNTAX.sub("x", it) for it in prompt.split(TOKEN))


def _with_numbers(query: Query) -> Query:
    return replace(query, parameters=tuple(map(value_of, range(1, len(query.parameters) + 1))))


def _as_plain(value: Value) -> Value:
    if value.kind in PLAIN or value.kind in ("opaque", "cycle", "null"):
        return value
    if value.kind in ("record", "set"):
        return replace(value, kind="list" if value.kind == "set" else "map", type="")
    return value_of("a")


def _without_syntax(value: Value) -> Value:
    if value.kind in ("map", "record") and not value.items:
        return _SEVEN
    keys = tuple(PARAMETER_SYNTAX.sub(f"x{n}", key) for n, key in enumerate(value.keys))
    return replace(value, text=PARAMETER_SYNTAX.sub("x", value.text), keys=keys)


def _simpler(case: QueryCase) -> Iterator[QueryCase]:
    types = {it.name: it for it in case.types}
    yield from _with_a_query(case, lambda query: _simpler_queries(query, types))
    yield from _plainer(case)
    used = max(it.runtime for it in case.sessions) + 1
    yield replace(case, models=case.models[:used])
    yield replace(case, models=QueryCase.models * used)
    yield from _with_a_session(case, lambda it: [replace(it, runtime=0, drops_classes=False)])
    for place, type in enumerate(case.types):
        for traits in _fewer(type.traits):
            yield replace(case, types=_with(case.types, place, replace(type, traits=traits)))


def _simpler_queries(query: Query, types: Types) -> Iterator[Query]:
    for place, value in enumerate(query.parameters[-9:], max(0, len(query.parameters) - 9)):
        for other in _simpler_values(value):
            yield replace(query, parameters=_with(query.parameters, place, other))
    with suppress(Undecided):
        for data, type in _simpler_data(data_of(query), query.result, types):
            text = json.dumps(data, ensure_ascii=False, default=float)
            if len(text) < len(split(query.reply)[1]):
                yield replace(with_json(query, text), result=type)
    yield replace(query, scribbles=False, mark="", times=1)
    yield replace(query, failure=query.failure and "Trouble")
    if query.text is not None:
        tokens, prompts = query.text.count(TOKEN), (query.text, *_shorter(query.text))
        yield from (replace(query, prompt=it) for it in prompts if it.count(TOKEN) == tokens)
    if not query.is_read:
        yield from (replace(query, reply=it) for it in _shorter(query.reply) if len(it) > 1)


def _with_fewer_parameters(query: Query) -> Iterator[Query]:
    """Each goes with its token. Of many, only large shares are tried."""
    pieces = (query.text or "").split(TOKEN)
    for kept, _ in zip(_fewer(tuple(range(len(query.parameters)))), range(12), strict=False):
        tokens = {*kept, *range(len(query.parameters), len(pieces))}
        rest = (TOKEN * (n in tokens) + piece for n, piece in enumerate(pieces[1:]))
        values = tuple(query.parameters[n] for n in kept)
        prompt = query.prompt if query.text is None else pieces[0] + "".join(rest)
        yield replace(query, prompt=prompt, parameters=values)


def _simpler_values(value: Value) -> Iterator[Value]:
    if not _is_small_number(value):
        yield _SEVEN
    yield from (it for it in value.items[-4:] + value.items[:-4][:2] if value.kind != "enum")
    if value.kind == "string":
        yield from (replace(value, text=it) for it in _shorter(value.text))
    if value.kind not in ("record", "enum"):
        for kept in _fewer(tuple(range(len(value.items)))):
            keys = tuple(value.keys[n] for n in kept) if value.keys else ()
            yield replace(value, items=tuple(value.items[n] for n in kept), keys=keys)
    if value.name or value.variety:
        yield replace(value, name="", variety="")
    for place, item in enumerate(value.items if value.kind != "enum" else ()):
        yield from (
            replace(value, items=_with(value.items, place, it)) for it in _simpler_values(item)
        )


def _simpler_data(data: Any, type: str, types: Types) -> Iterator[tuple[Any, str]]:
    """A part with its type, or the same with fewer items."""
    type = type.removesuffix("?")
    if isinstance(data, dict) and type in types:
        fields = (it for it in types[type].fields if it.name in data)
        yield from ((data[it.name], it.type.removesuffix("?")) for it in fields)
    elif isinstance(data, list | dict) and type.endswith(("[]", "{}")):
        items = tuple(data.items() if isinstance(data, dict) else enumerate(data))
        yield from ((part, type[:-2]) for _, part in items[-2:] + items[:-2][:2])
        for kept in _fewer(tuple(range(len(items)))):
            rest: dict[Any, Any] = dict(items[n] for n in kept)
            yield rest if isinstance(data, dict) else list(rest.values()), type
    yield data, type


def _shorter(text: str) -> Iterator[str]:
    step = max(1, len(text) // 2)
    while step >= max(1, len(text) // 16):
        yield from (text[:at] + text[at + step :] for at in range(0, len(text), step))
        step //= 2


def _fewer(items: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    return (tuple(items[n] for n in kept) for kept in smaller(tuple(range(len(items)))))


def _with(items: tuple[Any, ...], place: int, item: object) -> tuple[Any, ...]:
    return (*items[:place], item, *items[place + 1 :])


def _with_a_session(
    case: QueryCase, variants: Callable[[Session], Iterable[Session]]
) -> Iterator[QueryCase]:
    for place, session in enumerate(case.sessions):
        yield from (
            replace(case, sessions=_with(case.sessions, place, it)) for it in variants(session)
        )


def _with_a_query(
    case: QueryCase, variants: Callable[[Query], Iterable[Query]]
) -> Iterator[QueryCase]:
    def sessions(session: Session) -> Iterator[Session]:
        for place, query in enumerate(session.queries):
            for other in variants(query):
                yield replace(session, queries=_with(session.queries, place, other))

    return _with_a_session(case, sessions)

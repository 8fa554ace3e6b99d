"""The cases of `prompts.json` and `replies.json`, format 1, as query cases.

The model of the rules gives each query its expectation. The one that the file states must agree.
"""

import json
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Any

from agentic_tck._cases.family import require
from agentic_tck._cases.queries.form import Field, QueryCase, Type, Value
from agentic_tck._cases.queries.model import Turn, expectation_of
from agentic_tck._cases.queries.reading import read
from agentic_tck._cases.queries.samples import ask, default, outside, reading
from agentic_tck._cases.queries.values import Types, core_of, python_of, texts_of
from agentic_tck._catalogue import RULES
from agentic_tck._fixtures.prompts import PromptCase, PromptQuery
from agentic_tck._fixtures.replies import (
    EnumType,
    ListType,
    RecordType,
    ReplyCase,
    ReplyQuery,
    ResultType,
)


def from_prompts(stored: PromptCase) -> list[QueryCase]:
    queries = (
        ask(it.prompt, *it.parameters, reply='{"count": 6}', result="Crate" * it.typed)
        for it in stored.queries
    )
    case = outside(*queries, assumes=_assumed(stored.rule))
    _require_agreement(stored.id, map(_agrees, stored.queries, expectation_of(case).turns))
    return [case]


def from_replies(stored: ReplyCase, declared: Iterable[RecordType | EnumType]) -> list[QueryCase]:
    """Python has two kinds of record and two of enum, so one case stands for up to four."""
    queries = [reading(it.reply, _type(it.type) if it.type else "") for it in stored.queries]
    plain, asked_for = _types(declared), {core_of(it.result) for it in queries}
    cases = []
    for is_rich in product((False, True), repeat=2):
        types = {name: _styled(it, is_rich[name in asked_for]) for name, it in plain.items()}
        cases.append(outside(*queries, types=types, assumes=_assumed(stored.rule)))
    _require_agreement(stored.id, map(_reads, stored.queries, expectation_of(cases[0]).turns))
    return list(dict.fromkeys(cases))


def _assumed(rule: str) -> tuple[str, ...]:
    return (rule,) if RULES[rule].level == "SHOULD" else ()


def _require_agreement(name: str, agreements: Iterable[bool]) -> None:
    for number, agrees in enumerate(agreements, 1):
        require(agrees, f"the case {name}: query {number} expects what the rules do not")


def _agrees(query: PromptQuery, turn: Turn) -> bool:
    written = "".join(texts_of(*turn.values, *filter(None, [turn.context])))
    is_refused = query.expect in ("refused", "unsent")
    return (turn.outcome == "refused") == is_refused and set(query.letters) <= set(written)


def _reads(query: ReplyQuery, turn: Turn) -> bool:
    if turn.result is None or query.expect != "value":
        return (turn.result is None) == (query.expect == "unreadable")
    return bool(python_of(turn.result) == query.value)


def _type(type: ResultType) -> str:
    if isinstance(type, str):
        return type
    return _type(type.list) + "[]" if isinstance(type, ListType) else _type(type.map) + "{}"


def _types(declared: Iterable[RecordType | EnumType]) -> Types:
    types: Types = {}

    def value(data: object, type: str) -> Value | None:
        return None if data is None else read(json.dumps(data), type, types, ("RPL-09",))

    for it in declared:
        if isinstance(it, EnumType):
            members = tuple(default(each.name, "any", each.value) for each in it.members)
            types[it.name] = Type(it.name, members, "enum")
        else:
            fields = ((each.name, _type(each.type), each.default) for each in it.fields)
            made = tuple(Field(name, type, value(data, type)) for name, type, data in fields)
            types[it.name] = Type(it.name, made)
    return types


def _styled(type: Type, is_rich: bool) -> Type:
    style: Any = "derived-enum" if type.is_enum else "model"
    return replace(type, style=style) if is_rich else type

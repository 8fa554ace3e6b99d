"""The types that cases share, and the short way to write a case."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from agentic_tck._cases.queries.form import Field, Query, QueryCase, Session, Type, Value
from agentic_tck._cases.queries.values import Types, named, needed, record, value_of

TYPES: Types = {}
NULL = Value("null")
OPAQUE = Value("opaque")


def declare(name: str, /, *fields: Field, **options: Any) -> Type:
    TYPES[name] = Type(name, fields, **options)
    return TYPES[name]


def derive(name: str, base: Type, /, *fields: Field) -> Type:
    return declare(
        name, *base.fields, *fields, style=base.style, bases=(base.name,), traits=base.traits
    )


def default(name: str, type: str, value: object) -> Field:
    return Field(name, type, value_of(value))


def members(**values: object) -> list[Field]:
    return [default(name, "any", value) for name, value in values.items()]


BOX = declare("Box", Field("item"))
SHEET = declare("Sheet", Field("item"), style="model")
_RECORDS = {
    "dataclass": BOX,
    "model": SHEET,
    "frozen-dataclass": declare("Sealed", Field("item"), traits=("frozen",)),
    "frozen-model": declare("Signed", Field("item"), style="model", traits=("frozen",)),
}
SHELLS = "tuple", "frozen-dataclass", "frozen-model"
"""Holders that can't change, though what they hold can."""
CRATE = declare("Crate", Field("count", "integer"))
PALLET = declare("Pallet", Field("count", "integer"), style="model")
MEMO = declare("Memo", Field("text", "string"))
POINT = declare("Point", Field("x", "integer"), Field("y", "integer"), traits=("frozen", "slotted"))
SIZE = declare("Size", *members(BIG="large", NONE=0), style="enum")
FLOOR = declare("Floor", *members(GROUND=0, TOP=9), style="derived-enum")
COLOUR = declare("Colour", *members(RED="GREEN", GREEN="RED"), style="derived-enum")
RIPENESS = declare("Ripeness", *members(RIPE="RIPE", GREEN="GREEN"), style="enum")
"""Its members are called as their values, as every enum's are in Java."""


def ask(prompt: object, *parameters: object, **options: Any) -> Query:
    text = prompt if isinstance(prompt, str) else value_of(prompt)
    return Query(text, tuple(map(value_of, parameters)), **options)


def writing(parameter: object) -> Query:
    return ask("Check {} now.", parameter)


def reading(reply: str, result: str = "") -> Query:
    return ask("What is in stock?", reply=reply, result=result)


def outside(*queries: Query, **options: Any) -> QueryCase:
    return case_of(Session(queries), **options)


def workflow(*queries: Query, **options: Any) -> QueryCase:
    return case_of(Session(queries, is_workflow=True), **options)


def case_of(*sessions: Session, types: Types = TYPES, **options: Any) -> QueryCase:
    return with_types(QueryCase(sessions, **options), types)


def with_types(case: QueryCase, types: Types) -> QueryCase:
    return replace(case, types=needed(types, case.queries))


def in_batches(queries: Iterable[Query], size: int = 6, **options: Any) -> list[QueryCase]:
    """Many queries as cases that are short enough to read."""
    listed: Sequence[Query] = list(queries)
    return [outside(*listed[at : at + size], **options) for at in range(0, len(listed), size)]


def held(holder: str, it: object) -> Value:
    """Inside a list, a tuple, a set, a dict, or one of the records."""
    if holder in _RECORDS:
        return record(_RECORDS[holder], item=it)
    kind: Any = holder
    return value_of({"item": it}) if holder == "dict" else Value(kind, items=(value_of(it),))


def changing(holder: str, shell: str, *contents: object) -> list[Value]:
    """One object that holds each in turn, inside one shell if that is given."""
    boxes = [named("box", held(holder, it)) for it in contents]
    return [named("fixed", held(shell, it)) for it in boxes] if shell else boxes


def subclassed(it: object) -> Value:
    return replace(value_of(it), variety="subclass")


def holding_itself(*holders: str) -> Value:
    """The outermost comes last."""
    value = Value("cycle", "loop")
    for holder in holders:
        value = held(holder, value)
    return replace(value, name="loop")

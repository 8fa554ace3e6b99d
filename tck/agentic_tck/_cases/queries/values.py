"""Making values and types, and taking them apart."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from pydantic import BaseModel

from agentic_tck._cases.queries.form import Kind, Query, Type, Value

Types = dict[str, Type]

PARSERS: dict[str, Callable[[str], Any]] = {
    "null": lambda text: None,
    "boolean": lambda text: bool(("false", "true").index(text)),
    "integer": int,
    "number": float,
    "string": str,
    "decimal": Decimal,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "uuid": UUID,
}
PLAIN = frozenset({"boolean", "integer", "number", "string", "list", "tuple", "map"})
"""The kinds of PH-07."""
_SCALARS: tuple[tuple[type, Kind, Callable[[Any], str]], ...] = (
    (str, "string", str.__str__),
    (bool, "boolean", json.dumps),
    (int, "integer", int.__repr__),
    (float, "number", float.__repr__),
    (type(None), "null", lambda it: ""),
    (Decimal, "decimal", str),
    (datetime, "datetime", datetime.isoformat),
    (date, "date", date.isoformat),
    (UUID, "uuid", str),
)
_ARRAYS: tuple[tuple[type, Kind], ...] = ((list, "list"), (tuple, "tuple"), (set, "set"))


def value_of(it: Any, name_of: Callable[[type], str] = lambda cls: cls.__name__) -> Value:
    """Any Python object as data. It may have values among its parts."""

    def each(parts: Iterable[object]) -> tuple[Value, ...]:
        return tuple([value_of(part, name_of) for part in parts])

    if isinstance(it, Value):
        return it
    if isinstance(it, Enum):
        return Value("enum", it.name, each([it.value]), type=name_of(type(it)))
    for cls, kind, spelt in _SCALARS:
        if isinstance(it, cls):
            return Value(kind, spelt(it))
    if isinstance(it, BaseModel) or (is_dataclass(it) and not isinstance(it, type)):
        record: Any = type(it)
        keys = (*record.model_fields,) if isinstance(it, BaseModel) else _field_names(record)
        items = each(getattr(it, key) for key in keys)
        return Value("record", "", items, keys, name_of(record))
    if isinstance(it, dict) and all(isinstance(key, str) for key in it):
        return Value("map", "", each(it.values()), tuple(it))
    for cls, kind in _ARRAYS:
        if isinstance(it, cls):
            parts: Any = it
            return Value(kind, "", each(sorted(parts, key=repr) if kind == "set" else parts))
    return Value("opaque", type=type(it).__name__)


def _field_names(cls: Any) -> tuple[str, ...]:
    return tuple(field.name for field in fields(cls))


def python_of(value: Value) -> Any:
    """A record comes as a dict, a set as a list, and an enum member as its value."""
    if value.kind in PARSERS:
        return PARSERS[value.kind](value.text)
    items = [python_of(item) for item in value.items]
    if value.kind in ("map", "record"):
        return dict(zip(value.keys, items, strict=True))
    return items[0] if value.kind == "enum" else tuple(items) if value.kind == "tuple" else items


def json_text(value: Value) -> str:
    """One of the ways to write it."""
    if value.kind == "opaque":
        return value.text
    return json.dumps(python_of(value), ensure_ascii=False, default=_iso_or_str)


def _iso_or_str(it: object) -> str:
    return it.isoformat() if isinstance(it, date) else str(it)


def record(type: Type, /, **given: object) -> Value:
    items = (value_of(given.get(it.name, it.value)) for it in type.fields)
    return Value("record", "", tuple(items), tuple(it.name for it in type.fields), type.name)


def member(type: Type, name: str) -> Value:
    (value,) = [value_of(it.value) for it in type.fields if it.name == name]
    return Value("enum", name, (value,), type=type.name)


def named(name: str, it: object) -> Value:
    return replace(value_of(it), name=name)


def parts_of(*values: Value) -> list[Value]:
    """They themselves too."""
    parts = list(values)
    for part in parts:
        parts += part.items
    return parts


def texts_of(*values: Value) -> Iterator[str]:
    for part in parts_of(*values):
        yield from part.keys
        if part.kind == "string":
            yield part.text


def weight_of(value: Value) -> int:
    """Its items at every level, and itself. A member counts as its value does."""
    return sum(it.kind != "enum" for it in parts_of(value))


def levels_of(value: Value) -> int:
    is_holder = value.kind in ("list", "tuple", "set", "map", "record")
    return is_holder + max(map(levels_of, value.items), default=0)


def bytes_of(*values: Value) -> int:
    """No fewer than their JSON has, so that a case is within the sizes however they are counted."""
    spelt = [text for part in parts_of(*values) for text in (part.text, *part.keys)]
    return len(json.dumps(spelt, ensure_ascii=False).encode()) + 2 * len(spelt) if spelt else 0


def changed(value: Value, change: Callable[[Value], Value]) -> Value:
    """With every part changed, the innermost first. A member stays as its enum has it."""
    if value.items and value.kind != "enum":
        value = replace(value, items=tuple([changed(item, change) for item in value.items]))
    return change(value)


def core_of(type: str) -> str:
    """`Crate` for `Crate[]{}?`."""
    return type.rstrip("[]{}?")


def needed(types: Mapping[str, Type], queries: Iterable[Query]) -> tuple[Type, ...]:
    """The types that the queries use, each after those that it uses."""
    found: Types = {}
    seen = set()

    def visit(name: str) -> None:
        if name in types and name not in seen:
            seen.add(name)
            defaults = parts_of(*(it.value for it in types[name].fields if it.value))
            used = [it.type for it in types[name].fields] + [it.type for it in defaults]
            for other in (*types[name].bases, *used):
                visit(core_of(other))
            found[name] = types[name]

    for query in queries:
        prompt = [query.prompt] if isinstance(query.prompt, Value) else []
        for part in parts_of(*prompt, *query.parameters):
            if part.type:
                visit(part.type)
        visit(core_of(query.result))
    return tuple(found.values())

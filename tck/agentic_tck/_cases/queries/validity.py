"""Whether a program can declare a case's types and make its values, within the stated sizes."""

import keyword
import re
from decimal import Decimal
from typing import Any

from agentic_tck._cases import sizes
from agentic_tck._cases.family import Undecided, require
from agentic_tck._cases.queries.form import Type, Value
from agentic_tck._cases.queries.values import (
    PARSERS,
    Types,
    bytes_of,
    core_of,
    levels_of,
    member,
    parts_of,
    value_of,
    weight_of,
)

_TYPE = re.compile(r"\w+(\[\]|\{\})*\??")
_DATACLASS_TRAITS = {"slotted", "iterable", "dumping"}


def declared(types: tuple[Type, ...]) -> Types:
    known: Types = {}
    for type in types:
        names = [it.name for it in type.fields]
        require(type.name not in (*known, *PARSERS, "any"), f"{type.name} is declared twice")
        require(len(set(names)) == len(names), f"{type.name} has two fields of one name")
        for name in (type.name, type.called or type.name, *names):
            require_name(name)
        bases = [known.get(name) for name in type.bases]
        known[type.name] = type
        for it in type.fields:
            require_type(it.type, known)
            if it.value:
                require_value(it.value, known)
                require(_fits(it.value, it.type, known), f"{it.name} has a value of another type")
        for base in bases:
            is_alike = base and (base.style, base.traits) == (type.style, type.traits)
            require(base and is_alike and {*base.fields} <= {*type.fields}, "a base does not fit")
        if type.is_enum:
            _require_members(type, known)
        elif type.style == "model":
            is_hidden = any(re.match("_|model_|(json|dict|copy|schema)$", it) for it in names)
            require(not is_hidden and not _DATACLASS_TRAITS & {*type.traits}, "not for a model")
    return known


def _require_members(enum: Type, types: Types) -> None:
    values = [value_of(it.value) for it in enum.fields]
    require(values and not enum.traits and not enum.bases, "an enum has just members")
    require(len({_identity(it, types) for it in values}) == len(values), "members are equal")
    is_derivable = {it.kind for it in values} in ({"string"}, {"integer"})
    require(enum.style == "enum" or is_derivable, "a derived enum has strings or integers")


def require_name(name: str) -> None:
    is_name = name.isidentifier() and not keyword.iskeyword(name) and not name.startswith("__")
    require(is_name, f"{name!r} is not a name")


def require_type(type: str, types: Types) -> None:
    core = core_of(type)
    is_known = core in types or core == "any" or (core in PARSERS and core != "null")
    require(_TYPE.fullmatch(type) and is_known, f"the type {type!r} is not declared before its use")


def require_sizes(value: Value) -> None:
    parts = parts_of(value)
    require(weight_of(value) <= sizes.ITEMS + 1, "too many items")
    require(len(parts) <= sizes.LEVELS or levels_of(value) <= sizes.LEVELS, "too many levels")
    numbers = (it.text for it in parts if len(it.text) > sizes.DIGITS and it.kind != "string")
    require(all(sum(map(str.isdigit, it)) <= sizes.DIGITS for it in numbers), "too many digits")


def require_parameters(values: tuple[Value, ...], types: Types) -> None:
    holding: dict[str, Value] = {}
    for value in values:
        require_value(value, types)
        require_sizes(value)
        require(bytes_of(value) <= sizes.TEXT, "too much text in a parameter")
    for part in parts_of(*values):
        if part.name:
            require_name(part.name)
            require(holding.setdefault(part.name, part) == part, "one name has two values at once")


def require_value(value: Value, types: Types, around: tuple[Value, ...] = ()) -> None:
    kind = value.kind
    if kind in PARSERS:
        try:
            PARSERS[kind](value.text)
        except (ValueError, ArithmeticError):
            raise Undecided(f"{value.text!r} is no {kind}") from None
        require(not value.items and not value.keys, f"a {kind} has no items")
        return
    keys = len(value.items) if kind in ("map", "record") else 0
    require(len(value.keys) == len(set(value.keys)) == keys, "the keys don't fit the items")
    if kind in ("record", "enum"):
        type = types.get(value.type)
        require(type and type.is_enum == (kind == "enum"), f"there is no {kind} {value.type!r}")
        _require_instance(value, types[value.type], types)
    elif kind == "set":
        distinct = {_identity(item, types) for item in value.items}
        require(len(distinct) == len(value.items), "a set has equal items")
    elif kind == "cycle":
        holder = next((it for it in reversed(around) if it.name), None)
        require(holder and holder.name == value.text, "a cycle leads to the nearest named value")
        require(holder and is_mutable(holder, types), "a cycle needs a value that can change")
    for item in value.items:
        require_value(item, types, (*around, value))


def _require_instance(value: Value, type: Type, types: Types) -> None:
    names = tuple(it.name for it in type.fields)
    if type.is_enum:
        require(value.text in names and member(type, value.text).items == value.items, "no member")
        return
    pairs = zip(value.items, type.fields, strict=True)
    # How a model writes a subclass's instance in a field of the base class is left open.
    lineages = {} if type.style == "model" else types
    fits = value.keys == names and all(_fits(item, it.type, lineages) for item, it in pairs)
    require(fits, f"a value does not fit the fields of {type.name}")


def is_mutable(value: Value, types: Types) -> bool:
    if value.kind == "record":
        return "frozen" not in types[value.type].traits
    return value.kind in ("list", "set", "map")


def _fits(value: Value, type: str, types: Types) -> bool:
    """With no conversion, which a pydantic model would make when the value is built."""
    if type == "any" or (type.endswith("?") and value.kind == "null"):
        return True
    type = type.removesuffix("?")
    if type.endswith(("[]", "{}")):
        is_kind = value.kind == ("list" if type.endswith("[]") else "map")
        return is_kind and all(_fits(item, type[:-2], types) for item in value.items)
    lineage = [value.type or value.kind]
    for name in lineage:
        lineage += types[name].bases if name in types else ()
    return type in lineage


def _identity(value: Value, types: Types) -> Any:
    """Equal for values that Python takes for one item of a set."""
    if value.kind in ("tuple", "enum"):
        items = tuple(_identity(item, types) for item in value.items)
        return items if value.kind == "tuple" else items[0]
    require(value.kind in PARSERS or value.kind == "opaque", f"a {value.kind} can't be in a set")
    it = PARSERS.get(value.kind, str)(value.text)
    return value.text if isinstance(it, float | Decimal) and it != it else it

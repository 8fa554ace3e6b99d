"""Rewrites a type's core schema, once, so that one validation also refuses what is no answer.

A Python function in front of a schema turns its input into Python objects, and a strict type
then loses its JSON rules. So a guard is a choice in a union, tried beside the real schema.
"""

import cmath
import json
from collections.abc import Callable
from contextvars import ContextVar
from decimal import Decimal
from functools import partial
from typing import Any

from pydantic_core import PydanticCustomError, PydanticKnownError
from pydantic_core import core_schema as core

from agentic_ref._llm.core_schemas import OBJECTS, Node, field_paths, named_fields, with_children
from agentic_ref._llm.digits import Digits
from agentic_ref._llm.json_in_text import number_in_range

# Labels in an error's path. Errors under HIDDEN only say that a guard had nothing to do.
HIDDEN, SHOWN = "\0hidden", "\0shown"
SPARE_UNION_TRIES = 20_000
_SCALARS = ("str", "int", "float", "bool", "none", "literal", "enum", "decimal")
_REFUSED = object()


class TooManyTriesError(Exception):
    """Not a `ValueError`, which would only send pydantic on to the next member."""


class Reading:
    """What the guards know of the reply that is being validated."""

    def __init__(self, text: str) -> None:
        self.digits = Digits(text)
        self.tries_left = SPARE_UNION_TRIES + 2 * len(text)


READING: ContextVar[Reading] = ContextVar("reading")


def _reading() -> Reading:
    return READING.get(None) or Reading("null")  # an `Iterable` is validated later, as it is used


def guarded(schema: Node, config: Node) -> Node:
    config = schema.get("config", config)
    node = with_children(schema, lambda child: guarded(child, config))
    ref = node.pop("ref", None)
    kind, strict = node["type"], node.get("strict", config.get("strict", False))
    if kind in ("int", "float"):
        node = _number(node, config)
    elif kind == "decimal":
        node = _before(_decimal_as_json, _in_json(node))
    elif kind == "complex":
        node = _after(_finite, _unless(_is_boolean, "Input should be a number", node))
    elif kind in ("enum", "literal"):
        node = _one_of(node, strict)
    elif kind in OBJECTS:
        node = _object(node, config)
    elif kind == "union":
        node = _union(node, schema)
    elif kind == "tagged-union" and not callable(node["discriminator"]):
        node = _tagged_union(node)
    return node if ref is None else {**node, "ref": ref}


def _in_json(node: Any) -> Node:
    return dict(core.json_schema(node))


def _before(function: Callable[[Any], Any], node: Any) -> Node:
    return dict(core.no_info_before_validator_function(function, node))


def _after(function: Callable[[Any], Any], node: Any) -> Node:
    return dict(core.no_info_after_validator_function(function, node))


def _first_of(*choices: tuple[Any, str]) -> Node:
    return dict(core.union_schema(list(choices), mode="left_to_right"))


def _unless(is_wrong: Callable[[Any], bool], problem: str, node: Node) -> Node:
    def look(value: Any) -> object:
        if is_wrong(value):
            return _REFUSED
        raise ValueError

    def refuse(value: Any) -> Any:
        if value is _REFUSED:
            raise PydanticCustomError("no_answer", "{problem}", {"problem": problem})
        return value

    looking = core.no_info_plain_validator_function(look)
    return _after(refuse, _first_of((looking, HIDDEN), (node, SHOWN)))


def _is_boolean(value: Any) -> bool:
    return isinstance(value, bool)


def _finite(value: complex) -> complex:
    if not cmath.isfinite(value):
        raise PydanticKnownError("finite_number")
    return value


def _number(node: Node, config: Node) -> Node:
    """A number of the right kind passes without a call into Python."""
    if node["type"] == "float":
        node.setdefault("allow_inf_nan", config.get("allow_inf_nan", False))
    lenient = _before(_for_float if node["type"] == "float" else _for_int, node)
    return _first_of(({**node, "strict": True}, HIDDEN), (lenient, SHOWN))


def _for_float(value: Any) -> Any:
    if isinstance(value, bool):
        raise PydanticKnownError("float_type")
    return value


def _for_int(value: Any) -> Any:
    if isinstance(value, bool):
        raise PydanticKnownError("int_type")
    if isinstance(value, float) and value.is_integer():
        written = _reading().digits.of(value)
        if written != written.to_integral_value():
            raise PydanticKnownError("int_from_float")
        if written != Decimal(value):
            raise ValueError("a whole number this large must have no point or exponent")
    return value


def _decimal_as_json(value: Any) -> bytes:
    if isinstance(value, float):
        value = _reading().digits.of(value)
    if isinstance(value, bool) or not isinstance(value, str | int | Decimal):
        raise PydanticKnownError("decimal_type")
    try:
        if Decimal(value).is_finite():
            number_in_range(str(value))
    except ArithmeticError:
        raise PydanticKnownError("decimal_parsing") from None
    return json.dumps(str(value)).encode()


def _one_of(node: Node, strict: bool) -> Node:
    members = node["members" if node["type"] == "enum" else "expected"]
    values = [getattr(member, "value", member) for member in members]
    if not strict and (spellings := _spellings(values)):

        def respelled(value: Any) -> str:
            if not isinstance(value, str) or value.casefold() not in spellings:
                raise ValueError
            return json.dumps(spellings[value.casefold()])

        # JSON from a str counts as a lenient match, so an exact member of a union still wins.
        node = _first_of((node, SHOWN), (_before(respelled, _in_json(node)), HIDDEN))
    if all(isinstance(value, str) for value in values):
        return node
    booleans = [value for value in values if isinstance(value, bool)]
    problem = f"Input should be one of {values}"
    return _unless(lambda value: _is_boolean(value) and value not in booleans, problem, node)


def _spellings(values: list[Any]) -> dict[str, str]:
    """Each string under its caseless form, unless another has the same one."""
    groups: dict[str, set[str]] = {}
    for value in values:
        if isinstance(value, str):
            groups.setdefault(value.casefold(), set()).add(value)
    return {folded: group.pop() for folded, group in groups.items() if len(group) == 1}


def _tagged_union(node: Node) -> Node:
    """The tag only picks the member, whose own field decides whether other capitals will do."""
    paths = node["discriminator"]
    paths = [[paths]] if isinstance(paths, str) else paths
    if not all(isinstance(path, list) and len(path) == 1 for path in paths):
        return node
    spellings = _spellings(list(node["choices"]))

    def tag(value: Any) -> Any:
        for (key,) in paths:
            found = (
                value.get(key, _REFUSED)
                if isinstance(value, dict)
                else getattr(value, key, _REFUSED)
            )
            if found is not _REFUSED:
                return spellings.get(found.casefold(), found) if isinstance(found, str) else found
        return None

    if not spellings or None in node["choices"]:
        return node
    tag.__name__ = paths[-1][0]  # errors name the function
    return {**node, "discriminator": tag}


def _object(node: Node, config: Node) -> Node:
    fields = named_fields(node)
    if node.get("extra_behavior", config.get("extra_fields_behavior")) in ("allow", "forbid"):
        return node
    if not fields or any(map(partial(_is_required, node), fields.values())):
        return node
    keys = {path[0] for name, field in fields.items() for path in field_paths(name, field, config)}

    def has_only_unknown_keys(value: Any) -> bool:
        return isinstance(value, dict) and bool(value) and keys.isdisjoint(value)

    problem = f"it has keys, and none is a field ({', '.join(sorted(map(str, keys)))})"
    return _unless(has_only_unknown_keys, problem, node)


def _is_required(node: Node, field: Node) -> bool:
    required = field.get("required", node.get("total", True)) and field.get("init", True)
    return bool(required) and field["schema"]["type"] != "default"


def _union(node: Node, original: Node) -> Node:
    members = [it if isinstance(it, tuple) else (it, _label(it)) for it in original["choices"]]
    node["choices"] = [
        choice if isinstance(choice, tuple) else (choice, label)
        for choice, (_, label) in zip(node["choices"], members, strict=True)
    ]
    if sum(member["type"] not in _SCALARS for member, _ in members) > 1:
        node["choices"].insert(0, (_COUNTS_A_TRY, HIDDEN))
    return node


def _label(node: Node) -> str:
    name = node["cls"].__name__ if "cls" in node else node.get("schema_ref", node["type"])
    return str(name).partition(":")[0].rpartition(".")[2]


def _count_a_try() -> int:
    reading = _reading()
    reading.tries_left -= 1
    if reading.tries_left < 0:
        raise TooManyTriesError(
            "it nests too deeply for a union whose members must each be tried; "
            "give the union a discriminator"
        )
    return 0


# Never matches. A default's factory is the one callback that is not handed a copy of the input.
_COUNTS_A_TRY = core.chain_schema(
    [
        core.with_default_schema(
            core.chain_schema([core.none_schema(), core.int_schema()]),
            default_factory=_count_a_try,
            on_error="default",
        ),
        core.none_schema(),
    ]
)

"""Keeps a number's digits for a `Decimal`, though pydantic's parser takes it through a float.

A number in a place that only a `Decimal` can fill is put in quotes. Where that depends on a
union's choice or on a validator, the float is looked up among the reply's numbers.
"""

import json
from decimal import Decimal
from functools import cached_property
from typing import Any

from agentic_ref._llm.core_schemas import OBJECTS, Node, all_nodes, field_paths, named_fields

_ANYTHING: Node = {"type": "any"}
_NOTHING: Node = {"type": "none"}
_WRAPPERS = ("definitions", "default", "nullable", "model", "dataclass", "function-after")
_SEQUENCES = ("list", "set", "frozenset", "deque", "tuple")
_TAKE_NO_NUMBER = ("none", "dict", *OBJECTS, *_SEQUENCES)
_HOLD_NOTHING = ("none", "decimal", "str", "int", "float", "bool")

Place = list[tuple[Node, Node]]
"""The schemas that could read one value, each with its configuration."""


class Digits:
    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _written(self) -> dict[float, Decimal | None]:
        written: dict[float, Decimal | None] = {}

        def note(literal: str) -> None:
            if written.setdefault(float(literal), number := Decimal(literal)) != number:
                written[float(literal)] = None

        json.loads(self._text, parse_float=note)
        return written

    def of(self, value: float) -> Decimal:
        written = self._written.get(value, Decimal(str(value)))
        if written is None:
            raise ValueError("two numbers differ only past the 15th digit; write them as strings")
        return written


class DecimalPlaces:
    def __init__(self, root: Node) -> None:
        nodes = all_nodes(root)
        self.exist = any(node["type"] == "decimal" for node in nodes)
        self._definitions = {node["ref"]: node for node in nodes if "ref" in node}
        self._root = self._opened([(root, {})])

    def quoted(self, value: Any) -> str:
        return self._json(value, self._root)

    def _json(self, value: Any, place: Place) -> str:
        if isinstance(value, dict):
            members = (
                f"{json.dumps(key)}:{self._json(it, self._inside(place, key))}"
                for key, it in value.items()
            )
            return "{" + ",".join(members) + "}"
        if isinstance(value, list):
            items = (self._json(it, self._inside(place, at)) for at, it in enumerate(value))
            return "[" + ",".join(items) + "]"
        if not isinstance(value, Decimal):
            return json.dumps(value)
        readers = {node["type"] for node, _ in place}.difference(_TAKE_NO_NUMBER)
        return f'"{value}"' if readers == {"decimal"} else f"{value:e}"

    def _inside(self, place: Place, key: str | int) -> Place:
        return self._opened(
            [(part, config) for node, config in place for part in _parts(node, config, key)]
        )

    def _opened(self, waiting: Place) -> Place:
        place, seen = [], set()
        while waiting:
            node, config = waiting.pop()
            if id(node) in seen:
                continue
            seen.add(id(node))
            kind, config = node["type"], node.get("config", config)
            if kind == "definition-ref":
                waiting.append((self._definitions[node["schema_ref"]], config))
            elif kind in _WRAPPERS:
                waiting.append((node["schema"], config))
            elif kind == "union":
                waiting += [(it[0] if type(it) is tuple else it, config) for it in node["choices"]]
            elif kind == "tagged-union":
                waiting += [(it, config) for it in node["choices"].values()]
            else:
                place.append((node, config))
        return place


def _parts(node: Node, config: Node, key: str | int) -> list[Node]:
    kind = node["type"]
    if kind in OBJECTS:
        return [
            field["schema"] if len(path) == 1 else _ANYTHING
            for name, field in named_fields(node).items()
            for path in field_paths(name, field, config)
            if path[0] == key
        ] or [node.get("extras_schema", _ANYTHING if _keeps_extras(node, config) else _NOTHING)]
    if kind == "dict":
        return [node.get("values_schema", _ANYTHING)]
    if kind == "tuple":
        items: list[Node] = node["items_schema"]
        return items if "variadic_item_index" in node or isinstance(key, str) else items[key:][:1]
    if kind in _SEQUENCES:
        return [node.get("items_schema", _ANYTHING)]
    return [] if kind in _HOLD_NOTHING else [_ANYTHING]


def _keeps_extras(node: Node, config: Node) -> bool:
    return bool(node.get("extra_behavior", config.get("extra_fields_behavior")) == "allow")

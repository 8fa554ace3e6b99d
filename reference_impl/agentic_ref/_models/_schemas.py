"""A result type's JSON Schema, in the subset that providers can enforce.

Limits such as `minimum` are left out. The prompt has the whole schema, and the facade validates.
"""

import re
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from agentic_ref._models._wire import Json

_KEPT = ("type", "title", "description", "enum", "const", "required")
_FORMATS = ("date", "date-time", "duration", "email", "time", "uuid")
_INEXPRESSIBLE = ("allOf", "patternProperties", "prefixItems")


class Size(NamedTuple):
    """What providers set limits to. A definition counts each time that it is used."""

    depth: int = 0
    properties: int = 0
    optional_properties: int = 0
    unions: int = 0
    enum_values: int = 0
    characters: int = 0  # of names and literals
    escaped_literals: int = 0


class Enforceable(NamedTuple):
    schema: Json
    size: Size


class _Inexpressible(Exception):
    pass


def enforceable(schema: Json | None, *, types_literals: bool) -> Enforceable | None:
    """`None` unless the root is an object, and closing every object loses no answer."""
    if schema is None or schema.get("type") != "object":
        return None
    closer = _Closer(types_literals)
    try:
        closed = closer.close(schema, "#")
        for name, definition in schema.get("$defs", {}).items():
            closed.setdefault("$defs", {})[name] = closer.close(definition, f"#/$defs/{name}")
        sizes: dict[str, Size] = {}
        for name in closer.references.static_order():
            definition = closed.get("$defs", {}).get(name.removeprefix("#/$defs/"), {})
            sizes[name] = _size(definition, sizes)
    except (_Inexpressible, CycleError):
        return None
    return Enforceable(closed, _size(closed, sizes))


def _size(node: Json, definitions: dict[str, Size]) -> Size:
    if "$ref" in node:
        return definitions[node["$ref"]]
    properties = node.get("properties", {})
    literals = [node["const"]] if "const" in node else node.get("enum", [])
    texts = [it for it in (*properties, *literals) if isinstance(it, str)]
    own = Size(
        properties=len(properties),
        optional_properties=len(properties.keys() - node.get("required", [])),
        unions="anyOf" in node or isinstance(node.get("type"), list),
        enum_values=len(literals),
        characters=sum(map(len, texts)),
        escaped_literals=sum(bool(re.search(r'["\\\x00-\x1f]', text)) for text in texts),
    )
    items = [node["items"]] if "items" in node else []
    parts = [
        _size(it, definitions) for it in (*properties.values(), *node.get("anyOf", []), *items)
    ]
    depth = max((part.depth for part in parts), default=0) + bool(properties or items)
    return Size(*map(sum, zip(own, *parts, strict=True)))._replace(depth=depth)


class _Closer:
    def __init__(self, types_literals: bool) -> None:
        self._types_literals = types_literals
        self.references: TopologicalSorter[str] = TopologicalSorter()

    def close(self, node: Any, owner: str) -> Json:
        if not isinstance(node, dict) or any(keyword in node for keyword in _INEXPRESSIBLE):
            raise _Inexpressible
        if "$ref" in node:
            self.references.add(owner, node["$ref"])
            return {"$ref": node["$ref"]}  # strict mode allows nothing beside it
        closed = {keyword: node[keyword] for keyword in _KEPT if keyword in node}
        if node.get("format") in _FORMATS:
            closed["format"] = node["format"]
        if choices := node.get("anyOf") or node.get("oneOf"):
            closed["anyOf"] = [self.close(choice, owner) for choice in choices]
        elif "type" not in node:
            raise _Inexpressible
        elif ("enum" in node or "const" in node) and not self._types_literals:
            del closed["type"]
        elif node["type"] == "array":
            closed["items"] = self.close(node.get("items"), owner)
        elif node["type"] == "object":
            closed |= self._close_object(node, owner)
        return closed

    def _close_object(self, node: Json, owner: str) -> Json:
        if "properties" not in node or node.get("additionalProperties", False) is not False:
            raise _Inexpressible  # a mapping, which only `{}` would satisfy once closed
        properties = {name: self.close(it, owner) for name, it in node["properties"].items()}
        required = node.get("required", [])
        return {"properties": properties, "required": required, "additionalProperties": False}

"""The shape of pydantic's core schemas: where their parts are, and which keys name a field."""

from collections.abc import Callable
from typing import Any

Node = dict[str, Any]

OBJECTS = ("model-fields", "dataclass-args", "typed-dict")
_PARTS = frozenset(
    {"schema", "definitions", "choices", "steps", "fields", "arguments_schema", "var_args_schema"}
    | {"items_schema", "keys_schema", "values_schema", "extras_schema", "extras_keys_schema"}
    | {"lax_schema", "strict_schema", "json_schema", "python_schema", "var_kwargs_schema"}
)


def with_children(node: Node, change: Callable[[Node], Node]) -> Node:
    """A copy of `node`, with `change` applied to each schema directly inside it."""

    def changed(part: Any) -> Any:
        if isinstance(part, list | tuple):
            return type(part)(map(changed, part))
        if not isinstance(part, dict):
            return part
        if isinstance(part.get("type"), str):
            return change(part)
        if isinstance(part.get("name"), str):  # a parameter, which has no type of its own
            return with_children(part, change)
        return {key: changed(value) for key, value in part.items()}

    return {key: changed(part) if key in _PARTS else part for key, part in node.items()}


def all_nodes(root: Node) -> list[Node]:
    nodes = []

    def visit(node: Node) -> Node:
        nodes.append(node)
        return with_children(node, visit)

    visit(root)
    return nodes


def with_plain_definitions_inline(root: Node) -> Node:
    """A shared enum or alias then follows the configuration of each model that uses it."""
    plain = {
        node["ref"]: {key: part for key, part in node.items() if key != "ref"}
        for node in root.get("definitions", ())
        if not any("config" in it or "schema_ref" in it for it in all_nodes(node))
    }

    def inline(node: Node) -> Node:
        return plain.get(node.get("schema_ref")) or with_children(node, inline)

    return inline(root)


def named_fields(node: Node) -> dict[str, Node]:
    fields = node["fields"]
    return fields if isinstance(fields, dict) else {field["name"]: field for field in fields}


def field_paths(name: str, field: Node, config: Node) -> list[list[str | int]]:
    """Each series of keys under which an object may give this field."""
    alias = field.get("validation_alias")
    if alias is None or not config.get("validate_by_alias", True):
        return [[name]]
    if isinstance(alias, str):
        alias = [alias]
    paths = alias if isinstance(alias[0], list) else [alias]
    return [*paths, [name]] if config.get("validate_by_name") else paths

"""The form that a pydantic class gives itself: its serializers, excluded and computed fields.

Left alone, pydantic uses up iterators, merges keys and writes sets in any order. So a class's
schema is rebuilt: what the class says about writing stays, and every other value goes to `Values`.
"""

import json
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime, time
from functools import partial
from typing import Any, Protocol

from pydantic import TypeAdapter
from pydantic_core import PydanticSerializationUnexpectedValue, SchemaSerializer, core_schema

Schema = dict[str, Any]

_ANY: Schema = {"type": "any"}
_PARTS = (
    *("schema", "items_schema", "values_schema", "extras_schema", "return_schema", "fields"),
    *("computed_fields", "choices", "steps", "lax_schema", "strict_schema"),
    *("json_schema", "python_schema"),
)
_FIELD_SETTINGS = "serialization_exclude", "serialization_exclude_if", "serialization_alias"
_FIELDS = "model-field", "dataclass-field", "typed-dict-field", "named-tuple-field"
_TIMES = {"date": date, "time": time, "datetime": datetime}
_TYPES: dict[str, Any] = {
    "list": list,
    "tuple": tuple,
    "named-tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
    "typed-dict": dict,
    "float": int,
    "deque": deque,
    "ordered-dict": dict,
    "counter": dict,
    **_TIMES,
}


class Values(Protocol):
    def plain(self, value: object, field: str | None) -> Any: ...
    def refuse_iterators(self, value: object, field: str | None) -> None: ...
    def refuse_keys(self, value: object, field: str | None) -> None: ...
    def refuse(self, value: object, field: str | None, error: Exception) -> None: ...


def in_one_order(items: list[Any]) -> list[Any]:
    """The written items of a set: numbers by size, then strings, then the rest by their JSON."""

    def rank(item: object) -> tuple[int, Any, str]:
        if isinstance(item, str):
            return 1, item, ""
        if isinstance(item, int | float):
            return 0, item, repr(item)
        return 2, json.dumps(item), ""

    return sorted(items, key=rank)


class ModelForm:
    def __init__(self, kind: type, values: Values) -> None:
        self._values = values
        root: Any = TypeAdapter(kind).core_schema
        self._definitions = {it["ref"]: it for it in root.get("definitions", ())}
        self._rebuilt_definitions: dict[str, Schema] = {}
        self._config: Any = None
        self.names: list[str] = []  # of the fields that are written
        schema: Any = self._own(root["schema"] if root["type"] == "definitions" else root)
        definitions: Any = [*self._definitions.values(), *self._rebuilt_definitions.values()]
        whole = core_schema.definitions_schema(schema, definitions)
        self.scalars = SchemaSerializer(core_schema.any_schema(), self._config)
        # A warning about a value of another type than its field's would quote the value.
        self.written = partial(
            SchemaSerializer(whole, self._config).to_python,
            mode="json",
            warnings=False,
            polymorphic_serialization=False,
        )

    def _own(self, node: Schema) -> Schema:
        """The class's own schema, which validators may have wrapped."""
        if node["type"] == "definition-ref":
            return self._own(self._definitions[node["schema_ref"]])
        bare = _without(node, "ref", "serialization")
        if node["type"] in ("model", "dataclass"):
            self._config = node.get("config")
            # With its real class, pydantic would take the class's serializer in place of this one.
            bare |= {"cls": object, "schema": self._body(node)}
        elif "schema" in node:
            bare["schema"] = self._own(node["schema"])
        if "serialization" not in node:
            return bare
        return bare | {"serialization": self._serialization(node, None)}

    def _body(self, node: Schema) -> Schema:
        if node.get("root_model"):
            self.names = ["root"]
            return self._rebuilt(node["schema"], "root")
        body: Schema = node["schema"]
        while "fields" not in body:
            body = body["schema"]
        fields = body["fields"]
        named = fields.items() if isinstance(fields, dict) else ((it["name"], it) for it in fields)
        self.names = [
            name
            for name, it in named
            if not it.get("serialization_exclude") and not it.get("init_only")
        ]
        return self._with_parts({"extras_schema": _ANY} | body, None, node.get("config"))

    def _has_a_say(self, node: Schema, seen: set[str], floats: bool = True) -> bool:
        """Whether the schema writes any value in another way than the value's type does."""
        kind = node["type"]
        if _serialization_of(node) or any(node.get(it) for it in _FIELD_SETTINGS):
            return True
        if kind == "definition-ref":
            if (ref := node["schema_ref"]) in seen:
                return False
            seen.add(ref)
            return self._has_a_say(self._definitions[ref], seen, floats)
        if "__pydantic_serializer__" in getattr(node.get("cls"), "__dict__", ()):
            return False  # it has a form of its own
        if kind == "computed-field" or (kind == "float" and floats):  # which writes 1 as 1.0
            return True
        if kind in _TIMES:  # which pydantic 2.13, given no type, writes as it does a timedelta
            return "ser_json_timedelta" in (self._config or ())
        floats = floats and kind not in ("union", "tagged-union")
        parts = _schemas_in([node.get(it) for it in (*_PARTS, "keys_schema")])
        return kind != "generator" and any(self._has_a_say(it, seen, floats) for it in parts)

    def _rebuilt(self, node: Schema, field: str | None, is_choice: bool = False) -> Schema:
        kind, values = node["type"], self._values
        if kind in _FIELDS or kind == "computed-field":
            return self._field(node, field)
        if kind in ("model-fields", "dataclass-args"):
            return self._with_parts(node, field)
        if own := _serialization_of(node):
            if own["type"] == "any":
                return self._rebuilt(_ANY, field)
            form = _ANY | {"serialization": self._serialization(node, field)}
            if "function" not in own or "is_field_serializer" in own or not _is_pydantics(own):
                return form
            # Most are for one type, and hand any other value back to pydantic.
            is_for_any = own["function"].__module__ == "pydantic.functional_validators"
            return _around(form, self._checked(field, takes_sets=is_for_any))
        if not self._has_a_say(node, set()):
            plain = core_schema.plain_serializer_function_ser_schema(
                partial(values.plain, field=field)
            )
            if is_choice:  # the original tells whether the value is of this choice
                return _around(node, lambda it, write: (write(it), values.plain(it, field))[1])
            return _ANY | {"serialization": plain}
        if kind == "definition-ref":
            ref = f"{node['schema_ref']} in {field} {is_choice}"
            if ref not in self._rebuilt_definitions:
                self._rebuilt_definitions[ref] = _ANY  # for now, as it may refer to itself
                target = self._rebuilt(self._definitions[node["schema_ref"]], field, is_choice)
                self._rebuilt_definitions[ref] = target | {"ref": ref}
            return {"type": "definition-ref", "schema_ref": ref}
        if kind in ("union", "tagged-union"):
            choices = [self._rebuilt(it, field, True) for it in _schemas_in(node["choices"])]
            union = {"type": "union", "choices": [*choices, self._rebuilt(_ANY, field)]}
            return _around(union, self._checked(field))
        if kind in _TYPES or kind == "dataclass":
            return _around(self._with_parts(node, field), self._guard(node, field, is_choice))
        if kind in ("default", "nullable") or kind.startswith("function-"):
            return _without(node, "ref") | {
                "schema": self._rebuilt(node["schema"], field, is_choice)
            }
        return _around(self._with_parts(node, field), self._checked(field))

    def _field(self, node: Schema, field: str | None) -> Schema:
        name = field or node.get("name") or node.get("property_name")
        rebuilt = self._with_parts(node, name)
        is_own = node["type"] == "model-field" or field is None
        if not is_own or "schema" not in node or not self._has_a_say(node["schema"], set()):
            return rebuilt

        def named(value: object, write: Callable[[object], Any]) -> Any:
            try:
                return write(value)
            except Exception as error:
                self._values.refuse(value, name, error)

        return rebuilt | {"schema": _around(rebuilt["schema"], named)}

    def _with_parts(self, node: Schema, field: str | None, config: Any = None) -> Schema:
        def rebuilt(part: Any, name: str | None) -> Any:
            if isinstance(part, list):
                return [rebuilt(it, name) for it in part]
            if _is_schema(part):
                return self._rebuilt(part, name)
            if isinstance(part, dict):
                return {key: rebuilt(it, name or key) for key, it in part.items()}
            return part

        if node["type"] == "typed-dict":
            node = {"extras_schema": _ANY} | node | {"extra_behavior": "allow"}
        elif (config or {}).get("extra_fields_behavior") != "allow":
            node = _without(node, "extras_schema")
        return _without(node, "ref") | {it: rebuilt(node[it], field) for it in _PARTS if it in node}

    def _serialization(self, node: Schema, field: str | None) -> Schema:
        """A serializer whose result, and whatever it hands back to pydantic, goes to `Values`."""
        own: Schema = node["serialization"]
        if "function" not in own:
            return own
        own = own | {"return_schema": self._rebuilt(own.get("return_schema", _ANY), field)}
        if own["type"] == "function-wrap" and field is not None:
            own["schema"] = self._rebuilt(
                own.get("schema") or _without(node, "serialization"), field
            )
        return own

    def _checked(self, field: str | None, takes_sets: bool = True) -> Callable[[Any, Any], Any]:
        def checked(value: object, write: Callable[[object], Any]) -> Any:
            if not takes_sets and isinstance(value, set | frozenset):
                return self._values.plain(value, field)
            self._values.refuse_iterators(value, field)
            data = write(value)
            if not takes_sets and isinstance(value, Mapping) and len(data) < len(value):
                self._values.refuse_keys(value, field)
            return data

        return checked

    def _guard(self, node: Schema, field: str | None, is_choice: bool) -> Callable[[Any, Any], Any]:
        """Lets pydantic write only a value of the declared type, and mends what it wrote."""
        kind, values = node["type"], self._values
        declared = _TYPES.get(kind) or node["cls"]
        is_fixed = declared is tuple and "variadic_item_index" not in node
        items = node.get("items_schema") or node.get("fields") or ()

        def guard(value: Any, write: Callable[[object], Any]) -> Any:
            fits = isinstance(value, declared) and not isinstance(value, bool)
            if not fits or (is_fixed and len(value) != len(items)):
                if is_choice and not (kind == "float" and isinstance(value, float)):
                    raise PydanticSerializationUnexpectedValue("another choice")
                return values.plain(value, field)
            data = write(value)
            if declared is dict and kind != "typed-dict" and len(data) != len(value):
                values.refuse_keys(value, field)
            if kind == "dataclass" and type(value) is not declared and isinstance(data, dict):
                added = (
                    it
                    for it in value.__dataclass_fields__
                    if it not in declared.__dataclass_fields__
                )
                data |= values.plain({it: getattr(value, it) for it in added}, field)
            return in_one_order(data) if kind in ("set", "frozenset") else data

        return guard


def _serialization_of(node: Schema) -> Schema | None:
    """The node's serializer, unless it is a model's own, which a subclass may have replaced."""
    own: Schema | None = node.get("serialization")
    decorators = getattr(node.get("cls"), "__dict__", {}).get("__pydantic_decorators__")
    of_model = [it.func for it in decorators.model_serializers.values()] if decorators else []
    return None if own and own.get("function") in of_model else own


def _is_pydantics(serialization: Schema) -> bool:
    return str(getattr(serialization["function"], "__module__", "")).startswith("pydantic.")


def _around(node: Any, function: Callable[[Any, Any], Any]) -> Schema:
    inner: Any = _without(node, "ref")
    wrap = core_schema.wrap_serializer_function_ser_schema(function, schema=inner)
    return _ANY | {"serialization": wrap}


def _is_schema(part: object) -> bool:
    return isinstance(part, dict) and isinstance(part.get("type"), str)


def _schemas_in(part: Any) -> Iterator[Schema]:
    if _is_schema(part):
        yield part
    elif isinstance(part, dict | list | tuple):
        for it in part.values() if isinstance(part, dict) else part:
            yield from _schemas_in(it)


def _without(node: Schema, *keys: str) -> Schema:
    return {key: it for key, it in node.items() if key not in keys}

"""Constraints on arguments (VAL). Values are only looked at, never converted (VAL-03)."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from agentic_ref._api.errors import ConstraintViolationException, refusal, worded
from agentic_ref._api.markers import Valid
from agentic_ref._planning.annotations import (
    Declared,
    alternatives,
    dealiased,
    evaluate,
    is_union,
    namespace_of_field,
)
from agentic_ref._planning.constraints import Inspection, Violation, inspections_of

_COLLECTIONS = (list, tuple, set, frozenset)


def validator_for(parameter: Declared) -> Callable[[object], None] | None:
    try:
        inspection = _inspection_of(parameter.annotation, descend=True)
    except NameError as error:
        remedy = "Define or import the name at the top level of the class's module, at run time"
        raise refusal(
            parameter.where, f"a field's annotation fails: {error}", "VAL-02", remedy
        ) from error
    if inspection is None:
        return None

    def validate(argument: object) -> None:
        if found := list(inspection(argument, parameter.name)):  # VAL-01
            problem = "; ".join(f"{path} breaks {constraint}" for path, constraint in found)
            remedy = "Pass a value that keeps it, or handle ConstraintViolationException"
            raise ConstraintViolationException(worded(parameter.where, problem, "VAL-01", remedy))

    return validate


def _inspection_of(annotation: Any, descend: bool) -> Inspection | None:
    """`None` when the annotation holds no constraint, so that most parameters cost nothing.

    A field's own `Valid` does not `descend`: the walk that reached the field goes on into it.
    """
    annotation = dealiased(annotation)
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        parts = [_inspection_of(arguments[0], descend), *inspections_of(arguments[1:])]
        if descend and any(item is Valid or isinstance(item, Valid) for item in arguments[1:]):
            for cls in alternatives(arguments[0]):
                _fields_of(cls)  # read now, so that a fault shows at `deploy`
            parts.append(_inspect_fields)
        return _all_of(parts)
    if is_union(annotation):
        return _any_member_of(arguments, descend)
    if isinstance(origin, type) and arguments:
        return _items_of(origin, [_inspection_of(it, descend) for it in arguments if it is not ...])
    return None


def _all_of(inspections: list[Inspection | None]) -> Inspection | None:
    parts = [part for part in inspections if part is not None]
    if not parts:
        return None
    return lambda value, path: (found for part in parts for found in part(value, path))


def _any_member_of(members: tuple[Any, ...], descend: bool) -> Inspection | None:
    options = [(_classes_of(member), _inspection_of(member, descend)) for member in members]
    if not any(inspection for _, inspection in options):
        return None

    def inspect(value: object, path: str) -> list[Violation]:
        fitting = [it for it in options if set(it[0]) & set(type(value).__mro__)]
        verdicts = [
            list(inspection(value, path)) if inspection else []
            for _, inspection in fitting or options
        ]
        # A value of no member's exact kind, an int for a float, still answers to the constraints.
        return min(verdicts, key=len) if fitting else max(verdicts, key=len)

    return inspect


def _classes_of(annotation: Any) -> list[object]:
    return [get_origin(member) or member for member in alternatives(annotation)]


def _items_of(origin: type, inspections: list[Inspection | None]) -> Inspection | None:
    if not any(inspections):
        return None

    def inspect(value: object, path: str) -> Iterator[Violation]:
        for index, (item_path, item) in enumerate(_items(value, path)):
            inspection = inspections[min(index, len(inspections) - 1) if origin is tuple else -1]
            yield from inspection(item, item_path) if inspection else ()
        if isinstance(value, Mapping) and len(inspections) == 2 and inspections[0]:
            for key in value:
                yield from inspections[0](key, f"a key of {path}")

    return inspect


def _items(value: object, path: str) -> Iterator[tuple[str, object]]:
    if isinstance(value, Mapping):
        yield from ((f"{path}[{key!r}]", item) for key, item in value.items())
    elif isinstance(value, _COLLECTIONS):
        yield from ((f"{path}[{index}]", item) for index, item in enumerate(value))


def _inspect_fields(root: object, path: str) -> Iterator[Violation]:
    """VAL-02. Each object is visited once, since objects may refer to each other."""
    pending, seen = [(path, root)], {}
    while pending:
        path, value = pending.pop()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        pending += _items(value, path)
        for name, inspection in _fields_of(type(value)):  # type: ignore[arg-type]
            field, field_path = getattr(value, name, None), f"{path}.{name}"
            yield from inspection(field, field_path) if inspection else ()
            pending.append((field_path, field))


@lru_cache(1024)
def _fields_of(cls: Any) -> tuple[tuple[str, Inspection | None], ...]:
    annotations: dict[str, Any] = {}
    if isinstance(cls, type) and issubclass(cls, BaseModel):
        annotations = {name: Annotated[it.annotation, it] for name, it in cls.model_fields.items()}
    elif isinstance(cls, type) and dataclasses.is_dataclass(cls):
        for field in dataclasses.fields(cls):
            hint = evaluate(field.type, namespace_of_field(cls, field.name))
            is_pydantic = isinstance(field.default, FieldInfo)
            annotations[field.name] = Annotated[hint, field.default] if is_pydantic else hint
    return tuple((name, _inspection_of(it, descend=False)) for name, it in annotations.items())

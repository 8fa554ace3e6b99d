"""The model of validation."""

import operator
import re
from collections.abc import Mapping
from typing import Any

from agentic_tck._cases import sizes
from agentic_tck._cases.family import require
from agentic_tck._cases.workflows.form import Constraint, Field, Parameter, Slot
from agentic_tck._cases.workflows.world import Thing, World, literal

_NUMERIC = {
    **{name: getattr(operator, name) for name in ("gt", "ge", "lt", "le")},
    "multiple_of": lambda value, limit: value % limit == 0,
}


def broken_rule(
    parameter: Parameter, value: Thing, world: World, objects: Mapping[str, Thing]
) -> str | None:
    """The rule by which this argument is a violation, if it is one."""
    plain = [it for it in parameter.constraints if it.kind != "valid"]
    if not all([_keeps(it, value) for it in plain]):  # noqa: C419 (each must be decided)
        return "VAL-01"
    if len(plain) < len(parameter.constraints) and not _is_valid(value, world, objects):
        return "VAL-02"
    return None


def _is_valid(value: Thing, world: World, objects: Mapping[str, Thing]) -> bool:
    is_valid, level = True, {value}
    for _ in range(sizes.LEVELS):
        inner: set[Thing] = set()
        for record in level:
            require(world.record_kind(record.type), "`Valid` on what is no model or dataclass")
            for name, field in world.fields_of(record.type).items():
                require(name in record.slots, f"no value for the field {name}")
                held = _held(field, record.slots[name], world, objects)
                if held:
                    is_valid &= all([_keeps(it, held) for it in field.of.constraints])  # noqa: C419
                inner.update(objects[it] for it in record.slots[name].objects)
        level = {it for it in inner if world.record_kind(it.type)}
        if not level:
            break
    require(not level, "too many levels, or a cycle")
    return is_valid


def _held(field: Field, slot: Slot, world: World, objects: Mapping[str, Thing]) -> Thing | None:
    """What the field's own constraints apply to. Whether types are checked is left open."""
    require(len(slot.objects) <= sizes.ITEMS, "too many items")
    for label in slot.objects:
        require(label in objects and world.is_a(objects[label].type, field.of.type), "a misfit")
    if field.holder != "itself":
        require(slot.literal is None, "a literal in place of a holder")
        return literal((0,) * (len(slot.objects) if field.holder != "lists-in-map" else 1))
    if slot.objects:
        return objects[slot.objects[0]]
    value = literal(slot.literal)
    require(field.of.optional if slot.literal is None else value.type == field.of.type, "a misfit")
    return None if slot.literal is None else value


def _keeps(constraint: Constraint, value: Thing) -> bool:
    kind = constraint.kind
    limit: Any = constraint.limit
    held: Any = value.literal
    if kind == "not_labelled":
        return bool((value.label or "") != limit)
    require(value.identity_rule is None and held is not None, "the constraint needs a literal")
    if kind in _NUMERIC:
        require(type(held) in (int, float) and type(limit) in (int, float), "no number")
        require(kind != "multiple_of" or limit, "a multiple of nothing")
        return bool(_NUMERIC[kind](held, limit))
    if kind == "differs":
        return bool(held != limit)
    if kind == "pattern":
        # Anchored, since Java matches the whole text and pydantic any part of it.
        is_anchored = isinstance(limit, str) and limit[:1] + limit[-1:] == "^$"
        require(is_anchored and isinstance(held, str) and "\n" not in held, "no anchored pattern")
        return bool(re.fullmatch(limit, held))
    require(isinstance(held, str | tuple) and type(limit) is int and kind != "valid", "no length")
    return bool(len(held) >= limit if kind == "min_length" else len(held) <= limit)

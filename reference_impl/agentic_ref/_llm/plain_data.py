"""Copying a value into the types of JSON: all of it or none, and leaving it as it was."""

import copy
import dataclasses
import math
import sys
from array import array
from collections import UserString, deque
from collections.abc import (
    ItemsView,
    Iterable,
    Iterator,
    KeysView,
    Mapping,
    Sequence,
    Set,
    ValuesView,
)
from contextvars import ContextVar
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from typing import Any

from pydantic import BaseModel
from pydantic_core import SchemaSerializer, core_schema

from agentic_ref._llm.model_forms import ModelForm, in_one_order

_MOST_LEVELS = 255
_LONGEST_RANGE = 1_000_000
_STEPS_SHOWN = 70
_AS_THEY_ARE = frozenset({str, int, bool, type(None)})
_SCALARS = SchemaSerializer(core_schema.any_schema())
_PASS_DATA = "Pass plain data, a dataclass or a pydantic model that does not hold itself"


class Unwritable(Exception):
    """What is wrong with a value, and the way to it. It never quotes the value."""

    def __init__(self, value: object, problem: str, remedy: str = _PASS_DATA) -> None:
        self.problem, self.remedy = f"a {type(value).__name__} here {problem}", remedy
        self.steps: list[str] = []  # innermost first

    def under(self, step: str) -> "Unwritable":
        self.steps.append(step)
        return self

    @property
    def path(self) -> str:
        rest = "..." if len(self.steps) > _STEPS_SHOWN else ""
        return "".join(self.steps[::-1][:_STEPS_SHOWN]) + rest


def plain_data(value: object) -> Any:
    return value if type(value) in _AS_THEY_ARE else _Walk(set(), _SCALARS).plain(value)


class _Walk:
    """The way through a parameter, or through the fields of one model in it."""

    __slots__ = ("_holders", "_scalars", "fault")

    def __init__(self, holders: set[int], scalars: SchemaSerializer) -> None:
        self._holders, self._scalars = holders, scalars
        self.fault: tuple[Unwritable, object, str | None] | None = None

    def plain(self, value: Any) -> Any:
        kind = type(value)
        if kind in _AS_THEY_ARE:
            return value
        if kind is float:
            return value if math.isfinite(value) else None  # PH-14
        holders, identity = self._holders, id(value)
        if identity in holders:
            raise Unwritable(value, "holds itself")
        if len(holders) >= _MOST_LEVELS:
            raise Unwritable(value, "is nested too deeply")
        holders.add(identity)
        try:
            if kind is list or kind is tuple:
                return self._array(value)
            return self._object(value.items(), value) if kind is dict else self._other(value)
        except Unwritable:
            raise
        except RecursionError:
            raise Unwritable(value, "is nested too deeply") from None
        except Exception as error:
            raise _failed(value, error) from None
        finally:
            holders.remove(identity)

    def _other(self, value: Any) -> Any:
        if isinstance(value, type):
            raise Unwritable(value, "has no JSON form")
        if isinstance(value, Enum):
            return self.plain(value.value)
        if isinstance(value, BaseException):
            return self._exception(value)
        if isinstance(value, BaseModel):
            return self._model(value, _form_of(value.__class__))
        if dataclasses.is_dataclass(value):
            return self._dataclass(value)
        if (simpler := _simplified(value)) is not value:
            return self.plain(simpler)
        if isinstance(value, str | bytes | bytearray):
            return self._scalars.to_python(value, mode="json")
        if isinstance(value, Mapping):
            return self._object(value.items(), value)
        if isinstance(value, Iterator):
            raise _used_up(value)
        if isinstance(value, range) and value[_LONGEST_RANGE:]:
            raise Unwritable(value, "is too large to write")
        if isinstance(value, _class_in("sqlalchemy.engine", "Row")):
            return self._object(zip(value._fields, value, strict=True), value)
        if isinstance(value, Sequence | ValuesView | KeysView | ItemsView):
            return self._array(value)
        if isinstance(value, Set):
            return in_one_order(self._array(value))
        data = self._scalars.to_python(value, mode="json", fallback=_refuse)
        return self.plain(data) if type(data) is float else data

    def _array(self, items: Iterable[object]) -> list[Any]:
        data: list[Any] = []
        try:
            for item in items:
                data.append(item if type(item) in _AS_THEY_ARE else self.plain(item))
        except Unwritable as fault:
            fault.under(f"[{len(data)}]")
            raise
        return data

    def _object(self, items: Iterable[tuple[Any, Any]], holder: object) -> dict[str, Any]:
        data: dict[str, Any] = {}
        for key, item in items:
            name = key if type(key) is str else self._name(key)
            if name in data:
                raise _colliding(holder)
            try:
                data[name] = self.plain(item)
            except Unwritable as fault:
                fault.under(_step_to(name, len(data)))
                raise
        return data

    def _name(self, key: object) -> str:
        try:
            [name] = self._scalars.to_python({_simplified(key): None}, mode="json")
        except Exception:
            raise Unwritable(key, "cannot be a key", "Use keys that are strings") from None
        return str(name)

    def _exception(self, error: BaseException) -> dict[str, Any]:
        fields: Any = self._dataclass(error) if dataclasses.is_dataclass(error) else {}
        if isinstance(error, BaseExceptionGroup):
            fields |= self._object([("exceptions", error.exceptions)], error)
        heading = {}
        for name, text in ("type", type(error).__name__), ("message", str(error)):
            while fields.get(name, text) != text:  # a field keeps its own name
                name = f"_{name}"
            heading[name] = text
        return heading | dict(fields)

    def _dataclass(self, record: Any) -> Any:
        kind: Any = type(record)
        names = [field.name for field in dataclasses.fields(record)]
        if "__pydantic_serializer__" not in vars(kind):
            declarer = next((it for it in kind.__mro__ if "__pydantic_fields__" in vars(it)), None)
            if declarer is None:
                return {name: self._field(record, name) for name in names}
            data = self._model(record, _form_of(declarer))
            added = [name for name in names if name not in vars(declarer)["__pydantic_fields__"]]
            return data | {name: self._field(record, name) for name in added} if added else data
        return self._model(record, _form_of(kind))

    def _field(self, record: object, name: str) -> Any:
        value = _read(record, name)
        try:
            return self.plain(value)
        except Unwritable as fault:
            fault.under(f".{name}")
            raise

    def _model(self, model: Any, form: ModelForm) -> Any:
        fields = {name: _read(model, name) for name in form.names}  # loads what has expired
        if isinstance(model, BaseModel):
            held = vars(model)
            if "_sa_instance_state" in held or not fields.keys() <= held.keys():
                # pydantic writes what __dict__ holds, in the order in which a row was loaded.
                model, held = copy.copy(model), fields | held
                object.__setattr__(model, "__dict__", held)
        inner = _Walk(self._holders, form.scalars)
        token = _WALK.set(inner)
        try:
            data = form.written(model)
        except Exception:
            if inner.fault is None:
                raise
        finally:
            _WALK.reset(token)
        if kept := inner.fault:
            fault, value, field = kept
            held = fields | (getattr(model, "__pydantic_extra__", None) or {})
            for name in [field] if field else held:
                if (way := _way_to(value, held.get(name), set())) is not None:
                    raise fault.under(f".{name}{way}")
            raise fault.under(f".{field}") if field else fault
        return data


_WALK: ContextVar[_Walk] = ContextVar("walk")


class _Fields:
    """What a model's form calls for the values in its fields."""

    def plain(self, value: object, field: str | None) -> Any:
        walk = _WALK.get()
        if walk.fault:
            raise walk.fault[0]
        try:
            return walk.plain(value)
        except Unwritable as fault:
            raise _kept(fault, value, field) from None

    def refuse_iterators(self, value: object, field: str | None) -> None:
        try:
            _refuse_iterators(value, set())
        except Unwritable as fault:
            raise _kept(fault, value, field) from None

    def refuse_keys(self, value: object, field: str | None) -> None:
        raise _kept(_colliding(value), value, field)

    def refuse(self, value: object, field: str | None, error: Exception) -> None:
        raise _kept(_failed(value, error), value, field)


def _kept(fault: Unwritable, value: object, field: str | None) -> Unwritable:
    """Keeps the first fault aside, as pydantic rewords or swallows what a serializer raises."""
    walk = _WALK.get()
    walk.fault = walk.fault or (fault, value, field)
    return fault


@lru_cache(maxsize=512)
def _form_of(kind: type) -> ModelForm:
    return ModelForm(kind, _Fields())


def _read(record: object, name: str) -> object:
    try:
        return getattr(record, name)
    except Exception as error:
        problem = f"has no value for this field ({type(error).__name__})"
        remedy = "Set the field, or load the row while its session is open"
        raise Unwritable(record, problem, remedy).under(f".{name}") from None


def _simplified(value: Any) -> Any:
    """A value of a type that pydantic does not know, in types that it does."""
    if isinstance(value, Fraction | UserString):
        return str(value)
    if isinstance(value, array | memoryview):
        return value.tolist()
    if isinstance(value, _class_in("numpy", "generic") | _class_in("numpy", "ndarray")):
        if value.dtype.names and not value.ndim:
            return {name: value[name] for name in value.dtype.names}
        # tolist() would drop the names of columns and the unit of a time, and keep a long double.
        if value.dtype.names or value.dtype.char in "MmgG":
            return list(value) if value.ndim else str(value)
        return value.tolist()
    return value


class _Absent:
    """Stands for a class of a library that is not loaded, and so has no instances."""


def _class_in(module: str, name: str) -> Any:
    return getattr(sys.modules.get(module), name, _Absent)


def _step_to(key: object, position: int) -> str:
    """A key that is no short name, such as an address, is content, and is not shown."""
    is_name = isinstance(key, str) and key.isidentifier() and len(key) <= 30
    return f"[{key!r}]" if is_name else f"[entry {position}]"


def _parts(value: Any, seen: set[int]) -> list[tuple[str, object]]:
    """What a value holds, with the step to each; nothing if it was seen before."""
    if type(value) in _AS_THEY_ARE or isinstance(value, type) or id(value) in seen:
        return []
    seen.add(id(value))
    if isinstance(value, Mapping):
        return [(_step_to(key, at), it) for at, (key, it) in enumerate(value.items())]
    if isinstance(value, list | tuple | set | frozenset | deque):
        return [(f"[{at}]", it) for at, it in enumerate(value)]
    if isinstance(value, BaseModel):
        held = vars(value) | (value.model_extra or {})
    elif dataclasses.is_dataclass(value):
        held = {it.name: getattr(value, it.name, None) for it in dataclasses.fields(value)}
    else:
        return []
    declared = getattr(type(value), "__pydantic_fields__", {})
    excluded = {name for name, it in declared.items() if it.exclude}
    return [(f".{name}", it) for name, it in held.items() if name not in excluded]


def _way_to(target: object, holder: object, seen: set[int]) -> str | None:
    if holder is target:
        return ""
    for step, part in _parts(holder, seen):
        if (way := _way_to(target, part, seen)) is not None:
            return step + way
    return None


def _refuse_iterators(value: object, seen: set[int]) -> None:
    if isinstance(value, Iterator):
        raise _used_up(value)
    for step, part in _parts(value, seen):
        try:
            _refuse_iterators(part, seen)
        except Unwritable as fault:
            fault.under(step)
            raise


def _refuse(value: object) -> None:
    raise Unwritable(value, "has no JSON form")


def _failed(value: object, error: Exception) -> Unwritable:
    return Unwritable(value, f"has no JSON form ({type(error).__name__})")


def _used_up(iterator: object) -> Unwritable:
    return Unwritable(iterator, "would be used up by writing it", "Pass a list of its items")


def _colliding(mapping: object) -> Unwritable:
    return Unwritable(mapping, "has two keys that are written alike", "Use keys that are strings")

"""When a value matches an annotation (RES-13 to RES-15)."""

import types
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar, get_args, get_origin, is_typeddict

from agentic_ref._api.errors import refusal
from agentic_ref._planning.annotations import EMPTY, Declared, alternatives

T = TypeVar("T")

_CLASSES_REMEMBERED = 1024


@dataclass(frozen=True, eq=False, slots=True)
class Wanted:
    """An annotation, ready for `isinstance(value, wanted.classes)`."""

    types: tuple[Any, ...]
    classes: tuple[type, ...]

    def __str__(self) -> str:
        return " | ".join(t.__name__ if isinstance(t, type) else str(t) for t in self.types)

    def may_match(self, cls: type) -> bool:
        """False when no instance of `cls` can match. A protocol may look at the instance."""
        return any(_is_protocol(wanted) or issubclass(cls, wanted) for wanted in self.classes)

    def matches_instances_of(self, cls: type) -> bool:
        return any(_is_subclass(cls, wanted) for wanted in self.classes)

    def rules_out(self, declared: Any, cls: type) -> bool:
        """Whether a `cls` from a phase that declares this return type is of no use (RES-14)."""
        offered = [t for t in alternatives(declared) if _is_subclass(cls, _class_of(t))]
        asked = [t for t in self.types if _is_subclass(cls, _class_of(t))]
        return bool(offered and asked) and all(
            _hold_other_things(a, b) for a in asked for b in offered
        )


def wanted_by(parameter: Declared) -> Wanted:
    written = () if parameter.annotation is EMPTY else alternatives(parameter.annotation)
    members = [member for member in written if member is not types.NoneType]
    usable = tuple(member for member in members if isinstance(_class_of(member), type))
    if len(usable) < len(members) and parameter.default is EMPTY:
        problem = f"no value is an instance of {parameter.annotation}"
        raise refusal(parameter.where, problem, "DEP-11", "Annotate it with a class")
    return Wanted(usable, tuple(_checkable(_class_of(member)) for member in usable))


def by_class(
    items: Iterable[T], keep: Callable[[T, type], bool]
) -> Callable[[type], tuple[T, ...]]:
    """A look-up of the items that concern a class, in a time that the others don't add to."""
    everything = tuple(items)

    @lru_cache(_CLASSES_REMEMBERED)
    def concerning(cls: type) -> tuple[T, ...]:
        return tuple(item for item in everything if keep(item, cls))

    return concerning


def _class_of(annotation: Any) -> Any:
    return dict if is_typeddict(annotation) else get_origin(annotation) or annotation


def _is_protocol(cls: type) -> bool:
    return getattr(cls, "_is_protocol", False)


def _is_subclass(cls: type, base: Any) -> bool:
    try:
        return base in cls.__mro__ or issubclass(cls, base)
    except TypeError:  # not a class, or a protocol that only inheritance can answer for
        return False


class _Heirs(type):
    """Stands in for a protocol that refuses `isinstance`, and accepts what inherits from it."""

    protocol: type

    def __instancecheck__(cls, value: object) -> bool:
        return cls.protocol in value.__class__.__mro__

    def __subclasscheck__(cls, other: type) -> bool:
        return cls.protocol in other.__mro__


def _checkable(cls: type) -> type:
    if _is_protocol(cls) and not getattr(cls, "_is_runtime_protocol", False):
        return _Heirs(cls.__name__, (), {"protocol": cls})
    return cls


def _unrelated(asked: Any, offered: Any) -> bool:
    one, other = _class_of(asked), _class_of(offered)
    if not (isinstance(one, type) and isinstance(other, type)):
        return False
    is_kin = _is_subclass(one, other) or _is_subclass(other, one) or _is_protocol(one)
    return not is_kin or _hold_other_things(asked, offered)


def _hold_other_things(asked: Any, offered: Any) -> bool:
    if is_typeddict(asked) and is_typeddict(offered):
        return not asked.__required_keys__ <= offered.__required_keys__
    return len(get_args(asked)) == len(get_args(offered)) and any(
        all(_unrelated(a, b) for a in alternatives(left) for b in alternatives(right))
        for left, right in zip(get_args(asked), get_args(offered), strict=True)
    )

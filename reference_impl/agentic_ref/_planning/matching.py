"""When a value matches an annotation (RES-13 to RES-15), and a look-up of matches by class."""

from abc import get_cache_token
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Generic, TypeVar

from agentic_ref._api.errors import refusal
from agentic_ref._planning.annotations import EMPTY, Declared
from agentic_ref._planning.generics import CLASSES_REMEMBERED, hint_of, stated_type
from agentic_ref._planning.hints import NONE, Form, Hint, Hints, at_any_depth, say_nothing, spelt
from agentic_ref._planning.subtyping import (
    FILE_CLASSES,
    arguments_fit,
    fits,
    hold_other_things,
    is_protocol,
    is_subclass,
    looks_at_instances,
    may_overlap,
)

T = TypeVar("T")


@dataclass(frozen=True, eq=False, slots=True)
class Wanted:
    """An annotation, ready for `isinstance(value, wanted.classes)`."""

    types: Hints
    classes: tuple[type, ...]
    """A test for each of the `types`; or none at all, if only a bean with a name will do."""

    def __str__(self) -> str:
        return spelt(self.types)

    def may_match(self, cls: type) -> bool:
        """False when no instance of `cls` can match. A protocol may look at the instance."""
        return any(looks_at_instances(it.cls) or is_subclass(cls, it.cls) for it in self.types)

    def matches_instances_of(self, offered: Hint) -> bool:
        return any(
            offered == asked
            if asked.form is Form.LITERAL
            else is_subclass(offered.cls, asked.cls) and arguments_fit(offered, asked)
            for asked in self.types
        )

    def may_be_among(self, declared: Hints) -> bool:
        """Whether a value that is declared so could match."""
        pairs = ((offered, asked) for offered in declared for asked in self.types)
        return bool(self.classes) and any(may_overlap(*pair) for pair in pairs)

    def rules_out(self, declared: Hints, cls: type) -> bool:
        """Whether a `cls` from a phase that declares this return type is of no use (RES-14)."""
        offered = [it for it in declared if is_subclass(cls, it.cls)]
        asked = [it for it in self.types if is_subclass(cls, it.cls)]
        return bool(offered and asked) and all(
            hold_other_things(one, other) for one in offered for other in asked
        )


def wanted_by(parameter: Declared) -> Wanted:
    is_classless = any(it.form in (Form.NO_CLASS, Form.LITERAL) for it in parameter.hints)
    if (is_classless or not parameter.hints) and parameter.default is EMPTY:
        problem = f"no value is an instance of {spelt(parameter.hints)}"
        raise refusal(parameter.where, problem, "DEP-11", "Annotate it with a class")
    types = tuple(
        replace(it, arguments=()) if it.arguments and say_nothing(it.arguments) else it
        for it in parameter.hints
        if it.form is not Form.NO_CLASS and it not in NONE
    )
    return Wanted(types, tuple(map(_test_for, types)))


def is_nominal(cls: type) -> bool:
    """Whether only its heirs match it, so that it is in the MRO of every class that does."""
    if is_protocol(cls):
        return not looks_at_instances(cls)
    return type(cls).__subclasscheck__ is type.__subclasscheck__ and cls not in FILE_CLASSES


class ClassIndex(Generic[T]):
    """Items that each want something, filed so that a class finds its own through its MRO."""

    def __init__(self, items: Iterable[T], wanted_by: Callable[[T], Wanted] | None = None) -> None:
        self._items = tuple(items)
        self._places: dict[type, list[int]] = {}
        self.may_change = wanted_by is None
        """Whether `ABC.register` could change what matches."""
        for place, item in enumerate(self._items):
            types = wanted_by(item).types if wanted_by else (Hint(object),)
            self.may_change |= not all(is_nominal(it.cls) for it in at_any_depth(types))
            for hint in types:
                key = hint.cls if is_nominal(hint.cls) else object  # which every class looks at
                self._places.setdefault(key, []).append(place)

    def near(self, cls: type) -> list[T]:
        """Those that an instance might match, in the order given."""
        places = {place for base in cls.__mro__ for place in self._places.get(base, ())}
        return [self._items[place] for place in sorted(places)]


def by_class(
    items: ClassIndex[T] | Iterable[T], keep: Callable[[T, type], bool]
) -> Callable[[type], tuple[T, ...]]:
    """A look-up of the items that concern a class, in a time that the others don't add to."""
    index = items if isinstance(items, ClassIndex) else ClassIndex(items)

    @lru_cache(CLASSES_REMEMBERED)
    def concerning(cls: type, abc_registrations: object = None) -> tuple[T, ...]:
        return tuple(item for item in index.near(cls) if keep(item, cls))

    return (lambda cls: concerning(cls, get_cache_token())) if index.may_change else concerning


class _Test(type):
    """Stands in for a type that `isinstance` can't check."""

    accepts: Callable[[Any], bool]

    def __instancecheck__(cls, value: object) -> bool:
        return cls.accepts(value)


def _test(hint: Hint, accepts: Callable[[Any], bool]) -> type:
    return _Test(str(hint), (), {"accepts": accepts})


def _test_for(hint: Hint) -> type:
    cls = hint.cls
    if hint.form is Form.LITERAL:
        return _test(hint, lambda value: type(value) is cls and value == hint.detail)
    if hint.arguments and hint.form is not Form.TYPED_DICT:
        return _test_with_arguments(hint)
    if (is_protocol(cls) and not looks_at_instances(cls)) or cls in FILE_CLASSES:  # RES-15
        return _test(hint, lambda value: is_subclass(value.__class__, cls))
    return cls


def _test_with_arguments(asked: Hint) -> type:
    bare, takes_classes = _test_for(Hint(asked.cls)), asked.cls is type

    @lru_cache(CLASSES_REMEMBERED)
    def has_right_arguments(stated: Any, abc_registrations: object) -> bool:
        if takes_classes:
            return fits((hint_of(stated),), asked.arguments[0])
        return arguments_fit(hint_of(stated), asked)

    def accepts(value: object) -> bool:
        if not isinstance(value, bare):
            return False
        stated = value if takes_classes else stated_type(value)
        try:
            return has_right_arguments(stated, get_cache_token())
        except TypeError:  # metadata may have no hash
            return has_right_arguments.__wrapped__(stated, None)

    return _test(asked, accepts)

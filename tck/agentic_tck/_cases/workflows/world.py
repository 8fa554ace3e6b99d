"""The classes and objects of a case, as the model of the rules sees them."""

import builtins
import types
from asyncio import CancelledError
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from agentic_tck._cases.family import Undecided, require
from agentic_tck._cases.workflows.form import (
    EVENTS,
    FACADE,
    Agent,
    Class,
    Constant,
    Field,
    Slot,
    WorkflowCase,
)

ENGINE_ERRORS = ("LLMException", "ResolutionException", "ConstraintViolationException")
LITERALS = ("bool", "int", "float", "str", "list")
SHAPES = ("tuple", "list", "dict", "set", "GeneratorType", "FunctionType", "type")
"""Built-in types of which a case can make an object."""
ERRORS = (
    *("ValueError", "TypeError", "LookupError", "KeyError", "IndexError", "AttributeError"),
    *("AssertionError", "RuntimeError", "RecursionError", "NotImplementedError", "MemoryError"),
    *("OSError", "TimeoutError", "ArithmeticError", "ZeroDivisionError", "NameError"),
    *("StopIteration", "StopAsyncIteration", "Warning", "ExceptionGroup"),
)
INTERRUPTIONS = (
    *("KeyboardInterrupt", "SystemExit", "GeneratorExit", "CancelledError", "BaseExceptionGroup"),
)
BUILT_IN: dict[str, type] = {
    **{
        name: getattr(builtins, name, None) or getattr(types, name) for name in (*LITERALS, *SHAPES)
    },
    **{name: getattr(builtins, name, CancelledError) for name in (*ERRORS, *INTERRUPTIONS)},
    **{name: type(name, (), {}) for name in ("Value", "Result", FACADE, EVENTS)},
    **{name: type(name, (Exception,), {}) for name in ENGINE_ERRORS},
    **{cls.__name__: cls for cls in (object, BaseException, Exception)},
}
_NAMES = {cls: name for name, cls in BUILT_IN.items()}

Resolved = tuple["Thing", str]
"""An argument, and the rule that chose it."""


@dataclass(eq=False)
class Thing:
    """An object, or with no `identity_rule` a literal."""

    type: str
    label: str | None = None
    identity_rule: str | None = None
    literal: Constant = None
    owner: int | None = None
    slots: dict[str, Slot] = field(default_factory=dict)
    holds: tuple[Resolved, ...] = ()


def literal(value: Constant) -> Thing:
    return Thing("list" if isinstance(value, tuple) else type(value).__name__, literal=value)


@lru_cache(64)
def _lineages(classes: tuple[tuple[str, tuple[str, ...]], ...]) -> dict[str, tuple[str, ...]]:
    """For each class, itself and its ancestors, the nearest first."""
    found = dict(_lineages(())) if classes else {}
    found = found or {name: _names(cls) for name, cls in BUILT_IN.items()}
    bases_of = dict(classes)

    def made(name: str, known: dict[str, type]) -> type:
        if name not in known:
            known[name] = type(name, tuple(made(it, known) for it in bases_of[name]), {})
        return known[name]

    for name, bases in classes:
        is_sound = name.isidentifier() and name not in found and found.keys() >= set(bases)
        require(is_sound, f"the class {name} is malformed")
        if len(bases) < 2:
            found[name] = (name, *found[bases[0] if bases else "object"])
            continue
        try:
            found[name] = _names(made(name, dict(BUILT_IN)))  # Python's own linearisation
        except TypeError as error:
            raise Undecided(str(error)) from error
    return found


def _names(cls: type) -> tuple[str, ...]:
    return tuple(_NAMES.get(it, it.__name__) for it in cls.__mro__)


class World:
    def __init__(self, case: WorkflowCase) -> None:
        self.case = case
        everything: tuple[Class | Agent, ...] = (*case.classes, *case.agents)
        self.declared = {it.name: it for it in everything}
        self._lineages = _lineages(tuple((it.name, it.bases) for it in everything))
        self._turns = {name: turn for turn, name in enumerate(self.declared)}
        self.places = {it.label: place for place, it in enumerate(case.objects)}
        self._virtual = {it.name: it.virtual_bases for it in case.classes if it.virtual_bases}
        self._types: dict[str, frozenset[str]] = {}
        self._ancestries: dict[str, tuple[Class | Agent, ...]] = {}
        self._records = {it.name: it.record for it in case.classes if it.record}
        self._traits = {trait for it in everything for trait in it.traits}

    def comes_after(self, name: str, *others: str) -> bool:
        """Whether one of the others is not defined before this class."""
        return any(self._turns.get(it, -1) >= self._turns[name] for it in others)

    def knows(self, name: str) -> bool:
        return name in self._lineages

    def lineage(self, name: str | None) -> tuple[str, ...]:
        if name not in self._lineages:
            raise Undecided(f"there is no class {name}")
        return self._lineages[name or ""]

    def ancestry(self, name: str) -> tuple[Class | Agent, ...]:
        """The part of the lineage that the case declares."""
        if name not in self._ancestries:
            found = [self.declared[it] for it in self.lineage(name) if it in self.declared]
            self._ancestries[name] = tuple(found)
        return self._ancestries[name]

    def is_a(self, name: str, *wanted: str) -> bool:
        return not (self._types.get(name) or self.types_of(name)).isdisjoint(wanted)

    def is_plainly_a(self, name: str, *wanted: str) -> bool:
        """Whether it shows that it may be, whichever of its classes an annotation names."""
        narrower = self.types_of(name).difference(*map(self.types_of, wanted))
        return all(self.is_a(cls, *wanted) for cls in narrower)

    def types_of(self, name: str) -> frozenset[str]:
        if name not in self._types:
            lineage = frozenset(self._lineages.get(name, ()))
            virtual = [bases for cls, bases in self._virtual.items() if cls in lineage]
            self._types[name] = lineage.union(*virtual)
        return self._types[name]

    def constructor_of(self, name: str) -> Class | Agent | None:
        """The nearest class with a constructor. One with callbacks has one, or inherits it."""
        for cls in self.ancestry(name):
            if cls.name in self._constructing:
                return cls
        return None

    @cached_property
    def _constructing(self) -> set[str]:
        names: set[str] = set()
        for name, cls in self.declared.items():
            if cls.needs or (cls.has_callbacks and names.isdisjoint(self.lineage(name))):
                names.add(name)
        return names

    def record_kind(self, name: str) -> str | None:
        return next(filter(None, map(self._records.get, self.lineage(name))), None)

    def fields_of(self, name: str) -> dict[str, Field]:
        return {it.name: it for cls in reversed(self._classes_of(name)) for it in cls.fields}

    def has_trait(self, name: str, *traits: str) -> bool:
        ancestry = self.ancestry(name)
        if self._traits.isdisjoint(traits):
            return False
        return any(trait in traits for cls in ancestry for trait in cls.traits)

    def is_deceptive(self, name: str) -> bool:
        looks_false = any(it.falsy or it.looks_failed for it in self._classes_of(name))
        return looks_false or self.has_trait(name, "empty", "untestable", "equal", "unhashable")

    def can_be_made(self, name: str) -> bool:
        """Whether the program can make one with no more said."""
        is_value = self.is_a(name, "Value") and not self.record_kind(name)
        return is_value or name in SHAPES or self.can_be_raised(name)

    def can_be_raised(self, name: str) -> bool:
        # No rule describes the constructors of the other two.
        return self.is_a(name, "BaseException") and not self.is_a(name, *ENGINE_ERRORS[1:])

    def _classes_of(self, name: str) -> list[Class]:
        return [it for it in self.ancestry(name) if isinstance(it, Class)]

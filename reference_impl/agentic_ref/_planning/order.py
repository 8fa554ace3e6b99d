"""Which methods are an agent's phases, and in what order they run (FLOW)."""

import functools
import inspect
from dataclasses import dataclass
from types import FunctionType, MethodType
from typing import Any, get_args

from agentic_ref._api.decorators import Mark, mark_named, marks_of
from agentic_ref._api.errors import refusal
from agentic_ref._planning.annotations import (
    Declared,
    declared_type,
    method_parameters,
    place_of,
    return_type,
)
from agentic_ref._planning.generics import hint_of, places_in
from agentic_ref._planning.hiding import DESCRIPTORS, hidden_in
from agentic_ref._planning.hints import Hints
from agentic_ref._planning.plan import Function, PhaseKind
from agentic_ref._planning.reading import Place

PHASE_DECORATORS = get_args(PhaseKind)
_STEP_DECORATORS = ("decision", "action")
_RECEIVING = {*PHASE_DECORATORS, "observes"}
_CALLED = {*_RECEIVING, "post_construct", "pre_destroy"}


@dataclass(frozen=True)
class Method:
    """A decorated method, as seen from one class."""

    name: str
    where: str
    member: Function
    place: Place

    def has(self, decorator: str) -> bool:
        return mark_named(decorator, self.member) is not None

    @property
    def phase_marks(self) -> list[Mark]:
        return [mark for mark in marks_of(self.member) if mark.decorator in PHASE_DECORATORS]

    @property
    def order(self) -> int | None:
        return (mark_named("priority", self.member) or self.phase_marks[0]).order  # FLOW-05

    @functools.cached_property
    def parameters(self) -> list[Declared]:
        return method_parameters(self.member, self.place, self.where)

    @functools.cached_property
    def returns(self) -> Hints | None:
        return return_type(self.member, self.place)

    @functools.cached_property
    def conditions(self) -> list[Declared]:
        """The type in `when=`, if any, read like a parameter's."""
        when = self.phase_marks[0].when
        return [] if when is None else [declared_type(when, self.place, f"{self.where}, when=")]

    def positional_function(self) -> Function:
        """The method as a function of the instance and each parameter, all by position."""
        member: Any = self.member
        names = [p.name for p in self.parameters if p.kind is inspect.Parameter.KEYWORD_ONLY]
        if type(member) is FunctionType and not names:
            return member
        count = len(self.parameters) - len(names)
        bind = getattr(type(member), "__get__", lambda it, instance, _: MethodType(it, instance))

        def call(instance: object, *arguments: object) -> object:
            keywords = dict(zip(names, arguments[count:], strict=True))
            return bind(member, instance, type(instance))(*arguments[:count], **keywords)

        async def acall(instance: object, *arguments: object) -> object:
            return await call(instance, *arguments)  # type: ignore[misc]

        return functools.wraps(member)(acall if inspect.iscoroutinefunction(member) else call)


class Members:
    """The decorated methods of a class, and those that it loses."""

    def __init__(self, cls: type) -> None:
        self._cls, self._places = cls, places_in(hint_of(cls))
        self._methods: dict[str, Method] = {}
        self._dropped: dict[str, str] = {}
        for owner in reversed(cls.__mro__[:-1]):
            for name, member in vars(owner).items():
                self._add(owner, name, member)
        self.methods = list(self._methods.values())
        """In order of declaration, those of bases first (FLOW-03, FLOW-07, FLOW-11)."""
        self.dropped = tuple(self._dropped.values())

    def _add(self, owner: type, name: str, member: Any) -> None:
        where, overridden = f"{self._cls.__name__}.{name}", self._methods.get(name)
        if isinstance(member, staticmethod | classmethod) and (
            marks_of(member) or marks_of(member.__func__)
        ):
            raise refusal(where, "it takes no `self`", "DEP-11", "Make it an ordinary method")
        if callable(member) and not isinstance(member, type | MethodType) and marks_of(member):
            place = place_of(member, self._places.get(owner))
            self._methods[name] = Method(name, where, member, place)  # in its base's place, if any
        else:
            self._methods.pop(name, None)  # FLOW-08, FLOW-09
        if member is None or (name in self._methods and _has_any(member, _RECEIVING)):
            self._dropped.pop(name, None)  # `None` drops it on purpose
        elif self._hides_one(name, member) or (
            overridden and _has_any(overridden.member, _RECEIVING)
        ):
            self._dropped[name] = f"{owner.__name__}.{name}"

    def _hides_one(self, name: str, member: object) -> bool:
        """Refuses a wrapper that was surely meant to be the method that it hides."""
        if name in self._methods:
            return False
        for hidden in hidden_in(member):
            is_a_member = any(vars(it).get(hidden.__name__) is hidden for it in self._cls.__mro__)
            if is_a_member or not _has_any(hidden, _CALLED):
                continue
            if isinstance(member, DESCRIPTORS):
                wrapper, remedy = type(member).__name__, "Make it an ordinary method"
            elif hidden.__name__ == name:
                wrapper, remedy = "wrapper", "Build the wrapper with functools.wraps"
            else:
                return True
            problem = (
                f"a {wrapper} hides its @{marks_of(hidden)[0].decorator}, so it would never run"
            )
            raise refusal(f"{self._cls.__name__}.{name}", problem, "FLOW-10", remedy)
        return False


def _has_any(member: object, decorators: set[str]) -> bool:
    return any(mark.decorator in decorators for mark in marks_of(member))


def in_running_order(cls: type, methods: list[Method]) -> list[Method]:
    """The trigger, the steps and the outcome (FLOW-01), or a refusal (DEP-01 to DEP-04)."""
    for method in methods:
        _check_decorators(method)
    triggers, outcomes = ([m for m in methods if m.has(kind)] for kind in ("trigger", "outcome"))
    if len(triggers) != 1:
        problem = f"it has {_listed(triggers, 'triggers')}"
        raise refusal(cls.__name__, problem, "DEP-01", "Put @trigger on exactly one method")
    if len(outcomes) > 1:
        problem = f"it has {_listed(outcomes, 'outcomes')}"
        raise refusal(cls.__name__, problem, "DEP-02", "Keep @outcome on one of them")

    steps = [method for method in methods if any(map(method.has, _STEP_DECORATORS))]
    unordered = [step for step in steps if step.order is None]
    if 0 < len(unordered) < len(steps):
        problem = f"some steps have an order, but not {', '.join(it.name for it in unordered)}"
        remedy = "Give `order` or @priority to every step, or to none"
        raise refusal(cls.__name__, problem, "DEP-04", remedy)
    steps.sort(key=lambda step: step.order or 0)  # stable, so equals stay as declared (FLOW-04)
    return [*triggers, *steps, *outcomes]


def _check_decorators(method: Method) -> None:
    if len(method.phase_marks) > 1:
        problem = f"it has {' and '.join(f'@{mark.decorator}' for mark in method.phase_marks)}"
        raise refusal(method.where, problem, "DEP-03", "Give each phase a method of its own")
    if any(map(method.has, ("provides", "application_scoped", "workflow_scoped"))):
        problem = "a scope or @provides has no effect on a method"
        raise refusal(method.where, problem, "API-01", "Put it on a class or a top-level function")
    if method.has("priority") and not any(map(method.has, _STEP_DECORATORS)):
        remedy = "Add @decision or @action, or remove it"
        raise refusal(method.where, "@priority orders only steps", "FLOW-05", remedy)


def _listed(methods: list[Method], what: str) -> str:
    names = ", ".join(method.name for method in methods)
    return f"{len(methods)} {what} ({names})" if methods else f"no {what}"

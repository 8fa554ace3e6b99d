"""Which methods are an agent's phases, and in what order they run (FLOW)."""

import functools
import inspect
from dataclasses import dataclass
from typing import Any, get_args

from agentic_ref._api.decorators import Mark, mark_named, marks_of
from agentic_ref._api.errors import refusal
from agentic_ref._planning.annotations import Declared, declared_type, method_parameters
from agentic_ref._planning.plan import Function, PhaseKind

PHASE_DECORATORS = get_args(PhaseKind)
_STEP_DECORATORS = ("decision", "action")


@dataclass(frozen=True)
class Method:
    """A decorated method, as seen from one class."""

    name: str
    where: str
    member: Function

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
        return method_parameters(self.member, self.where)

    @functools.cached_property
    def conditions(self) -> list[Declared]:
        """The type in `when=`, if any, read like a parameter's."""
        when = self.phase_marks[0].when
        return [] if when is None else [declared_type(when, self.member, f"{self.where}, when=")]

    def positional_function(self) -> Function:
        """The method as a function of the instance and each parameter, all by position."""
        member: Any = self.member
        names = [p.name for p in self.parameters if p.kind is inspect.Parameter.KEYWORD_ONLY]
        if inspect.isfunction(member) and not names:
            return member
        count = len(self.parameters) - len(names)

        def call(instance: object, *arguments: object) -> object:
            keywords = dict(zip(names, arguments[count:], strict=True))
            return member.__get__(instance, type(instance))(*arguments[:count], **keywords)

        async def acall(instance: object, *arguments: object) -> object:
            return await call(instance, *arguments)  # type: ignore[misc]

        return functools.wraps(member)(acall if inspect.iscoroutinefunction(member) else call)


def decorated_methods(cls: type) -> list[Method]:
    """In order of declaration, those of bases first (FLOW-03, FLOW-07, FLOW-11)."""
    methods: dict[str, Method] = {}
    for owner in reversed(cls.__mro__[:-1]):
        for name, member in vars(owner).items():
            where = f"{cls.__name__}.{name}"
            if isinstance(member, staticmethod | classmethod) and marks_of(member.__func__):
                raise refusal(where, "it takes no `self`", "DEP-11", "Make it an ordinary method")
            if marks_of(member) and not isinstance(member, type):
                methods[name] = Method(name, where, member)  # an override keeps its base's place
            else:
                methods.pop(name, None)  # FLOW-08
    return list(methods.values())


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

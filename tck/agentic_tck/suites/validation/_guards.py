"""The constraints with their boundaries, and agents that guard one parameter."""

import dataclasses
import decimal
import textwrap
import typing
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import annotated_types
import pydantic

from agentic_tck._cases.workflows.form import (
    Class,
    Constant,
    Constraint,
    Event,
    Field,
    Kind,
    Object,
    Parameter,
    Phase,
    Slot,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import asking, reaching, trigger, workflow
from agentic_tck._checking.toolkit import (
    Trace,
    deployed,
    describe,
    expect_same,
    impl,
    program,
    raises,
    shortened,
)

RECORDS = ("model", "dataclass")
HEADERS = {"model": "class {}(BaseModel):", "dataclass": "@dataclass\nclass {}:"}
VALID, ABOVE_ZERO, NOT_BAD = (
    Constraint("valid"),
    Constraint("gt", 0),
    Constraint("not_labelled", "bad"),
)


def constrained(type: str, *constraints: Constraint, **more: Any) -> Parameter:
    return Parameter(type, constraints=constraints, **more)


POSITIVE, VALID_ORDER = constrained("int", ABOVE_ZERO), constrained("Order", VALID)


@dataclass(frozen=True)
class Boundary:
    """A constraint, with values on both sides of it."""

    of: Parameter
    values: tuple[Constant, ...]


def boundary(kind: Any, limit: Constant, *values: Constant, by_field: bool = False) -> Boundary:
    cls = "list" if isinstance(values[0], tuple) else type(values[0]).__name__
    return Boundary(constrained(cls, Constraint(kind, limit, by_field)), values)


# The limits are zero where they can be, since an engine may take a falsy one for none.
_LIMITS: dict[str, tuple[Constant, ...]] = {
    "gt": (0, 1, 0, -1),
    "ge": (0, 0, 1, -1),
    "lt": (0, -1, 0, 1),
    "le": (0, 0, -1, 1),
    "min_length": (2, "ab", "abc", "a", ""),
    "max_length": (2, "ab", "a", "", "abc"),
    "multiple_of": (3, 3, 6, 0, -3, 1, 2, 4),
}
ANNOTATED_TYPES = {
    kind.replace("_length", "-len").replace("_", "-"): boundary(kind, *it)
    for kind, it in _LIMITS.items()
} | {"predicate": boundary("differs", "", "a", "")}
FIELDS = {
    f"field-{kind.replace('_', '-')}": boundary(kind, *it, by_field=True)
    for kind, it in (_LIMITS | {"pattern": ("^A[0-9]$", "A1", "A12", "xA1", "")}).items()
}


def guarded(kind: Kind, parameter: Parameter) -> list[Phase]:
    """The fewest phases with which one of this kind gets the event as this parameter."""
    if kind == "trigger":
        return [trigger(first=parameter)]
    return reaching(asking(kind, parameter)).phases


def literals(type: str, *values: Constant) -> list[Event]:
    return [Event(type, f"event {at}", it) for at, it in enumerate(values)]


def record(kind: Any, name: str = "Order", *fields: Field, **more: Any) -> Class:
    """With no other fields, it has a positive `amount`."""
    return Class(name, record=kind, fields=fields or (Field("amount", POSITIVE),), **more)


def good_and_bad(type: str = "Order") -> tuple[Object, ...]:
    return Object(type, "good", (Slot("amount", 1),)), Object(type, "bad", (Slot("amount", 0),))


def with_orders(
    phases: list[Phase], *classes: Class, objects: tuple[Object, ...] = good_and_bad(), **more: Any
) -> WorkflowCase:
    """Each of the objects that is some kind of order is fired."""
    events = (Event(it.type, it.label) for it in objects if it.type.endswith("Order"))
    return workflow(*phases, *classes, *events, event="Order", objects=objects, **more)


NAMES = {
    **{name: getattr(annotated_types, name) for name in ("Gt", "Ge", "Le", "MinLen", "Predicate")},
    **{name: getattr(pydantic, name) for name in ("BaseModel", "Field")},
    "Annotated": typing.Annotated,
    "Decimal": decimal.Decimal,
    "dataclass": dataclasses.dataclass,
    "pydantic": pydantic,
}
_GUARD = """
@impl.agent
class Sample:
    @impl.trigger
    def start(self, event: {}) -> None: ...
    @impl.action
    def subject(self, value: {}) -> None: trace()
"""


@dataclass(frozen=True)
class Guard:
    """One runtime gets all the events, so that a remembered answer shows."""

    module: ModuleType
    runtime: Any
    trace: Trace

    def given(self, event: object) -> object:
        """What the guarded parameter gets."""
        self.trace.calls.clear()
        self.runtime.fire(event)
        return self.trace.only("subject", "value")

    def expect_arrives_itself(self, event: object) -> None:
        expect_same(self.given(event), event, about="value")

    def expect_only_the_first_arrives(self, valid: object, *invalid: object) -> None:
        for event in invalid:
            self.given(valid)
            self.expect_violation(event)

    def expect_violation(self, event: object) -> None:
        self.trace.calls.clear()
        with raises(impl.ConstraintViolationException, f"fire({shortened(describe(event))})"):
            self.runtime.fire(event)
        self.trace.expect(about="the phases whose body ran, despite the violation")


@contextmanager
def guarding(cls: str, annotation: str, definitions: str = "") -> Iterator[Guard]:
    """For what a case can't say: an action that takes the event, of `cls`, under `annotation`."""
    source, trace = textwrap.dedent(definitions) + _GUARD.format(cls, annotation), Trace()
    with program(source, trace=trace, **NAMES) as module, deployed(module.Sample) as runtime:
        yield Guard(module, runtime, trace)

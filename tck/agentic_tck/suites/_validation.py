"""The constraints with their boundaries, and an agent that guards one parameter."""

import dataclasses
import datetime
import decimal
import typing
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType

import annotated_types
import pydantic

from agentic_tck._checking.toolkit import Trace, expect_same, fire, impl, program, raises
from agentic_tck.suites._one_phase import agent_with, joined

_CONSTRAINTS = ("Gt", "Ge", "Lt", "Le", "MinLen", "MaxLen", "MultipleOf", "Predicate")
_NAMES = {name: getattr(annotated_types, name) for name in _CONSTRAINTS} | {
    "Annotated": typing.Annotated,
    "BaseModel": pydantic.BaseModel,
    "Decimal": decimal.Decimal,
    "Field": pydantic.Field,
    "dataclass": dataclasses.dataclass,
    "date": datetime.date,
}


@dataclass(frozen=True)
class Boundary:
    """A constraint as source, with values on both sides of it."""

    cls: str
    constraint: str
    valid: tuple[object, ...]
    invalid: tuple[object, ...]

    @property
    def annotation(self) -> str:
        return f"Annotated[{self.cls}, {self.constraint}]"


# The limits are zero where they can be, since an engine may take a falsy one for none.
ANNOTATED_TYPES = {
    "gt": Boundary("int", "Gt(0)", (1,), (0, -1)),
    "ge": Boundary("int", "Ge(0)", (0, 1), (-1,)),
    "lt": Boundary("int", "Lt(0)", (-1,), (0, 1)),
    "le": Boundary("int", "Le(0)", (0, -1), (1,)),
    "min-len": Boundary("str", "MinLen(2)", ("ab", "abc"), ("a", "")),
    "max-len": Boundary("str", "MaxLen(2)", ("ab", "a", ""), ("abc",)),
    "multiple-of": Boundary("int", "MultipleOf(3)", (3, 6, 0, -3), (1, 2, 4)),
    "predicate": Boundary("str", "Predicate(str.isupper)", ("AB",), ("Ab", "")),
}
FIELDS = {
    "field-gt": Boundary("int", "Field(gt=0)", (1,), (0, -1)),
    "field-ge": Boundary("int", "Field(ge=0)", (0, 1), (-1,)),
    "field-lt": Boundary("int", "Field(lt=0)", (-1,), (0, 1)),
    "field-le": Boundary("int", "Field(le=0)", (0, -1), (1,)),
    "field-min-length": Boundary("str", "Field(min_length=2)", ("ab", "abc"), ("a", "")),
    "field-max-length": Boundary("str", "Field(max_length=2)", ("ab", "a", ""), ("abc",)),
    "field-multiple-of": Boundary("int", "Field(multiple_of=3)", (3, 6, 0, -3), (1, 2, 4)),
    # Anchored, since Java matches the whole text and pydantic any part of it.
    "field-pattern": Boundary("str", 'Field(pattern="^A[0-9]$")', ("A1",), ("A12", "xA1", "")),
}

ORDER = """
    @dataclass
    class Order:
        amount: Annotated[int, Gt(0)]
"""


@dataclass(frozen=True)
class Guard:
    """A program whose agent `Sample` has one traced phase, with a parameter `value`."""

    module: ModuleType
    trace: Trace

    def expect_arrives(self, *events: object) -> None:
        for event in events:
            self.trace.calls.clear()
            fire(self.module.Sample, event=event)
            self.trace.expect("subject")

    def expect_arrives_itself(self, event: object) -> None:
        self.expect_arrives(event)
        expect_same(self.trace.only("subject", "value"), event, about="value")

    def expect_violation(self, *events: object) -> None:
        for event in events:
            self.trace.calls.clear()
            with raises(impl.ConstraintViolationException):
                fire(self.module.Sample, event=event)
            self.trace.expect(about="the phases whose body ran, despite the violation")


@contextmanager
def running(source: str) -> Iterator[Guard]:
    trace = Trace()
    with program(source, trace=trace, **_NAMES) as module:
        yield Guard(module, trace)


@contextmanager
def guarding(
    cls: str, annotation: str, *definitions: str, phase: str = "action"
) -> Iterator[Guard]:
    """An agent for events of `cls`, with a phase that takes the event under `annotation`."""
    parameters = ("error: Trouble, " if phase == "handler" else "") + f"value: {annotation}"
    with running(joined(*definitions, agent_with(phase, parameters, event=cls))) as guard:
        yield guard

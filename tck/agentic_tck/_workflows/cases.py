"""The data form of a workflow case, and of the trace that the rules demand of it.

`docs/fixtures.md` says what each field means. A field's default is always its simplest value,
which is what shrinking relies on.
"""

from dataclasses import dataclass
from typing import Literal

from pydantic import ConfigDict

FACADE, EVENTS = "LargeLanguageModel", "Events"
STEPS = ("decision", "action")

JsonLiteral = bool | int | str | tuple[()] | None


class _Data:
    __pydantic_config__ = ConfigDict(extra="forbid")


@dataclass(frozen=True)
class Class(_Data):
    name: str
    bases: tuple[str, ...] = ("Value",)
    falsy: bool = False
    looks_failed: bool = False


@dataclass(frozen=True)
class Bean(_Data):
    type: str
    scope: Literal["instance", "workflow", "application"] = "instance"


@dataclass(frozen=True)
class Parameter(_Data):
    type: str
    optional: bool = False
    has_default: bool = False
    spelling: Literal["plain", "quoted", "annotated", "typing"] = "plain"


@dataclass(frozen=True)
class Effect(_Data):
    do: Literal["query", "miscounted-query", "fire", "meet"]
    event: str | None = None
    when: str | None = None


@dataclass(frozen=True)
class Ending(_Data):
    when: str | None = None
    raises: str | None = None
    cause: str | None = None
    reraises: bool = False
    new: str | None = None
    literal: JsonLiteral = None
    success: bool | None = None


@dataclass(frozen=True)
class Phase(_Data):
    name: str
    kind: Literal["trigger", "decision", "action", "outcome", "handler"]
    handles: str | None = None
    order: int | None = None
    priority: int | None = None
    parameters: tuple[Parameter, ...] = ()
    effects: tuple[Effect, ...] = ()
    endings: tuple[Ending, ...] = ()
    records_self: bool = False
    declares_return: bool = False
    stays_plain: bool = False


@dataclass(frozen=True)
class Agent(_Data):
    name: str
    event: str
    phases: tuple[Phase, ...]
    scope: Literal["workflow", "application"] = "workflow"
    needs: tuple[Parameter, ...] = ()
    has_callbacks: bool = False


@dataclass(frozen=True)
class Event(_Data):
    type: str
    label: str


@dataclass(frozen=True)
class Case(_Data):
    agents: tuple[Agent, ...]
    events: tuple[Event, ...]
    classes: tuple[Class, ...] = ()
    beans: tuple[Bean, ...] = ()
    has_model: bool = False
    overlap: bool = False

    def reads_event(self, phase: Phase) -> bool:
        """Whether the phase takes the event, to act on its label."""
        conditions = [*(it.when for it in phase.effects), *(it.when for it in phase.endings)]
        return phase.kind == "trigger" or self.overlap or any(conditions)


@dataclass(frozen=True)
class Argument(_Data):
    """A value that a record must hold: a literal, or else an object of a type."""

    rule: str
    literal: JsonLiteral = None
    type: str | None = None
    label: str | None = None
    object: int | None = None
    """Equal numbers are the very same object, and different numbers different objects."""
    identity_rule: str | None = None


@dataclass(frozen=True)
class Record(_Data):
    name: str
    rule: str
    """Why this record comes next."""
    arguments: tuple[Argument, ...] = ()
    instead: tuple[tuple[str, str], ...] = ()
    """For some names, the rule that is broken if that record comes in this one's place."""


@dataclass(frozen=True)
class Expectation(_Data):
    lanes: tuple[tuple[Record, ...], ...]
    """The records in order: one lane, or one for each event when the events overlap."""
    may_be_refused: bool = False

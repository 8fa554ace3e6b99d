"""The trace that the rules demand of a case, and the one that a driver observes."""

from dataclasses import dataclass, field

from agentic_tck._cases.family import Data, Names
from agentic_tck._cases.workflows.form import Constant, Scope

CONSTRUCTED, CALLBACKS = "constructed", ("post_construct", "pre_destroy")
FLOATING = frozenset({CONSTRUCTED, *CALLBACKS, "closing", "closed", "alive"})
"""Records with no one place in a trace, since an engine chooses when it makes an instance."""


@dataclass(frozen=True)
class Argument(Data):
    """A value that a record must hold: a literal, or else an object of a type."""

    rule: str
    literal: Constant = None
    type: str | None = None
    label: str | None = None
    object: int | None = None
    """Equal numbers are the very same object, and different numbers different objects."""
    identity_rule: str | None = None
    holds: tuple["Argument", ...] = ()
    """What its constructor got."""


@dataclass(frozen=True)
class Record(Data):
    name: str
    rule: str
    """Why this record comes next."""
    arguments: tuple[Argument, ...] = ()
    by: str = ""
    """The agent that makes it; for an observer, `Agent.method`."""
    instance: Argument | None = None
    instead: tuple[tuple[str, str], ...] = ()
    """For some names, the rule that is broken if that record comes in this one's place."""
    workflow: int = 0
    ends: tuple[int, ...] = ()
    """The workflows that must be over by now."""


@dataclass(frozen=True)
class Fork(Data):
    """The recipients of one event, whose records may come in any order or mix."""

    branches: tuple["Lane", ...]


Lane = tuple[Record | Fork, ...]


@dataclass(frozen=True)
class Trace(Data):
    lanes: tuple[Lane, ...]
    """One lane, or one for each event when the events overlap."""
    owners: dict[int, int] = field(default_factory=dict)
    """By object number, the workflow (from 1 up) or runtime (from 0 down) that it ends with."""


@dataclass(frozen=True)
class Life(Data):
    scope: Scope
    callbacks: tuple[str, ...]
    """The classes whose callbacks it has."""


@dataclass(frozen=True)
class Expectation(Data):
    traces: tuple[Trace, ...]
    """Any one of them is right."""
    rules: Names
    ours: Names = frozenset()
    """The readings in it that are this binding's, and that Jakarta's text does not demand."""
    labels: tuple[str, ...] = ("",)
    """Those of the lanes."""
    lives: dict[str, Life] = field(default_factory=dict)
    refusal: str | None = None
    """The rule by which a deployment must be refused, at the end of the trace or before it."""
    may_be_refused: bool = False


@dataclass(frozen=True)
class Seen(Data):
    """A value as a driver describes it: a literal, or else an object with its types."""

    literal: Constant = None
    types: tuple[str, ...] | None = None
    """The types of the case, and the built-in ones, that it has. The nearest comes first."""
    label: str = ""
    serial: int | None = None
    text: str = ""
    """For the reader, where the case did not make it."""
    cause: "Seen | None" = None
    """In a language whose containers wrap exceptions, the one inside."""


@dataclass(frozen=True)
class Noted(Data):
    name: str
    values: tuple[Seen, ...] = ()
    by: Seen | None = None
    lane: str = ""


@dataclass(frozen=True)
class Observation(Data):
    records: tuple[Noted, ...]
    error: Seen | None = None
    """What was raised outside `fire`, and ended the case."""

"""The data that the engine's parts pass to each other."""

import threading
from dataclasses import dataclass, field

MISSING = object()

STEP_KINDS = ("decision", "action")
PHASE_KINDS = ("trigger", *STEP_KINDS, "outcome", "handler")


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: object
    annotation: object
    types: tuple  # the annotation's alternatives, without None and Annotated
    nullable: bool
    default: object

    @property
    def optional(self):
        return self.nullable or self.default is not MISSING


@dataclass(frozen=True)
class Phase:
    """A phase, or with the kind "observer" an `observes` method."""

    kind: str
    name: str
    function: object
    parameters: tuple
    returns: object


@dataclass(frozen=True, eq=False)
class Bean:
    cls: type
    scope: str  # "workflow", "application" or "ready"
    parameters: tuple = ()
    instance: object = None


@dataclass(frozen=True, eq=False)
class Definition:
    bean: Bean
    name: str
    description: str
    trigger: Phase
    steps: list
    outcomes: list
    handlers: list
    observers: list

    @property
    def phases(self):
        return [self.trigger, *self.steps, *self.outcomes, *self.handlers]


@dataclass(frozen=True)
class Produced:
    """A value in the state, with the return annotation of the phase that gave it."""

    value: object
    declared: object = MISSING


@dataclass
class Call:
    """One run of a phase."""

    phase: Phase
    error: BaseException | None = None  # what a handler is called for
    stage: str = "arguments"  # then "body", then "result"
    fatal: bool = False  # its failure goes to no handler


@dataclass(frozen=True)
class Query:
    messages: list  # what it adds to the conversation
    result_type: object
    schema: dict | None


class Store:
    """The instances of one scope."""

    def __init__(self):
        self.instances = {}
        self.created = []
        self._locks = {}

    def lock(self, cls):
        return self._locks.setdefault(cls, threading.RLock())


@dataclass(eq=False)
class Workflow:
    runtime: object
    definition: Definition
    event: object
    agent: object = None
    pending: list = field(default_factory=list)
    state: list = field(default_factory=list)
    history: list = field(default_factory=list)  # a list of messages for each exchange
    store: Store = field(default_factory=Store)
    ended: bool = False

"""What `deploy` makes of the components. `fire` only follows it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal

from agentic_ref._planning.matching import Wanted

Function = Callable[..., Any]
PhaseKind = Literal["trigger", "decision", "action", "outcome", "handle_exception"]


class Builtin(Enum):
    FACADE = "the facade"
    EVENTS = "Events"


@dataclass(frozen=True, slots=True)
class Ready:
    """A bean that was deployed as an instance."""

    instance: object


@dataclass(frozen=True, slots=True)
class Default:
    value: object


@dataclass(frozen=True, slots=True)
class Unresolvable:
    message: str


@dataclass(frozen=True, eq=False, slots=True)
class Bean:
    """How to create and destroy the instances of a class, an agent's too, or of a provider."""

    make: Function
    is_application_scoped: bool
    positional: tuple["Supply", ...] = field(repr=False)
    keywords: Mapping[str, "Supply"] = field(repr=False)
    toward_async: tuple["Bean", ...] = field(default=(), repr=False)
    """The beans through which it needs one with an `async_part`."""
    runs_code: bool = True
    """False for a class with no constructor, which is not worth a thread."""
    post_construct: tuple[Function, ...] = ()
    pre_destroy: tuple[Function, ...] = ()
    is_generator: bool = False
    """Whether `make` yields the instance."""
    async_part: str | None = None
    """The name of a function of its own that a workflow would have to await."""
    is_bare: bool = False
    """Workflow-scoped, with neither a constructor nor callbacks."""


Supply = Builtin | Ready | Bean | Default | Unresolvable
"""Where an argument comes from when neither the event nor the state has it."""


@dataclass(frozen=True, slots=True)
class Parameter:
    wanted: Wanted
    supply: Supply
    validate: Callable[[object], None] | None


@dataclass(frozen=True, slots=True)
class Phase:
    name: str
    where: str
    kind: PhaseKind
    function: Function
    """Takes the agent, then one argument for each parameter."""
    parameters: tuple[Parameter, ...]
    is_async: bool
    must_return_bool: bool
    when: Wanted | None
    readers: Callable[[type], tuple[Wanted, ...]]
    """What the agent's parameters want that this phase's result of some class may satisfy."""
    parameter_names: tuple[str, ...]
    may_produce: Callable[[Wanted], bool | None]
    """Whether its declared result can put a match into the state; `None` if that is unknown."""


HandlerTests = Mapping[type, tuple[tuple[type, Phase], ...]]
"""For an exception class, its handlers, each after the `isinstance` test of its type arguments."""


@dataclass(frozen=True, eq=False, slots=True)
class Agent:
    name: str
    description: str
    bean: Bean = field(repr=False)
    event: Wanted = field(repr=False)
    event_readers: Callable[[type], tuple[Wanted, ...]] = field(repr=False)
    phases: tuple[Phase, ...] = field(repr=False)
    """The trigger, the steps in their order, and the outcome."""
    has_conditions: bool = field(repr=False)
    handlers: Mapping[type, Phase] = field(repr=False)
    """Every handler, under each `isinstance` test of its first parameter."""
    handler_tests: HandlerTests = field(repr=False)
    async_phase: str | None = field(repr=False)
    async_beans: tuple[Bean, ...] = field(repr=False)
    dropped_phases: tuple[str, ...] = field(repr=False)
    """`Class.method` for each override or wrapper that drops a phase or an observer."""
    event_may_match: Callable[[Wanted], bool] = field(repr=False)
    """Whether an event that starts this agent could match."""


@dataclass(frozen=True, eq=False, slots=True)
class Observer:
    name: str
    bean: Bean
    event: Wanted
    function: Function
    async_phase: str | None
    async_beans: tuple[Bean, ...]


Receiver = Agent | Observer

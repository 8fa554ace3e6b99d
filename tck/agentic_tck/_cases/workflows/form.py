"""The form of a workflow case. `docs/implementers/workflows.md` says what each field means.

A field's default is always its simplest value, which is what shrinking relies on. A file from any
release must keep opening, so no field is ever removed, renamed or given another meaning.
"""

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, Literal

from agentic_tck._cases.family import Data

FACADE, EVENTS = "LargeLanguageModel", "Events"
UNANNOTATED, UNDEFINED = "", "Undefined"
STEPS = ("decision", "action")
_WITH_FIRST = ("trigger", "handler", "observer")

Constant = bool | int | float | str | tuple[int, ...] | None
Scope = Literal["workflow", "application"]
Kind = Literal["trigger", "decision", "action", "outcome", "handler", "observer", "plain"]
Trait = Literal[
    "empty",
    "untestable",
    "equal",
    "unhashable",
    "slotted",
    "frozen",
    "callable",
    "iterator",
    "fleeting",
]


@dataclass(frozen=True)
class Constraint(Data):
    kind: Literal[
        "gt",
        "ge",
        "lt",
        "le",
        "multiple_of",
        "min_length",
        "max_length",
        "pattern",
        "differs",
        "not_labelled",
        "valid",
    ]
    limit: Constant = None
    by_field: bool = False


@dataclass(frozen=True)
class Parameter(Data):
    type: str
    optional: bool = False
    has_default: bool = False
    spelling: Literal["plain", "quoted", "annotated", "typing", "none-inside"] = "plain"
    also: tuple[str, ...] = ()
    constraints: tuple[Constraint, ...] = ()
    written: str = ""

    @property
    def types(self) -> tuple[str, ...]:
        return (self.type, *self.also)

    @property
    def has_fallback(self) -> bool:
        return self.optional or self.has_default


@dataclass(frozen=True)
class Field(Data):
    name: str
    of: Parameter
    holder: Literal["itself", "list", "map", "lists-in-map"] = "itself"


@dataclass(frozen=True)
class Declared(Data):
    """What the class of a value, of a bean and of an agent have in common."""

    name: str
    _: KW_ONLY
    needs: tuple[Parameter, ...] = ()
    injection: Literal["constructor", "field", "init-var"] = "constructor"
    has_callbacks: bool = False
    declares: tuple[Scope, ...] = ()
    traits: tuple[Trait, ...] = ()
    shown_as: str = ""


@dataclass(frozen=True)
class Class(Declared):
    bases: tuple[str, ...] = ("Value",)
    falsy: bool = False
    looks_failed: bool = False
    virtual_bases: tuple[str, ...] = ()
    record: Literal["dataclass", "model"] | None = None
    fields: tuple[Field, ...] = ()
    is_checked: bool = False


@dataclass(frozen=True)
class Slot(Data):
    field: str
    literal: Constant = None
    objects: tuple[str, ...] = ()


@dataclass(frozen=True)
class Object(Data):
    type: str
    label: str
    slots: tuple[Slot, ...] = ()


@dataclass(frozen=True)
class Bean(Data):
    type: str
    scope: Literal["instance", "workflow", "application"] = "instance"
    label: str = "bean"
    runtimes: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Effect(Data):
    do: Literal[
        "query",
        "miscounted-query",
        "failed-query",
        "fire",
        "meet",
        "change",
        "kept-query",
        "collect",
        "close",
        "keep-facade",
        "keep-events",
        "keep-context",
    ]
    event: str | None = None
    when: str | None = None
    label: str | None = None
    via: Literal["parameter", "field", "bean", "runtime", "thread"] = "parameter"
    bean: str | None = None
    times: int = 1
    catches: bool = False
    slot: Slot | None = None
    catches_interruptions: bool = False


@dataclass(frozen=True)
class Ending(Data):
    when: str | None = None
    raises: str | None = None
    cause: str | None = None
    reraises: bool = False
    new: str | None = None
    literal: Constant = None
    success: bool | None = None
    label: str | None = None
    is_fresh: bool = False
    returns_event: bool = False


@dataclass(frozen=True)
class Interceptor(Data):
    is_above: bool = False
    is_async: bool = False


@dataclass(frozen=True)
class Phase(Data):
    name: str
    kind: Kind
    handles: str | None = None
    order: int | None = None
    priority: int | None = None
    parameters: tuple[Parameter, ...] = ()
    effects: tuple[Effect, ...] = ()
    endings: tuple[Ending, ...] = ()
    records_self: bool = False
    declares_return: bool = False
    stays_plain: bool = False
    method: str = ""
    first: Parameter | None = None
    lacks_first: bool = False
    also: Kind | None = None
    returns: Parameter | None = None
    interceptors: tuple[Interceptor, ...] = ()
    priority_is_below: bool = False
    takes_keywords: bool = False
    takes_more: bool = False
    marks_event: bool = False

    @property
    def method_name(self) -> str:
        return self.method or self.name

    @property
    def rank(self) -> int | None:
        return self.order if self.priority is None else self.priority


@dataclass(frozen=True)
class Agent(Declared):
    event: str
    phases: tuple[Phase, ...]
    scope: Scope = "workflow"
    bases: tuple[str, ...] = ()
    is_agent: bool = True
    runtimes: tuple[int, ...] | None = None
    scope_is_above: bool = False

    def first_of(self, phase: Phase) -> Parameter | None:
        """The parameter that gets a trigger's or observer's event, or a handler's exception."""
        if phase.lacks_first or not (phase.kind in _WITH_FIRST or phase.also in _WITH_FIRST):
            return None
        return phase.first or Parameter(phase.handles or self.event)

    def is_deployed_on(self, runtime: int) -> bool:
        return self.is_agent if self.runtimes is None else runtime in self.runtimes


@dataclass(frozen=True)
class Event(Data):
    type: str
    label: str
    literal: Constant = None
    runtime: int = 0
    then: tuple[Effect, ...] = ()


@dataclass(frozen=True)
class WorkflowCase(Data):
    family: ClassVar[str] = "workflows"

    agents: tuple[Agent, ...]
    events: tuple[Event, ...]
    classes: tuple[Class, ...] = ()
    beans: tuple[Bean, ...] = ()
    has_model: bool = False
    overlap: bool = False
    objects: tuple[Object, ...] = ()
    is_async: bool = False
    fires_apart: bool = False
    is_rehearsed: bool = False
    given_as: Literal["classes", "beans-first", "twice", "module", "reversed"] = "classes"
    is_postponed: bool = False
    preamble: str = ""
    assumes: tuple[str, ...] = ()

    @property
    def phases(self) -> list[Phase]:
        return [phase for agent in self.agents for phase in agent.phases]

    def reads_event(self, phase: Phase) -> bool:
        """Whether the phase takes the event, to act on it or on its label."""
        return (
            phase.kind in ("trigger", "observer")
            or self.overlap
            or any(it.when for it in phase.effects)
            or any(it.when or it.returns_event for it in phase.endings)
        )

    def beans_on(self, runtime: int) -> list[Bean]:
        return [it for it in self.beans if it.runtimes is None or runtime in it.runtimes]

    def follows_with(self, do: str) -> bool:
        return any(effect.do == do for event in self.events for effect in event.then)

    def tools_of(self, agent: Agent, phase: Phase) -> dict[str, str]:
        """The names and types of the parameters that a phase takes for its body, unrecorded."""
        tools = {}
        if phase.kind not in ("trigger", "observer") and self.reads_event(phase):
            tools["event"] = agent.event
        for effect in phase.effects:
            if effect.via == "bean" and effect.bean:
                tools[f"the_{effect.bean}"] = effect.bean
            elif effect.do in ("fire", "keep-events") and effect.via == "parameter":
                tools["events"] = EVENTS
            elif effect.do.endswith(("query", "facade")) and effect.via in ("parameter", "thread"):
                tools["llm"] = FACADE
        return tools

"""The one way to build an agent from parts, for the suites, the variations and the generator."""

from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass, replace
from typing import Any

from agentic_tck._cases.workflows.form import (
    Agent,
    Bean,
    Class,
    Constant,
    Effect,
    Ending,
    Event,
    Kind,
    Parameter,
    Phase,
    WorkflowCase,
)

SAMPLES = (
    Class("Ping"),
    Class("LoudPing", ("Ping",)),
    Class("Pong"),
    Class("Note"),
    Class("UrgentNote", ("Note",)),
    Class("Receipt"),
    Class("Ledger"),
    Class("PaperLedger", ("Ledger",)),
    Class("CloudLedger", ("Ledger",)),
    Class("Trouble", ("Exception",)),
    Class("DeepTrouble", ("Trouble",)),
    Class("OtherTrouble", ("Exception",)),
    Class("Interruption", ("BaseException",)),
    Class("FalsyPing", ("Ping",), falsy=True),
    Class("FalsyNote", ("Note",), falsy=True),
    Class("FalsyTrouble", ("Exception",), traits=("empty",)),
    Class("EmptyBasket", traits=("empty",)),
    Class("Untestable", traits=("untestable",)),
    Class("EqualToAll", traits=("unhashable",)),
)
"""A case gets those that it names and does not declare itself."""

Part = str | Parameter | Effect | Ending
"""What a phase takes, does and ends with. A string is a parameter of that type."""


def phase(kind: Kind, name: str, *parts: Part, **more: Any) -> Phase:
    return having(Phase(name, kind, **more), *parts)


def having(base: Phase, *parts: Part) -> Phase:
    """With these parts too. Its new endings go before the old ones."""
    if not (parts or base.endings):
        return base
    listed = [Parameter(it) if isinstance(it, str) else it for it in parts]
    endings = [*(it for it in listed if isinstance(it, Ending)), *base.endings]
    last = next((at for at, it in enumerate(endings) if it.when is None), len(endings))
    return replace(
        base,
        parameters=(*base.parameters, *(it for it in listed if isinstance(it, Parameter))),
        effects=(*base.effects, *(it for it in listed if isinstance(it, Effect))),
        endings=tuple(endings[: last + 1]),
    )


def trigger(*parts: Part, name: str = "start", **more: Any) -> Phase:
    return phase("trigger", name, *parts, **more)


def decision(*parts: Part, name: str = "decide", **more: Any) -> Phase:
    """It proceeds, unless an ending says otherwise."""
    return phase("decision", name, *parts, returning(True), **more)


def action(*parts: Part, name: str = "act", **more: Any) -> Phase:
    return phase("action", name, *parts, **more)


def outcome(*parts: Part, name: str = "finish", **more: Any) -> Phase:
    return phase("outcome", name, *parts, **more)


def handler(handles: str = "Trouble", *parts: Part, name: str = "recover", **more: Any) -> Phase:
    return phase("handler", name, *parts, handles=handles, **more)


def observer(observes: str, *parts: Part, name: str = "notice", **more: Any) -> Phase:
    return phase("observer", name, *parts, handles=observes, **more)


def returning(literal: Constant = None, **more: Any) -> Ending:
    return Ending(literal=literal, **more)


def making(type: str, **more: Any) -> Ending:
    return Ending(new=type, **more)


def raising(type: str = "Trouble", **more: Any) -> Ending:
    return Ending(raises=type, **more)


def optional(type: str, **more: Any) -> Parameter:
    return Parameter(type, optional=True, **more)


def agent(*phases: Phase, name: str = "Sample", event: str = "Ping", **more: Any) -> Agent:
    return Agent(name, event, phases, **more)


def workflow(*parts: Phase | Agent | Class | Bean | Event, **more: Any) -> WorkflowCase:
    """Loose phases make up the agent `Sample`. With no event, the first agent's is fired once."""
    phases = [it for it in parts if isinstance(it, Phase)]
    agents = [it for it in parts if isinstance(it, Agent)]
    events = [it for it in parts if isinstance(it, Event)]
    if phases:
        agents.append(agent(*phases, event=more.pop("event", "Ping")))
    case = WorkflowCase(
        tuple(agents),
        tuple(events) or (Event(agents[0].event, "first"),),
        tuple(it for it in parts if isinstance(it, Class)),
        tuple(it for it in parts if isinstance(it, Bean)),
        **more,
    )
    effects = *(it.effects for it in case.phases), *(it.then for it in events)
    asks = any("query" in it.do for each in effects for it in each)
    has_model = more.get("has_model", asks)
    return replace(case, classes=_with_samples(case), has_model=has_model)


def pings(*labels: str, type: str = "Ping") -> list[Event]:
    return [Event(type, label) for label in labels]


KINDS = ("trigger", "decision", "action", "outcome", "handler")
LATER_KINDS = KINDS[1:]
PRODUCERS = ("trigger", "action", "decision", "details")
"""The ways into the state. The last is a decision's `Result`."""
FALSY = {
    "zero": returning(0),
    "empty-text": returning(""),
    "empty-list": returning(()),
    "false-bool-method": making("FalsyNote"),
    "zero-length": making("EmptyBasket"),
}
UNTESTABLE = {"no-truth-value": making("Untestable"), "equal-to-all": making("EqualToAll")}


def type_of(made: Ending) -> str:
    """The class of the value that it makes."""
    return made.new or ("list" if isinstance(made.literal, tuple) else type(made.literal).__name__)


def producing(producer: str, made: str | Ending = "Note", name: str = "") -> Phase:
    """It puts a value in the state in one of the ways in `PRODUCERS`, and declares its class."""
    ending = making(made) if isinstance(made, str) else made
    name = name or ("start" if producer == "trigger" else f"{producer}_of_{type_of(ending)}")
    if producer == "details":
        return decision(replace(ending, success=True), name=name, returns=Parameter("Result"))
    make = {"trigger": trigger, "action": action, "decision": decision}[producer]
    return make(ending, name=name, returns=Parameter(type_of(ending)))


def asking(kind: Kind, *parts: Part, **more: Any) -> Phase:
    """A phase `ask` of any kind, for `reaching`."""
    if kind == "handler":
        return handler("Trouble", *parts, name="ask", **more)
    return phase(kind, "ask", *parts, *[returning(True)] * (kind == "decision"), **more)


def reaching(*parts: Phase | Agent | Class | Bean | Event, **more: Any) -> WorkflowCase:
    """As `workflow`, with a trigger if there is none, and a last step that fails for `asking`."""
    phases = [it for it in parts if isinstance(it, Phase)]
    start = [trigger()] * all(it.kind != "trigger" for it in phases)
    is_waited_for = any((it.kind, it.name) == ("handler", "ask") for it in phases)
    return workflow(*start, *parts, *[action(raising(), name="stumble")] * is_waited_for, **more)


def _with_samples(case: WorkflowCase) -> tuple[Class, ...]:
    own = {it.name: it for it in case.classes}
    named = set(words_in(case))
    for sample in reversed(SAMPLES):
        if sample.name in named and sample.name not in own:
            named.update(sample.bases)
    samples = {it.name: own.get(it.name, it) for it in SAMPLES if it.name in named}
    return _bases_first(samples | own)


def _bases_first(classes: dict[str, Class]) -> tuple[Class, ...]:
    ordered: dict[str, Class] = {}

    def add(names: Iterable[str]) -> None:
        for name in names:
            if name in classes and name not in ordered:
                add((*classes[name].bases, *classes[name].virtual_bases))
                ordered[name] = classes[name]

    add(classes)
    return tuple(ordered.values())


def words_in(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, tuple):
        for item in data:
            yield from words_in(item)
    elif is_dataclass(data):
        for value in vars(data).values():
            if value:
                yield from words_in(value)


def renamed(data: Any, names: dict[str, str]) -> Any:
    """With other types in every place of these."""
    if isinstance(data, str):
        return names.get(data, data)
    if isinstance(data, tuple):
        return tuple(renamed(item, names) for item in data) if data else data
    if is_dataclass(data) and not isinstance(data, type):
        return type(data)(**{name: it and renamed(it, names) for name, it in vars(data).items()})
    return data

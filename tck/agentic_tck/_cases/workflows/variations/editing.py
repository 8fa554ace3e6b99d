"""The edits that variations are made of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from random import Random
from typing import Any, TypeVar

from agentic_tck._cases.family import Kind, Undecided, Variation, require
from agentic_tck._cases.workflows.form import (
    STEPS,
    Agent,
    Class,
    Effect,
    Ending,
    Object,
    Parameter,
    Phase,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import having, outcome

T = TypeVar("T")
Case = WorkflowCase
Change = Callable[[Case, Random, int], Case]

_GAP = 1000
"""Orders are multiplied by this, to make room for more steps."""


@dataclass
class Registry:
    kind: Kind
    all: list[Variation[Case]] = field(default_factory=list)

    def __call__(self, wording: str, **more: Any) -> Callable[[Change], Change]:
        def register(change: Change) -> Change:
            self.all.append(Variation(self.kind, wording, change, **more))
            return change

        return register


def pick(random: Random, options: Sequence[T]) -> T:
    if not options:
        raise Undecided("there is nothing to vary")
    return random.choice(options)


def unused(case: Case, stem: str) -> str:
    """A name with which no class, phase, object or event of the case begins."""
    names = [it.name for it in case.classes] + [it.name for it in case.agents]
    names += [it.name for it in case.phases] + [it.label for it in case.events]
    names += [it.label for it in case.objects]
    stems = (stem if number == 1 else f"{stem[:-1]}{number}{stem[-1]}" for number in count(1))
    return next(it for it in stems if not any(name.startswith(it) for name in names))


def require_all_data(case: Case) -> None:
    """For an edit of types, which would pass over those that are named in Python source."""
    written = (
        it for phase in case.phases for it in (*phase.parameters, phase.first, phase.returns)
    )
    needs = (need for cls in declared(case) for need in cls.needs)
    fields = (it.of for cls in case.classes for it in cls.fields)
    has_source = any(it and it.written for it in (*written, *needs, *fields))
    require(not (case.preamble or has_source), "a part of it is Python source")


def declared(case: Case) -> list[Class | Agent]:
    return [*case.classes, *case.agents]


def lineage(case: Case, name: str) -> list[str]:
    """The class and its ancestors, in no fixed order."""
    bases = {it.name: it.bases for it in declared(case)}
    found = [name]
    for each in found:
        found += (it for it in bases.get(each, ()) if it not in found)
    return found


def is_value(case: Case, name: str | None) -> bool:
    return name != "Value" and "Value" in lineage(case, name or "")


def records(case: Case) -> set[str]:
    roots = {it.name for it in case.classes if it.record}
    return {it.name for it in case.classes if roots and roots & set(lineage(case, it.name))}


def some_agent(case: Case, random: Random) -> Agent:
    """One that is deployed, and most often one that the first event starts."""
    deployed = [it for it in case.agents if it.is_agent and it.runtimes != ()]
    started = [it for it in deployed if it.event in lineage(case, case.events[0].type)]
    return pick(random, started if started and random.random() < 0.8 else deployed)


def phases_of(case: Case, agent: Agent) -> list[Phase]:
    """Its own and those of its bases."""
    names = lineage(case, agent.name)
    return [phase for it in case.agents if it.name in names for phase in it.phases]


def with_agent(case: Case, agent: Agent, **changes: Any) -> Case:
    changed = replace(agent, **changes)
    return replace(
        case, agents=tuple(changed if it.name == agent.name else it for it in case.agents)
    )


def with_agents(case: Case, change: Callable[[Agent], Agent]) -> Case:
    return replace(case, agents=tuple(map(change, case.agents)))


def with_classes(case: Case, change: Callable[[Class], Class]) -> Case:
    return replace(case, classes=tuple(map(change, case.classes)))


def with_phases(case: Case, change: Callable[[Phase], Phase]) -> Case:
    """Every true phase: no observer or plain method."""

    def changed(phase: Phase) -> Phase:
        return phase if phase.kind in ("observer", "plain") or phase.lacks_first else change(phase)

    return with_agents(case, lambda it: replace(it, phases=tuple(map(changed, it.phases))))


def with_phase(case: Case, phase: Phase, *parts: str | Parameter | Effect | Ending) -> Case:
    return with_phases(case, lambda it: having(it, *parts) if it.name == phase.name else it)


def with_endings(case: Case, change: Callable[[Ending], Ending]) -> Case:
    return with_phases(case, lambda it: replace(it, endings=tuple(map(change, it.endings))))


def with_parameters(case: Case, change: Callable[[Parameter], Parameter]) -> Case:
    """Those after a trigger's event or a handler's exception."""
    return with_phases(case, lambda it: replace(it, parameters=tuple(map(change, it.parameters))))


def adding(case: Case, **more: Iterable[Any]) -> Case:
    changes: dict[str, Any] = {name: (*getattr(case, name), *it) for name, it in more.items()}
    return replace(case, **changes)


def assuming(case: Case, rule: str) -> Case:
    return case if rule in case.assumes else adding(case, assumes=[rule])


def with_members(case: Case, agent: Agent, *phases: Phase) -> Case:
    return with_agents(
        case, lambda it: replace(it, phases=it.phases + phases * (it.name == agent.name))
    )


def with_last_phase(case: Case, agent: Agent, *parts: str | Parameter | Effect) -> Case:
    """The outcome takes or does more, and is added if there is none."""
    for phase in phases_of(case, agent):
        if phase.kind == "outcome":
            return with_phase(case, phase, *parts)
    return with_members(case, agent, outcome(*parts, name=unused(case, "finish")))


def steps_of(case: Case, agent: Agent) -> list[Phase]:
    steps = [it for it in phases_of(case, agent) if it.kind in STEPS]
    return sorted(steps, key=lambda it: it.rank or 0)


def with_steps(case: Case, agent: Agent, place: int, new: Sequence[Phase]) -> Case:
    """With these after the first `place` of its steps."""
    steps = steps_of(case, agent)
    if not steps:
        return with_members(case, agent, *new)
    neighbour = steps[max(place - 1, 0)]
    if neighbour.rank is not None:
        case = with_phases(case, _spread)
        start = neighbour.rank * _GAP + (1 if place else -len(new))
        new = [replace(it, order=start + at) for at, it in reversed(list(enumerate(new)))]

    def inserted(owner: Agent) -> Agent:
        names = [it.name for it in owner.phases]
        if neighbour.name not in names:
            return owner
        at = names.index(neighbour.name) + bool(place)
        return replace(owner, phases=(*owner.phases[:at], *new, *owner.phases[at:]))

    return with_agents(case, inserted)


def _spread(phase: Phase) -> Phase:
    order, priority = (it and it * _GAP for it in (phase.order, phase.priority))
    return replace(phase, order=order, priority=priority)


def with_made(case: Case, types: dict[str, str]) -> Case:
    """The program makes objects of other types in place of these, and the rest stays."""

    def other(name: Any) -> Any:
        return types.get(name, name)

    def phase(it: Phase) -> Phase:
        endings = (replace(e, new=other(e.new), raises=other(e.raises)) for e in it.endings)
        effects = (replace(e, event=other(e.event)) for e in it.effects)
        return replace(it, endings=tuple(endings), effects=tuple(effects))

    return replace(
        with_agents(case, lambda it: replace(it, phases=tuple(map(phase, it.phases)))),
        events=tuple(replace(it, type=other(it.type)) for it in case.events),
        objects=tuple(replace(it, type=other(it.type)) for it in case.objects),
        beans=tuple(
            replace(it, type=other(it.type)) if it.scope == "instance" else it for it in case.beans
        ),
    )


def made_types(case: Case) -> list[str]:
    """The case's own classes of which the program makes objects."""
    made = {name for phase in case.phases for it in phase.endings for name in (it.new, it.raises)}
    made |= {it.event for phase in case.phases for it in phase.effects}
    made |= {it.type for it in case.events} | {it.type for it in case.objects}
    made |= {it.type for it in case.beans if it.scope == "instance"}
    return [it.name for it in case.classes if it.name in made]


def with_fresh_errors(case: Case) -> Case:
    def fresh(phase: Phase) -> Phase:
        endings = (replace(it, is_fresh=bool(it.raises and not it.label)) for it in phase.endings)
        return replace(phase, endings=tuple(endings))

    return with_agents(case, lambda it: replace(it, phases=tuple(map(fresh, it.phases))))


def repeated(case: Case, times: int) -> Case:
    """The events come again, as the very objects where a phase goes by their labels."""
    require(not case.overlap and not case.follows_with("close"), "they can't come again")
    kept = {it.label for it in case.objects}
    asked = {it.when for phase in case.phases for it in phase.endings}
    asked |= {it.when for phase in case.phases for it in phase.effects}
    events = {it.label: it for it in case.events if it.label in asked - kept and it.literal is None}
    kept |= events.keys()
    stem = unused(case, "again")
    again = (
        it if it.label in kept else replace(it, label=f"{stem}{turn} {it.label}")
        for turn in range(1, times)
        for it in case.events
    )
    return adding(case, objects=[Object(it.type, it.label) for it in events.values()], events=again)

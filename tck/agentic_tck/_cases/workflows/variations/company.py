"""Company: the rules of other suites come into the case, since some engines fail where two meet."""

from dataclasses import replace
from random import Random
from typing import Any

from agentic_tck._cases.family import require
from agentic_tck._cases.workflows.form import (
    EVENTS,
    FACADE,
    UNANNOTATED,
    Bean,
    Class,
    Constraint,
    Effect,
    Event,
    Parameter,
    Phase,
)
from agentic_tck._cases.workflows.parts import (
    action,
    agent,
    decision,
    handler,
    having,
    making,
    observer,
    optional,
    outcome,
    raising,
    trigger,
)
from agentic_tck._cases.workflows.variations import editing as edit
from agentic_tck._cases.workflows.variations.editing import Case, Registry, pick, unused

variation = Registry("company")

_SCOPES: list[Any] = ["workflow", "application"]


def _can_ask(case: Case) -> bool:
    """Whether a model can be added without changing what the case's own queries do."""
    return case.has_model or not any("query" in it.do for p in case.phases for it in p.effects)


def nested(case: Case, random: Random, levels: int, kind: str = "") -> Case:
    """The events are fired by an agent that has fired itself until it is `levels` deep."""
    is_plain = all(it.literal is None and not (it.then or it.runtime) for it in case.events)
    require(levels > 0 and is_plain and not case.overlap, "a phase can't fire those")
    stem = unused(case, "Outer")
    name, launch, kept, drawer = stem.lower(), f"{stem}Event", f"{stem}Value", f"{stem}Bean"
    ask = [Effect("query")] * (_can_ask(case) and random.random() < 0.7)
    catches, kind = random.random() < 0.5, kind or pick(random, ["action", "decision", "handler"])
    fires = [Effect("fire", launch, f"{name} {at}", f"{name} {at + 1}") for at in range(1, levels)]
    fires += (
        Effect("fire", it.type, f"{name} {levels}", it.label, catches=catches) for it in case.events
    )
    firing = Phase(f"{name}_fire", kind, effects=tuple(fires), endings=(making(kept),))  # type: ignore[arg-type]
    error = Class(f"{stem}Error", ("Exception",))
    middle = [firing, handler("Exception", kept, name=f"{name}_recover")]
    if kind == "handler":
        middle = [
            action(raising(error.name, is_fresh=True), name=f"{name}_fail"),
            replace(firing, handles=error.name, endings=()),
        ]
    outer = agent(
        trigger(drawer, *ask, making(kept), name=f"{name}_start"),
        *middle,
        outcome(launch, kept, drawer, *ask, name=f"{name}_finish", records_self=True),
        name=stem,
        event=launch,
        scope=pick(random, _SCOPES),
    )
    classes = [Class(launch), Class(kept), Class(drawer, has_callbacks=True), error]
    case = edit.adding(case, classes=classes, agents=[outer], beans=[Bean(drawer, "workflow")])
    return replace(
        case, events=(Event(launch, f"{name} 1"),), has_model=case.has_model or bool(ask)
    )


def overlapping(case: Case, random: Random, count: int) -> Case:
    events = [replace(it, then=()) for it in case.events[:count]]
    stem = unused(case, "beside")
    events += (replace(events[0], label=f"{stem} {at}") for at in range(count - len(events)))
    if not case.overlap:
        phases = edit.phases_of(case, edit.some_agent(case, random))
        first = [it for it in phases if it.kind == "trigger"]
        case = edit.with_phase(case, pick(random, [*first, *first, *phases[:2]]), Effect("meet"))
    return replace(case, events=tuple(events), overlap=True, fires_apart=False)


@variation("inside another workflow")
def inside(case: Case, random: Random, size: int) -> Case:
    return nested(case, random, pick(random, [1, 1, 2]), pick(random, ["action", "decision"]))


@variation("inside a handler of another workflow")
def inside_a_handler(case: Case, random: Random, size: int) -> Case:
    return nested(case, random, 1, "handler")


@variation("while workflows overlap")
def at_once(case: Case, random: Random, size: int) -> Case:
    return overlapping(case, random, max(len(case.events), 2))


@variation("around other workflows")
def around(case: Case, random: Random, size: int) -> Case:
    """Each phase fires an agent that makes the same types, and that may stop or fail."""
    stem, records = unused(case, "Inner"), edit.records(case)
    name, event, error = stem.lower(), Class(f"{stem}Event"), Class(f"{stem}Error", ("Exception",))
    asked = {it.type for phase in case.phases for it in phase.parameters} - records
    types = [it.name for it in case.classes if it.name in asked and edit.is_value(case, it.name)][
        :3
    ]
    ask = [Effect("query")] * (case.has_model and random.random() < 0.7)
    fails = random.random() < 0.4
    inner = agent(
        trigger(*ask, name=f"{name}_start"),
        *(action(optional(it), making(it), name=f"{name}_{it}") for it in types),
        outcome(*[raising(error.name, is_fresh=True)] * fails, name=f"{name}_finish"),
        name=stem,
        event=event.name,
    )
    case = edit.with_phases(case, lambda it: having(it, Effect("fire", event.name, catches=fails)))
    return edit.adding(case, classes=[event, error], agents=[inner])


@variation("beside other recipients of the event")
def bystanders(case: Case, random: Random, size: int) -> Case:
    stem, chosen = unused(case, "Other"), edit.some_agent(case, random)
    name, idle = stem.lower(), Class(f"{stem}Event")
    made = [it.new for phase in chosen.phases for it in phase.endings if it.new and not it.label]
    beans = [it.type for it in case.beans if it.scope == "workflow"][:1]
    ask = [Effect("query")] * case.has_model
    worker = agent(
        trigger(*ask, *map(making, made[:1]), name=f"{name}_start"),
        Phase(f"{name}_stop", "decision", parameters=tuple(map(Parameter, beans))),
        name=stem,
        event=chosen.event,
    )
    notice = observer(chosen.event, name=f"{name}_notice", takes_keywords=random.random() < 0.3)
    watcher = agent(
        trigger(name=f"{name}_idle"),
        notice,
        name=f"{stem}Watcher",
        event=idle.name,
        scope="application",
    )
    others = pick(random, [(worker,), (watcher,), (worker, watcher)])
    agents = (*others, *case.agents) if random.random() < 0.5 else (*case.agents, *others)
    return replace(edit.adding(case, classes=[idle]), agents=agents)


@variation("with lifecycle callbacks")
def callbacks(case: Case, random: Random, size: int) -> Case:
    """Agents and beans get them, and one phase gets a bean that needs another."""
    stem, records = unused(case, "Held"), edit.records(case)
    beans = {it.type for it in case.beans} - records
    case = edit.with_classes(
        case,
        lambda it: (
            replace(it, has_callbacks=True)
            if it.name in beans and edit.is_value(case, it.name)
            else it
        ),
    )
    case = edit.with_agents(case, lambda it: replace(it, has_callbacks=True))
    inner = Class(
        f"{stem}Inner", has_callbacks=True, needs=(Parameter(pick(random, [FACADE, EVENTS])),)
    )
    outer = Class(f"{stem}Outer", has_callbacks=True, needs=(Parameter(inner.name),))
    new = [Bean(inner.name, pick(random, _SCOPES)), Bean(outer.name, "workflow")]
    case = edit.adding(case, classes=[inner, outer], beans=new)
    return edit.with_phases(
        case, lambda it: having(it, pick(random, new).type) if random.random() < 0.6 else it
    )


@variation("with queries in every phase")
def conversation(case: Case, random: Random, size: int) -> Case:
    require(_can_ask(case), "it needs to have no model")
    return replace(edit.with_phases(case, lambda it: having(it, Effect("query"))), has_model=True)


@variation("with a model that it does not query, or without one")
def idle_model(case: Case, random: Random, size: int) -> Case:
    require(_can_ask(replace(case, has_model=False)), "it queries")
    return replace(case, has_model=not case.has_model)


@variation("with constraints that hold")
def constrained(case: Case, random: Random, size: int) -> Case:
    edit.require_all_data(case)
    holds = Constraint("not_labelled", "no label")

    def checked(it: Parameter) -> Parameter:
        return it if it.type == UNANNOTATED else replace(it, constraints=(holds, *it.constraints))

    return edit.with_parameters(case, checked)


@variation("among parameters that need no source", suits=("DEP", "SCO-03", "SCO-06", "VAL"))
def padded(case: Case, random: Random, size: int) -> Case:
    """In phases and constructors, against a walk of parameters that ends at the first such one."""
    absent = Class(unused(case, "Absent"))
    idle = [Parameter(EVENTS), optional(absent.name), Parameter(absent.name, has_default=True)]

    def among(own: tuple[Parameter, ...]) -> tuple[Parameter, ...]:
        return own and (*random.sample(idle, 2), *own, pick(random, idle))

    varied = edit.with_phases(case, lambda it: replace(it, parameters=among(it.parameters)))
    varied = edit.with_agents(varied, lambda it: replace(it, needs=among(it.needs)))
    varied = edit.with_classes(varied, lambda it: replace(it, needs=among(it.needs)))
    require(varied != case, "it has none")
    return replace(varied, classes=(absent, *varied.classes))


@variation("after a handled failure")
def after_a_mishap(case: Case, random: Random, size: int) -> Case:
    """A trigger or step raises, or an action has a parameter that is unresolved or invalid."""
    chosen, stem = edit.some_agent(case, random), unused(case, "Mishap")
    error, absent = Class(stem, ("Exception",)), Class(f"{stem}Absent")
    refused = Parameter(
        chosen.event, constraints=(Constraint("not_labelled", case.events[0].label),)
    )
    failures: list[tuple[str, Any]] = [
        (stem, raising(stem, is_fresh=True)),
        ("ResolutionException", absent.name),
        ("ConstraintViolationException", refused),
    ]
    handled, part = pick(random, failures)
    if all(it.handles != handled for it in edit.phases_of(case, chosen)):
        case = edit.with_members(case, chosen, handler(handled, name=f"on_{stem}"))
    place = random.randint(0, len(edit.steps_of(case, chosen)) // 2)
    case = edit.adding(case, classes=[error, absent])
    idle = [it for it in edit.phases_of(case, chosen) if it.kind == "trigger" and not it.endings]
    if handled == stem and idle and random.random() < 0.5:
        return edit.with_phase(case, idle[0], part)
    kind = pick(random, [action, decision]) if handled == stem else action
    return edit.with_steps(case, chosen, place, [kind(part, name=stem.lower())])


@variation("with a handler for every exception")
def catch_all(case: Case, random: Random, size: int) -> Case:
    chosen = edit.some_agent(case, random)
    require(all(it.handles != "Exception" for it in edit.phases_of(case, chosen)), "it has one")
    return edit.with_members(case, chosen, handler("Exception", name=unused(case, "catch_all")))


@variation("with rivals for what its phases ask")
def rivals(case: Case, random: Random, size: int) -> Case:
    """A bean or an earlier value matches too, and the outcome asks for all that was made."""
    edit.require_all_data(case)
    chosen, records = edit.some_agent(case, random), edit.records(case)
    named = {it.type for phase in case.phases for it in phase.parameters}
    named |= {it.new or "" for phase in case.phases for it in phase.endings}
    types = [
        it.name
        for it in case.classes
        if it.name in named - records and edit.is_value(case, it.name)
    ][:6]
    rival = pick(random, types)
    if random.random() < 0.5:
        case = edit.adding(case, beans=[Bean(rival, label="rival")])
    else:
        place = random.randint(0, len(edit.steps_of(case, chosen)))
        case = edit.with_steps(
            case, chosen, place, [action(making(rival), name=unused(case, "rival"))]
        )
    return edit.with_last_phase(case, chosen, *map(optional, types))

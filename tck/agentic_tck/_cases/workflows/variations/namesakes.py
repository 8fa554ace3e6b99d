"""Namesakes: against a cache that is keyed by a name, or by the address of what is gone."""

from dataclasses import replace
from random import Random
from typing import Any

from agentic_tck._cases.family import require
from agentic_tck._cases.workflows.form import EVENTS, FACADE, Bean, Class, Event, Parameter, Phase
from agentic_tck._cases.workflows.parts import action, handler, making, raising, renamed
from agentic_tck._cases.workflows.variations import editing as edit
from agentic_tck._cases.workflows.variations.editing import Case, Registry, pick, unused
from agentic_tck._cases.workflows.world import ENGINE_ERRORS

variation = Registry("namesakes")


@variation("when classes share a name")
def one_name(case: Case, random: Random, size: int) -> Case:
    case = edit.with_classes(case, lambda it: replace(it, shown_as="Namesake"))
    if random.random() < 0.5:
        case = edit.with_agents(case, lambda it: replace(it, shown_as="Namesake"))
    return case


@variation("when a class is named like one of the binding's")
def borrowed_name(case: Case, random: Random, size: int) -> Case:
    def named(cls: Class) -> Class:
        errors = (*ENGINE_ERRORS, "CancelledError", "StopIteration", "Exception")
        names = (
            ("Result", "Result", EVENTS, FACADE, "bool")
            if edit.is_value(case, cls.name)
            else errors
        )
        return replace(cls, shown_as=pick(random, names))

    return edit.with_classes(case, named)


@variation("beside an unrelated class of the same name")
def decoys(case: Case, random: Random, size: int) -> Case:
    """A decoy is raised, returned, fired or deployed wherever its namesake might be looked for."""
    stem, chosen = unused(case, "Decoy"), edit.some_agent(case, random)
    originals = {f"{stem}{it.name}": it for it in case.classes[:8]}
    values = [name for name, it in originals.items() if edit.is_value(case, it.name)]
    errors = [name for name in originals if name not in values]
    classes = [
        Class(name, ("Value" if name in values else "Exception",), shown_as=it.shown_as or it.name)
        for name, it in originals.items()
    ]
    events = [Event(name, name) for name in values if not case.overlap]
    case = replace(edit.adding(case, classes=classes), events=(*events, *case.events))
    case = edit.with_members(case, chosen, *(handler(it, name=f"on_{it}") for it in errors))
    case = edit.with_steps(
        case, chosen, 0, [action(raising(it), name=f"raise_{it}") for it in errors]
    )
    scopes = {it.type: it.scope for it in case.beans}
    beans = [Bean(it, scopes[originals[it].name]) for it in values if originals[it].name in scopes]
    made = [
        action(making(it), name=f"make_{it}") for it in values if all(it != b.type for b in beans)
    ]
    place = random.randint(0, len(edit.steps_of(case, chosen)))
    case = edit.with_steps(edit.adding(case, beans=beans), chosen, place, made)
    return edit.with_last_phase(case, chosen, *(it.type for it in beans)) if beans else case


@variation("after namesakes of all its classes have run")
def twins(case: Case, random: Random, size: int) -> Case:
    """A copy of the whole case goes first, with the same names and without its constraints."""
    edit.require_all_data(case)
    require(not case.overlap and not any(it.runtime or it.then for it in case.events), "too much")
    require(all(it.runtimes in (None, ()) for it in case.agents), "it has several runtimes")
    stem = unused(case, "Twin")
    names = {it.name: stem + it.name for it in edit.declared(case)}
    labels = [it.label for it in case.events] + [it.label for it in case.objects]
    twin: Case = renamed(case, names | {it: f"{stem} {it}" for it in labels})

    def free(parameter: Parameter) -> Parameter:
        return replace(
            parameter, constraints=tuple(it for it in parameter.constraints if it.kind == "valid")
        )

    def phase(it: Phase) -> Phase:
        parameters = tuple(map(free, reversed(it.parameters)))
        return replace(it, name=f"{it.name}_{stem}", method=it.method_name, parameters=parameters)

    def named(cls: Any) -> Any:
        return replace(cls, shown_as=cls.shown_as or cls.name.removeprefix(stem))

    def on(runtime: int, parts: Any) -> list[Any]:
        is_apart = (it.runtimes is None and getattr(it, "is_agent", True) and apart for it in parts)
        return [
            replace(it, runtimes=(runtime,)) if moved else it
            for it, moved in zip(parts, is_apart, strict=True)
        ]

    apart = random.random() < 0.6
    agents = [replace(named(it), phases=tuple(map(phase, it.phases))) for it in twin.agents]
    classes = (
        replace(named(it), fields=tuple(replace(field, of=free(field.of)) for field in it.fields))
        for it in twin.classes
    )
    return replace(
        edit.adding(case, classes=classes, objects=twin.objects),
        agents=(*on(1, agents), *on(0, case.agents)),
        beans=(*on(1, twin.beans), *on(0, case.beans)),
        events=(*(replace(it, runtime=int(apart)) for it in twin.events), *case.events),
    )


@variation("when classes are dropped and made again")
def fleeting(case: Case, random: Random, size: int) -> Case:
    """Each object has a class of its own. Those of an idle event come between the others."""
    made, idle = set(edit.made_types(case)) - edit.records(case), Class(unused(case, "Idle"))
    made -= {name for bean in case.beans for name in edit.lineage(case, bean.type)}
    require(not case.overlap and len(case.events) < 8, "it would take long")
    case = edit.with_fresh_errors(edit.repeated(edit.adding(case, classes=[idle]), 2))
    events = (
        it
        for at, event in enumerate(case.events)
        for it in (Event(idle.name, f"{idle.name} {at}"), event)
    )
    return edit.with_classes(
        replace(case, events=tuple(events)),
        lambda it: (
            replace(it, traits=(*it.traits, "fleeting")) if it.name in made or it is idle else it
        ),
    )

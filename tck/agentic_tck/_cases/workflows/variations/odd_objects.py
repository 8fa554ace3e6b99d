"""Odd objects: against a set keyed by equality, a weak reference or a value taken for a signal."""

from dataclasses import replace
from random import Random
from typing import TypeVar

from agentic_tck._cases.family import require
from agentic_tck._cases.workflows.form import Agent, Class, Parameter, Trait
from agentic_tck._cases.workflows.parts import renamed
from agentic_tck._cases.workflows.variations import editing as edit
from agentic_tck._cases.workflows.variations.editing import Case, Registry, pick, unused
from agentic_tck._cases.workflows.world import ERRORS, INTERRUPTIONS, SHAPES

variation = Registry("odd objects")

Declared = TypeVar("Declared", Class, Agent)
_OF_EXCEPTIONS: tuple[Trait, ...] = ("empty", "equal", "unhashable", "frozen")


def _with_trait(*traits: Trait) -> edit.Change:
    def change(case: Case, random: Random, size: int) -> Case:
        trait, records = pick(random, traits), edit.records(case)
        holds = any(it.via in ("field", "bean") for phase in case.phases for it in phase.effects)
        holds |= any(it.injection != "constructor" for it in edit.declared(case))

        def odd(cls: Declared) -> Declared:
            if isinstance(cls, Class) and not edit.is_value(case, cls.name):
                fits = trait in _OF_EXCEPTIONS
            elif cls.name in records:
                fits = trait not in ("frozen", "iterator")
            else:
                fits = trait not in ("slotted", "frozen") or not (holds or records)
            return (
                replace(cls, traits=(*cls.traits, trait))
                if fits and trait not in cls.traits
                else cls
            )

        return edit.with_agents(edit.with_classes(case, odd), odd)

    return change


variation("with objects that are equal to everything")(_with_trait("equal"))
variation("with objects that are equal and unhashable")(_with_trait("unhashable"))
variation("with objects that have no attributes or weak references")(_with_trait("slotted"))
variation("with frozen objects")(_with_trait("frozen"))
variation("with objects that are false, or have no truth")(
    _with_trait("empty", "empty", "untestable")
)
variation("with objects that can be called or iterated")(_with_trait("callable", "iterator"))


@variation("with values that look like a failed Result")
def look_alikes(case: Case, random: Random, size: int) -> Case:
    require(not edit.records(case), "a model would take it for a field")
    return edit.with_classes(case, lambda it: replace(it, looks_failed=True))


@variation("with virtual subclasses")
def virtual(case: Case, random: Random, size: int) -> Case:
    """A value is asked for by an abstract class, with which its own is only registered."""
    edit.require_all_data(case)
    stem, records = unused(case, "Any"), edit.records(case)
    asked = {it.type for phase in case.phases for it in phase.parameters} | {
        it.event for it in case.agents
    }
    asked |= {it.handles or "" for it in case.phases} | {
        it.type for cls in edit.declared(case) for it in cls.needs
    }
    names = {
        it.name: stem + it.name
        for it in case.classes
        if it.name in asked - records and edit.is_value(case, it.name)
    }

    def abstract(parameter: Parameter) -> Parameter:
        return replace(parameter, type=names.get(parameter.type, parameter.type))

    def of_agent(agent: Agent) -> Agent:
        phases = (
            replace(it, handles=names.get(it.handles or "", it.handles)) for it in agent.phases
        )
        event, needs = names.get(agent.event, agent.event), tuple(map(abstract, agent.needs))
        return replace(agent, event=event, needs=needs, phases=tuple(phases))

    case = edit.with_agents(edit.with_parameters(case, abstract), of_agent)
    case = edit.with_classes(
        case, lambda it: replace(it, virtual_bases=(names[it.name],)) if it.name in names else it
    )
    return replace(case, classes=(*map(Class, names.values()), *case.classes))


@variation("with objects of a subclass that has several bases")
def diamonds(case: Case, random: Random, size: int) -> Case:
    """The class that counts is a second base, on one side of a diamond."""
    stem, types, classes = unused(case, "Mixed"), {}, []
    for name in edit.made_types(case)[:8]:
        lineage = edit.lineage(case, name)
        root = (
            "Value"
            if "Value" in lineage
            else "BaseException"
            if "BaseException" in lineage
            else "Exception"
        )
        other, near = Class(f"{stem}Other{name}", (root,)), Class(f"{stem}Near{name}", (name,))
        bases = pick(random, [(other.name, name), (other.name, near.name), (near.name, other.name)])
        classes += [other, near, Class(stem + name, bases)]
        types[name] = stem + name
    return edit.adding(edit.with_made(case, types), classes=classes)


def _leaves(case: Case) -> list[Class]:
    """The classes that are only made and asked for, for which a built-in one can stand."""
    edit.require_all_data(case)
    used = {base for it in case.classes for base in (*it.bases, *it.virtual_bases)}
    used |= {it.type for it in case.beans} | edit.records(case)
    return [it for it in case.classes if it.name not in used and it.name in edit.made_types(case)]


def _replaced(case: Case, names: dict[str, str]) -> Case:
    require(names, "there is none to replace")
    others = tuple(it for it in case.classes if it.name not in names)
    result: Case = renamed(replace(case, classes=others), names)
    return result


@variation("with values of built-in classes that an engine may take for a signal")
def signals(case: Case, random: Random, size: int) -> Case:
    leaves = [it.name for it in _leaves(case) if it.bases == ("Value",)]
    shapes = [*SHAPES, "StopIteration", "ExceptionGroup", "NameError"]
    return _replaced(case, dict(zip(leaves, random.sample(shapes, len(shapes)), strict=False)))


@variation("with exceptions that an engine may catch for its own ends")
def built_in_errors(case: Case, random: Random, size: int) -> Case:
    """Such a class takes the place of the case's own, or becomes its base."""
    kinds: dict[tuple[str, ...], tuple[str, ...]]
    kinds = {("Exception",): ERRORS, ("BaseException",): INTERRUPTIONS}
    roots = [it for it in case.classes if it.bases in kinds]
    chosen = {it.name: pick(random, kinds[it.bases]) for it in roots}
    if random.random() < 0.5:
        leaves = {it.name for it in _leaves(case)}
        return _replaced(case, {name: it for name, it in chosen.items() if name in leaves})
    return edit.with_classes(
        case, lambda it: replace(it, bases=(chosen[it.name],)) if it in roots else it
    )


@variation("with exceptions that have a cause")
def causes(case: Case, random: Random, size: int) -> Case:
    cause = pick(
        random, [it.handles for it in case.phases if it.kind == "handler"] + ["KeyboardInterrupt"]
    )
    return edit.with_endings(case, lambda it: replace(it, cause=cause) if it.raises else it)

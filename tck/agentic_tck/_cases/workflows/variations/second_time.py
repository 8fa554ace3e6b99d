"""The second time: against a first answer that is remembered, or a repeat that is dropped."""

from dataclasses import replace
from random import Random

from agentic_tck._cases.family import require
from agentic_tck._cases.workflows.form import (
    STEPS,
    Bean,
    Class,
    Constant,
    Effect,
    Ending,
    Event,
    Object,
    Phase,
)
from agentic_tck._cases.workflows.parts import action, making, raising, returning
from agentic_tck._cases.workflows.variations import editing as edit
from agentic_tck._cases.workflows.variations.editing import Case, Registry, pick, unused

variation = Registry("the second time")

_OTHER_VALUES: dict[type, list[Constant]] = {
    int: [-1, 0, 1, 100],
    float: [-1.0, 0.0, 100.0],
    str: ["", "A1", "a long text"],
}


@variation("when events come again")
def again(case: Case, random: Random, size: int) -> Case:
    return edit.repeated(case, pick(random, [2, 3]))


@variation("when the very same objects are fired, returned and raised again")
def same_objects(case: Case, random: Random, size: int) -> Case:
    stem, own = unused(case, "same"), {it.name for it in case.classes} - edit.records(case)
    objects = {it.label: it for it in case.objects}

    def same(ending: Ending) -> Ending:
        type = ending.new or ending.raises
        if type not in own or ending.label:
            return ending
        label = objects.setdefault(f"{stem} {type}", Object(type or "", f"{stem} {type}")).label
        return replace(ending, label=label, is_fresh=False)

    case = edit.with_endings(case, same)
    for event in case.events:
        if event.literal is None:
            objects.setdefault(event.label, Object(event.type, event.label))
    return edit.repeated(replace(case, objects=tuple(objects.values())), 2)


@variation("when a step is done twice")
def same_step(case: Case, random: Random, size: int) -> Case:
    """The copy comes next or last, so that others may come between."""
    chosen = edit.some_agent(case, random)
    steps = edit.steps_of(case, chosen)
    step = pick(random, [it for it in steps if it.endings or it.parameters or it.effects])
    copy = replace(
        step, name=unused(case, f"{step.name}_again"), method="", order=None, priority=None
    )
    return edit.with_steps(case, chosen, pick(random, [steps.index(step) + 1, len(steps)]), [copy])


@variation("after a step or constructor that took one of its beans")
def bean_in_use(case: Case, random: Random, size: int) -> Case:
    step = action(pick(random, case.beans).type, name=unused(case, "borrow"))
    chosen = edit.some_agent(case, random)
    if random.random() < 0.5 and not (chosen.needs or chosen.bases or chosen.traits):
        return edit.with_agent(case, chosen, needs=step.parameters)
    return edit.with_steps(case, chosen, 0, [step])


def _after_detours(case: Case, random: Random, endings: dict[str, list[Ending]]) -> Case:
    """An event for each phase takes one of these endings there, between the case's own."""
    require(not case.overlap and case.events[0].literal is None, "a phase can't tell them apart")
    stem, events = unused(case, "detour"), []
    phases = [it for it in case.phases if endings.get(it.kind) and not it.returns]
    for phase in random.sample(phases, min(len(phases), 4)):
        event = Event(case.events[0].type, f"{stem} {phase.name}", runtime=case.events[0].runtime)
        case = edit.with_phase(
            case, phase, replace(pick(random, endings[phase.kind]), when=event.label)
        )
        events.append(event)
    count = len(case.events) * (random.random() < 0.3)
    case = edit.repeated(case, 2) if count else case
    return replace(case, events=(*case.events[:count], *events, *case.events[count:]))


@variation("after a workflow that failed")
def after_failures(case: Case, random: Random, size: int) -> Case:
    handled = [it.handles or "" for it in case.phases if it.kind == "handler"]
    own = [it for it in handled if any(it == cls.name for cls in case.classes)]
    errors = [raising(it, is_fresh=True) for it in ("Exception", "BaseException", *own, *own)]
    return _after_detours(
        case, random, dict.fromkeys(("trigger", *STEPS, "outcome", "handler"), errors)
    )


@variation("after a workflow whose phases returned something else")
def after_other_results(case: Case, random: Random, size: int) -> Case:
    asked = {it.type for phase in case.phases for it in phase.parameters} - edit.records(case)
    values = [making(it.name) for it in case.classes if it.name in asked]
    results = [returning(), returning(False), *values, *values]
    answers = [*results, returning(True), Ending(success=False), Ending(success=True)]
    case = edit.with_phases(case, lambda it: replace(it, declares_return=False))
    return _after_detours(
        case, random, {"trigger": results, "action": results, "decision": answers}
    )


@variation("after events of related classes")
def after_relatives(case: Case, random: Random, size: int) -> Case:
    """Each matches other triggers and parameters than the case's own event."""
    require(not case.overlap, "it would miss the meeting")
    first, stem, records = case.events[0], unused(case, "Kin"), edit.records(case)
    values = [
        it.name for it in case.classes if edit.is_value(case, it.name) and it.name not in records
    ]
    require(first.type in values, "its event has no relatives")
    asked = [it.type for phase in case.phases for it in phase.parameters if it.type in values]
    kin = Class(
        stem, (first.type, *[it for it in asked if it not in edit.lineage(case, first.type)][:1])
    )
    types = [kin.name, *(it for it in edit.lineage(case, first.type)[1:2] if it != "Value")]
    events = [Event(it, f"{stem} {it}", runtime=first.runtime) for it in types]
    place = pick(random, [0, len(case.events)])
    case = edit.adding(edit.repeated(case, 2), classes=[kin])
    return replace(case, events=(*case.events[:place], *events, *case.events[place:]))


@variation("when an object has changed since its last use")
def changed(case: Case, random: Random, size: int) -> Case:
    slots = [
        (it, slot)
        for it in case.objects
        for slot in it.slots
        if type(slot.literal) in _OTHER_VALUES
    ]
    target, slot = pick(random, slots)
    values = [*random.sample(_OTHER_VALUES[type(slot.literal)], 3), slot.literal]
    count = len(case.events)
    events = list((case := edit.repeated(case, len(values) + 1)).events)
    for turn, value in enumerate(values, 1):
        change = Effect("change", label=target.label, slot=replace(slot, literal=value))
        events[turn * count - 1] = replace(
            last := events[turn * count - 1], then=(*last.then, change)
        )
    return replace(case, events=tuple(events))


@variation("when the classes were deployed before")
def deployed_before(case: Case, random: Random, size: int) -> Case:
    return replace(case, is_rehearsed=True)


@variation("beside another runtime of the same classes")
def other_runtime(case: Case, random: Random, size: int) -> Case:
    """It has other beans, is used first, and may be closed while this one goes on."""
    require(all(it.runtimes is None for it in case.agents if it.is_agent), "it has runtimes")
    require(not any(it.runtime for it in case.events), "it has runtimes")
    count = len(case.events)
    events = list((case := edit.repeated(case, 3)).events)
    others = [replace(it, runtime=1) for it in events[:count]]
    if random.random() < 0.5:
        others[-1] = replace(others[-1], then=(*others[-1].then, Effect("close")))
    own = events[count:]
    place = pick(random, [0, count])
    case = replace(case, events=(*own[:place], *others, *own[place:]))
    if case.given_as == "module" or random.random() < 0.4:
        return case
    if case.beans:
        return replace(case, beans=(replace(case.beans[0], runtimes=(0,)), *case.beans[1:]))
    asked = {it.type for phase in case.phases for it in phase.parameters} - edit.records(case)
    return edit.adding(
        case, beans=[Bean(it.name, runtimes=(1,)) for it in case.classes if it.name in asked][:1]
    )


@variation("when each event comes on a new thread or event loop")
def apart(case: Case, random: Random, size: int) -> Case:
    can_await = random.random() < 0.3 and not case.follows_with("collect")
    return replace(edit.repeated(case, 2), fires_apart=True, is_async=case.is_async or can_await)


@variation("when the facade is used between workflows")
def between(case: Case, random: Random, size: int) -> Case:
    require(not case.follows_with("close"), "it is closed")
    asks = any(it.do == "query" and it.via == "parameter" for p in case.phases for it in p.effects)
    effects = (Effect("query"), *[Effect("kept-query")] * asks)
    require(case.has_model and not case.overlap, "it has no model")
    case = edit.repeated(case, 2)
    return replace(case, events=tuple(replace(it, then=(*it.then, *effects)) for it in case.events))


@variation(
    "once its objects can be collected", suits=("SCO", "EVT", "EXC-0", "DEC-0", "VAL", "CONV")
)
def collected(case: Case, random: Random, size: int) -> Case:
    require(not case.overlap and not case.is_async, "SCO-10 speaks of `fire`")
    last = replace(case.events[-1], then=(*case.events[-1].then, Effect("collect")))

    def noted(phase: Phase) -> Phase:
        return replace(phase, records_self=phase.records_self or phase.kind == "trigger")

    return replace(
        edit.with_phases(edit.with_fresh_errors(case), noted), events=(*case.events[:-1], last)
    )

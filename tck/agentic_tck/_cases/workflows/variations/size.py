"""Size: against a ring buffer, a loop guard or a pool. What tells is first, between or last."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from random import Random
from typing import Literal

from agentic_tck._cases import sizes
from agentic_tck._cases.family import require
from agentic_tck._cases.sizes import telling_place
from agentic_tck._cases.workflows.form import (
    Agent,
    Bean,
    Class,
    Constraint,
    Effect,
    Field,
    Object,
    Parameter,
    Phase,
    Scope,
    Slot,
)
from agentic_tck._cases.workflows.parts import (
    action,
    agent,
    decision,
    handler,
    making,
    observer,
    raising,
    trigger,
)
from agentic_tck._cases.workflows.variations import editing as edit
from agentic_tck._cases.workflows.variations.company import nested, overlapping
from agentic_tck._cases.workflows.variations.editing import Case, Registry, pick, unused

variation = Registry("size")

_SCOPES: tuple[Scope, ...] = ("workflow", "application")
_VALID = (Constraint("valid"),)


def _padded(case: Case, random: Random, count: int, filler: Callable[[str, int], Phase]) -> Case:
    """With a block of steps, mostly before the last phase that takes, does or returns something."""
    chosen = edit.some_agent(case, random)
    phases, steps = edit.phases_of(case, chosen), edit.steps_of(case, chosen)
    busy = [at for at, it in enumerate(steps) if it.parameters or it.endings or it.effects]
    is_late = any(it.parameters for it in phases if it.kind == "outcome") or not busy
    place = pick(
        random, [0, *[len(steps) if is_late else busy[-1]] * 4, random.randint(0, len(steps))]
    )
    room = sizes.STEPS - len(phases)
    stem = unused(case, "more")
    require(min(count, room) > 0, "there is no room")
    return edit.with_steps(
        case, chosen, place, [filler(f"{stem}{at}", at) for at in range(min(count, room))]
    )


@variation("with {size} or more steps", size=sizes.STEPS, suits=("FLOW", "DEC", "DEP-04", "ASY-01"))
def steps(case: Case, random: Random, size: int) -> Case:
    chosen = edit.some_agent(case, random)
    own = edit.steps_of(case, chosen)
    kinds = pick(random, [(action,), (decision,), (action, decision)])
    place = telling_place(random, len(own))
    stem = unused(case, "more")
    require(size > len(own), "it has that many")
    new = [kinds[at % len(kinds)](name=f"{stem}{at}") for at in range(size - len(own))]
    return edit.with_steps(case, chosen, len(own) - place, new)


def _values(case: Case, random: Random, size: int, classes: list[Class], types: list[str]) -> Case:
    case = edit.adding(case, classes=classes)
    kind = pick(random, [action, action, decision])
    return _padded(
        case, random, size, lambda name, at: kind(making(types[at % len(types)]), name=name)
    )


@variation(
    "with {size} or more other values in the state",
    size=sizes.STEPS,
    suits=(
        "RES-02",
        "RES-03",
        "RES-04",
        "RES-07",
        "RES-09",
        "DEC-05",
        "DEC-06",
        "EXC-08",
        "SCO-04",
    ),
)
def other_values(case: Case, random: Random, size: int) -> Case:
    stem = unused(case, "Filler")
    classes = [Class(f"{stem}{at}") for at in range(size)]
    return _values(case, random, size, classes, [it.name for it in classes])


@variation("with {size} or more values of one class", size=sizes.STEPS, suits=("RES-03", "RES-02"))
def like_values(case: Case, random: Random, size: int) -> Case:
    made = [it.new for phase in case.phases for it in phase.endings if it.new and not it.label]
    other = Class(unused(case, "Filler"))
    return _values(case, random, size, [other], [pick(random, [*made, other.name])])


@variation("with {size} or more handled failures", size=sizes.STEPS, suits=("EXC", "VAL-04"))
def failures(case: Case, random: Random, size: int) -> Case:
    error = Class(unused(case, "Mishap"), ("Exception",))
    chosen = edit.some_agent(case, random)
    case = edit.with_members(case, chosen, handler(error.name, name=unused(case, "on_mishap")))
    kind, ending = pick(random, [action, decision]), raising(error.name, is_fresh=True)
    case = edit.adding(case, classes=[error])
    return _padded(case, random, size, lambda name, _: kind(ending, name=name))


@variation("with {size} or more handlers", size=sizes.STEPS, suits=("EXC-01", "EXC-02", "DEP-14"))
def handlers(case: Case, random: Random, size: int) -> Case:
    chosen, stem = edit.some_agent(case, random), unused(case, "Mishap")
    count = size - sum(it.kind == "handler" for it in edit.phases_of(case, chosen))
    errors = [Class(f"{stem}{at}", ("Exception",)) for at in range(count)]
    new, place = (
        [handler(it.name, name=f"on_{it.name}") for it in errors],
        telling_place(random, count),
    )
    case = edit.with_agent(case, chosen, phases=(*new[:place], *chosen.phases, *new[place:]))
    return edit.adding(case, classes=errors)


@variation("with {size} or more parameters", size=sizes.STEPS, suits=("RES-08", "VAL-01"))
def parameters(case: Case, random: Random, size: int) -> Case:
    phase = pick(random, [it for it in case.phases if it.parameters])
    count, stem = size - len(phase.parameters) - 4, unused(case, "Filler")
    more, place = [Parameter(f"{stem}{at}") for at in range(count)], telling_place(random, count)
    wide = replace(phase, parameters=(*more[:place], *phase.parameters, *more[place:]))
    case = edit.with_phases(case, lambda it: wide if it is phase else it)
    return edit.adding(
        case, classes=[Class(it.type) for it in more], beans=[Bean(it.type) for it in more]
    )


@variation("with {size} or more exchanges", size=sizes.STEPS, suits=("CONV", "ASY-02"))
def exchanges(case: Case, random: Random, size: int) -> Case:
    chosen = edit.some_agent(case, random)
    phases = edit.phases_of(case, chosen)
    times = size - 1 - sum(it.times for phase in phases for it in phase.effects if "query" in it.do)
    require(times > 0 and (case.has_model or times == size - 1), "it has that many, or no model")
    first = pick(random, [it for it in phases if it.kind == "trigger"])
    case = edit.with_phase(case, first, Effect("query", times=times))
    return replace(edit.with_last_phase(case, chosen, Effect("query")), has_model=True)


@variation(
    "with {size} or more deployed beans",
    size=sizes.CLASSES,
    suits=(
        "RES-07",
        "RES-11",
        "SCO-02",
        "SCO-03",
        "SCO-07",
        "SCO-08",
        "SCO-09",
        "SCO-12",
        "DEP-08",
    ),
)
def beans(case: Case, random: Random, size: int) -> Case:
    """All are asked for, half by a step before the others and half by the outcome."""
    count, stem = size - len(case.beans) - len(case.agents), unused(case, "Filler")
    scope = pick(random, [it.scope for it in case.beans if it.scope != "instance"] or _SCOPES)
    has_callbacks = any(it.has_callbacks for it in edit.declared(case))
    classes = [Class(f"{stem}{at}", has_callbacks=has_callbacks) for at in range(count)]
    new, place = [Bean(it.name, scope) for it in classes], telling_place(random, count)
    chosen, names = edit.some_agent(case, random), [it.name for it in classes]
    case = edit.with_steps(
        case, chosen, 0, [action(*names[count // 3 :][:190], name=unused(case, "use"))]
    )
    case = edit.with_last_phase(case, chosen, *names[: count // 2])
    return replace(
        edit.adding(case, classes=classes), beans=(*new[:place], *case.beans, *new[place:])
    )


@variation(
    "with {size} or more deployed agents",
    size=sizes.CLASSES,
    suits=("EVT-01", "EVT-03", "EVT-05", "EVT-07", "DEP-01", "DEP-10"),
)
def agents(case: Case, random: Random, size: int) -> Case:
    count, stem = size - len(case.beans) - len(case.agents), unused(case, "Filler")
    other = Class(f"{stem}Event")
    is_observed = any(it.kind == "observer" for it in case.phases)
    shares = is_observed or len(case.agents) > 1 or random.random() < 0.5
    event = case.events[0].type if shares else other.name

    def filler(at: int) -> Agent:
        start = trigger(name=f"start_{stem}{at}", method="start")
        if not is_observed:
            return agent(start, name=f"{stem}{at}", event=event)
        notice = observer(event, name=f"notice_{stem}{at}")
        return agent(start, notice, name=f"{stem}{at}", event=other.name, scope="application")

    new, place = [filler(at) for at in range(count)], telling_place(random, count)
    return replace(
        edit.adding(case, classes=[other]), agents=(*new[:place], *case.agents, *new[place:])
    )


@variation(
    "with {size} or more events",
    size=sizes.CLASSES,
    suits=(
        "SCO-01",
        "SCO-02",
        "SCO-04",
        "SCO-08",
        "EVT-01",
        "EVT-04",
        "EXC-07",
        "EXC-09",
        "CONV-02",
    ),
)
def events(case: Case, random: Random, size: int) -> Case:
    require(not case.follows_with("collect"), "it would take long")
    return edit.repeated(case, size // len(case.events))


@variation(
    "with {size} or more nested workflows",
    size=sizes.WORKFLOWS,
    suits=("EVT-04", "SCO-08", "CONV-0", "ASY-03"),
)
def nesting(case: Case, random: Random, size: int) -> Case:
    fires = any(it.do == "fire" for phase in case.phases for it in phase.effects)
    return nested(case, random, size - 1 - fires)


@variation(
    "with {size} or more workflows at once",
    size=sizes.WORKFLOWS,
    suits=("SCO-05", "CONV-03", "ASY-03"),
)
def overlap(case: Case, random: Random, size: int) -> Case:
    return overlapping(case, random, size)


@variation(
    "with {size} or more levels of classes",
    size=sizes.LEVELS,
    suits=("RES-01", "RES-02", "EXC-01", "EXC-02", "EVT-01", "FLOW-07", "FLOW-08", "SCO-07"),
)
def hierarchy(case: Case, random: Random, size: int) -> Case:
    """Below each class of which objects are made, and between an agent and its bases."""
    count, stem = (
        size - max(len(edit.lineage(case, it.name)) for it in edit.declared(case)),
        unused(case, "Level"),
    )
    require(count > 0, "it has that many")
    types: dict[str, str] = {}
    classes: list[Class] = []
    agents: list[Agent] = []
    for name in [it for it in edit.made_types(case) if it not in edit.records(case)][:4]:
        chain = [name, *(f"{stem}{at}{name}" for at in range(count))]
        classes += (Class(lower, (upper,)) for upper, lower in pairwise(chain))
        types[name] = chain[-1]
    case = edit.adding(edit.with_made(case, types), classes=classes)
    for each in case.agents:
        bases = each.bases
        for at in range(count if bases and len(agents) < size else 0):
            agents.append(
                agent(name=f"{stem}{at}{each.name}", event=each.event, bases=bases, is_agent=False)
            )
            bases = (agents[-1].name,)
        agents.append(replace(each, bases=bases))
    return replace(case, agents=tuple(agents))


@variation(
    "with {size} or more constructors in a chain",
    size=sizes.LEVELS,
    suits=("SCO-06", "SCO-07", "SCO-12", "DEP-09", "DEP-13"),
)
def constructors(case: Case, random: Random, size: int) -> Case:
    """Between a class and what it needs, so that a cycle grows too."""
    needy = [it for it in edit.declared(case) if it.needs and it.name not in edit.records(case)]
    holder = pick(random, needy or [edit.some_agent(case, random)])
    scopes = [it.scope for it in case.beans if it.type == holder.name and it.scope != "instance"]
    scope = holder.scope if isinstance(holder, Agent) else pick(random, scopes)
    stem, needs, classes = unused(case, "Link"), holder.needs[-1:], []
    for at in range(size - len(needy) - 2):
        classes.append(Class(f"{stem}{at}", needs=needs, has_callbacks=holder.has_callbacks))
        needs = (Parameter(classes[-1].name),)
    require(classes, "it has that many")
    needs = (*holder.needs[:-1], replace(needs[0], spelling="quoted"))
    case = edit.with_classes(case, lambda it: replace(it, needs=needs) if it is holder else it)
    case = edit.with_agents(case, lambda it: replace(it, needs=needs) if it is holder else it)
    return edit.adding(case, classes=classes, beans=[Bean(it.name, scope) for it in classes])


Holder = Literal["itself", "list", "map", "lists-in-map"]


def _validated(
    case: Case, random: Random, holder: Holder, build: Callable[[str], list[Object]]
) -> Case:
    """A step takes a valid object, and the next one its twin with one fault inside."""
    name, kind = unused(case, "Node"), pick(random, ["dataclass", "model"])
    amount = Field("amount", Parameter("int", constraints=(Constraint("gt", 0),)))
    parts = Field("parts", Parameter(name, optional=holder == "itself"), holder)
    node = Class(name, record="model" if kind == "model" else "dataclass", fields=(amount, parts))
    case = edit.adding(case, classes=[node], objects=build(name))
    checked = Parameter(name, constraints=_VALID)
    steps = [
        step
        for label in (f"{name} valid", f"{name} invalid")
        for step in (
            action(making(name, label=label), name=f"make_{label.replace(' ', '_')}"),
            action(checked, name=f"take_{label.replace(' ', '_')}"),
        )
    ]
    return edit.with_steps(case, edit.some_agent(case, random), 0, steps)


def _node(type: str, label: object, amount: int, *parts: object) -> Object:
    held = tuple(f"{type} {it}" for it in parts)
    return Object(type, f"{type} {label}", (Slot("amount", amount), Slot("parts", objects=held)))


def _items(holder: Holder) -> edit.Change:
    def change(case: Case, random: Random, size: int) -> Case:
        good, place = range(size - 1), telling_place(random, size - 1)
        return _validated(
            case,
            random,
            holder,
            lambda type: [
                *(_node(type, at, 1) for at in good),
                _node(type, "fault", 0),
                _node(type, "valid", 1, *good),
                _node(type, "invalid", 1, *good[:place], "fault", *good[place:]),
            ],
        )

    return change


variation("with {size} or more items in a validated list", size=sizes.ITEMS, suits=("VAL-02",))(
    _items("list")
)
variation("with {size} or more items in a validated dict", size=sizes.ITEMS, suits=("VAL-02",))(
    _items("map")
)


@variation(
    "with {size} or more levels in a validated value",
    size=sizes.LEVELS,
    suits=("VAL-02", "VAL-03", "VAL-04"),
)
def levels(case: Case, random: Random, size: int) -> Case:
    holders: list[Holder] = ["itself", "itself", "list", "map"]
    holder = pick(random, holders)
    depth = size if holder == "itself" else size // 2  # a list or a dict is a level too
    require(depth > 1, "one level is no nesting")

    def chains(type: str) -> list[Object]:
        objects: list[Object] = []
        for top, amount in (("valid", 1), ("invalid", 0)):
            labels = [*(f"{top} {at}" for at in range(depth - 1)), top]
            objects += (
                _node(type, it, 1 if at else amount, *labels[at - 1 : at] * bool(at))
                for at, it in enumerate(labels)
            )
        return objects

    return _validated(case, random, holder, chains)

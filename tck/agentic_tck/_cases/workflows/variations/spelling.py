"""Spelling: the same agent, written another way. Against a fast path that skips a rule."""

from dataclasses import replace
from itertools import count
from random import Random
from typing import Any, TypeVar

from agentic_tck._cases.family import require
from agentic_tck._cases.workflows.form import (
    EVENTS,
    FACADE,
    STEPS,
    UNANNOTATED,
    Agent,
    Bean,
    Class,
    Effect,
    Interceptor,
    Parameter,
    Phase,
    Scope,
)
from agentic_tck._cases.workflows.parts import action, agent, decision, handler, returning
from agentic_tck._cases.workflows.variations import editing as edit
from agentic_tck._cases.workflows.variations.editing import Case, Registry, pick, unused

variation = Registry("spelling")

Declared = TypeVar("Declared", Class, Agent)
_SCALES = (
    range(-3, 400),
    range(8, 400),  # 10 comes before 9 as text
    range(-(2**31), 2**31, 2**23),
    range(2**62, 2**63),  # as floats these are all one
)
_METHODS = [
    "run",
    "close",
    "fire",
    "start",
    "name",
    "order",
    "state",
    "agent",
    "trigger",
    "handle",
    "event",
    "_",
    "_run",
    "test_it",
    "été",
]


@variation("under afire")
def awaited(case: Case, random: Random, size: int) -> Case:
    require(not case.follows_with("collect"), "SCO-10 speaks of `fire`")
    share = pick(random, [0, 0, 0.5, 1])
    case = edit.with_phases(case, lambda it: replace(it, stays_plain=random.random() < share))
    return replace(case, is_async=True)


@variation("with interceptors")
def wrapped(case: Case, random: Random, size: int) -> Case:
    def wrap(phase: Phase) -> Phase:
        checks = any(it and it.constraints for it in (*phase.parameters, phase.first))
        layers = (
            Interceptor(
                not checks and random.random() < 0.5, case.is_async and random.random() < 0.5
            )
            for _ in range(pick(random, [1, 1, 2, 3]))
        )
        return replace(phase, interceptors=(*phase.interceptors, *layers))

    return edit.with_phases(case, wrap)


@variation("under afire, with plain and async interceptors")
def awaited_and_wrapped(case: Case, random: Random, size: int) -> Case:
    return wrapped(awaited(case, random, size), random, size)


def _alone(case: Case, random: Random) -> Agent:
    return pick(
        random,
        [
            it
            for it in case.agents
            if len(edit.lineage(case, it.name)) == 1
            and it.is_agent
            and not any(it.name in other.bases for other in case.agents)
        ],
    )


@variation("with explicit orders")
def ordered(case: Case, random: Random, size: int) -> Case:
    return _ranked(case, _alone(case, random), random)


def _ranked(case: Case, chosen: Agent, random: Random) -> Case:
    """The steps keep their turns, and all phases are declared in another order."""
    ranks = {it.rank for it in chosen.phases if it.kind in STEPS}
    if ranks - {None}:
        return case
    numbers = iter(pick(random, _SCALES))

    def ranked(phase: Phase) -> Phase:
        if phase.kind not in STEPS:
            return phase
        rank = next(numbers)
        if random.random() < 0.6:
            return replace(phase, order=rank)
        order, is_below = pick(random, [None, -rank]), random.random() < 0.5
        return replace(phase, priority=rank, order=order, priority_is_below=is_below)

    phases = [ranked(it) for it in chosen.phases]
    return edit.with_agent(case, chosen, phases=tuple(random.sample(phases, len(phases))))


@variation("with steps of equal order", suits=("FLOW-04", "FLOW-05", "FLOW-11"))
def tied(case: Case, random: Random, size: int) -> Case:
    order = pick(random, [0, 7])
    case = edit.with_phases(
        case, lambda it: replace(it, order=order, priority=None) if it.kind in STEPS else it
    )
    return edit.assuming(case, "FLOW-11")


def _below(case: Case, chosen: Agent, own: list[Phase], *bases: Agent, **changes: Any) -> Case:
    named = {base for it in bases for base in it.bases}
    direct = tuple(it.name for it in bases if it.name not in named)
    case = edit.with_agent(case, chosen, phases=tuple(own), bases=direct, **changes)
    return replace(case, agents=(*bases, *case.agents))


@variation("with inherited phases")
def inherited(case: Case, random: Random, size: int) -> Case:
    """From a chain of bases or a diamond. Steps stay together unless they have an order."""
    chosen, stem = _alone(case, random), unused(case, "Base")
    shapes: list[list[tuple[int, ...]]] = [[()], [(), (0,)], [(), ()], [(), (0,), (0,)]]
    shape = pick(random, shapes)
    home = random.randrange(len(shape))
    homes = [
        home if it.kind in STEPS and it.rank is None else random.randrange(len(shape) + 1)
        for it in chosen.phases
    ]

    def phases(place: int) -> list[Phase]:
        return [it for it, its_home in zip(chosen.phases, homes, strict=True) if its_home == place]

    bases = [
        agent(
            *phases(at),
            name=f"{stem}{at}",
            event=chosen.event,
            is_agent=False,
            bases=tuple(f"{stem}{it}" for it in upper),
        )
        for at, upper in enumerate(shape)
    ]
    lifecycle: dict[str, Any] = {
        "needs": chosen.needs,
        "injection": chosen.injection,
        "has_callbacks": chosen.has_callbacks,
    }
    keeper = pick(random, [0, -1])  # the top of a diamond, or one of its sides
    bases[keeper] = replace(bases[keeper], **lifecycle)
    return _below(case, chosen, phases(len(shape)), *bases, needs=(), has_callbacks=False)


@variation("after a base that is an agent of the other scope was deployed")
def below_an_agent(case: Case, random: Random, size: int) -> Case:
    chosen = _alone(case, random)
    require(
        all(it.runtimes is None for it in case.agents)
        and not any(it.runtime for it in case.events),
        "runtimes",
    )
    scope: Scope = "workflow" if chosen.scope == "application" or chosen.needs else "application"
    kept = [it for it in chosen.phases if it.kind in ("trigger", *STEPS) or random.random() < 0.5]
    base = replace(
        chosen,
        name=unused(case, "Base"),
        phases=tuple(kept),
        scope=scope,
        declares=(),
        runtimes=(1,),
    )
    count, case = len(case.events), edit.repeated(case, 3)
    events = (replace(it, runtime=int(at // count != 1)) for at, it in enumerate(case.events))
    own = [it for it in chosen.phases if it not in kept]
    return replace(
        _below(case, chosen, own, base, runtimes=(0,), needs=(), has_callbacks=False),
        events=tuple(events),
    )


@variation("with phases that override others")
def overriding(case: Case, random: Random, size: int) -> Case:
    """Each replaces one of another kind, order and signature, and plain methods remove two."""
    name = _alone(case, random).name
    case = _ranked(case, next(it for it in case.agents if it.name == name), random)
    chosen, stem = next(it for it in case.agents if it.name == name), unused(case, "old")
    orders = count(-5000)

    def replaced(method: str) -> Phase:
        more: dict[str, Any] = {"name": f"{stem}_{method}", "method": method}
        if random.random() < 0.3:
            return Phase(kind=pick(random, ["outcome", "trigger"]), **more)
        kind = pick(random, [action, decision])
        more[pick(random, ["order", "priority"])] = next(orders)
        return kind(FACADE, returning(False), **more)

    gone = [
        replaced(f"{stem}_step"),
        handler("Exception", name=f"{stem}_catch_all", method=f"{stem}_handler"),
    ]
    old = [*(replaced(it.method_name) for it in chosen.phases), *gone]
    base = agent(*old, name=unused(case, "Base"), event=chosen.event, is_agent=False)
    return _below(case, chosen, [*chosen.phases, *(Phase(it.method, "plain") for it in gone)], base)


@variation("with keyword-only parameters", suits=("RES-05", "RES-09", "RES-13", "EXC-08", "VAL-01"))
def keywords(case: Case, random: Random, size: int) -> Case:
    require(any(it.parameters for it in case.phases), "it has none")
    return edit.assuming(
        edit.with_phases(case, lambda it: replace(it, takes_keywords=True)), "RES-13"
    )


@variation("with *args and **kwargs")
def open_ended(case: Case, random: Random, size: int) -> Case:
    return edit.with_phases(case, lambda it: replace(it, takes_more=True))


@variation("with annotations written another way")
def annotations(case: Case, random: Random, size: int) -> Case:
    edit.require_all_data(case)
    spellings: list[Any] = ["quoted", "annotated", "typing", "none-inside"]

    def spelt(parameter: Parameter) -> Parameter:
        return replace(parameter, spelling=pick(random, spellings))

    if random.random() < 0.5:
        return replace(case, is_postponed=True)
    return edit.with_parameters(case, spelt)


@variation("with return annotations where it had none")
def declared_returns(case: Case, random: Random, size: int) -> Case:
    def declaring(phase: Phase) -> Phase:
        is_void = all(it.raises or it.reraises for it in phase.endings)
        can_declare = is_void or phase.kind in ("trigger", *STEPS)
        return replace(phase, declares_return=can_declare and not phase.declares_return)

    return edit.with_phases(case, declaring)


@variation("with parameters that have a fallback, in another order")
def fallbacks(case: Case, random: Random, size: int) -> Case:
    edit.require_all_data(case)

    def eased(it: Parameter) -> Parameter:
        if it.type == UNANNOTATED or random.random() < 0.3:
            return it
        return (
            replace(it, optional=True) if random.random() < 0.5 else replace(it, has_default=True)
        )

    return edit.with_phases(
        case, lambda it: replace(it, parameters=tuple(map(eased, it.parameters[::-1])))
    )


@variation("with other names for its methods")
def methods(case: Case, random: Random, size: int) -> Case:
    old = list(dict.fromkeys(it.method_name for it in case.phases))
    new = random.sample(_METHODS, len(_METHODS)) + [f"_{len(old) - at}" for at in range(len(old))]
    names = dict(zip(old, new, strict=False))

    def named(each: Agent) -> Agent:
        return replace(
            each, phases=tuple(replace(it, method=names[it.method_name]) for it in each.phases)
        )

    return edit.with_agents(case, named)


@variation("when the components are given another way")
def given(case: Case, random: Random, size: int) -> Case:
    require(case.given_as == "classes", "they are already")
    ways: list[Any] = ["beans-first", "twice", "module"]
    return replace(case, given_as=pick(random, ways))


@variation("with the other scope")
def other_scope(case: Case, random: Random, size: int) -> Case:
    chosen = edit.some_agent(case, random)
    require(len(chosen.declares) < 2, "it has both")
    scope = "application" if chosen.scope == "workflow" else "workflow"
    return edit.with_agent(
        case, chosen, scope=scope, declares=(scope,), scope_is_above=random.random() < 0.5
    )


@variation("with injected fields")
def fields(case: Case, random: Random, size: int) -> Case:
    ways: list[Any] = ["field", "field", "init-var"]

    def injected(cls: Declared) -> Declared:
        return replace(cls, injection=pick(random, ways)) if cls.needs else cls

    return edit.with_agents(edit.with_classes(case, injected), injected)


@variation("when the facade and Events are not parameters")
def held_tools(case: Case, random: Random, size: int) -> Case:
    tools = (Parameter(FACADE), Parameter(EVENTS))
    desk = Class(unused(case, "Desk"), needs=tools)

    def by_another_way(effect: Effect) -> Effect:
        if effect.via != "parameter" or not (effect.do == "fire" or "query" in effect.do):
            return effect
        ways: list[Any] = [
            "field",
            "bean",
            "parameter",
            *["runtime", "thread"][: 2 - case.is_async] * (effect.do != "fire"),
        ]
        way = pick(random, ways)
        return replace(effect, via=way, bean=desk.name if way == "bean" else None)

    varied = edit.with_phases(
        case, lambda it: replace(it, effects=tuple(map(by_another_way, it.effects)))
    )
    require(varied != case, "it uses neither")
    varied = edit.with_agents(varied, lambda it: replace(it, needs=(*it.needs, *tools)))
    scopes: list[Any] = ["workflow", "application"]
    return edit.adding(varied, classes=[desk], beans=[Bean(desk.name, pick(random, scopes))])

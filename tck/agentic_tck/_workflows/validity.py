"""What must hold of a case before it runs: it deploys everywhere, and in one way."""

from agentic_tck._workflows.cases import EVENTS, FACADE, STEPS, Agent, Case, Ending, Phase
from agentic_tck._workflows.world import World, require


def require_deployable(case: Case, world: World) -> None:
    require(case.agents and case.events, "nothing to run")
    require(len({event.label for event in case.events}) == len(case.events), "a label twice")
    require(len(case.events) > 1 or not case.overlap, "one event overlaps nothing")
    require(all(world.is_a(event.type, "Value") for event in case.events), "an event of no class")
    for agent in case.agents:
        _require_valid_agent(agent, case, world)
        for phase in agent.phases:
            _require_valid_phase(phase, world)


def may_be_refused(case: Case, world: World) -> bool:
    """A tie between beans may be refused, unless the event surely comes before them (RES-11)."""
    return any(
        len(world.beans_for(parameter.type)[0]) > 1 and not world.is_a(agent.event, parameter.type)
        for agent in case.agents
        for phase in agent.phases
        for parameter in phase.parameters
    )


def steps_in_order(agent: Agent) -> tuple[list[Phase], str]:
    steps = [phase for phase in agent.phases if phase.kind in STEPS]
    ranks = [step.order if step.priority is None else step.priority for step in steps]
    if all(rank is None for rank in ranks):
        return steps, "FLOW-03"
    require(None not in ranks, "DEP-04")
    require(len(set(ranks)) == len(ranks), "FLOW-11 decides between equal orders")
    ordered = [step for _, step in sorted(zip(ranks, steps, strict=True))]
    return ordered, "FLOW-05" if any(step.priority is not None for step in steps) else "FLOW-04"


def returns_only_bool(phase: Phase) -> bool:
    """Whether `declares_return` annotates it `-> bool`."""
    return bool(phase.endings) and all(
        not it.new and it.success is None and (it.literal is None or isinstance(it.literal, bool))
        for it in phase.endings
    )


def _require_valid_agent(agent: Agent, case: Case, world: World) -> None:
    kinds = [phase.kind for phase in agent.phases]
    require(kinds.count("trigger") == 1 and kinds.count("outcome") <= 1, "DEP-01, DEP-02")
    require(world.is_a(agent.event, "Value"), "an event of no value class")
    handled = [phase.handles for phase in agent.phases if phase.kind == "handler"]
    require(len(set(handled)) == len(handled), "DEP-14")
    require(all(world.is_a(name or "", "Exception") for name in handled), "DEP-07")
    steps_in_order(agent)
    if agent.needs or agent.has_callbacks:
        require(agent.scope == "workflow" and not case.overlap, "when it is created is free")
    for need in agent.needs:
        beans = world.beans_for(need.type)[0]
        is_supplied = beans or need.type in (FACADE, EVENTS) or need.optional or need.has_default
        require(is_supplied and len(beans) < 2 and world.lineage(need.type), "DEP-09")


def _require_valid_phase(phase: Phase, world: World) -> None:
    require(phase.kind in STEPS or (phase.order, phase.priority) == (None, None), "not a step")
    for parameter in phase.parameters:
        world.lineage(parameter.type)
        if phase.kind == "trigger":
            beans = world.beans_for(parameter.type)[0]
            is_supplied = beans or parameter.optional or parameter.has_default
            require(
                (is_supplied or parameter.type in (FACADE, EVENTS)) and len(beans) < 2, "DEP-05"
            )
    for effect in phase.effects:
        require(effect.do != "fire" or world.is_a(effect.event or "", "Value"), "no event to fire")
    for ending in phase.endings:
        _require_valid_ending(ending, phase, world)


def _require_valid_ending(ending: Ending, phase: Phase, world: World) -> None:
    require(not ending.reraises or phase.kind == "handler", "only a handler can raise again")
    require(ending.raises or not ending.cause, "a cause with no exception")
    require(all(map(world.can_be_raised, filter(None, (ending.raises, ending.cause)))), "no error")
    if ending.new:
        is_value = ending.new == FACADE or world.is_a(ending.new, "Value")
        require(is_value or world.can_be_raised(ending.new), "an object of no class")
    returns = ending.new or ending.literal is not None or ending.success is not None
    require(not returns or phase.kind not in ("outcome", "handler"), "EXC-13 or DEP-06 decides")

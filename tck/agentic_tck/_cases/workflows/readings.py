"""What a deployment asks of an engine, by its shape alone, beyond the text of Jakarta's 1.0.0-M1.

The readings that depend on what happens in a workflow are noted where the model gets to them.
"""

from collections.abc import Iterator

from agentic_tck._cases.workflows.deployment import Deployment, Member
from agentic_tck._cases.workflows.form import EVENTS, FACADE, Phase
from agentic_tck._cases.workflows.world import World


def readings_of(deployment: Deployment) -> set[str]:
    world, beans = deployment.world, deployment.beans
    members = [it for plan in deployment.plans for it in plan.members if it.phase.kind != "plain"]
    made = {it.type: it.scope for it in beans if it.scope != "instance"}
    made |= {it.agent.name: it.agent.scope for it in deployment.plans}
    needs = [need for name in made for need in deployment.needs_of(name)]
    wanted = [it.types for it in (*needs, *(p for m in members for p in m.phase.parameters))]
    wanted += [(it.bean,) for member in members for it in member.phase.effects if it.bean]
    applies = {
        "the same classes are deployed again": world.case.is_rehearsed,
        "a second facade": any(it.type in (FACADE, EVENTS) for it in beans),
        "defaults in a constructor": any(it.has_fallback for it in needs),
        "a parameter that several beans match": any(
            len(deployment.beans_matching(types)) > 1 for types in set(wanted)
        ),
        "inherited steps keep their order of declaration": any(
            len(plan.steps) > 1 and it.owner is not plan.agent and it.phase.rank is None
            for plan in deployment.plans
            for it in plan.steps
        ),
        "scopes are not inherited": any(
            _inherits_application_scope(name, world)
            for name, scope in made.items()
            if scope == "workflow" and not world.declared[name].declares
        ),
    }
    of_members = (reading for it in members for reading in _of_member(it, deployment))
    return {*(reading for reading, holds in applies.items() if holds), *of_members}


def return_patterns_of(decision: Phase) -> set[str]:
    """Of Jakarta's three: `bool`, `Result` and `object`. An engine may go by the declared type."""
    types = {*(decision.returns.types if decision.returns else ())}
    for ending in decision.endings:
        if ending.success is not None:
            types.add("Result")
        elif ending.new or ending.returns_event or ending.literal is not None:
            types.add(type(ending.literal).__name__)
    return {it if it in ("bool", "Result") else "object" for it in types}


def _of_member(member: Member, deployment: Deployment) -> Iterator[str]:
    phase = member.phase
    parameters = [*filter(None, [member.first]), *phase.parameters]
    if phase.method_name.startswith("_"):
        yield "a private phase runs"
    if phase.order == 0 and phase.priority is None:
        yield "order 0 is an explicit order"
    if member.overridden and any(it.constraints for it in parameters):
        yield "an override has constraints of its own"  # Jakarta Validation forbids that
    if phase.kind == "decision" and len(return_patterns_of(phase)) > 1:
        yield "a decision mixes its return patterns"
    if phase.kind == "outcome" and return_patterns_of(phase) and not phase.returns:
        yield "an outcome returns a value"
    if phase.kind == "trigger" and member.first and not phase.marks_event:
        has_others = phase.parameters or any(it.bean for it in phase.effects)
        if has_others and deployment.beans_matching(member.first.types):
            yield "a trigger's first parameter is its event, even if a bean matches it"


def _inherits_application_scope(name: str, world: World) -> bool:
    shared = {it.type for it in world.case.beans if it.scope == "application"}
    return any(
        cls.name in shared or "application" in (*cls.declares, getattr(cls, "scope", ""))
        for cls in world.ancestry(name)[1:]
    )

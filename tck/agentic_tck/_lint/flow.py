"""Where each parameter comes from (RES). The analysis is the one that `deploy` warns by."""

from collections.abc import Iterator
from functools import partial

from astroid import nodes

from _agentic_flow import Need, Step, mistakes_in
from agentic_tck._lint.agents import Component, Method, Parameter
from agentic_tck._lint.application import Application
from agentic_tck._lint.classes import NONE
from agentic_tck._lint.findings import Finding, finding
from agentic_tck._lint.names import definitions, role_of
from agentic_tck._lint.typing_of import Type


def produces(method: Method, wanted: Type) -> bool | None:
    return None if method.gives is None else method.gives.may_be(wanted)


def may_be_the_event(wanted: Type, agent: Component) -> bool:
    return agent.event is None or agent.event.may_be(wanted) is not False


def resolved_parameters(method: Method) -> list[Parameter]:
    """Without the one that takes the event or the exception."""
    return method.parameters[method.kind in ("trigger", "handle_exception") :]


def flow_findings(agent: Component, application: Application) -> Iterator[Finding]:
    if agent.phases is None:
        return
    handlers = agent.having("handle_exception")
    methods = {it.name: it for it in (*agent.phases, *handlers)}

    def step(method: Method) -> Step:
        needs = [
            Need(it.node.name, it.wanted, it.is_optional)
            for it in resolved_parameters(method)
            if it.wanted and not application.is_bean(it.wanted, agent)
        ]
        needs += [Need(None, method.when)] if method.when else []
        needs = [it for it in needs if not may_be_the_event(_type_in(it), agent)]
        return Step(method.name, needs, partial(produces, method))

    for at, need, mistake in mistakes_in([*map(step, agent.phases)], [*map(step, handlers)]):
        method = methods[at.name]
        is_sure = application.is_bean(_type_in(need), agent) is False and method.kind != "trigger"
        if mistake.code != "never-produced" or is_sure:
            parameters = (it.node for it in method.parameters if it.node.name == need.parameter)
            yield finding(next(parameters, method.node), *mistake)
    yield from _not_always_there(agent, application)
    yield from _hidden_by_the_event(agent, agent.phases)


def _type_in(need: Need) -> Type:
    assert isinstance(need.wanted, Type)
    return need.wanted


def sole_sources(
    agent: Component, application: Application
) -> Iterator[tuple[Method, Parameter, Type, Method]]:
    """Each phase's required parameters that only one earlier phase supplies, with that phase."""
    phases = agent.phases or []
    for place, method in enumerate(phases):
        for it in resolved_parameters(method) if method.option("when") is None else ():
            if not (wanted := it.wanted) or it.is_optional or may_be_the_event(wanted, agent):
                continue
            sources = [at for at in range(place) if produces(phases[at], wanted) is not False]
            if len(sources) != 1 or application.is_bean(wanted, agent):
                continue
            source, *between = phases[sources[0] : place]
            # A decision between them may stop the workflow when the value is missing.
            if produces(source, wanted) and not any(step.kind == "decision" for step in between):
                yield method, it, wanted, source


def _not_always_there(agent: Component, application: Application) -> Iterator[Finding]:
    """Types don't route: a step runs even if its one producer has given something else."""
    for method, parameter, wanted, source in sole_sources(agent, application):
        if reason := _why_it_may_lack(source, wanted):
            problem = f"`{method.name}` always needs its {wanted}, but `{source.name}` {reason}"
            remedy = "Make the parameter optional, or give the action a `when=`"
            yield finding(parameter.node, "not-always-produced", problem, "FLOW-02", remedy)


def _why_it_may_lack(source: Method, wanted: Type) -> str | None:
    if source.option("when") is not None:
        return "runs only under a `when=`"
    others = [it for it in source.gives or () if Type([it]).may_be(wanted) is False]
    # Where a `Result` says no, its details don't matter.
    if not others or any(it and role_of(it) == "Result" for it in source.returns):
        return None
    return "may return None" if others[0].cls is NONE else f"may return {others[0]}"


def _hidden_by_the_event(agent: Component, phases: list[Method]) -> Iterator[Finding]:
    event = agent.event and agent.event.only
    for place, method in enumerate(phases):
        if not event or not method.gives or method.gives.only is not event:
            continue
        own = {it.node for it in method.parameters}
        passes_it_on = all(
            isinstance(it, nodes.Name) and set(definitions(it)) <= own for it in method.returns
        )
        takers = (
            it for it in phases[place + 1 :] for p in it.parameters if p.wanted == agent.event
        )
        if not passes_it_on and (taker := next(takers, None)):
            problem = (
                f"`{taker.name}` gets the event, and never the {event} that `{method.name}` returns"
            )
            yield finding(method.node, "hidden-result", problem, "RES-04", "Return another class")

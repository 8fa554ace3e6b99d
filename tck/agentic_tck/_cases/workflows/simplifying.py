"""The plainer and the smaller variants of a case, and the rule that its failure is charged to."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from agentic_tck._cases.family import Difference
from agentic_tck._cases.shrinking import smaller
from agentic_tck._cases.workflows.form import Parameter, Phase, WorkflowCase
from agentic_tck._cases.workflows.parts import renamed


def with_phases(case: WorkflowCase, change: Callable[[Phase], Phase]) -> WorkflowCase:
    agents = (replace(it, phases=tuple(map(change, it.phases))) for it in case.agents)
    return replace(case, agents=tuple(agents))


def plainer(case: WorkflowCase) -> Iterator[WorkflowCase]:
    variants = (
        replace(case, assumes=()),
        with_phases(case, lambda it: replace(it, interceptors=())),
        replace(_without_async_wrappers(case), is_async=False),
        replace(case, overlap=False),
        replace(with_phases(case, _plainly_spelt), is_postponed=False),
        replace(case, given_as="classes"),
        _in_the_modules_order(case),
        replace(case, events=tuple(replace(it, runtime=0) for it in case.events)),
        _with_tools_noted(case),
        _with_constructors(case),
    )
    return (it for it in variants if it != case)


def _in_the_modules_order(case: WorkflowCase) -> WorkflowCase:
    """A module also reorders the beans, and a fault that hangs on their order is not DEP-10."""
    if case.given_as != "module":
        return case
    places = {it.name: place for place, it in enumerate(case.classes)}
    beans = sorted(case.beans, key=lambda it: (it.scope == "instance", places.get(it.type, 0)))
    return replace(case, given_as="classes", beans=tuple(beans))


def _with_constructors(case: WorkflowCase) -> WorkflowCase:
    agents = tuple(replace(it, injection="constructor") for it in case.agents)
    classes = tuple(replace(it, injection="constructor") for it in case.classes)
    return replace(case, agents=agents, classes=classes)


def _plainly_spelt(phase: Phase) -> Phase:
    plain = (replace(it, spelling="plain") for it in phase.parameters)
    return replace(phase, parameters=tuple(plain))


def _without_async_wrappers(case: WorkflowCase) -> WorkflowCase:
    def plain(phase: Phase) -> Phase:
        wrappers = (replace(it, is_async=False) for it in phase.interceptors)
        return replace(phase, interceptors=tuple(wrappers))

    return with_phases(case, plain)


def _with_tools_noted(case: WorkflowCase) -> WorkflowCase:
    """A phase takes the event, the facade and `Events` unseen, and a wrong one shows too late."""
    tools = {it.name: case.tools_of(agent, it) for agent in case.agents for it in agent.phases}

    def noting(phase: Phase) -> Phase:
        wanted = map(Parameter, tools[phase.name].values())
        return replace(
            phase,
            parameters=(*phase.parameters, *(it for it in wanted if it not in phase.parameters)),
        )

    return with_phases(case, noting)


def simpler(case: WorkflowCase) -> Iterator[WorkflowCase]:
    if len(case.events) > 1:
        yield from (replace(case, events=(it,), overlap=False) for it in case.events[:8])
    if any(it and it.written for p in case.phases for it in (*p.parameters, p.first, p.returns)):
        kept = case.preamble, case.classes  # the source may name what these define
        yield from (it for it in smaller(case) if (it.preamble, it.classes) == kept)
        return
    yield from smaller(case)
    for cls in reversed(case.classes):
        others = tuple(it for it in case.classes if it is not cls)
        yield renamed(replace(case, classes=others), {cls.name: cls.bases[0]})


def blame(case: WorkflowCase, difference: Difference) -> str:
    """Where a plainer twin agrees with the rules, what sets the two apart is at fault."""
    rule, is_history = difference.rule, difference.rule.startswith("CONV")
    is_wrapped = any(it.interceptors for it in case.phases)
    is_overridden = len({it.method_name for it in case.phases}) < len(case.phases)
    is_inherited = rule.startswith(("FLOW", "EVT-01")) and any(it.bases for it in case.agents)
    features = (
        (case.is_async and case.overlap, "ASY-03"),
        (case.is_async and is_wrapped, "ASY-05"),
        (case.is_async, "ASY-02" if is_history else "ASY-01"),
        (case.overlap, "CONV-03" if is_history else "SCO-05"),
        (is_wrapped, "FLOW-10"),
        (case.is_postponed, "RES-12"),
        (not is_history and case != _with_constructors(case), "SCO-06"),
        (case.given_as in ("twice", "module"), "DEP-10"),
        (is_inherited, "FLOW-08" if is_overridden else "FLOW-07"),
    )
    return next((its_rule for is_there, its_rule in features if is_there), rule)

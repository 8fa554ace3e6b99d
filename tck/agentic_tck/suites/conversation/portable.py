"""A history by the two ways in which Java gets the facade: an injected field, and a parameter."""

from agentic_tck._cases.workflows.form import FACADE, Effect, Parameter, Phase, Scope, WorkflowCase
from agentic_tck._cases.workflows.parts import action, agent, outcome, pings, trigger, workflow
from agentic_tck._checking.cases import case

_WAYS = {"field": Effect("query", via="field"), "parameter": Effect("query")}
_SCOPES = ("workflow", "application")


def _with_a_field(scope: Scope, *phases: Phase, events: tuple[str, ...]) -> WorkflowCase:
    sample = agent(*phases, scope=scope, needs=(Parameter(FACADE),), injection="field")
    return workflow(sample, *pings(*events))


@case("CONV-01", first=_WAYS, then=_WAYS, scope=_SCOPES)
def a_later_phase_has_the_history(first: Effect, then: Effect, scope: Scope) -> WorkflowCase:
    return _with_a_field(scope, trigger(), action(first), outcome(then), events=("otter",))


@case("CONV-02", way=_WAYS, scope=_SCOPES)
def the_next_workflow_has_no_history(way: Effect, scope: Scope) -> WorkflowCase:
    return _with_a_field(scope, trigger(way), events=("otter", "heron"))

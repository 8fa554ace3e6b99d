"""Events in cases that Java can state, and a trigger with and without its `@Observes`."""

from agentic_tck._cases.workflows.form import (
    EVENTS,
    FACADE,
    Bean,
    Effect,
    Event,
    Parameter,
    Scope,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    action,
    agent,
    making,
    observer,
    outcome,
    pings,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case

_MARKS = {"marked": True, "unmarked": False}
_SCOPES = ("workflow", "application")


@case("EVT-01", marks_event=_MARKS, scope=_SCOPES)
def the_trigger_runs_once_for_each_event(marks_event: bool, scope: Scope) -> WorkflowCase:
    start = trigger(making("Note"), marks_event=marks_event, records_self=True)
    sample = agent(start, outcome("Ping", "Note", records_self=True), scope=scope)
    return workflow(sample, Event("Ping", "first"), Event("LoudPing", "second"))


@case("EVT-01", marks_event=_MARKS)
def the_facade_and_a_bean_are_no_events(marks_event: bool) -> WorkflowCase:
    return workflow(trigger(FACADE, "Ledger", marks_event=marks_event), outcome(), Bean("Ledger"))


@case("EVT-02", marks_event=_MARKS)
def the_trigger_ignores_another_event(marks_event: bool) -> WorkflowCase:
    events = Event("Pong", "other"), Event("Ping", "own")
    return workflow(trigger(marks_event=marks_event), outcome(), *events)


@case("EVT-04", scope=_SCOPES)
def the_outer_agent_goes_on_after_a_nested_event(scope: Scope) -> WorkflowCase:
    outer = agent(
        trigger(making("Note")),
        action(Effect("fire", "Pong", via="field")),
        outcome("Ping", "Note", records_self=True),
        scope=scope,
        needs=(Parameter(EVENTS),),
        injection="field",
        has_callbacks=True,
    )
    inner = agent(trigger(making("Note"), name="enter"), name="Inner", event="Pong")
    return workflow(outer, inner, *pings("first"))


@case("EVT-05", marks_event=_MARKS)
def an_observer_and_the_trigger_each_get_their_own(marks_event: bool) -> WorkflowCase:
    phases = trigger(marks_event=marks_event), outcome(), observer("Pong")
    events = Event("Pong", "observed"), Event("Ping", "own")
    return workflow(agent(*phases, scope="application"), *events)

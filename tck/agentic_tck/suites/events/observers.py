"""`observes` methods."""

from dataclasses import replace

from agentic_tck._cases.workflows.form import (
    EVENTS,
    Agent,
    Class,
    Effect,
    Event,
    Parameter,
    Phase,
    Scope,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    agent,
    handler,
    making,
    observer,
    optional,
    outcome,
    pings,
    raising,
    returning,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case


def _shared(*phases: Phase) -> Agent:
    return agent(*phases, scope="application")


def _events(*types: str) -> list[Event]:
    return [Event(it, f"event {place}") for place, it in enumerate(types, 1)]


@case("EVT-05")
def observer_gets_each_matching_event_and_starts_no_workflow() -> WorkflowCase:
    sample = _shared(observer("Note", records_self=True), trigger(records_self=True), outcome())
    return workflow(sample, *_events("Note", "Pong", "UrgentNote", "Ping", "Note"))


@case("EVT-05")
def every_matching_observer_is_called_beside_the_trigger() -> WorkflowCase:
    sample = _shared(
        observer("Ping", returning(False), name="any_ping"),
        observer("LoudPing", name="loud_ping"),
        observer("Ping", name="_any_ping_too"),
        trigger(),
    )
    return workflow(sample, *_events("LoudPing", "Ping"))


@case("EVT-05")
def observer_gets_an_event_that_a_phase_fires() -> WorkflowCase:
    phases = trigger(Effect("fire", "Pong")), outcome(optional("Note"))
    return workflow(_shared(observer("Pong", making("Note")), *phases), Class("Pong", falsy=True))


@case("EVT-05")
def the_parameter_of_an_observer_may_be_keyword_only() -> WorkflowCase:
    return workflow(_shared(observer("Pong", takes_keywords=True), trigger()), *_events("Pong"))


@case("EVT-05", observed={"alone": "Pong"})
def exception_of_an_observer_goes_to_no_handler(observed: str) -> WorkflowCase:
    sample = _shared(observer(observed, raising()), trigger(raising()), handler())
    return workflow(sample, *_events(observed, "Ping", observed))


@case(
    "EVT-06",
    declares={"no-scope": (), "workflow": ("workflow",)},
    observed={"own-event": "Ping", "other-event": "Pong", "inner-event": "Note"},
)
def observer_of_a_workflow_scoped_agent_is_never_called(
    declares: tuple[Scope, ...], observed: str
) -> list[WorkflowCase]:
    fires = [Effect("fire", "Note")] * (observed == "Note")
    shared = _shared(observer(observed), trigger(*fires))
    agents = shared, replace(shared, scope="workflow", declares=declares)
    return [workflow(it, *pings("first"), Event("Pong", "second")) for it in agents]


@case("EVT-05", through=["itself", "its-trigger", "another-agent"])
def observer_gets_the_events_that_it_causes(through: str) -> WorkflowCase:
    next_type = "Pong" if through == "itself" else "Ping"
    steps = ("event 1", "deeper"), ("deeper", "deepest")
    fires = (Effect("fire", next_type, when, label, "field") for when, label in steps)
    relay = trigger(Effect("fire", "Pong"), name="relay")
    own = relay if through == "its-trigger" else trigger(handles="Note")
    sample = replace(_shared(observer("Pong", *fires), own), needs=(Parameter(EVENTS),))
    others = [agent(relay, name="Relay")] * (through == "another-agent")
    return workflow(sample, *others, *_events("Pong"))


@case("EVT-05", needs="lifecycle")
def observers_are_inherited() -> WorkflowCase:
    base = agent(observer("Pong", name="inherited"), name="Base", is_agent=False)
    sample = replace(_shared(observer("Pong"), trigger()), bases=("Base",))
    return workflow(base, sample, *_events("Pong", "Ping"))

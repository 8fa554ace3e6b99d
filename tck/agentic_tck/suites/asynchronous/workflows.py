"""Order, resolution and decisions under `afire`."""

from agentic_tck._cases.workflows.form import (
    EVENTS,
    FACADE,
    Bean,
    Class,
    Effect,
    Ending,
    Event,
    Parameter,
    Phase,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    FALSY,
    action,
    agent,
    decision,
    handler,
    having,
    making,
    optional,
    outcome,
    raising,
    returning,
    trigger,
)
from agentic_tck._checking.cases import case
from agentic_tck.suites.asynchronous._styles import ASYNC, MIXED, STYLES, Style, awaited

STOPS = {
    "false": returning(False),
    "none": returning(None),
    "failed-result": making("Note", success=False),
}
FALSY_NOTE = Class("Note", falsy=True)


@case("ASY-01", style=STYLES | {"mixed-from-plain": (False, True)})
def steps_run_as_declared_between_trigger_and_outcome(style: Style) -> WorkflowCase:
    steps = action(name="weigh"), decision(name="screen"), action(name="pack"), action(), decision()
    return awaited(outcome(), *steps, trigger(), style=style)


@case("ASY-01", style={"async": ASYNC, "mixed": MIXED})
def order_and_priority_place_the_steps(style: Style) -> WorkflowCase:
    return awaited(
        trigger(),
        action(name="fourth", order=-5, priority=2),
        action(name="third", priority=1, priority_is_below=True),
        decision(name="second", order=0),
        action(name="first", order=-1),
        style=style,
    )


@case("ASY-01")
def each_phase_ends_before_the_next_begins() -> WorkflowCase:
    slowly = [Effect("fire", "Pong")] * 3  # each is noted, and suspends in the inner trigger
    steps = action(name="weigh"), action(raising()), decision()
    phases = (having(it, *slowly) for it in (trigger(), *steps, outcome(), handler()))
    inner = agent(trigger(name="pause"), name="Inner", event="Pong")
    return awaited(agent(*phases), inner)


@case("ASY-01")
def inherited_phases_are_awaited_and_an_override_has_its_own_style() -> WorkflowCase:
    inherited = trigger(), action(stays_plain=True), outcome()
    own = action(name="redo", method="act"), outcome(name="end", method="finish", stays_plain=True)
    return awaited(agent(*inherited, name="Base", is_agent=False), agent(*own, bases=("Base",)))


@case("ASY-01")
def afire_reaches_every_matching_agent_and_no_other() -> WorkflowCase:
    return awaited(
        agent(trigger(), name="Awaiting"),
        agent(trigger(name="begin", stays_plain=True), name="Plain", event="LoudPing"),
        agent(trigger(name="start_on_pong"), name="Unconcerned", event="Pong"),
        Event("LoudPing", "first"),
    )


WANTS = "Receipt", FACADE, EVENTS


@case(
    "ASY-01",
    phases={
        "trigger": [trigger(*WANTS)],
        "decision": [trigger(), decision(*WANTS, "Ping")],
        "action": [trigger(), action(*WANTS, "Ping")],
        "outcome": [trigger(), outcome(*WANTS, "Ping")],
        "handler": [trigger(raising()), handler("Trouble", *WANTS, "Ping")],
    },
)
def async_phase_gets_event_facade_events_and_beans(phases: list[Phase]) -> WorkflowCase:
    return awaited(*phases, Bean("Receipt"), Event("LoudPing", "first"))


@case(
    "ASY-01",
    earlier={
        "trigger": [trigger(making("Note")), action()],
        "action": [trigger(), action(making("Note"))],
        "decision": [trigger(), decision(making("Note"))],
        "details": [trigger(), decision(making("Note", success=True))],
    },
    style={"to-plain": (True, True, False), "async": ASYNC},
)
def awaited_result_enters_the_state(earlier: list[Phase], style: Style) -> WorkflowCase:
    return awaited(*earlier, outcome("Note"), FALSY_NOTE, style=style)


@case("ASY-01", style=STYLES)
def event_wins_then_the_latest_result_then_a_bean(style: Style) -> WorkflowCase:
    return awaited(
        trigger(making("Note")),
        action(making("UrgentNote")),
        action(making("Ping"), name="make_ping"),
        action(name="make_nothing", returns=optional("Note")),
        outcome("Ping", "Note"),
        Bean("Note"),
        style=style,
    )


@case("ASY-01", style=STYLES)
def with_no_source_the_default_else_none_else_a_failure(style: Style) -> WorkflowCase:
    asking = action(optional("Receipt"), Parameter("Note", has_default=True))
    return awaited(trigger(), asking, outcome("Note"), style=style)


@case("ASY-01", style=STYLES, stop=STOPS)
def a_stop_skips_the_rest_and_calls_no_handler(style: Style, stop: Ending) -> WorkflowCase:
    gates = decision(name="screen"), decision(stop)
    return awaited(trigger(), *gates, action(), outcome(), handler("Exception"), style=style)


@case("ASY-01", style=STYLES)
def a_successful_result_and_falsy_objects_proceed(style: Style) -> WorkflowCase:
    answers = Ending(success=True), *FALSY.values()
    gates = (decision(answer, name=f"decide_{n}") for n, answer in enumerate(answers))
    return awaited(trigger(), *gates, outcome("int", "str"), style=style)


@case("ASY-01", style=STYLES)
def only_a_decision_can_stop_the_workflow(style: Style) -> WorkflowCase:
    steps = (action(stop, name=f"act_{n}") for n, stop in enumerate(STOPS.values()))
    return awaited(trigger(returning(False)), *steps, outcome(), style=style)

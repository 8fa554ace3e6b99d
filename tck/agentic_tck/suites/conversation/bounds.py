"""Where a history begins and ends."""

from collections.abc import Iterator
from dataclasses import replace

from agentic_tck._cases.queries.form import Facade, Query, Session
from agentic_tck._cases.queries.samples import ask, case_of, outside
from agentic_tck._cases.workflows.form import (
    FACADE,
    Bean,
    Class,
    Effect,
    Ending,
    Event,
    Object,
    Parameter,
    Phase,
    Scope,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    action,
    agent,
    decision,
    handler,
    outcome,
    pings,
    raising,
    returning,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import Cases, case

ASK, HOLDS = Effect("query"), (Parameter(FACADE),)
ENDINGS = {
    "completed": returning(True),
    "stopped": returning(False),
    "failed": raising(),
    "interrupted": raising("Interruption"),
}


@case(
    "CONV-01",
    needs="handlers",
    failing=["trigger", "decision", "action", "outcome"],
)
def history_runs_through_a_handled_failure(failing: str) -> Cases:
    def phases(way: Effect) -> Iterator[Phase]:
        for make in (trigger, decision, action, outcome):
            endings = [returning(True)] * (make is decision)
            yield make(way, *[raising()] if make.__name__ == failing else endings)
        yield handler("Trouble", way)

    return [workflow(*phases(it)) for it in (ASK, Effect("query", via="runtime"))]


@case(
    "CONV-02",
    ending=ENDINGS,
    scope={"workflow_scoped": "workflow", "application_scoped": "application"},
)
def history_leak_sequential(ending: Ending, scope: Scope) -> WorkflowCase:
    phases = trigger(ASK), decision(Effect("query", via="field"), ending)
    return workflow(agent(*phases, scope=scope, needs=HOLDS), *pings("otter", "heron"))


@case(
    "CONV-02",
    way={
        "application-bean": Effect("query", via="bean", bean="Office"),
        "runtime": Effect("query", via="runtime"),
    },
)
def shared_facade_carries_nothing_over(way: Effect) -> Cases:
    facade: Facade = "application-bean" if way.bean else "runtime"
    first = ask("Name this mammal.", {"home": "estuary"}, facade=facade, mark="estuary")
    sessions = (
        Session((it,), is_workflow=True) for it in (first, ask("Name a bird.", facade=facade))
    )
    office = (Class("Office", needs=HOLDS), Bean("Office", "application")) if way.bean else ()
    return [
        case_of(*sessions),
        # One event object twice, so that a history can't be told apart by its event.
        workflow(trigger(way), *office, *pings("same", "same"), objects=(Object("Ping", "same"),)),
    ]


def history_is_apart_from_a_nested_one() -> Cases:
    """The outer one goes on (CONV-01), the inner starts empty (CONV-02), none mixes (CONV-03)."""
    fires = Effect("fire", "Pong", catches=True, catches_interruptions=True)
    return [
        workflow(
            trigger(way, fires, way),
            outcome(fires, way),
            agent(trigger(way, name="enter"), decision(way, ending), name="Inner", event="Pong"),
            *pings("first"),
        )
        for way in (ASK, Effect("query", via="runtime"))
        for ending in ENDINGS.values()
    ]


for rule in ("CONV-01", "CONV-02", "CONV-03"):
    case(rule, needs="events")(history_is_apart_from_a_nested_one)


@case("CONV-02")
def query_from_outside_is_not_a_beginning() -> Cases:
    before, inside = ask("Count the otters.", mark="otter"), ask("Name a bird.")
    return case_of(Session((before,)), Session((inside,), is_workflow=True))


@case(
    "CONV-05",
    earlier={
        "plain": ask("Count the otters."),
        "context": ask("Count these.", ["otter"]),
        "typed": ask("Count the {}.", "otters", result="integer"),
    },
)
def facade_keeps_no_history_outside(earlier: Query) -> Cases:
    marked = (replace(earlier, reply="4711", mark=mark) for mark in ("otter", "4711"))
    return [outside(it, ask("Name a bird."), judges_history=True) for it in marked]


@case("CONV-05", ending=ENDINGS)
def facade_is_outside_again_after_a_workflow(ending: Ending) -> WorkflowCase:
    phases = trigger(Effect("query", via="runtime")), decision(ending)
    return workflow(*phases, Event("Ping", "otter", then=(ASK, ASK)))


@case("CONV-06", ending=ENDINGS, way={"parameter": ASK})
def kept_facade_sends_no_history(ending: Ending, way: Effect) -> WorkflowCase:
    event = Event("Ping", "otter", then=(Effect("kept-query"),))
    return workflow(trigger(way), decision(ending), event)

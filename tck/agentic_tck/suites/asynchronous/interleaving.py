"""Workflows that take turns on one event loop, side by side or one inside another."""

from agentic_tck._cases.workflows.form import (
    FACADE,
    Bean,
    Class,
    Effect,
    Parameter,
    Scope,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    action,
    agent,
    handler,
    making,
    optional,
    outcome,
    pings,
    raising,
    trigger,
)
from agentic_tck._checking.cases import case
from agentic_tck.suites._endings import SCOPES
from agentic_tck.suites.asynchronous._styles import awaited

MEET = Effect("meet")


@case("ASY-03", scope=SCOPES)
def interleaved_workflows_keep_their_state_and_instances(scope: Scope) -> list[WorkflowCase]:
    own = "Note", "Drawer"
    last = handler("Trouble", *own), outcome(*own, records_self=True, stays_plain=True)
    rest = Class("Drawer"), Bean("Drawer", "workflow"), *pings("otter", "heron", "stoat")
    return [
        awaited(agent(*first, *last, scope=scope), *rest, overlap=True)
        for first in (
            (trigger("Drawer", MEET, making("Note")), action(raising())),
            (trigger("Drawer", making("Note")), action(MEET, raising())),
        )
    ]


@case(
    "ASY-03",
    ask={
        "parameter": Effect("query"),
        "constructor": Effect("query", via="field"),
        "runtime": Effect("query", via="runtime"),
    },
    is_plain={"aquery": False, "query": True},
)
def history_leak_concurrent(ask: Effect, is_plain: bool) -> WorkflowCase:
    phases = trigger(ask, MEET), outcome(ask, stays_plain=is_plain)
    sample = agent(*phases, scope="application", needs=(Parameter(FACADE),) * (ask.via == "field"))
    return awaited(sample, *pings(*(f"otter-{number}" for number in range(8))), overlap=True)


@case("ASY-03", fire={"afire": Effect("fire", "Pong")})
def inner_and_outer_workflows_keep_their_own(fire: Effect) -> WorkflowCase:
    ask = Effect("query", via="runtime")
    outer = trigger("Drawer", ask, making("Note")), action(fire, ask), outcome("Note", "Drawer")
    inner = (
        trigger("Drawer", ask, name="begin"),
        action(optional("Note"), making("Note"), name="redo"),
        outcome("Note", "Drawer", ask, name="end"),
    )
    drawer = Class("Drawer"), Bean("Drawer", "workflow")
    return awaited(agent(*outer), agent(*inner, name="Inner", event="Pong"), *drawer)


@case("ASY-03")
def outer_workflow_is_intact_after_an_inner_failure() -> WorkflowCase:
    ask = Effect("query", via="bean", bean="Desk")
    outer = trigger(ask, Effect("fire", "Pong", catches=True), making("Note")), outcome("Note", ask)
    inner = agent(trigger(ask, raising(), name="begin"), name="Inner", event="Pong")
    desk = Class("Desk", needs=(Parameter(FACADE),)), Bean("Desk", "application")
    return awaited(agent(*outer), inner, *desk)

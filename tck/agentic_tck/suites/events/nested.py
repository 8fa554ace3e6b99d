"""A phase that fires an event of its own."""

from agentic_tck._cases.workflows.form import (
    EVENTS,
    Agent,
    Bean,
    Class,
    Effect,
    Ending,
    Parameter,
    Phase,
    Scope,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    Part,
    action,
    agent,
    decision,
    handler,
    having,
    making,
    optional,
    outcome,
    pings,
    raising,
    returning,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case
from agentic_tck.suites._endings import MAIN_ENDINGS, QUIET_ENDINGS, Phases, case_by_ending, each

_INNER_ENDINGS = {
    "completed": returning(True),
    "stopped": returning(False),
    "failed": raising(),
    "interrupted": raising("Interruption"),
}
_FIRES = Effect("fire", "Pong")
_FIRES_AND_CATCHES = Effect("fire", "Pong", catches=True, catches_interruptions=True)


def _inner(*more: Phase, start: tuple[Part, ...] = ()) -> Agent:
    return agent(trigger(*start, name="enter"), *more, name="Inner", event="Pong")


def _nesting(*parts: Phase | Agent | Class | Bean) -> WorkflowCase:
    """Loose phases make up the outer agent."""
    return workflow(*parts, *pings("first"))


@case("EVT-04", firing=["trigger", "decision", "action", "handler", "outcome"])
def inner_workflow_ends_before_the_call_returns(firing: str) -> WorkflowCase:
    failure = [action(raising()), handler()] if firing == "handler" else [action()]
    phases = trigger(), decision(), *failure, outcome()
    outer = (having(it, _FIRES) if it.kind == firing else it for it in phases)
    return _nesting(*outer, _inner(outcome(name="leave")))


@case("EVT-04", ending=_INNER_ENDINGS)
def inner_and_outer_keep_their_own_state(ending: Ending) -> WorkflowCase:
    look = action(optional("Ping"), optional("Note"), "Receipt", making("Note"), name="look")
    return _nesting(
        trigger(making("Note")),
        action(_FIRES_AND_CATCHES),
        outcome("Ping", optional("Pong"), "Note", optional("Receipt")),
        _inner(look, decision(ending), start=(making("Receipt"),)),
    )


@case("EVT-04", ending=_INNER_ENDINGS)
def inner_and_outer_keep_their_own_instances(ending: Ending) -> WorkflowCase:
    return _nesting(
        trigger("Ledger", _FIRES_AND_CATCHES),
        outcome("Ledger"),
        _inner(decision("Ledger", ending)),
        Class("Ledger", has_callbacks=True),
        Bean("Ledger", "workflow"),
    )


@case("EVT-04", ending=_INNER_ENDINGS)
def inner_and_outer_keep_their_own_history(ending: Ending) -> WorkflowCase:
    asks, asks_the_runtime = Effect("query"), Effect("query", via="runtime")
    return _nesting(
        trigger(asks, _FIRES_AND_CATCHES, asks_the_runtime),
        outcome(asks),
        _inner(decision(asks_the_runtime, ending), start=(asks,)),
    )


@case_by_ending("EVT-04", MAIN_ENDINGS | QUIET_ENDINGS)
def outer_workflow_goes_on_after_one_that_is(ending: Phases) -> WorkflowCase:
    fires = Effect("fire", "Ping", label="first", catches=True, catches_interruptions=True)
    outer = agent(
        trigger("Ledger", making("Note"), name="enter"),
        decision(fires, name="pass_on"),
        action("Ledger", "Note", optional("Receipt"), name="resume"),
        outcome(name="leave"),
        name="Outer",
        event="Pong",
    )
    ledger = Class("Ledger", has_callbacks=True), Bean("Ledger", "workflow")
    return workflow(outer, agent(*each(ending, "Ledger")), *ledger)


@case("EVT-04", scope=["workflow", "application"])
def agent_fires_at_itself(scope: Scope) -> WorkflowCase:
    """The second time, an `Events` that the agent got in an earlier workflow may be in use."""
    leads_to = {"first": "deeper", "second": "deeper", "deeper": "deepest"}
    fires = (Effect("fire", "Ping", when, label, "field") for when, label in leads_to.items())
    phases = trigger(making("Note")), action(*fires), outcome("Ping", "Note")
    sample = agent(*phases, scope=scope, needs=(Parameter(EVENTS),))
    return workflow(sample, *pings("first", "second"))


@case("EVT-04", error={"exception": "Trouble", "interruption": "Interruption"})
def inner_exception_comes_out_of_the_call(error: str) -> WorkflowCase:
    outer = trigger(_FIRES_AND_CATCHES), handler("Exception"), outcome()
    return _nesting(*outer, _inner(start=(raising(error),)))


@case("EVT-04")
def exception_from_an_inner_handler_fails_the_outer_phase() -> WorkflowCase:
    gives_up = handler("Trouble", Ending(reraises=True), name="give_up")
    return _nesting(
        trigger(making("Note")),
        action(_FIRES),
        handler("Trouble", "Note"),
        outcome(),
        _inner(action(raising(), name="fail"), gives_up, start=(making("Note"),)),
    )

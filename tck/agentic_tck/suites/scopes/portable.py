"""Scopes in cases that Java can state: with no optional parameter, and one `close()`."""

from agentic_tck._cases.workflows.form import Bean, Class, Ending, Scope, WorkflowCase
from agentic_tck._cases.workflows.parts import (
    PRODUCERS,
    action,
    agent,
    decision,
    outcome,
    pings,
    producing,
    raising,
    returning,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case

_SCOPES = ("workflow", "application")
_ENDINGS = {"completed": returning(True), "stopped": returning(False), "failed": raising()}


@case("SCO-04", scope=_SCOPES, ending=_ENDINGS)
def an_earlier_workflows_result_hides_no_bean(scope: Scope, ending: Ending) -> WorkflowCase:
    """The bean stands in for a default: `look` gets it unless a result is left over."""
    produce = (producing(it) for it in PRODUCERS if it != "trigger")
    phases = trigger(), action("Note", name="look"), *produce, decision(ending), outcome("Note")
    return workflow(agent(*phases, scope=scope), Bean("Note"), *pings("first", "second"))


@case("SCO-09", ending=_ENDINGS)
def shared_instances_are_destroyed_only_at_the_end(ending: Ending) -> WorkflowCase:
    return workflow(
        agent(trigger(), decision("Ledger", ending), scope="application", has_callbacks=True),
        Class("Ledger", has_callbacks=True),
        Bean("Ledger", "application"),
        *pings("first", "second"),
    )

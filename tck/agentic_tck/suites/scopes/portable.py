"""Scopes in cases that Java can state: with no optional parameter, and one `close()`."""

from agentic_tck._cases.workflows.form import Bean, Class, Effect, Ending, Scope, WorkflowCase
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


def _with_a_ledger(scope: Scope, ending: Ending, *first: Effect) -> WorkflowCase:
    """The trigger takes no bean, so that an engine which refuses that is still judged here."""
    phases = trigger(*first), action("Ledger"), decision("Ledger", ending), outcome("Ledger")
    return workflow(
        agent(*phases),
        Class("Ledger", has_callbacks=True),
        Bean("Ledger", scope),
        *pings("first", "second"),
        overlap=bool(first),
    )


@case("SCO-02", ending=_ENDINGS)
def later_phases_of_all_workflows_share_one_bean(ending: Ending) -> WorkflowCase:
    return _with_a_ledger("application", ending)


@case("SCO-03", ending=_ENDINGS)
@case("SCO-08", ending=_ENDINGS)
def later_phases_share_a_bean_that_ends_with_their_workflow(ending: Ending) -> WorkflowCase:
    return _with_a_ledger("workflow", ending)


@case("SCO-05", scope=_SCOPES)
def later_phases_of_overlapping_workflows_get_their_own_bean(scope: Scope) -> WorkflowCase:
    return _with_a_ledger(scope, returning(True), Effect("meet"))


@case("SCO-09", ending=_ENDINGS)
def shared_instances_are_destroyed_only_at_the_end(ending: Ending) -> WorkflowCase:
    return workflow(
        agent(trigger(), decision("Ledger", ending), scope="application", has_callbacks=True),
        Class("Ledger", has_callbacks=True),
        Bean("Ledger", "application"),
        *pings("first", "second"),
    )

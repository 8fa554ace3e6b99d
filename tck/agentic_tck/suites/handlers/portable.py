"""Handlers in cases that Java can state, and for its checked exceptions."""

from agentic_tck._cases.workflows.form import Bean, Class, Ending, Kind, Parameter, WorkflowCase
from agentic_tck._cases.workflows.parts import (
    action,
    handler,
    making,
    outcome,
    phase,
    raising,
    returning,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case

_CHECKED = Class("Refusal", ("Exception",), is_checked=True)
_NARROWER = Class("FlatRefusal", ("Refusal",), is_checked=True)
_KINDS = ("trigger", "decision", "action", "outcome")


@case("EXC-01", kind=_KINDS)
def a_checked_exception_goes_to_its_handler(kind: Kind) -> WorkflowCase:
    """It is the last phase that fails, so that what follows a failure plays no part."""
    failing = phase(kind, "fail", raising("Refusal"), *[returning(True)] * (kind == "decision"))
    return workflow(*[trigger()] * (kind != "trigger"), failing, handler("Refusal"), _CHECKED)


@case("EXC-02")
def the_nearest_handler_gets_a_checked_exception() -> WorkflowCase:
    handlers = (handler(it, name=f"on_{it}") for it in ("Exception", "Refusal", "Trouble"))
    return workflow(trigger(), action(raising("FlatRefusal")), *handlers, _CHECKED, _NARROWER)


@case("EXC-03")
def a_failed_action_leaves_no_result() -> WorkflowCase:
    failing = action(raising(), returns=Parameter("Note"))
    later = action("Note", name="go_on"), outcome("Note")
    return workflow(trigger(), failing, *later, handler(), Bean("Note"))


@case("EXC-05")
def a_checked_exception_can_be_raised_again() -> WorkflowCase:
    again = handler("Refusal", Ending(reraises=True))
    return workflow(trigger(), action(raising("Refusal")), outcome(), again, _CHECKED)


@case("EXC-07")
def an_unhandled_checked_exception_comes_out() -> WorkflowCase:
    return workflow(trigger(), action(raising("Refusal")), outcome(), handler(), _CHECKED)


@case("EXC-08")
def a_handler_takes_the_event_a_result_and_a_bean() -> WorkflowCase:
    recover = handler("Trouble", "Ping", "Note", "Ledger")
    return workflow(trigger(making("Note")), action(raising()), recover, Bean("Ledger"))

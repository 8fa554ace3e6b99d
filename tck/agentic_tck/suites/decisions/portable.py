"""Decisions in cases that Java can state: each keeps to one return type."""

from agentic_tck._cases.workflows.form import Bean, Parameter, WorkflowCase
from agentic_tck._cases.workflows.parts import (
    action,
    decision,
    making,
    outcome,
    pings,
    returning,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case


@case("DEC-05")
def a_result_without_details_adds_nothing() -> WorkflowCase:
    return workflow(trigger(), decision(returning(success=True)), action("Note"), Bean("Note"))


@case("DEC-07")
def none_in_place_of_an_object_stops() -> WorkflowCase:
    decide = decision(returning(None, when="second"), making("Note"), returns=Parameter("Note"))
    return workflow(trigger(), decide, action("Note"), outcome(), *pings("first", "second"))

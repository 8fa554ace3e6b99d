"""What a constructor is given."""

from dataclasses import replace

from agentic_tck._cases.workflows.form import (
    EVENTS,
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
    making,
    optional,
    outcome,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case
from agentic_tck.suites._endings import SCOPES

_NOTE = Parameter("Note")


def _needs(*types: str) -> tuple[Parameter, ...]:
    return tuple(map(Parameter, types))


@case("SCO-06", scope=SCOPES)
def agent_gets_facade_events_and_beans(scope: Scope) -> WorkflowCase:
    needs = _needs("Ledger", EVENTS, "Note", FACADE)
    sample = agent(trigger(Effect("query", via="field")), scope=scope, needs=needs)
    return workflow(sample, Bean("Ledger", "application"), Bean("UrgentNote"))


@case("SCO-06", scope=SCOPES)
def bean_gets_facade_events_and_beans(scope: Scope) -> WorkflowCase:
    """Each is deployed before what it needs."""
    return workflow(
        trigger("Clerk", Effect("query", via="bean", bean="Clerk")),
        Class("Drawer", needs=(_NOTE,)),
        Class("Clerk", needs=_needs(FACADE, "Drawer", EVENTS)),
        *(Bean("Clerk", scope), Bean("Drawer", scope), Bean("Note")),
    )


@case("SCO-06")
def event_and_state_are_no_source() -> WorkflowCase:
    phases = trigger(making("Note")), action(making("Receipt")), outcome("Clerk")
    return workflow(
        agent(*phases, needs=(optional("Ping"),)),
        Class("Clerk", needs=(optional("Ping"), _NOTE, optional("Receipt"))),
        *(Bean("Clerk", "workflow"), Bean("Note")),
    )


@case(
    "SCO-06",
    need={
        "default": Parameter("Note", has_default=True),
        "or-none": optional("Note"),
        "optional": optional("Note", spelling="typing"),
        "optional-with-default": optional("Note", has_default=True),
    },
)
def bean_wins_over_default_and_none(need: Parameter) -> list[WorkflowCase]:
    sample = agent(trigger(), needs=(need,))
    return [workflow(sample), workflow(sample, Bean("Note"))]


@case("SCO-06")
def exact_class_wins_over_subclasses() -> list[WorkflowCase]:
    sample, beans = agent(trigger(), needs=(_NOTE,)), [Bean("Note"), Bean("UrgentNote")]
    return [workflow(sample, *beans), workflow(sample, *reversed(beans))]


@case("SCO-06")
def an_inherited_constructor_is_injected() -> WorkflowCase:
    base = agent(name="Base", is_agent=False, needs=(_NOTE,))
    return workflow(base, agent(trigger(), bases=("Base",)), Bean("Note"))


@case("SCO-06", scope=SCOPES)
def fields_of_an_agent_and_a_bean_are_injected(scope: Scope) -> WorkflowCase:
    return workflow(
        agent(trigger(), scope=scope, needs=_needs("Clerk", FACADE, EVENTS), injection="field"),
        Class("Clerk", needs=(_NOTE,), injection="field"),
        *(Bean("Clerk", scope), Bean("Note")),
    )


@case(
    "SCO-06",
    need={
        "plain": _NOTE,
        "annotated": Parameter("Note", spelling="annotated"),
        "optional": optional("Note"),
        "default": Parameter("Note", has_default=True),
    },
    is_postponed={"evaluated": False, "postponed": True},
)
def an_init_var_is_injected(need: Parameter, is_postponed: bool) -> WorkflowCase:
    return workflow(
        agent(trigger(), needs=(replace(need, type="Clerk"),), injection="init-var"),
        Class("Clerk", needs=(need,), injection="init-var"),
        *(Bean("Clerk", "workflow"), Bean("Note")),
        is_postponed=is_postponed,
    )

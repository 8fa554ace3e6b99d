"""What deploying a module deploys, and classes that are given twice."""

from typing import Any

from agentic_tck._cases.workflows.form import Bean, Class, Object, Scope, WorkflowCase
from agentic_tck._cases.workflows.parts import action, agent, optional, trigger, workflow
from agentic_tck._checking.cases import case
from agentic_tck.suites._heirs import base
from agentic_tck.suites.deployment._twins import LEDGERS, Piece

SCOPES = ("workflow", "application")
SAMPLE = agent(trigger())
MAY_USE_LEDGER = agent(trigger(), action(optional("Ledger")))
NESTED_BEAN = """\
class Office:
    @workflow_scoped
    class PaperLedger(Ledger): ..."""
NESTED_AGENT = """\
class Office:
    @agent
    class Other:
        @trigger
        def other(self, event: Ping): note(self, "other")"""


def module_of(*pieces: Piece, **more: Any) -> WorkflowCase:
    return workflow(*pieces, given_as="module", **more)


@case(
    "DEP-10",
    other={
        "public": ("Other", ""),
        "private": ("_Other", ""),
        "left-out-of-all": ("Other", '__all__ = ["Sample"]'),
    },
)
def every_agent_of_a_module(other: tuple[str, str]) -> WorkflowCase:
    return module_of(SAMPLE, agent(trigger(name="other"), name=other[0]), preamble=other[1])


@case("DEP-10", scope=SCOPES)
def a_class_with_a_scope_is_deployed(scope: Scope) -> WorkflowCase:
    return module_of(MAY_USE_LEDGER, Bean("Ledger", scope))


@case(
    "DEP-10",
    module={
        "plain-class": module_of(MAY_USE_LEDGER),
        "instance": module_of(MAY_USE_LEDGER, objects=(Object("Ledger", "ledger"),)),
        "subclass-of-a-scoped-class": module_of(MAY_USE_LEDGER, *LEDGERS, Bean("Book", "workflow")),
        "nested-class": module_of(MAY_USE_LEDGER, preamble=NESTED_BEAN),
    },
)
def no_other_bean_is_deployed(module: WorkflowCase) -> WorkflowCase:
    return module


@case(
    "DEP-10",
    module={
        "subclass-of-an-agent": module_of(SAMPLE, base(name="Other", bases=("Sample",))),
        "phases-without-agent": module_of(SAMPLE, base(trigger(name="other"))),
        "nested-class": module_of(SAMPLE, preamble=NESTED_AGENT),
    },
)
def no_other_agent_is_deployed(module: WorkflowCase) -> WorkflowCase:
    return module


@case("DEP-10", scope=SCOPES, given_as={"class-class": "twice"})
def a_bean_given_twice(scope: Scope, given_as: str) -> WorkflowCase:
    ledger = Class("Ledger", declares=(scope,), has_callbacks=True)
    return workflow(trigger(), action("Ledger"), ledger, Bean("Ledger", scope), given_as=given_as)


@case("DEP-10", scope=SCOPES, of_subclass=SCOPES)
def a_bean_and_its_subclass_are_both_deployed(scope: Scope, of_subclass: Scope) -> WorkflowCase:
    phases = trigger(), action("Ledger", "PaperLedger")
    return module_of(*phases, Bean("Ledger", scope), Bean("PaperLedger", of_subclass))


@case("DEP-10", needs="lifecycle")
def an_agent_and_its_subclass_are_both_deployed() -> WorkflowCase:
    return module_of(SAMPLE, agent(action(), name="Other", bases=("Sample",)))


@case(
    "DEP-10",
    bean={
        "private": Class("_Ledger"),
        "renamed": Class("Ledger", shown_as="Book"),
        "dataclass": Class("Ledger", needs=(optional("Note"),), injection="field"),
    },
)
def every_bean_of_a_module(bean: Class) -> WorkflowCase:
    parts = trigger(), action(optional(bean.name)), bean, Bean(bean.name, "workflow")
    return module_of(*parts, preamble='__all__ = ["Sample"]')

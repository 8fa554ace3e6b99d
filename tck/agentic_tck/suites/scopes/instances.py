"""Which instance a phase runs on, and which instance of a bean it gets."""

from dataclasses import replace
from typing import Any

from agentic_tck._cases.workflows.form import (
    Agent,
    Bean,
    Class,
    Event,
    Object,
    Parameter,
    Scope,
    Trait,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import (
    action,
    agent,
    decision,
    handler,
    optional,
    outcome,
    pings,
    raising,
    trigger,
    workflow,
)
from agentic_tck._checking.agreement import expect_agreement
from agentic_tck._checking.cases import case
from agentic_tck._checking.scene import CheckFailed
from agentic_tck._checking.toolkit import check, current_scene
from agentic_tck.suites._endings import (
    ANY_SCOPE,
    MAIN_ENDINGS,
    SCOPES,
    TWICE,
    Phases,
    case_by_ending,
    each,
)

_KINDS = ("agent", "bean")
_ABOVE = {"above": True, "below": False}
_QUIRKS = {"falsy": "empty", "always-equal": "unhashable", "slots": "slotted"}
_SHOWS_ITSELF = each((trigger(), outcome()), records_self=True)


def _thrice(kind: str, scope: Scope, base: Scope | None = None, **more: Any) -> WorkflowCase:
    """Three workflows for one event, which show the agent or a bean in two phases."""
    parts: list[Agent | Class | Bean] = []
    if base:
        more["bases"] = ("Base",)
        plain = agent(name="Base", is_agent=False, scope=base, declares=(base,))
        parts.append(plain if kind == "agent" else Class("Base", declares=(base,)))
    if kind == "agent":
        parts.append(agent(*_SHOWS_ITSELF, scope=scope, **more))
    else:
        asking = agent(trigger("Drawer"), outcome("Drawer"))
        parts += [Class("Drawer", **more), Bean("Drawer", scope), asking]
    return workflow(*parts, *pings("same", "same", "same"), objects=(Object("Ping", "same"),))


@case("SCO-01", is_above=_ABOVE)
def workflow_scoped_agent_is_new_each_time(is_above: bool) -> WorkflowCase:
    return _thrice("agent", "workflow", declares=("workflow",), scope_is_above=is_above)


@case("SCO-01", trait=_QUIRKS)
def unusual_agent_is_new_each_time(trait: Trait) -> WorkflowCase:
    return _thrice("agent", "workflow", declares=("workflow",), traits=(trait,))


@case_by_ending("SCO-01", MAIN_ENDINGS)
def agent_is_new_after(ending: Phases) -> WorkflowCase:
    return workflow(agent(*each(ending, records_self=True), declares=("workflow",)), *pings(*TWICE))


@case("SCO-01", kind=_KINDS)
def no_scope_means_workflow_scope(kind: str) -> WorkflowCase:
    return _thrice(kind, "workflow")


@case("SCO-01", kind=_KINDS)
def application_scope_is_not_inherited(kind: str) -> WorkflowCase:
    return _thrice(kind, "workflow", base="application")


@case("SCO-01", kind=_KINDS, scope=SCOPES)
def subclass_may_have_the_other_scope(kind: str, scope: Scope) -> WorkflowCase:
    other = next(it for it in SCOPES if it != scope)
    return _thrice(kind, scope, base=other, declares=(scope,))


@case("SCO-01", needs="lifecycle")
def scope_of_a_base_agent_is_not_inherited() -> WorkflowCase:
    return workflow(
        agent(trigger(records_self=True), name="Base", scope="application", runtimes=(1,)),
        agent(bases=("Base",), runtimes=(0,)),
        *pings(*TWICE),
        *(Event("Ping", label, runtime=1) for label in ("third", "fourth")),
    )


@case("SCO-02", is_above=_ABOVE)
def application_scoped_agent_is_one_instance(is_above: bool) -> WorkflowCase:
    return _thrice("agent", "application", scope_is_above=is_above)


@case("SCO-02", kind=_KINDS, trait=_QUIRKS)
def unusual_class_is_one_instance(kind: str, trait: Trait) -> WorkflowCase:
    return _thrice(kind, "application", traits=(trait,))


@case_by_ending("SCO-02", MAIN_ENDINGS)
def application_scoped_instances_outlive(ending: Phases) -> WorkflowCase:
    sample = agent(*each(ending, "Ledger", records_self=True), scope="application")
    return workflow(sample, Bean("Ledger", "application"), *pings(*TWICE))


@case("SCO-02")
def one_bean_serves_every_agent_and_constructor() -> WorkflowCase:
    return workflow(
        agent(trigger("Ledger"), name="Teller", needs=(Parameter("PaperLedger"),)),
        agent(
            trigger("PaperLedger", name="audit"),
            name="Auditor",
            event="Pong",
            scope="application",
            needs=(Parameter("Ledger"),),
        ),
        Bean("PaperLedger", "application"),
        Event("Ping", "first"),
        Event("Pong", "second"),
    )


@check("SCO-02", scope=["application"])
@check("SCO-03", scope=["workflow"])
def related_classes_have_an_instance_each(scope: Scope) -> None:
    beans = Bean("Deep", scope), Bean("PaperLedger", scope)
    subclass = Class("Deep", ("PaperLedger",))
    # Only RES-11 lets a phase ask for a bean beside one of its subclass. Without it, siblings do.
    try:
        expect_agreement(workflow(trigger("PaperLedger"), subclass, *beans))
    except CheckFailed:
        subclass = Class("Deep", ("Ledger",))
    current_scene().begin_case()
    phases = trigger("Deep"), action("PaperLedger"), outcome("Deep")
    expect_agreement(workflow(*phases, subclass, *beans))


@case("SCO-02", scope=["application"])
@case("SCO-03", scope=["workflow"])
def classes_of_one_name_have_an_instance_each(scope: Scope) -> WorkflowCase:
    names = ("Left", "Right")
    classes = (Class(it, shown_as="Drawer") for it in names)
    return workflow(trigger(*names), outcome(*names), *classes, *(Bean(it, scope) for it in names))


@case("SCO-03")
def constructors_and_phases_share_a_bean() -> WorkflowCase:
    needs = Parameter("PaperLedger"), Parameter("Clerk")
    return workflow(
        agent(trigger("PaperLedger"), outcome("Porter", "Ledger"), needs=needs),
        Class("Clerk", needs=(Parameter("PaperLedger"),)),
        Class("Porter", needs=(Parameter("Ledger"),)),
        *(Bean(it, "workflow") for it in ("PaperLedger", "Clerk", "Porter")),
        *pings(*TWICE),
    )


@case("SCO-03", trait=_QUIRKS)
def unusual_bean_is_new_each_time(trait: Trait) -> WorkflowCase:
    return _thrice("bean", "workflow", declares=("workflow",), traits=(trait,))


@case_by_ending("SCO-03", MAIN_ENDINGS, scope=SCOPES)
def bean_is_new_and_ready_instance_stays_after(ending: Phases, scope: Scope) -> WorkflowCase:
    sample = agent(*each(ending, "Note", "Ledger"), scope=scope)
    return workflow(sample, Bean("Note", "workflow"), Bean("Ledger"), *pings(*TWICE))


@case("SCO-03", declares=ANY_SCOPE)
def ready_instance_is_shared_whatever_its_class_says(declares: tuple[Scope, ...]) -> WorkflowCase:
    return workflow(
        agent(trigger("Ledger"), needs=(Parameter("Ledger"),)),
        Class("Ledger", declares=declares, traits=("empty",)),
        Bean("Ledger"),
        *pings(*TWICE),
    )


_ASKERS = (
    trigger(),
    decision(),
    action(raising(is_fresh=True), name="stumble"),
    handler("Exception"),
    action("Receipt", name="unresolved"),
    action(),
    outcome(),
)


@case("SCO-02", scope=["application"], first=["recover", "unresolved"])
@case("SCO-03", scope=["workflow"], first=[it.name for it in _ASKERS[1:-1]])
def one_bean_whoever_asks_first(scope: Scope, first: str) -> list[WorkflowCase]:
    """It asks plainly, optionally or through another bean, and every later phase asks too."""
    at = [it.name for it in _ASKERS].index(first)
    clerk = Class("Clerk", needs=(Parameter("Ledger"),)), Bean("Clerk", "workflow")
    rest: tuple[Any, ...] = *each(_ASKERS[at + 1 :], "Ledger"), *clerk, Bean("Ledger", scope)
    ways = Parameter("Ledger"), optional("Ledger"), Parameter("Clerk")
    asks = (replace(_ASKERS[at], parameters=(it, *_ASKERS[at].parameters)) for it in ways)
    return [workflow(*_ASKERS[:at], it, *rest, Class("Ledger", has_callbacks=True)) for it in asks]

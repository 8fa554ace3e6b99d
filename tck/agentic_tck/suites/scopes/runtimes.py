"""Two runtimes over the same classes."""

from dataclasses import replace

from agentic_tck._cases.queries.form import Facade, QueryCase, Session
from agentic_tck._cases.queries.samples import ask, case_of
from agentic_tck._cases.workflows.form import (
    EVENTS,
    Bean,
    Class,
    Effect,
    Event,
    Object,
    Parameter,
    Scope,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import agent, optional, trigger, workflow
from agentic_tck._checking.cases import case
from agentic_tck._checking.echoing import EchoingModel, expect_no_mention
from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import check, deployed
from agentic_tck.suites._endings import SCOPES
from agentic_tck.suites._errands import Errand, errands

_OWN_NOTES = Bean("Note", label="one", runtimes=(0,)), Bean("Note", label="two", runtimes=(1,))


def _fired_at(*runtimes: int, type: str = "Ping", closing: tuple[int, ...] = ()) -> list[Event]:
    """An event for each. After those at the places `closing`, the runtime is closed."""
    return [
        Event(type, f"{type} {at}", runtime=it, then=(Effect("close"),) * (at in closing))
        for at, it in enumerate(runtimes)
    ]


@case("SCO-11")
def runtimes_share_no_instance() -> list[WorkflowCase]:
    """Even when they are given the very same model or ready instance."""
    bare = workflow(
        agent(trigger("Ledger", records_self=True), scope="application"),
        Class("Ledger", has_callbacks=True),
        Bean("Ledger", "application"),
        *_fired_at(0, 1, 0, 1, 0, 2, closing=(3, 4)),
        Class("Note"),
    )
    ready = replace(bare, objects=(Object("Note", "bean"),), beans=(*bare.beans, Bean("Note")))
    return [replace(it, has_model=has_model) for it in (bare, ready) for has_model in (False, True)]


@case("SCO-11", needs="deployment")
def runtimes_of_one_module_share_no_instance() -> list[WorkflowCase]:
    return [replace(it, given_as="module") for it in runtimes_share_no_instance()[:2]]


@case("SCO-11", scope=SCOPES)
def each_runtime_injects_its_own_beans(scope: Scope) -> WorkflowCase:
    """The first events are there to have all three deployed before `Sample` runs."""
    return workflow(
        agent(trigger(optional("Note")), scope=scope, needs=(optional("Note"),)),
        agent(trigger(name="idle"), name="Idle", event="Pong"),
        *_OWN_NOTES,
        *_fired_at(0, 1, 2, type="Pong"),
        *_fired_at(0, 1, 2),
    )


@case("SCO-11", needs="events")
def events_stay_in_their_runtime() -> WorkflowCase:
    start = trigger(Effect("fire", "Pong"), Effect("fire", "Pong", via="field"))
    return workflow(
        agent(start, scope="application", needs=(Parameter(EVENTS),)),
        agent(trigger("Note", name="enter"), name="Inner", event="Pong"),
        *_OWN_NOTES,
        *_fired_at(0, 1, 0),
    )


@case("SCO-11", scope=SCOPES)
def each_runtime_asks_its_own_model(scope: Scope) -> QueryCase:
    """The reply tells which model was asked."""
    ways: tuple[Facade, ...] = "constructor", "parameter", "runtime"
    sessions = (
        Session((ask("Who?", reply=f"Model {it}.", facade=way),), way != "runtime", runtime=it)
        for way in ways
        for it in (0, 1, 0)
    )
    return case_of(*sessions, models=("plain", "plain"), scope=scope)


@check("SCO-11")
def workflow_fired_from_another_runtimes_phase_shares_nothing() -> None:
    def meanwhile(errand: Errand) -> None:
        if errand.label == "outer":
            second.fire(Ping("inner"))

    with errands(meanwhile) as run, deployed(*run.components) as second:
        run.runtime.fire(Ping("outer"))
    run.expect_finished("outer", "inner")


@check("SCO-11", needs="conversation")
def facade_of_another_runtime_stays_out_of_the_history() -> None:
    def meanwhile(errand: Errand) -> None:
        second.llm.query("heron")

    own, other = EchoingModel(), EchoingModel()
    with errands(meanwhile, model=own) as run, deployed(*run.components, model=other) as second:
        run.runtime.fire(Ping("otter"))
    run.expect_finished("otter")
    expect_no_mention(other.request_for("heron"), "otter")
    expect_no_mention(own.request_for("otter two"), "heron")

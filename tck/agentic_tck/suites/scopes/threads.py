"""Workflows that overlap in time."""

import threading
from contextlib import suppress
from functools import partial

from agentic_tck._cases import sizes
from agentic_tck._cases.workflows.form import Bean, Effect, Scope, WorkflowCase
from agentic_tck._cases.workflows.parts import (
    action,
    agent,
    decision,
    handler,
    having,
    making,
    outcome,
    pings,
    raising,
    trigger,
    workflow,
)
from agentic_tck._checking.cases import case
from agentic_tck._checking.samples import Interruption, Note, Ping, Pong, Trouble
from agentic_tck._checking.threads import wait_for
from agentic_tck._checking.toolkit import Meeting, check, in_parallel
from agentic_tck.suites._endings import SCOPES, each
from agentic_tck.suites._errands import Errand, errands
from agentic_tck.suites._races import AGENT, BEAN, racing, sharing, twin_events


def _fire_at_once(names: tuple[str, ...], *events: object) -> None:
    with racing(names) as race:
        jobs = [partial(race.runtime.fire, it) for it in events]
        in_parallel(*jobs * (sizes.WORKFLOWS // len(jobs)))
    race.expect_one_instance(uses=sizes.WORKFLOWS)


@check("SCO-02")
def first_events_race_for_the_agent() -> None:
    _fire_at_once(AGENT, Ping())


@check("SCO-02", needs="events")
def first_events_race_for_an_observer() -> None:
    for events in ([Note()], [Ping(), Note()]):
        _fire_at_once(AGENT, *events)


@check("SCO-02")
def first_events_race_for_a_bean() -> None:
    for events in ([Ping()], [Pong()], [Note()], [Ping(), Pong()]):
        _fire_at_once(BEAN, *events)


@check("SCO-07")
def no_other_thread_uses_an_instance_during_post_construct() -> None:
    for names in (AGENT, BEAN):
        with racing(names, slow_in="post_construct") as race:
            in_parallel(partial(race.runtime.fire, Ping()), race.fire_meanwhile)
        race.expect_prepared_uses(2)


@check("SCO-07", needs="events")
def no_observer_or_handler_uses_an_instance_during_post_construct() -> None:
    for names in (AGENT, BEAN):
        with racing(names, slow_in="post_construct") as race:
            in_parallel(partial(race.runtime.fire, Ping()), partial(race.fire_meanwhile, Note))
        race.expect_prepared_uses(2)


@case("SCO-05", inside=["trigger", "decision", "action", "handler", "outcome"], scope=SCOPES)
def workflows_meet_and_keep_their_own(inside: str, scope: Scope) -> WorkflowCase:
    phases = (
        trigger(making("Note")),
        decision("Note", making("Receipt")),
        action(raising(is_fresh=True)),
        handler("Trouble", "Note", "Receipt"),
        outcome("Note", "Receipt"),
    )
    phases_that_meet = tuple(
        having(it, Effect("meet")) if it.kind == inside else it for it in phases
    )
    sample = agent(*each(phases_that_meet, "Ledger", records_self=True), scope=scope)
    return workflow(sample, Bean("Ledger", "workflow"), *pings(*"abcd"), overlap=True)


@check(
    "SCO-05",
    other_ends=["completed", "stopped", "failed", "interrupted"],
    other_began=["earlier", "later"],
)
def workflow_outlasts_another(other_ends: str, other_began: str) -> None:
    first_began, both_inside, other_ended = threading.Event(), Meeting(2), threading.Event()

    def meanwhile(errand: Errand) -> bool:
        first_began.set()
        both_inside.wait()
        if errand.label == "lasting":
            wait_for(other_ended, "the other workflow ends while this one is in a phase")
        elif other_ends in ("failed", "interrupted"):
            raise Trouble if other_ends == "failed" else Interruption
        return errand.label == "lasting" or other_ends != "stopped"

    def fire(label: str) -> None:
        if (label == "other") == (other_began == "later"):
            wait_for(first_began, "the first workflow begins")
        with suppress(Trouble, Interruption):
            run.runtime.fire(Ping(label))
        other_ended.set()

    with errands(meanwhile, "application") as run:
        in_parallel(partial(fire, "other"), partial(fire, "lasting"))
    run.expect_finished("lasting", *["other"] * (other_ends == "completed"))


@check("SCO-05", scope=SCOPES)
def workflows_that_share_all_they_can_meet_in_every_phase(scope: Scope) -> None:
    for nested in (False, True):
        for events in twin_events():
            with sharing(scope, Meeting(2).wait, nested=nested) as runtime:
                in_parallel(*(partial(runtime.fire, it) for it in events))

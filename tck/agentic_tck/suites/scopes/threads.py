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
from agentic_tck._checking.toolkit import (
    Meeting,
    Trace,
    call,
    check,
    current_scene,
    deployed,
    fail,
    impl,
    in_parallel,
    program,
)
from agentic_tck.suites._endings import each
from agentic_tck.suites.scopes._helpers import SCOPES, expect_instances

_ALL_THE_SAME = " ".join(["#1"] * (1 + sizes.WORKFLOWS))


def _wait_for(signal: threading.Event, what: str) -> None:
    if not signal.wait(current_scene().patience):
        fail(what, "it did not happen in time")


@check("SCO-02")
def first_events_race_for_the_agent() -> None:
    agents: list[object] = []
    constructing = Meeting(sizes.WORKFLOWS)

    @impl.agent
    @impl.application_scoped
    class Sample:
        def __init__(self) -> None:
            agents.append(self)
            constructing.linger()

        @impl.trigger
        def start(self, event: Ping) -> None:
            agents.append(self)

    with deployed(Sample) as runtime:
        in_parallel(*[partial(runtime.fire, Ping())] * sizes.WORKFLOWS)
    expect_instances(agents, _ALL_THE_SAME, "agents, after many threads fired at once")


@check("SCO-02")
def first_events_race_for_a_bean() -> None:
    source = """
        @impl.application_scoped
        class Vault:
            def __init__(self): vaults.append(self); constructing.linger()

        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping, vault: Vault): vaults.append(vault)

        @impl.agent
        class Other:
            def __init__(self, vault: Vault): self.vault = vault
            @impl.trigger
            def start(self, event: Pong): vaults.append(self.vault)
    """
    for events in ([Ping(), Ping()], [Pong(), Pong()], [Ping(), Pong()]):
        vaults: list[object] = []
        with (
            program(source, vaults=vaults, constructing=Meeting(2)) as module,
            deployed(module.Sample, module.Other, module.Vault) as runtime,
        ):
            in_parallel(*[partial(runtime.fire, it) for it in events] * (sizes.WORKFLOWS // 2))
        expect_instances(
            vaults, _ALL_THE_SAME, f"vaults, after many threads fired {events} at once"
        )


@check("SCO-07")
def no_other_thread_uses_an_instance_during_post_construct() -> None:
    source = """
        @impl.application_scoped
        class Vault:
            is_open = False
            @impl.post_construct
            def open(self): prepare(self)

        @impl.agent
        @impl.application_scoped
        class Sample:
            is_open = False
            @impl.post_construct
            def open(self): prepare(self)
            @impl.trigger
            def start(self, event: Ping): use(self)

        @impl.agent
        class Other:
            @impl.trigger
            def start(self, event: Ping, vault: Vault): use(vault)

        def prepare(it): opening.set(); too_early.linger(); it.is_open = True
        def use(it): trace(is_open=it.is_open); opening.set(); too_early.linger()
    """

    def race(*names: str) -> None:
        trace, opening = Trace(), threading.Event()

        def fire_during_post_construct() -> None:
            _wait_for(opening, "the first event reaches the agent")
            runtime.fire(Ping())

        with (
            program(source, trace=trace, opening=opening, too_early=Meeting(2)) as module,
            deployed(*(getattr(module, it) for it in names)) as runtime,
        ):
            in_parallel(partial(runtime.fire, Ping()), fire_during_post_construct)
        trace.expect(*[call("use", is_open=True)] * 2, about=f"with {' and '.join(names)} deployed")

    race("Sample")
    race("Other", "Vault")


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
    trace, both_inside, other_ended = Trace(), Meeting(2), threading.Event()
    first_began = threading.Event()

    class Drawer:
        is_closed = False

        @impl.pre_destroy
        def close(self) -> None:
            self.is_closed = True

    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.trigger
        def start(self, event: Ping, drawer: Drawer) -> Note:
            first_began.set()
            if event.label == "lasting":
                trace()
            return Note(event.label)

        @impl.decision
        def decide(self, event: Ping) -> bool:
            both_inside.wait()
            if event.label == "lasting":
                _wait_for(other_ended, "the other workflow ends while this one is in a phase")
            elif other_ends == "failed":
                raise Trouble
            elif other_ends == "interrupted":
                raise Interruption
            return event.label == "lasting" or other_ends != "stopped"

        @impl.outcome
        def finish(self, event: Ping, note: Note, drawer: Drawer) -> None:
            if event.label == "lasting":
                trace(is_closed=drawer.is_closed)

    def fire_other() -> None:
        if other_began == "later":
            _wait_for(first_began, "the first workflow begins")
        with suppress(Trouble, Interruption):
            runtime.fire(Ping("other"))
        other_ended.set()

    def fire_lasting() -> None:
        if other_began == "earlier":
            _wait_for(first_began, "the first workflow begins")
        runtime.fire(Ping("lasting"))

    with deployed(Sample, Drawer) as runtime:
        in_parallel(fire_other, fire_lasting)
    trace.expect("start", call("finish", note=Note("lasting"), is_closed=False))
    drawers = (made.arguments["drawer"] for made in trace.calls)
    expect_instances(drawers, "#1 #1", "the drawer before and after the other workflow ended")

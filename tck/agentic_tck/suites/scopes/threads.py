"""Workflows that overlap in time."""

import threading
from contextlib import suppress
from functools import partial

from agentic_tck._checking.samples import Interruption, Note, Ping, Trouble
from agentic_tck._checking.toolkit import (
    Meeting,
    Trace,
    call,
    check,
    current_scene,
    deployed,
    expect,
    fail,
    impl,
    in_parallel,
)
from agentic_tck.suites._scopes import SCOPES, WORKFLOW, decorator, expect_instances

_LABELS = ("a", "b", "c", "d")


def _wait_for(signal: threading.Event, what: str) -> None:
    if not signal.wait(current_scene().patience):
        fail(what, "it did not happen in time")


@check("SCO-02")
def first_events_race_for_the_agent() -> None:
    agents: list[object] = []
    constructing = Meeting(len(_LABELS))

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
        in_parallel(*(partial(runtime.fire, Ping(label)) for label in _LABELS))
    expect_instances(agents, "#1 #1 #1 #1 #1", "agents, after four threads fired at once")


@check("SCO-02")
def first_events_race_for_a_bean() -> None:
    vaults: list[object] = []
    constructing = Meeting(len(_LABELS))

    @impl.application_scoped
    class Vault:
        def __init__(self) -> None:
            vaults.append(self)
            constructing.linger()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, vault: Vault) -> None:
            vaults.append(vault)

    with deployed(Sample, Vault) as runtime:
        in_parallel(*(partial(runtime.fire, Ping(label)) for label in _LABELS))
    expect_instances(vaults, "#1 #1 #1 #1 #1", "vaults, after four threads fired at once")


@check("SCO-07")
def no_other_thread_uses_an_instance_during_post_construct() -> None:
    trace, opening, too_early = Trace(), threading.Event(), Meeting(2)

    @impl.agent
    @impl.application_scoped
    class Sample:
        is_open = False

        @impl.post_construct
        def open(self) -> None:
            opening.set()
            too_early.linger()
            self.is_open = True

        @impl.trigger
        def start(self, event: Ping) -> None:
            trace(is_open=self.is_open)
            opening.set()
            too_early.linger()

    def fire_during_post_construct() -> None:
        _wait_for(opening, "the first event reaches the agent")
        runtime.fire(Ping())

    with deployed(Sample) as runtime:
        in_parallel(partial(runtime.fire, Ping()), fire_during_post_construct)
    trace.expect(call("start", is_open=True), call("start", is_open=True))


@check("SCO-05", inside=["trigger", "decision", "action", "handler", "outcome"], scope=SCOPES)
def workflows_meet_and_keep_their_own(inside: str, scope: str) -> None:
    scoped, everyone = decorator(scope), Meeting(len(_LABELS))
    seen: dict[str, list[object]] = {}
    instances: dict[str, list[tuple[object, object]]] = {label: [] for label in _LABELS}

    class Drawer: ...

    @impl.agent
    @scoped
    class Sample:
        def visit(self, phase: str, event: Ping, drawer: Drawer) -> None:
            instances[event.label].append((self, drawer))
            if phase == inside:
                everyone.wait()

        @impl.trigger
        def start(self, event: Ping, drawer: Drawer) -> Note:
            self.visit("trigger", event, drawer)
            return Note(event.label)

        @impl.decision
        def decide(self, event: Ping, note: Note, drawer: Drawer) -> Note:
            self.visit("decision", event, drawer)
            return Note(note.label + event.label)

        @impl.action
        def act(self, event: Ping, drawer: Drawer) -> None:
            self.visit("action", event, drawer)
            raise Trouble(event.label)

        @impl.handle_exception
        def recover(self, error: Trouble, event: Ping, note: Note, drawer: Drawer) -> None:
            self.visit("handler", event, drawer)
            seen.setdefault(event.label, []).extend([str(error), note])

        @impl.outcome
        def finish(self, event: Ping, note: Note, drawer: Drawer) -> None:
            self.visit("outcome", event, drawer)
            seen.setdefault(event.label, []).append(note)

    with deployed(Sample, Drawer) as runtime:
        in_parallel(*(partial(runtime.fire, Ping(label)) for label in _LABELS))
    for number, label in enumerate(_LABELS):
        about = f"what recover and finish got for Ping({label!r}), on thread {number + 1} of 4"
        expect(seen.get(label), [label, Note(2 * label), Note(2 * label)], about)
    visits = [visit for label in _LABELS for visit in instances[label]]
    one_each = " ".join(f"#{number + 1}" for number in range(len(_LABELS)) for _ in range(5))
    where = "in the five phases of each of four workflows"
    expect_instances((drawer for _, drawer in visits), one_each, f"the drawer {where}")
    if scope == WORKFLOW:
        expect_instances((agent for agent, _ in visits), one_each, f"the agent {where}")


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


@check("SCO-08")
def overlapping_workflows_each_destroy_their_own() -> None:
    everyone = Meeting(len(_LABELS))
    closed: list[str] = []

    class Drawer:
        owner = ""

        @impl.pre_destroy
        def close(self) -> None:
            closed.append(self.owner)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, drawer: Drawer) -> None:
            drawer.owner = event.label
            everyone.wait()

    def times_closed_when_fire_ends(label: str) -> int:
        runtime.fire(Ping(label))
        return closed.count(label)

    with deployed(Sample, Drawer) as runtime:
        counts = in_parallel(*(partial(times_closed_when_fire_ends, label) for label in _LABELS))
    expect(counts, [1, 1, 1, 1], "how often each thread's drawer was closed when its fire ended")
    expect([closed.count(label) for label in _LABELS], counts, "the same counts, in the end")

"""Two runtimes over the same classes."""

import re

from agentic_tck._cases.workflows.form import (
    EVENTS,
    Bean,
    Class,
    Effect,
    Event,
    Parameter,
    Scope,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import agent, optional, trigger, workflow
from agentic_tck._checking.cases import case
from agentic_tck._checking.samples import Note, Ping
from agentic_tck._checking.toolkit import RecordingModel, Trace, call, check, deployed, expect, impl
from agentic_tck.suites.scopes._helpers import SCOPES, decorator, expect_instances

_OWN_NOTES = Bean("Note", label="one", runtimes=(0,)), Bean("Note", label="two", runtimes=(1,))


def _fired_at(*runtimes: int, type: str = "Ping", closing: tuple[int, ...] = ()) -> list[Event]:
    """An event for each. After those at the places `closing`, the runtime is closed."""
    return [
        Event(type, f"{type} {at}", runtime=it, then=(Effect("close"),) * (at in closing))
        for at, it in enumerate(runtimes)
    ]


@case("SCO-11")
def runtimes_share_no_instance() -> WorkflowCase:
    return workflow(
        agent(trigger("Ledger", records_self=True), scope="application"),
        Class("Ledger", has_callbacks=True),
        Bean("Ledger", "application"),
        *_fired_at(0, 1, 0, 1, 0, 2, closing=(3, 4)),
    )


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


@check("SCO-11", scope=SCOPES)
def each_runtime_asks_its_own_model(scope: Scope) -> None:
    replies: list[str] = []
    scoped = decorator(scope)

    @impl.agent
    @scoped
    class Sample:
        def __init__(self, llm: impl.LargeLanguageModel) -> None:
            self.llm = llm

        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            replies.extend([self.llm.query("Who?"), llm.query("Who?")])

    with (
        deployed(Sample, model=RecordingModel("one")) as first,
        deployed(Sample, model=RecordingModel("two")) as second,
    ):
        for runtime in (first, second, first):
            runtime.fire(Ping())
        replies.extend(runtime.llm.query("Who?") for runtime in (first, second))
    expected = ["one", "one", "two", "two", "one", "one", "one", "two"]
    expect(replies, expected, "workflows in runtimes 1, 2 and 1, then the `llm` of 1 and of 2")


@check("SCO-11")
def workflow_fired_from_another_runtimes_phase_shares_nothing() -> None:
    trace = Trace()

    class Drawer: ...

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> Note | None:
            return Note("outer") if event.label == "outer" else None

        @impl.action
        def act(self, event: Ping, drawer: Drawer) -> None:
            trace(agent=self)
            if event.label == "outer":
                second.fire(Ping("inner"))

        @impl.outcome
        def finish(self, note: Note | None, drawer: Drawer) -> None:
            trace(agent=self)

    with deployed(Sample, Drawer) as first, deployed(Sample, Drawer) as second:
        first.fire(Ping("outer"))
    trace.expect("act", "act", call("finish", note=None), call("finish", note=Note("outer")))
    for role in ("agent", "drawer"):
        instances = (made.arguments[role] for made in trace.calls)
        expect_instances(instances, "#1 #2 #2 #1", f"the {role} in act, act, finish and finish")


def _prompts_sent(model: RecordingModel) -> list[list[str]]:
    """The markers, such as `otter-1`, in each request, whatever message holds them."""
    texts = (" ".join(message.content for message in request) for request in model.requests)
    return [list(dict.fromkeys(re.findall(r"(?:otter|heron)-\d", text))) for text in texts]


@check("SCO-11", needs="conversation")
def facade_of_another_runtime_stays_out_of_the_history() -> None:
    own, other = RecordingModel(), RecordingModel()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            llm.query("otter-1")
            second.llm.query("heron-1")
            llm.query("otter-2")

    with deployed(Sample, model=own) as first, deployed(Sample, model=other) as second:
        first.fire(Ping())
    about = "the prompts in each request to the model of the {} runtime"
    expect(_prompts_sent(other), [["heron-1"]], about.format("second"))
    expect(_prompts_sent(own), [["otter-1"], ["otter-1", "otter-2"]], about.format("first"))

"""Two runtimes over the same classes."""

from agentic_tck._checking.samples import Note, Ping
from agentic_tck._checking.toolkit import (
    RecordingModel,
    Trace,
    call,
    check,
    deployed,
    expect,
    fire,
    impl,
)
from agentic_tck.suites._scopes import SCOPES, decorator, expect_instances, prompts_sent


@check("SCO-11")
def runtimes_share_no_instance() -> None:
    trace = Trace()

    @impl.application_scoped
    class Vault:
        is_locked = False

        @impl.pre_destroy
        def lock(self) -> None:
            self.is_locked = True

    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.trigger
        def start(self, event: Ping, vault: Vault) -> None:
            trace(agent=self, is_locked=vault.is_locked)

    with deployed(Sample, Vault) as first:
        first.fire(Ping())
        with deployed(Sample, Vault) as second:
            second.fire(Ping())
            first.fire(Ping())
        first.fire(Ping())
    fire(Sample, Vault)
    where = "in runtimes 1, 2 and 1, in 1 after closing 2, and in a new one after closing both"
    for role in ("agent", "vault"):
        expect_instances(trace.values("start", role), "#1 #2 #1 #1 #3", f"the {role} {where}")
    expect(trace.values("start", "is_locked"), [False] * 5, f"is_locked {where}")


@check("SCO-11", scope=SCOPES)
def each_runtime_injects_its_own_beans(scope: str) -> None:
    trace, scoped = Trace(), decorator(scope)

    @impl.agent
    @scoped
    class Sample:
        def __init__(self, note: Note | None) -> None:
            self.note = note

        @impl.trigger
        def start(self, event: Ping, note: Note | None) -> None:
            trace(notes=[self.note, note])

    with (
        deployed(Sample, Note("first")) as first,
        deployed(Sample, Note("second")) as second,
        deployed(Sample) as third,
    ):
        for runtime in (first, second, third):
            runtime.fire(Ping())
    trace.expect(
        *(call("start", notes=[note, note]) for note in (Note("first"), Note("second"), None)),
        about='runtimes with Note("first"), with Note("second") and with no bean',
    )


@check("SCO-11", scope=SCOPES)
def each_runtime_asks_its_own_model(scope: str) -> None:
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
    expect(prompts_sent(other), [["heron-1"]], about.format("second"))
    expect(prompts_sent(own), [["otter-1"], ["otter-1", "otter-2"]], about.format("first"))


@check("SCO-11", needs="events")
def events_stay_in_their_runtime() -> None:
    trace = Trace()

    @impl.agent
    @impl.application_scoped
    class Sample:
        def __init__(self, events: impl.Events, note: Note) -> None:
            self.events, self.note = events, note

        @impl.trigger
        def start(self, event: Ping, events: impl.Events) -> None:
            if event.label == "outer":
                events.fire(Ping("inner"))
                self.events.fire(Ping("inner"))
            else:
                trace(note=self.note)

    with deployed(Sample, Note("first")) as first, deployed(Sample, Note("second")) as second:
        first.fire(Ping("outer"))
        second.fire(Ping("outer"))
    expected = [Note("first"), Note("first"), Note("second"), Note("second")]
    expect(trace.values("start", "note"), expected, "whose bean each inner workflow had")

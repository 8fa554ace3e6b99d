"""Nothing of a workflow outlasts it: not in a later workflow, and not in memory."""

import contextvars

from agentic_tck._checking.samples import LoudPing, Note, Ping, Trouble
from agentic_tck._checking.toolkit import (
    RecordingModel,
    Trace,
    call,
    check,
    deployed,
    expect,
    impl,
    program,
    raises,
)
from agentic_tck.suites._endings import (
    MAIN_ENDINGS,
    Ending,
    agent_that_ends,
    check_endings,
    fire_to_the_end,
    two_workflows,
)
from agentic_tck.suites._garbage import watching
from agentic_tck.suites._scopes import SCOPES, WORKFLOW, decorator, expect_instances


@check_endings(
    "SCO-04", MAIN_ENDINGS, scope=SCOPES, only=lambda ending, scope: ending.method != "start"
)
def state_is_gone_after(ending: Ending, scope: str) -> None:
    trace = Trace()
    produces = 'Note("first") if event.label == "first" else None'
    source = agent_that_ends(ending, scope, asks="note: Note | None", produces=produces)
    with program(source, trace=trace) as module, deployed(module.Sample) as runtime:
        first, second = two_workflows(runtime, ending, trace)
    expect(first[-1].arguments["note"], Note("first"), "the note late in the first workflow")
    for made in second:
        expect(made.arguments["note"], None, f"the note in {made.name} of the second workflow")


@check(
    "SCO-04",
    producer={
        "action": ("action", "Note(event.label)"),
        "decision": ("decision", "Note(event.label)"),
        "details": ("decision", "impl.Result(True, Note(event.label))"),
    },
    scope=SCOPES,
)
def result_of_a_step_is_gone(producer: tuple[str, str], scope: str) -> None:
    trace = Trace()
    kind, result = producer
    source = f"""
        @impl.agent
        @impl.{scope}
        class Sample:
            @impl.trigger
            def start(self, event: Ping) -> None: ...
            @impl.{kind}
            def produce(self, event: Ping, note: Note | None):
                trace()
                return {result}
            @impl.outcome
            def finish(self, note: Note) -> None:
                trace()
    """
    with program(source, trace=trace) as module, deployed(module.Sample) as runtime:
        runtime.fire(Ping("first"))
        runtime.fire(Ping("second"))
    trace.expect(
        call("produce", note=None),
        call("finish", note=Note("first")),
        call("produce", note=None),
        call("finish", note=Note("second")),
    )


@check("SCO-04", scope=SCOPES)
def required_value_is_not_taken_from_an_earlier_workflow(scope: str) -> None:
    trace, scoped = Trace(), decorator(scope)

    @impl.agent
    @scoped
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> Note | None:
            return Note() if event.label == "with a note" else None

        @impl.outcome
        def finish(self, note: Note) -> None:
            trace()

    with deployed(Sample) as runtime:
        runtime.fire(Ping("with a note"))
        with raises(impl.ResolutionException, "the second workflow, which has no Note"):
            runtime.fire(Ping("without"))
    trace.expect(call("finish", note=Note()))


@check("SCO-04", scope=SCOPES)
def earlier_event_and_exception_are_gone(scope: str) -> None:
    trace, scoped, trouble = Trace(), decorator(scope), Trouble()

    @impl.agent
    @scoped
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

        @impl.action
        def act(self, loud: LoudPing | None, error: Trouble | None) -> None:
            trace()
            if loud:
                raise trouble

        @impl.handle_exception
        def recover(self, error: Trouble) -> None: ...

    with deployed(Sample) as runtime:
        runtime.fire(LoudPing())
        runtime.fire(Ping())
    trace.expect(call("act", loud=LoudPing(), error=None), call("act", loud=None, error=None))


@check("SCO-04", scope=SCOPES)
def fire_in_a_context_copied_from_an_earlier_workflow(scope: str) -> None:
    """A callback or task that a phase schedules runs in such a context."""
    trace, scoped = Trace(), decorator(scope)
    contexts = []

    class Drawer: ...

    @impl.agent
    @scoped
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> Note | None:
            return Note() if event.label == "with a note" else None

        @impl.outcome
        def finish(self, note: Note | None, drawer: Drawer) -> None:
            trace()
            contexts.append(contextvars.copy_context())

    with deployed(Sample, Drawer) as runtime:
        runtime.fire(Ping("with a note"))
        trace.expect(call("finish", note=Note()))
        contexts[0].run(runtime.fire, Ping("without"))
    trace.expect(call("finish", note=Note()), call("finish", note=None))
    expect_instances(trace.values("finish", "drawer"), "#1 #2", "the drawer in each workflow")


@check_endings("SCO-10", MAIN_ENDINGS, scope=SCOPES)
def workflow_is_collected_after(ending: Ending, scope: str) -> None:
    source = agent_that_ends(
        ending,
        scope,
        beans="from contextvars import copy_context\n\nclass Drawer: ...",
        members="""
            def hold(self, drawer, llm, events):
                watch("agent", self), watch("bean", drawer)
                kept.extend([llm, events, copy_context()])
        """,
        asks="drawer: Drawer, llm: impl.LargeLanguageModel, events: impl.Events",
        records="self.hold(drawer, llm, events)",
        produces='watch("state", Note())',
    )
    names = ["event", "bean"]
    names += ["agent"] if scope == WORKFLOW else []
    names += ["state"] if ending.method != "start" else []
    with (
        watching() as watch,
        program(source, watch=watch, kept=[]) as module,
        deployed(module.Sample, module.Drawer) as runtime,
    ):
        fire_to_the_end(runtime, watch("event", Ping()), ending)
        watch.expect_collected(*names)


@check(
    "SCO-10",
    kept={
        "nothing": "",
        "facade": "llm",
        "events": "events",
        "context": "copy_context()",
        "constructor-arguments": "self.llm, self.events",
    },
)
def workflow_is_collected_while_keeping(kept: str) -> None:
    source = f"""
        from contextvars import copy_context

        class Drawer:
            @impl.pre_destroy
            def close(self) -> None: ...

        @impl.application_scoped
        class Vault:
            def __init__(self, llm: impl.LargeLanguageModel, events: impl.Events) -> None:
                self.llm, self.events = llm, events

        @impl.agent
        class Sample:
            def __init__(self, llm: impl.LargeLanguageModel, events: impl.Events, vault: Vault):
                self.llm, self.events = llm, events
            @impl.trigger
            def start(self, event: Ping, drawer: Drawer) -> Note:
                watch("agent", self), watch("bean", drawer)
                return watch("state", Note())
            @impl.decision
            def decide(self) -> impl.Result:
                return impl.Result(True, watch("details", Receipt()))
            @impl.outcome
            def finish(self, note: Note, llm: impl.LargeLanguageModel, events: impl.Events):
                llm.query("Anything else?")
                kept.extend([{kept}])
    """
    with (
        watching() as watch,
        program(source, watch=watch, kept=[]) as module,
        deployed(module.Sample, module.Drawer, module.Vault, model=RecordingModel()) as runtime,
    ):
        for _ in range(2):
            runtime.fire(watch("event", Ping()))
        watch.expect_collected("event", "state", "details", "agent", "bean")


@check("SCO-10", needs="events")
def inner_workflow_keeps_nothing_of_the_outer_alive() -> None:
    source = """
        from contextvars import copy_context

        @impl.agent
        class Outer:
            @impl.trigger
            def start(self, event: Ping) -> Note:
                watch("outer agent", self)
                return watch("outer state", Note())
            @impl.action
            def act(self, events: impl.Events) -> None:
                events.fire(watch("inner event", Pong()))

        @impl.agent
        class Inner:
            @impl.trigger
            def start(self, event: Pong, llm: impl.LargeLanguageModel, events: impl.Events):
                watch("inner agent", self)
                kept.extend([llm, events, copy_context()])
    """
    with (
        watching() as watch,
        program(source, watch=watch, kept=[]) as module,
        deployed(module.Outer, module.Inner) as runtime,
    ):
        runtime.fire(watch("outer event", Ping()))
        watch.expect_collected(
            "outer event", "outer state", "outer agent", "inner event", "inner agent"
        )

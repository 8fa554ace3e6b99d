"""Workflows that take turns on one event loop, side by side or one inside another."""

import asyncio

from agentic_tck._checking.samples import Note, Ping, Pong, Trouble
from agentic_tck._checking.toolkit import (
    Trace,
    call,
    check,
    deployed,
    expect,
    impl,
    program,
    raises,
)
from agentic_tck.suites._history import echo, expect_echoes, expect_no_mention, request_for
from agentic_tck.suites._scopes import APPLICATION, SCOPES, decorator, expect_instances
from agentic_tck.suites.asynchronous._async import SuspendingModel, afire
from agentic_tck.suites.asynchronous._async_overlap import Hold, TaskMeeting

LABELS = [f"otter-{number}" for number in range(8)]


def expect_own_history(model: SuspendingModel, label: str, labels: list[str]) -> None:
    expect_echoes(model, label, f"{label} again")
    others = (other for other in labels if other != label)
    expect_no_mention(request_for(model, f"{label} again"), *others)


@check("ASY-03", scope=SCOPES)
async def interleaved_workflows_keep_their_state_and_instances(scope: str) -> None:
    trace, scoped = Trace(), decorator(scope)
    starting, acting = TaskMeeting(3), TaskMeeting(3)

    class Drawer:
        label = ""

    @impl.agent
    @scoped
    class Sample:
        @impl.trigger
        async def start(self, event: Ping, drawer: Drawer) -> Note:
            drawer.label = event.label
            await starting.wait()
            return Note(event.label)

        @impl.action
        async def act(self) -> None:
            await acting.wait()
            raise Trouble()

        @impl.handle_exception
        async def recover(self, error: Trouble, event: Ping, note: Note, drawer: Drawer) -> None:
            trace(labels=(event.label, note.label, drawer.label))

        @impl.outcome
        def finish(self, event: Ping, note: Note, drawer: Drawer) -> None:
            trace(labels=(event.label, note.label, drawer.label), agent=self)

    with deployed(Sample, Drawer) as runtime:
        await asyncio.gather(*(runtime.afire(Ping(label)) for label in "abc"))
    for name in ("recover", "finish"):
        about = f"the labels of the event, the note and the drawer in each {name}()"
        expect(sorted(trace.values(name, "labels")), [(label,) * 3 for label in "abc"], about)
    agents = "#1 #1 #1" if scope == APPLICATION else "#1 #2 #3"
    expect_instances(trace.values("finish", "agent"), agents, "the agent in each workflow")


@check(
    "ASY-03",
    facade={"parameter": "llm", "constructor": "self.llm", "runtime": "runtime.llm"},
    again={"aquery": "async def", "query": "def"},
)
async def history_leak_concurrent(facade: str, again: str) -> None:
    query = f"{facade}.query" if again == "def" else f"await {facade}.aquery"
    source = f"""
        @impl.agent
        @impl.application_scoped
        class Sample:
            def __init__(self, llm: impl.LargeLanguageModel) -> None:
                self.llm = llm
            @impl.trigger
            async def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
                await {facade}.aquery(event.label)
                await all_eight.wait()
            @impl.outcome
            {again} finish(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
                {query}(f"{{event.label}} again")
    """
    model = SuspendingModel(echo)
    with (
        program(source, all_eight=TaskMeeting(len(LABELS))) as module,
        deployed(module.Sample, model=model) as runtime,
    ):
        vars(module)["runtime"] = runtime
        await asyncio.gather(*(runtime.afire(Ping(label)) for label in LABELS))
    for label in LABELS:
        expect_own_history(model, label, LABELS)


@check("ASY-03", passing={"completed": "heron", "failed": "failing heron"})
async def whole_workflow_passes_while_another_awaits(passing: str) -> None:
    trace, hold, model = Trace(), Hold(), SuspendingModel(echo)

    @impl.agent
    class Sample:
        @impl.trigger
        async def start(self, event: Ping) -> Note:
            self.label = event.label
            await runtime.llm.aquery(event.label)
            if event.label == "otter":
                await hold.wait()
            elif event.label == "failing heron":
                raise Trouble()
            return Note(event.label)

        @impl.outcome
        async def finish(self, note: Note) -> None:
            await runtime.llm.aquery(f"{note.label} again")

        @impl.pre_destroy
        def retire(self) -> None:
            trace(label=self.label)

    with deployed(Sample, model=model) as runtime:
        held = await hold.start(runtime.afire(Ping("otter")))
        await asyncio.gather(runtime.afire(Ping(passing)), return_exceptions=True)
        await runtime.llm.aquery("outside")
        trace.expect(call("retire", label=passing), about="while the first workflow is held")
        hold.release()
        await held
    trace.expect(call("retire", label=passing), call("retire", label="otter"))
    expect_echoes(model, "outside")
    expect_own_history(model, "otter", ["heron", "outside"])


@check(
    "ASY-03",
    firing={
        "afire": ("async def", "await events.afire(Pong(label))"),
        "afire-in-a-task": ("async def", "await asyncio.create_task(events.afire(Pong(label)))"),
        "fire-in-a-plain-phase": ("def", "events.fire(Pong(label))"),
    },
)
async def inner_and_outer_workflows_keep_their_own(firing: tuple[str, str]) -> None:
    definition, statement = firing
    query = "runtime.llm.query" if definition == "def" else "await runtime.llm.aquery"
    source = f"""
        class Drawer: ...

        @impl.agent
        class Outer:
            @impl.trigger
            async def start(self, event: Ping, drawer: Drawer) -> Note:
                trace()
                await runtime.llm.aquery("otter")
                return Note("outer")
            @impl.action
            {definition} act(self, events: impl.Events) -> None:
                label = "heron"
                {statement}
                trace()
                {query}("otter again")
            @impl.outcome
            async def finish(self, note: Note, drawer: Drawer) -> None:
                trace()

        @impl.agent
        class Inner:
            @impl.trigger
            {definition} inner_start(self, event: Pong, note: Note | None, drawer: Drawer) -> Note:
                trace()
                {query}(event.label)
                return Note("inner")
            @impl.outcome
            {definition} inner_finish(self, note: Note, drawer: Drawer) -> None:
                {query}("heron again")
                trace()
    """
    trace, model = Trace(), SuspendingModel(echo)
    with (
        program(source, trace=trace, asyncio=asyncio) as module,
        deployed(module.Outer, module.Inner, module.Drawer, model=model) as runtime,
    ):
        vars(module)["runtime"] = runtime
        await runtime.afire(Ping())
    inner = call("inner_start", note=None), call("inner_finish", note=Note("inner"))
    trace.expect("start", *inner, "act", call("finish", note=Note("outer")))
    drawers = (made.arguments["drawer"] for made in trace.calls if made.name != "act")
    expect_instances(drawers, "#1 #2 #2 #1", "the drawer in the outer and inner phases")
    for label in ("otter", "heron"):
        expect_own_history(model, label, ["otter", "heron"])


@check("ASY-03")
async def inner_workflows_interleave_with_each_other() -> None:
    model, innermost = SuspendingModel(echo), TaskMeeting(4)

    @impl.agent
    class Sample:
        @impl.trigger
        async def start(self, event: Ping, events: impl.Events) -> Note:
            self.label = event.label
            await runtime.llm.aquery(event.label)
            if len(event.label) == 1:
                await asyncio.gather(*(events.afire(Ping(event.label + end)) for end in "12"))
            else:
                await innermost.wait()
            return Note(event.label)

        @impl.outcome
        async def finish(self, note: Note) -> None:
            await runtime.llm.aquery(f"{self.label} made {note.label}")

    with deployed(Sample, model=model) as runtime:
        await asyncio.gather(runtime.afire(Ping("a")), runtime.afire(Ping("b")))
    for label in ("a1", "a2", "b1", "b2", "a", "b"):
        expect_echoes(model, label, f"{label} made {label}")


@check("ASY-03")
async def outer_workflow_is_intact_after_an_inner_failure() -> None:
    trace, trouble, model = Trace(), Trouble(), SuspendingModel(echo)

    @impl.application_scoped
    class Desk:
        def __init__(self, llm: impl.LargeLanguageModel) -> None:
            self.llm = llm

    @impl.agent
    class Outer:
        @impl.trigger
        async def start(self, event: Ping, events: impl.Events, desk: Desk) -> Note:
            await desk.llm.aquery("otter")
            with raises(trouble, about="what events.afire() does"):
                await events.afire(Pong())
            return Note()

        @impl.outcome
        async def finish(self, note: Note, desk: Desk) -> None:
            trace()
            await desk.llm.aquery("otter again")

    @impl.agent
    class Inner:
        @impl.trigger
        async def start(self, event: Pong, desk: Desk) -> None:
            await desk.llm.aquery("heron")
            raise trouble

    await afire(Outer, Inner, Desk, model=model)
    trace.expect(call("finish", note=Note()))
    expect_own_history(model, "otter", ["heron"])

"""Workflows that are interleaved by tasks of the program's own making."""

import asyncio

from agentic_tck._cases import sizes
from agentic_tck._checking.echoing import EchoingModel
from agentic_tck._checking.samples import Note, Ping, Trouble
from agentic_tck._checking.toolkit import Trace, call, check, deployed, expect, impl, program
from agentic_tck.suites.asynchronous._overlap import Hold, TaskMeeting


@check("ASY-03")
async def inner_workflows_interleave_with_each_other() -> None:
    outer, ends = ["otter", "heron"], "123456789"
    model, innermost = EchoingModel(), TaskMeeting(len(outer) * len(ends))

    @impl.agent
    class Sample:
        @impl.trigger
        async def start(self, event: Ping, events: impl.Events) -> Note:
            self.label = event.label
            await runtime.llm.aquery(f"{event.label} one")
            if event.label in outer:
                await asyncio.gather(*(events.afire(Ping(event.label + end)) for end in ends))
            else:
                await innermost.wait()
            return Note(event.label)

        @impl.outcome
        async def finish(self, note: Note) -> None:
            await runtime.llm.aquery(f"{self.label} made {note.label}.")

    with deployed(Sample, model=model) as runtime:
        await asyncio.gather(*(runtime.afire(Ping(label)) for label in outer))
    for label in (label + end for label in outer for end in (*ends, "")):
        model.expect_history(f"{label} one", f"{label} made {label}.")


@check(
    "ASY-03",
    firing={
        "afire-in-a-task": (
            "async def",
            "await runtime.llm.aquery",
            "await asyncio.create_task(events.afire(Ping(waiting.pop())))",
        ),
        "fire-in-a-plain-phase": ("def", "runtime.llm.query", "events.fire(Ping(waiting.pop()))"),
    },
)
async def inner_and_outer_workflows_keep_their_own(firing: tuple[str, str, str]) -> None:
    definition, query, fire = firing
    source = f"""
        class Drawer:
            label = ""

        @impl.agent
        class Sample:
            @impl.trigger
            {definition} start(self, event: Ping, drawer: Drawer) -> None:
                self.label = drawer.label = event.label
                {query}(f"{{event.label}} one")
            @impl.action
            {definition} write(self, event: Ping, note: Note | None) -> Note:
                return note or Note(event.label)
            @impl.action
            {definition} act(self, events: impl.Events) -> None:
                if waiting:
                    {fire}
            @impl.outcome
            {definition} finish(self, event: Ping, note: Note, drawer: Drawer) -> None:
                {query}(f"{{event.label}} two")
                seen.append((event.label, self.label, note.label, drawer.label))
    """
    labels = [f"otter {number:02}" for number in range(sizes.WORKFLOWS)]
    model, seen, waiting = EchoingModel(), list[object](), labels.copy()
    with (
        program(source, asyncio=asyncio, seen=seen, waiting=waiting) as module,
        deployed(module.Sample, module.Drawer, model=model) as runtime,
    ):
        vars(module)["runtime"] = runtime
        await runtime.afire(Ping(waiting.pop()))
    expect(seen, [(it,) * 4 for it in labels], "the event, agent, note and drawer of each finish()")
    for label in labels:
        model.expect_history(f"{label} one", f"{label} two")


@check("ASY-03", passing={"completed": "heron", "failed": "failing heron"})
async def whole_workflow_passes_while_another_awaits(passing: str) -> None:
    trace, hold, model = Trace(), Hold(), EchoingModel()

    @impl.agent
    class Sample:
        @impl.trigger
        async def start(self, event: Ping) -> Note:
            self.label = event.label
            await runtime.llm.aquery(f"{event.label} one")
            if event.label == "otter":
                await hold.wait()
            elif event.label == "failing heron":
                raise Trouble()
            return Note(event.label)

        @impl.outcome
        async def finish(self, note: Note) -> None:
            await runtime.llm.aquery(f"{note.label} two")

        @impl.pre_destroy
        def retire(self) -> None:
            trace(label=self.label)

    with deployed(Sample, model=model) as runtime:
        held = await hold.start(runtime.afire(Ping("otter")))
        await asyncio.gather(runtime.afire(Ping(passing)), return_exceptions=True)
        await runtime.llm.aquery("stoat")
        trace.expect(call("retire", label=passing), about="while the first workflow is held")
        hold.release()
        await held
    trace.expect(call("retire", label=passing), call("retire", label="otter"))
    model.expect_history("stoat")
    model.expect_history("otter one", "otter two")

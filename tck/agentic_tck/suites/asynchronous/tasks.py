"""Workflows that are interleaved by tasks of the program's own making."""

import asyncio
from itertools import count, product

from agentic_tck._checking.echoing import EchoingModel
from agentic_tck._checking.samples import Ping, Trouble
from agentic_tck._checking.toolkit import check, expect
from agentic_tck.suites._endings import SCOPES
from agentic_tck.suites._errands import Errand, errands
from agentic_tck.suites._races import sharing, twin_events
from agentic_tck.suites.asynchronous._overlap import LABELS, Hold, TaskMeeting


@check("ASY-03")
async def inner_workflows_interleave_with_each_other() -> None:
    outer, ends = ["otter", "heron"], "123456789"
    innermost = TaskMeeting(len(outer) * len(ends))

    async def meanwhile(errand: Errand) -> None:
        if errand.label in outer:
            await asyncio.gather(*(errand.events.afire(Ping(errand.label + it)) for it in ends))
        else:
            await innermost.wait()

    with errands(meanwhile, model=EchoingModel()) as run:
        await asyncio.gather(*(run.runtime.afire(Ping(label)) for label in outer))
    run.expect_finished(*(label + end for label in outer for end in (*ends, "")))


@check("ASY-03", is_plain={"afire-in-a-task": False, "fire-in-a-plain-phase": True})
async def inner_and_outer_workflows_keep_their_own(is_plain: bool) -> None:
    def fire(errand: Errand) -> None:
        if waiting:
            errand.events.fire(Ping(waiting.pop()))

    async def afire(errand: Errand) -> None:
        if waiting:
            await asyncio.create_task(errand.events.afire(Ping(waiting.pop())))

    waiting = list(LABELS)
    with errands(fire if is_plain else afire, model=EchoingModel()) as run:
        await run.runtime.afire(Ping(waiting.pop()))
    run.expect_finished(*LABELS)


@check("ASY-03", fails={"completed": False, "failed": True})
async def whole_workflow_passes_while_another_awaits(fails: bool) -> None:
    async def meanwhile(errand: Errand) -> None:
        if errand.label == "otter":
            await hold.wait()
        elif fails:
            raise Trouble()

    hold, model = Hold(), EchoingModel()
    with errands(meanwhile, model=model) as run:
        held = await hold.start(run.runtime.afire(Ping("otter")))
        await asyncio.gather(run.runtime.afire(Ping("heron")), return_exceptions=True)
        await run.runtime.llm.aquery("stoat")
        expect(run.retired, ["heron"], "the agents destroyed while the first workflow is held")
        hold.release()
        await held
    expect(run.retired, ["heron", "otter"], "the agents destroyed")
    run.expect_finished("otter", *["heron"] * (not fails))
    model.expect_history("stoat")


@check("ASY-03", scope=SCOPES)
async def workflows_that_share_all_they_can_meet_in_every_phase(scope: str) -> None:
    async def meet() -> None:
        await meetings.setdefault(next(arrivals) // 2, TaskMeeting(2)).wait()

    arrivals, meetings = count(), dict[int, TaskMeeting]()
    for nested, events in product((False, True), twin_events()):
        with sharing(scope, meet, nested=nested, is_async=True) as runtime:
            await asyncio.gather(*map(runtime.afire, events))

"""Many workflows, in turn and at once."""

import asyncio
import gc
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from agentic_ref import (
    LargeLanguageModel,
    action,
    agent,
    application_scoped,
    decision,
    deploy,
    handle_exception,
    outcome,
    post_construct,
    pre_destroy,
    trigger,
)

PATIENCE = 120
MOST_GROWTH_IN_BLOCKS = 250


@dataclass
class Ticket:
    number: int
    meeting: object = None
    ending: str = "completes"
    saw: tuple = ()
    is_torn_down: bool = False


@dataclass
class Note:
    number: int


class Mended(Exception): ...


class Drawer:
    @post_construct
    def open(self):
        self.ticket = None

    @pre_destroy
    def close(self):
        self.ticket.is_torn_down = True


class Echo:
    """Answers with every prompt of the conversation."""

    def complete(self, messages, *, schema=None):
        return " ".join(message["content"] for message in messages if message["role"] == "user")

    async def acomplete(self, messages, *, schema=None):
        await asyncio.sleep(0)
        return self.complete(messages)


@agent
@application_scoped
class Clerk:
    """One instance and one facade for all workflows, which is where a leak would show."""

    def __init__(self, llm: LargeLanguageModel):
        self.llm = llm

    @trigger
    def start(self, ticket: Ticket, drawer: Drawer) -> Note:
        drawer.ticket = ticket
        self.llm.query("{}", ticket.number)
        return Note(ticket.number)

    @decision
    def meet(self, ticket: Ticket) -> bool:
        if ticket.meeting:
            ticket.meeting.wait(PATIENCE)
        return True

    @action
    def work(self, ticket: Ticket):
        if ticket.ending != "completes":
            raise Mended if ticket.ending == "recovers" else LookupError(ticket)

    @handle_exception
    def mend(self, error: Mended): ...

    @outcome
    def finish(self, ticket: Ticket, note: Note, drawer: Drawer, llm: LargeLanguageModel):
        ticket.saw = (note.number, drawer.ticket.number, llm.query("again"))


@agent
@application_scoped
class AsyncClerk(Clerk):
    @trigger
    async def start(self, ticket: Ticket, drawer: Drawer) -> Note:
        drawer.ticket = ticket
        await self.llm.aquery("{}", ticket.number)
        return Note(ticket.number)

    @decision
    async def meet(self, ticket: Ticket) -> bool:
        await ticket.meeting.wait()
        return True

    @action
    async def work(self, ticket: Ticket):
        Clerk.work(self, ticket)

    @handle_exception
    async def mend(self, error: Mended): ...

    @outcome
    async def finish(self, ticket: Ticket, note: Note, drawer: Drawer, llm: LargeLanguageModel):
        ticket.saw = (note.number, drawer.ticket.number, await llm.aquery("again"))


class AsyncDrawer(Drawer):
    """Async all through, or each of thousands of workflows would hold a thread."""

    @post_construct
    async def open(self):
        Drawer.open(self)

    @pre_destroy
    async def close(self):
        Drawer.close(self)


def ticket_for(number, meeting=None):
    return Ticket(number, meeting, {0: "fails", 1: "recovers"}.get(number % 10, "completes"))


def require_its_own(ticket):
    own = (ticket.number, ticket.number, f"{ticket.number} again")
    assert ticket.saw == (() if ticket.ending == "fails" else own), ticket
    assert ticket.is_torn_down, ticket


def run(runtime, ticket):
    with suppress(LookupError):
        runtime.fire(ticket)
    require_its_own(ticket)


def flat_memory(workflows):
    numbers, blocks = count(), []
    with deploy(Clerk, Drawer, model=Echo()) as runtime:
        for _ in range(10):
            for _ in range(workflows // 10):
                run(runtime, ticket_for(next(numbers)))
            gc.collect()
            blocks.append(sys.getallocatedblocks())
    # Between the halves' peaks, since a free-threaded Python's count takes a while to settle.
    growth = max(blocks[5:]) - max(blocks[:5])
    assert growth <= MOST_GROWTH_IN_BLOCKS, blocks
    return f"{workflows:,} workflows, a tenth failing: {growth:+} of {blocks[-1]:,} memory blocks"


def many_threads(threads, rounds):
    meeting = threading.Barrier(threads)

    def work(first):
        try:
            for number in range(first, threads * rounds, threads):
                run(runtime, ticket_for(number, meeting))
        except BaseException:
            meeting.abort()
            raise

    with deploy(Clerk, Drawer, model=Echo()) as runtime, ThreadPoolExecutor(threads) as pool:
        jobs = [pool.submit(work, first) for first in range(threads)]
    errors = [job.exception() for job in jobs if job.exception()]
    assert not errors, errors
    return f"{threads} threads in one phase at once, {rounds:,} times: nothing crossed"


def many_tasks(tasks):
    async def one(runtime, ticket):
        with suppress(LookupError):
            await runtime.afire(ticket)
        require_its_own(ticket)

    async def everything():
        meeting = asyncio.Barrier(tasks)
        runtime = deploy(AsyncClerk, AsyncDrawer, model=Echo())
        async with runtime, asyncio.timeout(PATIENCE), asyncio.TaskGroup() as group:
            for number in range(tasks):
                group.create_task(one(runtime, ticket_for(number, meeting)))

    asyncio.run(everything())
    return f"{tasks:,} asyncio workflows in one phase at once: nothing crossed"

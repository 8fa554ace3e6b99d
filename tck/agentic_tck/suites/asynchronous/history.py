"""`aquery` shares the history of `query`, and keeps its rules."""

import asyncio
from contextlib import suppress

from agentic_tck._checking.samples import Ping, Trouble
from agentic_tck._checking.toolkit import check, deployed, expect, impl, raises
from agentic_tck.suites._history import (
    Turn,
    echo,
    expect_echoes,
    expect_history,
    expect_no_mention,
    request_for,
)
from agentic_tck.suites._prompts import last_request
from agentic_tck.suites._scopes import SCOPES, decorator
from agentic_tck.suites.asynchronous._async import SuspendingModel, afire


@check("ASY-02")
async def query_and_aquery_share_one_history() -> None:
    model = SuspendingModel(echo)

    @impl.agent
    class Sample:
        @impl.trigger
        async def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            await llm.aquery("first")

        @impl.action
        def act(self, llm: impl.LargeLanguageModel) -> None:
            llm.query("second")

        @impl.outcome
        async def finish(self, llm: impl.LargeLanguageModel) -> None:
            await llm.aquery("third")
            await llm.aquery("fourth")

    await afire(Sample, model=model)
    expect_echoes(model, "first", "second")
    expect_echoes(model, "first", "second", "third", "fourth")


@check("ASY-02")
async def every_way_to_the_facade_has_one_history() -> None:
    model = SuspendingModel(echo)

    @impl.application_scoped
    class Desk:
        def __init__(self, llm: impl.LargeLanguageModel) -> None:
            self.llm = llm

    @impl.agent
    class Sample:
        def __init__(self, llm: impl.LargeLanguageModel) -> None:
            self.llm = llm

        @impl.trigger
        async def start(self, event: Ping, desk: Desk) -> None:
            await self.llm.aquery("constructor")
            await desk.llm.aquery("bean")
            await runtime.llm.aquery("runtime")

        @impl.action
        def act(self) -> None:
            runtime.llm.query("plain phase")

        @impl.outcome
        async def finish(self, llm: impl.LargeLanguageModel) -> None:
            await llm.aquery("parameter")

    with deployed(Sample, Desk, model=model) as runtime:
        await runtime.afire(Ping())
    expect_echoes(model, "constructor", "bean", "runtime", "plain phase", "parameter")


@check("ASY-02")
async def earlier_queries_are_replayed_whole_and_as_text() -> None:
    model = SuspendingModel("6")

    @impl.agent
    class Sample:
        @impl.trigger
        async def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            await llm.aquery("Count the {}", "{} plums", result_type=int)
            model.reply = "Some {}."
            await llm.aquery("Describe this", {"fruit": "pear"})
            await llm.aquery("Is {} enough?", 6)

    await afire(Sample, model=model)
    turns = [
        Turn("Count the {}", ["{} plums"], "6", typed=True),
        Turn("Describe this", [{"fruit": "pear"}], "Some {}."),
        Turn("Is {} enough?", [6]),
    ]
    expect_history(last_request(model), turns)


@check("ASY-02")
async def history_outlives_a_failed_query() -> None:
    model = SuspendingModel(echo)

    @impl.agent
    class Sample:
        @impl.trigger
        async def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            await llm.aquery("first")
            model.reply = Trouble()
            with raises(impl.LLMException):
                await llm.aquery("failing")
            model.reply = echo
            await llm.aquery("last")

    await afire(Sample, model=model)
    # Whether the failed query is there too is for CONV-08, which is a SHOULD.
    spoken = [message.content for message in request_for(model, "last") if message.role != "system"]
    expect(spoken[1:2], ["re: first"], "the second message of the last request, system ones aside")


@check("ASY-02", scope=SCOPES)
async def history_leak_sequential(scope: str) -> None:
    model, scoped = SuspendingModel(echo), decorator(scope)

    @impl.agent
    @scoped
    class Sample:
        def __init__(self, llm: impl.LargeLanguageModel) -> None:
            self.llm = llm

        @impl.trigger
        async def start(self, event: Ping) -> None:
            await self.llm.aquery(event.label)

    with deployed(Sample, model=model) as runtime:
        await runtime.afire(Ping("otter"))
        await runtime.afire(Ping("heron"))
    expect_echoes(model, "heron")
    expect_no_mention(request_for(model, "heron"), "otter")


@check("ASY-02")
async def there_is_no_history_outside_a_workflow() -> None:
    model, kept = SuspendingModel(echo), []

    @impl.agent
    class Sample:
        @impl.trigger
        async def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            await llm.aquery("inside")
            kept.append(llm)

    with deployed(Sample, model=model) as runtime:
        await runtime.llm.aquery("before")
        await runtime.afire(Ping())
        await runtime.llm.aquery("after")
        await runtime.llm.aquery("again")
        for prompt in ("inside", "after", "again"):
            expect_echoes(model, prompt)
        model.requests.clear()
        with suppress(Exception):  # a facade kept past the end may raise
            await kept[0].aquery("late")
    for request in model.requests:
        expect_no_mention(request, "inside")


@check("ASY-02")
async def queries_from_several_tasks_lose_no_exchange() -> None:
    model, prompts = SuspendingModel(echo), ["otter", "heron", "stoat"]

    @impl.agent
    class Sample:
        @impl.trigger
        async def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            await asyncio.gather(*map(llm.aquery, prompts))
            await llm.aquery("last")

    await afire(Sample, model=model)
    text = "\n".join(content for role, content in request_for(model, "last") if role == "user")
    expect_echoes(model, *sorted(prompts, key=text.find), "last")

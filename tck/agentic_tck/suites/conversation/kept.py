"""A facade that is kept past the end, in the ways that no case can state."""

import contextvars
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from agentic_tck._checking.echoing import EchoingModel, expect_no_mention
from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import check, deployed, expect, impl, in_parallel

Query = Callable[[str], object]


class Visit: ...


def expect_nothing_sent_of_the_otter(model: EchoingModel, query: Query) -> None:
    """The query may raise, and is tried again."""
    model.request_for("otter")
    before = len(model.requests)
    for prompt in ("heron", "stoat"):
        with suppress(Exception):
            query(prompt)
    for request in model.requests[before:]:
        expect_no_mention(request, "otter")


WAYS = "parameter", "constructor", "copied-context"


def keeper(way: str, kept: list[Query], runtime: Callable[[], Any]) -> type:
    """An agent that keeps a way to query, and asks with it."""

    @impl.agent
    class Keeper:
        def __init__(self, llm: impl.LargeLanguageModel) -> None:
            self.llm = llm

        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            in_context = partial(contextvars.copy_context().run, runtime().llm.query)
            kept.append(dict(zip(WAYS, (llm.query, self.llm.query, in_context), strict=True))[way])
            kept[-1](event.label)

    return Keeper


def expect_history_ended(way: str, place: str) -> EchoingModel:
    model, kept = EchoingModel(), list[Query]()

    def use_kept() -> None:
        expect(len(kept), 1, about="the number of the otter's workflows")
        expect_nothing_sent_of_the_otter(model, kept[0])

    @impl.agent
    class Other:
        @impl.trigger
        def start(self, event: Visit, events: impl.Events) -> None:
            if not kept:
                events.fire(Ping("otter"))
            use_kept()

    with deployed(keeper(way, kept, lambda: runtime), Other, model=model) as runtime:
        runtime.fire(Visit() if place == "outer-workflow" else Ping("otter"))
        if place == "later-workflow":
            runtime.fire(Visit())
        elif place == "other-thread":
            in_parallel(use_kept)
        else:
            use_kept()
    return model


@check("CONV-06", ending=["completed"], way=WAYS[1:])
def kept_facade_sends_no_history(ending: str, way: str) -> None:
    expect_history_ended(way, "outside")


@check("CONV-06", place=["later-workflow", "other-thread"])
def kept_facade_sends_no_history_from_elsewhere(place: str) -> None:
    for way in WAYS:
        expect_history_ended(way, place)


@check("CONV-06", needs="events", way=WAYS)
def history_ends_while_the_outer_workflow_goes_on(way: str) -> None:
    expect_history_ended(way, "outer-workflow")


@check("CONV-05", place=["outside", "other-thread"])
def context_of_an_ended_workflow_keeps_no_history(place: str) -> None:
    """`runtime.llm` may raise there, as a kept facade may."""
    for request in expect_history_ended("copied-context", place).requests:
        expect_no_mention(request, "re: heron")

"""A facade that is kept past the end, in the ways that no case can state."""

import contextvars
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from agentic_tck._checking.echoing import EchoingModel, expect_no_mention
from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import check, deployed, expect, impl, in_parallel


def expect_nothing_sent_of_the_otter(model: EchoingModel, query: Callable[[str], object]) -> None:
    """The query may raise, and is tried again."""
    model.request_for("otter")
    before = len(model.requests)
    for prompt in ("heron", "stoat"):
        with suppress(Exception):
            query(prompt)
    for request in model.requests[before:]:
        expect_no_mention(request, "otter")


@check("CONV-06", ending=["completed"], way=["constructor", "copied-context"])
def kept_facade_sends_no_history(ending: str, way: str) -> None:
    model, kept = EchoingModel(), dict[str, Any]()

    @impl.agent
    class Sample:
        def __init__(self, llm: impl.LargeLanguageModel) -> None:
            kept["constructor"] = llm.query

        @impl.trigger
        def start(self, event: Ping) -> None:
            kept["copied-context"] = partial(contextvars.copy_context().run, runtime.llm.query)
            kept[way]("otter")

    with deployed(Sample, model=model) as runtime:
        runtime.fire(Ping())
        expect_nothing_sent_of_the_otter(model, kept[way])


@check("CONV-06", place=["later-workflow", "other-thread"])
def kept_facade_sends_no_history_from_elsewhere(place: str) -> None:
    model, kept = EchoingModel(), list[Any]()

    def use_kept() -> None:
        expect_nothing_sent_of_the_otter(model, kept[0].query)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            if kept:
                use_kept()
            kept.append(llm)
            llm.query(event.label)

    with deployed(Sample, model=model) as runtime:
        runtime.fire(Ping("otter"))
        if place == "other-thread":
            in_parallel(use_kept)
        else:
            runtime.fire(Ping("badger"))
            expect(len(kept), 2, about="the number of workflows that ran")

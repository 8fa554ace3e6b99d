"""Where a history begins and ends."""

import contextvars
from contextlib import suppress
from functools import partial
from typing import Any

from agentic_tck._checking.samples import Interruption, Ping, Trouble
from agentic_tck._checking.toolkit import (
    RecordingModel,
    check,
    deployed,
    expect,
    impl,
    in_parallel,
)
from agentic_tck.suites._history import echo, expect_echoes, expect_no_mention, request_for

ENDINGS = ["completed", "stopped", "failed", "interrupted"]


def end(ending: str) -> bool:
    """As a decision's result, ends its workflow in this way."""
    if ending == "failed":
        raise Trouble
    if ending == "interrupted":
        raise Interruption
    return ending == "completed"


@check("CONV-02", ending=ENDINGS, scope=["workflow_scoped", "application_scoped"])
def history_leak_sequential(ending: str, scope: str) -> None:
    model = RecordingModel(echo)

    @impl.agent
    class Sample:
        def __init__(self, llm: impl.LargeLanguageModel) -> None:
            self.llm = llm

        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            llm.query(f"{event.label} by parameter")

        @impl.decision
        def decide(self, event: Ping) -> bool:
            self.llm.query(f"{event.label} by constructor")
            return end(ending)

    with deployed(getattr(impl, scope)(Sample), model=model) as runtime:
        for label in ("otter", "heron"):
            with suppress(Trouble, Interruption):
                runtime.fire(Ping(label))
    for way in ("parameter", "constructor"):
        request_for(model, f"otter by {way}")
        expect_no_mention(request_for(model, f"heron by {way}"), "otter")


@check("CONV-02", way=["application-bean", "runtime"])
def shared_facade_carries_nothing_over(way: str) -> None:
    model = RecordingModel("An otter.")

    @impl.application_scoped
    class Office:
        def __init__(self, llm: impl.LargeLanguageModel) -> None:
            self.llm = llm

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, office: Office) -> None:
            llm = runtime.llm if way == "runtime" else office.llm
            if model.requests:
                llm.query("Name a bird.")
            else:
                llm.query("Name this mammal.", {"home": "estuary"})

    # One event object twice, so that a history can't be told apart by its event.
    event = Ping()
    with deployed(Sample, Office, model=model) as runtime:
        runtime.fire(event)
        runtime.fire(event)
    expect_no_mention(request_for(model, "Name a bird."), "mammal", "estuary", "otter")


@check("CONV-02")
def query_from_outside_is_not_a_beginning() -> None:
    model = RecordingModel(echo)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            llm.query("heron")

    with deployed(Sample, model=model) as runtime:
        runtime.llm.query("otter")
        runtime.fire(Ping())
    expect_no_mention(request_for(model, "heron"), "otter")


@check(
    "CONV-05",
    case={
        "plain": (["Count the otters."], {}),
        "context": (["Count these.", ["otter"]], {}),
        "typed": (["Count the {}.", "otters"], {"result_type": int}),
    },
)
def facade_keeps_no_history_outside(case: tuple[list[object], dict[str, object]]) -> None:
    arguments, options = case
    model = RecordingModel("4711")
    with deployed(model=model) as runtime:
        llm = runtime.llm
        llm.query(*arguments, **options)
        model.reply = echo
        expect(llm.query("heron"), "re: heron")
    expect_no_mention(request_for(model, "heron"), "otter", "4711")
    expect_echoes(model, "heron")


@check("CONV-05", ending=ENDINGS)
def facade_is_outside_again_after_a_workflow(ending: str) -> None:
    model = RecordingModel(echo)

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None:
            runtime.llm.query("otter")

        @impl.decision
        def decide(self) -> bool:
            return end(ending)

    with deployed(Sample, model=model) as runtime:
        with suppress(Trouble, Interruption):
            runtime.fire(Ping())
        request_for(model, "otter")
        runtime.llm.query("heron")
        expect(runtime.llm.query("badger"), "re: badger")
    expect_no_mention(request_for(model, "heron"), "otter")
    expect_no_mention(request_for(model, "badger"), "otter", "heron")


def expect_nothing_sent_of(word: str, model: RecordingModel, query: Any) -> None:
    """Call `query`, which may raise. Whatever it sends does not mention `word`."""
    before = len(model.requests)
    with suppress(Exception):
        query("heron")
    for request in model.requests[before:]:
        expect_no_mention(request, word)


@check(
    "CONV-06",
    ending=ENDINGS,
    way=["parameter", "constructor", "copied-context"],
    only=lambda ending, way: ending == "completed" or way == "parameter",
)
def kept_facade_sends_no_history(ending: str, way: str) -> None:
    model = RecordingModel(echo)
    kept: dict[str, Any] = {}

    @impl.agent
    class Sample:
        def __init__(self, llm: impl.LargeLanguageModel) -> None:
            self.llm = llm

        @impl.trigger
        def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            kept["parameter"] = llm.query
            kept["constructor"] = self.llm.query
            kept["copied-context"] = partial(contextvars.copy_context().run, runtime.llm.query)
            kept[way]("otter")

        @impl.decision
        def decide(self) -> bool:
            return end(ending)

    with deployed(Sample, model=model) as runtime:
        with suppress(Trouble, Interruption):
            runtime.fire(Ping())
        request_for(model, "otter")
        expect_nothing_sent_of("otter", model, kept[way])


@check("CONV-06", place=["later-workflow", "other-thread"])
def kept_facade_sends_no_history_from_elsewhere(place: str) -> None:
    model = RecordingModel(echo)
    kept: list[Any] = []

    def use_kept() -> None:
        expect_nothing_sent_of("otter", model, kept[0].query)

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
        request_for(model, "otter")
        if place == "other-thread":
            in_parallel(use_kept)
        else:
            runtime.fire(Ping("badger"))
            expect(len(kept), 2, about="the number of workflows that ran")

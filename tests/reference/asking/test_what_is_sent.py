"""The system prompt, the history, and a second facade."""

from dataclasses import dataclass
from typing import Annotated

import pytest

from agentic_ref import (
    LargeLanguageModel,
    LimitExceeded,
    Limits,
    LLMException,
    Named,
    ScriptedModel,
    Window,
    agent,
    application_scoped,
    deploy,
    provides,
    trigger,
)


def sent(model):
    return [[message["content"] for message in it["messages"]] for it in model.requests]


def test_a_system_prompt_for_a_runtime_and_for_one_query(ask, read, in_a_workflow):
    def body(llm):
        ask(llm, "a")
        read(llm, [], "b", system="Be {}")
        ask(llm, "c", system="")

    in_a_workflow(body, model=(model := ScriptedModel(*"ABC")), system="Be brief")
    assert sent(model) == [["Be brief", "a"], ["Be {}", *"aAb"], [*"aAbBc"]]
    assert model.requests[0]["messages"][0]["role"] == "system"


def test_a_query_without_the_history_neither_sends_nor_enters_it(ask, read, in_a_workflow):
    def body(llm):
        ask(llm, "a")
        ask(llm, "b", history=False)
        read(llm, [], "c", history=False)
        ask(llm, "d")

    in_a_workflow(body, model=(model := ScriptedModel(*"ABCD")))
    assert sent(model) == [["a"], ["b"], ["c"], [*"aAd"]]


@pytest.mark.parametrize(
    ("window", "kept"),
    [
        (Window(), "aAbBcC"),
        (Window(exchanges=2), "bBcC"),
        (Window(exchanges=0), ""),
        (Window(tokens=1), "bBcC"),
        (Window(tokens=1, exchanges=1), "cC"),
    ],
)
def test_a_window_keeps_the_latest_whole_exchanges(in_a_workflow, window, kept):
    def body(llm):
        for prompt in "abcd":
            llm.query(prompt)
        llm.query("e", history=True)

    in_a_workflow(body, model=(model := ScriptedModel(*"ABCDE")), history=window)
    assert sent(model)[3:] == [[*kept, "d"], [*"aAbBcCdDe"]]


@pytest.mark.parametrize("options", [{"system": 5}, {"history": 3}])
def test_a_wrong_option_is_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        deploy(**options)
    with pytest.raises(ValueError, match=next(iter(options))):
        deploy().llm.query("Hello", **options)


def test_a_typed_query_is_replayed_as_it_was_sent(in_a_workflow):
    model = ScriptedModel("many", "6", "Fine")
    in_a_workflow(
        lambda llm: (llm.query("a", result_type=int, reask=1), llm.query("b")), model=model
    )
    assert sent(model)[2] == [*sent(model)[0], "6", "b"]


@pytest.mark.parametrize("limits", [Limits(), Limits(tokens=99)])
def test_a_frozen_llm_exception_comes_out_as_it_is(ask, in_a_workflow, limits):
    @dataclass(frozen=True)
    class Quota(LLMException):
        left: int

    with pytest.raises(Quota) as failure:
        in_a_workflow(lambda llm: ask(llm, "a"), model=ScriptedModel(Quota(0)), limits=limits)
    assert (failure.value.kind, failure.value.retryable) == ("model", False)


class Subclass(LargeLanguageModel): ...


@pytest.mark.parametrize("cls", [LargeLanguageModel, Subclass])
@pytest.mark.parametrize("scope", [application_scoped, lambda it: it])
@pytest.mark.parametrize("history", [None, True])
def test_a_providers_facade_counts_towards_the_workflow(scope, cls, history):
    small, strong = ScriptedModel(lambda _: "s"), ScriptedModel(lambda _: "B")
    strong.name = "strong"

    @provides
    @scope
    def big() -> Annotated[LargeLanguageModel, Named("big")]:
        return cls(strong, history=history)

    @agent
    class Sample:
        def __init__(self, big: Annotated[LargeLanguageModel, Named("big")]):
            self.big = big

        @trigger
        def start(
            self,
            count: int,
            llm: LargeLanguageModel,
            big: Annotated[LargeLanguageModel, Named("big")],
        ):
            assert (big is self.big, type(big)) == (True, cls)
            llm.query("a")
            for _ in range(count):
                big.query("b")

    runtime = deploy(Sample, big, model=small, limits=Limits(model_calls=2), system="Hm")
    assert [call.model for call in runtime.fire(1)[0].model_calls] == [None, "strong"]
    with pytest.raises(LimitExceeded):
        runtime.fire(2)
    assert sent(strong) == [["Hm", *"as" * bool(history), "b"]] * 2

import asyncio
import threading
from types import SimpleNamespace

import pytest

from agentic_ref import (
    LargeLanguageModel,
    LimitExceeded,
    Limits,
    LLMException,
    Reply,
    ScriptedModel,
    agent,
    deploy,
    trigger,
)


def contents(request):
    return [message["content"] for message in request["messages"]]


class Endless:
    def __init__(self):
        self.closed = threading.Event()

    def complete(self, messages, *, schema=None):
        return str(len(messages))

    def stream(self, messages):
        try:
            while True:
                yield "more "
        finally:
            self.closed.set()


def test_a_finished_stream_is_filled_recorded_and_remembered(read, in_a_workflow):
    model = ScriptedModel(Reply("Two crates.", input_tokens=9, output_tokens=2), "Yes")

    def body(llm):
        read(llm, pieces, "Count {}", "crates")
        llm.query("Sure?")

    pieces = []
    call, _ = in_a_workflow(body, model=model, record_prompts=True).model_calls
    assert (pieces, {type(it) for it in pieces}) == (["Two ", "crates."], {str})
    assert contents(model.requests[1]) == ['Count "crates"', "Two crates.", "Sure?"]
    assert (call.reply, call.input_tokens, call.output_tokens) == ("Two crates.", 9, 2)
    assert 0 < call.first_piece_seconds <= call.seconds


@pytest.mark.parametrize("method", ["stream", "astream"])
def test_a_wrong_count_is_refused_at_the_call(method):
    with pytest.raises(ValueError, match="PH-04"):
        getattr(LargeLanguageModel(ScriptedModel()), method)("{} and {}", 1)


def test_a_model_that_cannot_stream_yields_one_piece(read):
    model = SimpleNamespace(complete=lambda messages, schema: "All at once")
    read(LargeLanguageModel(model), pieces := [], "Hello")
    assert pieces == ["All at once"]


def test_a_failure_comes_after_its_pieces_and_leaves_no_history(read, in_a_workflow):
    cut = LLMException("cut off", kind="truncation", raw="Approved unless")
    model = ScriptedModel(cut, "No")

    def body(llm):
        with pytest.raises(LLMException) as failure:
            read(llm, pieces := [], "Decide")
        assert (failure.value, pieces) == (cut, ["Approved ", "unless"])
        llm.query("Again")

    assert in_a_workflow(body, model=model).model_calls[0].error is cut
    assert contents(model.requests[1]) == ["Again"]


@pytest.mark.parametrize("fault", [lambda: 1 / 0, lambda: 5, lambda: "x" * 4_000_001])
def test_whatever_goes_wrong_in_a_model_is_an_llm_exception(read, fault):
    def stream(messages):
        yield "one"
        yield fault()

    with pytest.raises(LLMException):
        read(LargeLanguageModel(SimpleNamespace(stream=stream)), pieces := [], "Hello")
    assert pieces == ["one"]


def test_leaving_early_closes_the_source_counts_and_leaves_no_history(read, in_a_workflow):
    def body(llm):
        read(llm, [], "Go", most=3)
        assert model.closed.wait(30)
        assert llm.query("How many messages?") == "1"

    call, _ = in_a_workflow(body, model=(model := Endless())).model_calls
    assert (call.finish_reason, call.characters, call.error) == ("abandoned", 17, None)


@pytest.mark.parametrize("limits", [Limits(tokens=3), Limits(model_calls=1)])
def test_an_abandoned_stream_spends_the_budget(read, in_a_workflow, limits):
    in_a_workflow(lambda llm: read(llm, [], "Go", most=1), model=Endless(), limits=limits)
    with pytest.raises(LimitExceeded):
        in_a_workflow(
            lambda llm: [read(llm, [], "Go", most=1) for _ in range(2)],
            model=Endless(),
            limits=limits,
        )


def test_a_stream_that_is_kept_ends_with_its_workflow_and_never_looks_finished(in_a_workflow):
    def body(llm):
        kept.append(llm.stream("Go"))
        next(kept[0])

    kept, model = [], Endless()
    in_a_workflow(body, model=model)
    assert model.closed.is_set()
    with pytest.raises(LLMException, match="workflow has ended"):
        next(kept[0])


def test_a_cancelled_afire_ends_the_stream_of_a_plain_phase():
    reading, cancelled, pieces = threading.Event(), threading.Event(), []

    @agent
    class Reader:
        @trigger
        def start(self, event: int, llm: LargeLanguageModel):
            for piece in llm.stream("Go"):
                pieces.append(piece)
                reading.set()
                assert cancelled.wait(30)

    async def main():
        firing = asyncio.create_task(deploy(Reader, model=Endless()).afire(1))
        assert await asyncio.to_thread(reading.wait, 30)
        firing.cancel()
        await asyncio.sleep(0)
        cancelled.set()
        await asyncio.wait([firing], timeout=30)
        return firing.cancelled()

    assert (asyncio.run(main()), pieces) == (True, ["more "])

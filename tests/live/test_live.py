"""Both clients against a real server. docs/agent-authors/models.md says how to turn these on."""

import asyncio
import os
from functools import partial

import pytest
from pydantic import BaseModel

from agentic_ref import (
    LargeLanguageModel,
    LimitExceeded,
    Limits,
    LLMException,
    agent,
    anthropic_model,
    deploy,
    openai_model,
    trigger,
)

FACTORIES = {"openai": openai_model, "anthropic": anthropic_model}


class City(BaseModel):
    name: str


class Recorder:
    """Keeps the model's own replies, for their token counts, and can send an example first."""

    def __init__(self, model):
        self.model, self.replies = model, []
        self.example = lambda prompt: []

    def complete(self, messages, *, schema=None):
        messages = [*self.example(messages[-1]["content"]), *messages]
        self.replies.append(self.model.complete(messages, schema=schema))
        return self.replies[-1]

    async def acomplete(self, messages, *, schema=None):
        messages = [*self.example(messages[-1]["content"]), *messages]
        self.replies.append(await self.model.acomplete(messages, schema=schema))
        return self.replies[-1]


@pytest.fixture(params=FACTORIES)
def make(request):
    prefix = f"AGENTIC_LIVE_{request.param.upper()}"
    if not os.environ.get(f"{prefix}_MODEL"):
        pytest.skip(f"{prefix}_MODEL is not set")
    return partial(
        FACTORIES[request.param],
        model=os.environ[f"{prefix}_MODEL"],
        base_url=os.environ.get(f"{prefix}_BASE_URL"),
        api_key=os.environ.get(f"{prefix}_API_KEY"),
        max_tokens=1024,
    )


@pytest.fixture
def model(make):
    with make() as model:
        yield Recorder(model)


@pytest.fixture(params=["sync", "async"])
def converse(request, model):
    """Asks the prompts in one workflow, and returns the answers."""

    def converse(*prompts, **options):
        answers = []

        @agent
        class Plain:
            @trigger
            def talk(self, event: int, llm: LargeLanguageModel) -> None:
                answers.extend(llm.query(prompt, **options) for prompt in prompts)

        @agent
        class Awaiting:
            @trigger
            async def talk(self, event: str, llm: LargeLanguageModel) -> None:
                answers.extend([await llm.aquery(prompt, **options) for prompt in prompts])

        with deploy(Plain, Awaiting, model=model) as runtime:
            if request.param == "sync":
                runtime.fire(1)
            else:
                asyncio.run(runtime.afire("go"))
        return answers

    return converse


def test_a_text_query(converse, model):
    (answer,) = converse("What is the capital of France?")
    assert "Paris" in answer
    (reply,) = model.replies
    assert reply.input_tokens > 0
    assert reply.output_tokens > 0
    assert reply.model


def test_a_typed_query(converse, model):
    # Where the server does not enforce the schema, a tiny model echoes it unless shown an example.
    model.example = lambda prompt: [
        {"role": "user", "content": prompt.replace("France", "Italy")},
        {"role": "assistant", "content": '{"name": "Rome"}'},
    ]
    assert converse("What is the capital of France?", result_type=City) == [City(name="Paris")]


def test_a_conversation_of_two_turns(converse, model):
    _, answer = converse("What is the capital of France?", "Which river flows through that city?")
    assert "Seine" in answer
    first, second = model.replies
    assert second.input_tokens > first.input_tokens


LONG = "Write a very long story about a lighthouse, in twenty chapters."


@pytest.fixture(params=["sync", "async"])
def stream(request):
    """Streams a prompt into `pieces` in a workflow, and returns the record of the request."""

    def stream(model, prompt, pieces, **options):
        @agent
        class Plain:
            @trigger
            def talk(self, event: int, llm: LargeLanguageModel) -> None:
                pieces.extend(llm.stream(prompt))

        @agent
        class Awaiting:
            @trigger
            async def talk(self, event: str, llm: LargeLanguageModel) -> None:
                async for piece in llm.astream(prompt):
                    pieces.append(piece)

        with model, deploy(Plain, Awaiting, model=model, **options) as runtime:
            records = runtime.fire(1) if request.param == "sync" else asyncio.run(runtime.afire(""))
        return records[0].model_calls[0]

    return stream


def test_a_stream(stream, make):
    call = stream(make(), "What is the capital of France?", pieces := [])
    assert (len(pieces) > 1, "Paris" in "".join(pieces)) == (True, True)
    assert min(call.input_tokens, call.output_tokens, call.first_piece_seconds) > 0


def test_a_stream_that_is_cut_off(stream, make):
    with pytest.raises(LLMException) as failure:
        stream(make(max_tokens=8), LONG, pieces := [])
    assert (failure.value.kind, failure.value.raw) == ("truncation", "".join(pieces))
    assert pieces


def test_a_deadline_ends_a_stream_in_flight(stream, make):
    with pytest.raises(LimitExceeded, match="deadline"):
        stream(make(), LONG, pieces := [], limits=Limits(deadline=1))
    assert pieces


def test_a_timeout_ends_a_query(converse):
    with pytest.raises(LLMException, match="timeout"):
        converse(LONG, timeout=0.3)


def test_a_system_prompt(converse):
    system = "You are Gertrude, a lighthouse keeper. Your name is Gertrude."
    (with_it,), (without,) = (converse("What is your name?", system=it) for it in (system, ""))
    assert ("Gertrude" in with_it, "Gertrude" in without) == (True, False)

"""Both clients against a real server. docs/models.md says how to turn these on."""

import asyncio
import os

import pytest
from pydantic import BaseModel

from agentic_ref import (
    LargeLanguageModel,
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
def model(request):
    prefix = f"AGENTIC_LIVE_{request.param.upper()}"
    if not os.environ.get(f"{prefix}_MODEL"):
        pytest.skip(f"{prefix}_MODEL is not set")
    with FACTORIES[request.param](
        model=os.environ[f"{prefix}_MODEL"],
        base_url=os.environ.get(f"{prefix}_BASE_URL"),
        api_key=os.environ.get(f"{prefix}_API_KEY"),
        max_tokens=1024,
    ) as model:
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

import asyncio
from contextlib import ExitStack

import pytest

import agentic_ref
from agentic_ref import LLMException, deploy
from reference.models import stub


@pytest.fixture
def server():
    with stub.serving() as server:
        yield server


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between attempts, recorded and skipped."""
    seconds = []

    async def sleep(length):
        seconds.append(length)

    monkeypatch.setattr("agentic_ref._models._calls.sleep", sleep)
    return seconds


@pytest.fixture(params=["openai", "anthropic"])
def provider(request):
    return request.param


@pytest.fixture
def says(provider):
    return getattr(stub, f"{provider}_body")


@pytest.fixture
def streams(provider):
    return getattr(stub, f"{provider}_stream")


@pytest.fixture
def make(provider, server):
    factory = getattr(agentic_ref, f"{provider}_model")
    defaults = {"model": "small", "base_url": server.url, "api_key": stub.KEY, "timeout": 10}
    with ExitStack() as models:
        yield lambda **options: models.enter_context(factory(**defaults | options))


@pytest.fixture(params=["sync", "async"])
def ask(request):
    def ask(model, prompt="Hello", *parameters, **options):
        with deploy(model=model) as runtime:
            if request.param == "sync":
                return runtime.llm.query(prompt, *parameters, **options)
            return asyncio.run(runtime.llm.aquery(prompt, *parameters, **options))

    return ask


@pytest.fixture
def failure(ask):
    def failure(*arguments, **options):
        with pytest.raises(LLMException) as raised:
            ask(*arguments, **options)
        return raised.value

    return failure

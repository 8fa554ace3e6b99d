import asyncio

import pytest

from agentic_ref import LargeLanguageModel, agent, deploy, trigger


@pytest.fixture(params=["sync", "async"])
def read(request):
    """Streams a prompt into a list, and leaves once it has `most` pieces."""

    def sync(llm, pieces, *arguments, most=None, **options):
        for piece in llm.stream(*arguments, **options):
            pieces.append(piece)
            if len(pieces) == most:
                break

    async def awaited(llm, pieces, *arguments, most=None, **options):
        async for piece in llm.astream(*arguments, **options):
            pieces.append(piece)
            if len(pieces) == most:
                break

    if request.param == "sync":
        return sync
    return lambda *arguments, **options: asyncio.run(awaited(*arguments, **options))


@pytest.fixture(params=["sync", "async"])
def ask(request):
    if request.param == "sync":
        return lambda llm, *arguments, **options: llm.query(*arguments, **options)
    return lambda llm, *arguments, **options: asyncio.run(llm.aquery(*arguments, **options))


@pytest.fixture
def in_a_workflow():
    """Runs `body(llm)` as a trigger, and returns the workflow's record."""

    def run(body, **options):
        @agent
        class Sample:
            @trigger
            def start(self, event: int, llm: LargeLanguageModel):
                body(llm)

        with deploy(Sample, **options) as runtime:
            return runtime.fire(1)[0]

    return run

"""`POST /answers` streams an answer, and `POST /feedback` is worked on in the background."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from fastapi import Body, FastAPI, HTTPException, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent

from agentic_ref import (
    LargeLanguageModel,
    LimitExceeded,
    Limits,
    LLMException,
    QueueFull,
    agent,
    deploy,
    model_from_env,
    trigger,
)

Text = Annotated[str, Body(embed=True)]


@dataclass
class Question:
    text: str
    pieces: asyncio.Queue[str | None] = field(default_factory=asyncio.Queue)


@dataclass
class Feedback:
    text: str


@agent
class Answerer:
    @trigger
    async def answer(self, question: Question, llm: LargeLanguageModel) -> None:
        async for piece in llm.astream("Answer this customer: {}", question.text):
            question.pieces.put_nowait(piece)


@agent
class Archivist:
    @trigger
    def file(self, feedback: Feedback, llm: LargeLanguageModel, archive: Path) -> None:
        summary = llm.query("Sum up this feedback in one line: {}", feedback.text)
        with archive.open("a", encoding="utf-8") as file:
            file.write(" ".join(summary.split()) + "\n")


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    """Leaving the runtime's block waits for every event that it has accepted."""
    components = Answerer, Archivist, Path("feedback.txt")
    async with (
        model_from_env() as model,
        deploy(*components, model=model, system="Be brief.", limits=Limits(deadline=60)) as runtime,
    ):
        app.state.runtime = runtime
        yield


app = FastAPI(lifespan=lifespan)


@app.post("/answers", response_class=EventSourceResponse)
async def answers(text: Text, request: Request) -> AsyncIterator[ServerSentEvent]:
    question = Question(text)
    workflow = asyncio.create_task(request.app.state.runtime.afire(question))
    workflow.add_done_callback(lambda _: question.pieces.put_nowait(None))
    try:
        while (piece := await question.pieces.get()) is not None:
            yield ServerSentEvent(data=piece)
        await workflow
        yield ServerSentEvent(event="done", data="")
    except (LLMException, LimitExceeded):
        yield ServerSentEvent(event="failed", data="The answer is incomplete.")
    finally:
        workflow.cancel()  # if the client has left, this ends the model's request


@app.post("/feedback", status_code=202)
async def feedback(text: Text, request: Request) -> None:
    try:
        request.app.state.runtime.submit(Feedback(text))
    except QueueFull:
        raise HTTPException(503, "Try again later") from None

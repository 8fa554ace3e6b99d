"""Many streams at once through the OpenAI client, a third of them abandoned."""

import asyncio
import json
import multiprocessing
import threading
import time
from dataclasses import dataclass, field

import psutil

from agentic_ref import LargeLanguageModel, agent, deploy, openai_model, trigger

PATIENCE, PIECES = 120, 20


def _serve(streams, pipe):
    """Each stream repeats its prompt. None gets past its first piece until all have begun."""

    def event(reason=None, **delta):
        body = json.dumps({"choices": [{"delta": delta, "finish_reason": reason}]})
        return f"data: {body}\n\n".encode()

    async def answer(reader, writer):
        head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
        length = int(head.partition("content-length:")[2].split()[0])
        prompt = json.loads(await reader.readexactly(length))["messages"][-1]["content"]
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")
        writer.write(event(content=f"{prompt}:0"))
        await everyone.wait()
        for number in range(1, PIECES):
            if not writer.is_closing():
                writer.write(event(content=f"{prompt}:{number}"))
            await asyncio.sleep(0)
        if int(prompt) % 3:  # the others never end, unless the client ends them
            writer.write(event("stop") + b"data: [DONE]\n\n")
            writer.close()
        else:
            left_open.append(writer)

    async def main():
        server = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=streams)
        pipe.send(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    everyone, left_open = asyncio.Barrier(streams), []
    asyncio.run(main())


@dataclass
class Question:
    number: int
    pieces: list = field(default_factory=list)

    def is_answered_by(self, piece):
        self.pieces.append(piece)
        return self.number % 3 == 0 and len(self.pieces) == PIECES // 2


class PlainQuestion(Question): ...


class AsyncQuestion(Question): ...


@agent
class Plain:
    @trigger
    def ask(self, question: PlainQuestion, llm: LargeLanguageModel):
        any(map(question.is_answered_by, llm.stream("{}", question.number)))


@agent
class Awaiting:
    @trigger
    async def ask(self, question: AsyncQuestion, llm: LargeLanguageModel):
        async for piece in llm.astream("{}", question.number):
            if question.is_answered_by(piece):
                break


def _left_over(earlier_threads, port):
    sockets = [it for it in psutil.Process().net_connections() if it.raddr[1:] == (port,)]
    threads = set(threading.enumerate()) - earlier_threads
    return sockets + [it for it in threads if it.name != "agentic-http"]  # one for the process


def many_streams(streams):
    async def everything(model):
        async with deploy(Plain, Awaiting, model=model) as runtime, asyncio.timeout(PATIENCE):
            await asyncio.gather(*map(runtime.afire, questions))

    questions = [(AsyncQuestion if it % 5 else PlainQuestion)(it) for it in range(streams)]
    context, threads = multiprocessing.get_context("spawn"), set(threading.enumerate())
    ours, theirs = context.Pipe()
    server = context.Process(target=_serve, args=(streams, theirs), daemon=True)
    server.start()
    try:
        assert ours.poll(PATIENCE)
        port = ours.recv()
        with openai_model(model="stub", base_url=f"http://127.0.0.1:{port}") as model:
            asyncio.run(everything(model))
            deadline = time.monotonic() + 10
            while _left_over(threads, port) and time.monotonic() < deadline:
                time.sleep(0.01)
            assert not _left_over(threads, port), _left_over(threads, port)
    finally:
        server.kill()
    for it in questions:
        count = PIECES if it.number % 3 else PIECES // 2
        assert it.pieces == [f"{it.number}:{number}" for number in range(count)], it
    return f"{streams} streams at once, a third abandoned: nothing crossed, and nothing is left"

"""The CPU cost of streams and of busy connections, with the server in another process."""

import asyncio
import json
import statistics
import subprocess
import sys
from contextlib import contextmanager
from time import process_time

from benchmarks.timing import Row, shown

PIECES = {"burst": 2000, "paced": 200}  # all at once, or each in a read of its own
ROUNDS = 7
HELLO = [{"role": "user", "content": "Hello"}]


def chunk(data):
    event = f"data: {data}\n\n".encode()
    return b"%x\r\n%b\r\n" % (len(event), event)


def completion(field, reason=None, **message):
    choice = {"index": 0, field: message, "finish_reason": reason}
    kind = "chat.completion.chunk" if field == "delta" else "chat.completion"
    return json.dumps({"id": "1", "object": kind, "created": 1, "model": "m", "choices": [choice]})


async def answer(reader, writer):
    piece = chunk(completion("delta", content=" tea"))
    whole = completion("message", "stop", content="tea").encode()
    while line := await reader.readline():
        if not line.lower().startswith(b"content-length:"):
            continue
        while await reader.readline() != b"\r\n":
            pass
        request = json.loads(await reader.readexactly(int(line.partition(b":")[2])))
        writer.write(b"HTTP/1.1 200 OK\r\n")
        if not request.get("stream"):
            writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(whole), whole))
            continue
        writer.write(b"Content-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n")
        for _ in range(PIECES[request["model"]]):
            writer.write(piece)
            if request["model"] == "paced":
                await asyncio.sleep(0.001)
        writer.write(chunk(completion("delta", "stop")) + chunk("[DONE]") + b"0\r\n\r\n")


async def serve():
    server = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


@contextmanager
def stub_url():
    with subprocess.Popen([sys.executable, "-m", __name__], stdout=subprocess.PIPE) as process:
        try:
            yield f"http://127.0.0.1:{int(process.stdout.readline())}"
        finally:
            process.kill()


def cpu_seconds_each(count, *runs):
    """Of all threads. The first round fills caches."""
    samples = [[] for _ in runs]
    for _ in range(1 + ROUNDS):
        for run, times in zip(runs, samples, strict=True):
            start = process_time()
            assert run() == count
            times.append((process_time() - start) / count)
    return [statistics.median(times[1:]) for times in samples]


def piece_rows(url, runner, pace):
    import openai

    from agentic_ref import LargeLanguageModel, openai_model

    llm = LargeLanguageModel(openai_model(model=pace, base_url=url))
    sdk, async_sdk = (
        it(base_url=url, api_key="none") for it in (openai.OpenAI, openai.AsyncOpenAI)
    )
    request = {"model": pace, "messages": HELLO, "stream": True}

    async def our_pieces():
        return len([piece async for piece in llm.astream("Hello") if piece])

    async def their_pieces():
        events = await async_sdk.chat.completions.create(**request)
        return len([1 async for event in events if event.choices[0].delta.content])

    pairs = {
        "stream": (
            lambda: sum(bool(piece) for piece in llm.stream("Hello")),
            lambda: sum(
                bool(it.choices[0].delta.content) for it in sdk.chat.completions.create(**request)
            ),
        ),
        "astream": (lambda: runner.run(our_pieces()), lambda: runner.run(their_pieces())),
    }
    for name, runs in pairs.items():
        ours, theirs = cpu_seconds_each(PIECES[pace], *runs)
        figures = f"**{ours / theirs:.2f}× the CPU**: {shown(ours)}; openai {shown(theirs)}"
        yield Row(f"A piece of `{name}`, {pace}", figures, "no higher", ours <= theirs)
    sdk.close()
    runner.run(async_sdk.close())


def pool_row(url, runner):
    from agentic_ref import openai_model

    async def requests(at_once):
        replies = []
        for _ in range(100 // at_once):
            replies += await asyncio.gather(*(model.acomplete(HELLO) for _ in range(at_once)))
        return replies.count("tea")

    with openai_model(model="m", base_url=url) as model:
        few, many = cpu_seconds_each(
            100, lambda: runner.run(requests(10)), lambda: runner.run(requests(100))
        )
    figures = f"**{many / few:.2f}× the CPU**: {shown(many)}; 10 at once {shown(few)}"
    return Row("A request among 100 at once", figures, "1.5× at most", many <= 1.5 * few)


def rows():
    with stub_url() as url, asyncio.Runner() as runner:
        for pace in PIECES:
            yield from piece_rows(url, runner, pace)
        yield pool_row(url, runner)


if __name__ == "__main__":
    asyncio.run(serve())

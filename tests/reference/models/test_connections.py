"""Pooling, closing, event loops, and what making a client costs."""

import asyncio
import gc
import os
import socket
import ssl
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentic_ref import LLMException, openai_model
from agentic_ref._models import _pool
from reference.models.stub import PATIENCE, Answer, openai_body


def printed_by(source):
    command = [sys.executable, "-c", source]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, check=True).stdout


def test_one_connection_serves_threads_and_successive_loops(server, says, make):
    server.will(says("Fine"))
    model = make(max_retries=0)
    replies = [
        asyncio.run(model.acomplete([])),
        model.complete([]),
        asyncio.run(model.acomplete([])),
    ]
    assert replies == ["Fine"] * 3
    assert len({request.port for request in server.requests}) == 1


def test_requests_from_threads_and_loops_overlap(server, says, make):
    barrier = threading.Barrier(6, timeout=PATIENCE)
    server.will(lambda handler: (barrier.wait(), Answer(says("Fine"))(handler)))
    model = make(max_retries=0)

    async def two():
        return await asyncio.gather(model.acomplete([]), model.acomplete([]))

    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(model.complete, []) for _ in range(2)]
        jobs += [pool.submit(asyncio.run, two()) for _ in range(2)]
    assert [job.result() for job in jobs] == ["Fine", "Fine", ["Fine"] * 2, ["Fine"] * 2]


def leave_with(model):
    with model:
        pass


async def leave_async_with(model):
    async with model:
        pass


@pytest.mark.parametrize("close", [leave_with, lambda model: asyncio.run(leave_async_with(model))])
def test_closing_ends_the_connections_and_the_model(server, says, make, close):
    server.will(says("Fine"))
    model = make()
    model.complete([])
    close(model)
    assert server.sees_a_disconnection()
    with pytest.raises(LLMException, match="closed"):
        model.complete([])


def test_a_forgotten_model_lets_go_of_its_connections(server):
    server.will(openai_body("Fine"))
    openai_model(model="small", base_url=server.url).complete([])
    gc.collect()
    assert server.sees_a_disconnection()


def test_cancelling_ends_the_request(server, says, make):
    arrived = threading.Event()
    server.will(lambda handler: arrived.set(), says("Fine"))
    model = make(timeout=PATIENCE * 2)

    async def cancel():
        task = asyncio.create_task(model.acomplete([]))
        assert await asyncio.to_thread(arrived.wait, PATIENCE)
        task.cancel()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel())
    assert server.sees_a_disconnection()
    assert (model.complete([]), len(server.requests)) == ("Fine", 2)


def test_a_proxy_is_not_used_for_this_machine(server, says, make, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)
    monkeypatch.setenv("no_proxy", "")
    server.will(says("Fine"))
    make().complete([])
    assert server.requests[0].path.startswith("/")


@pytest.mark.parametrize("provider", ["openai"])
def test_certificates_load_once_and_only_for_https(server, says, make, monkeypatch):
    loads = []
    monkeypatch.setattr(ssl.SSLContext, "load_verify_locations", lambda *it: loads.append(it))
    monkeypatch.setattr(_pool, "_tls", _pool.cache(_pool._tls.__wrapped__))
    server.will(says("Fine"))
    make().complete([])
    assert loads == []
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for _ in range(3):
            with pytest.raises(LLMException, match="ConnectError"):
                make(base_url=f"https://127.0.0.1:{deaf.getsockname()[1]}").complete([])
    assert len(loads) == 1


def test_importing_the_engine_imports_no_client_library():
    source = (
        "import sys, agentic_ref; print({'httpx', 'httpx_sse', 'tenacity', 'langchain_core'}"
        " & {*sys.modules})"
    )
    assert printed_by(source) == "set()\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_opens_its_own_connection(server):
    server.will(openai_body("Fine"))
    source = f"""
import os, signal, agentic_ref
model = agentic_ref.openai_model(model="small", base_url="{server.url}", max_retries=0)
model.complete([])
if os.fork():
    os.wait()
signal.alarm({PATIENCE})
print(model.complete([]))
"""
    assert printed_by(source) == "Fine\nFine\n"
    before, child, after = (request.port for request in server.requests)
    assert before == after != child


def test_hosts_are_still_resolved_after_the_main_thread_has_ended():
    source = """
import asyncio, threading
from agentic_ref._models import _loop
async def resolve(): return await asyncio.get_running_loop().getaddrinfo("127.0.0.1", None)
def late():
    threading.main_thread().join(30)
    print(_loop.run(resolve())[0][4][0])
threading.Thread(target=late).start()
"""
    assert printed_by(source) == "127.0.0.1\n"

"""The streaming example, under uvicorn in a process of its own."""

import os
import signal
import socket
import subprocess
import sys
import threading

import httpx
import pytest
from httpx_sse import connect_sse

from reference.models import stub

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="passes a socket and a signal")
PATIENCE = 60


@pytest.fixture
def provider():
    with stub.serving() as server:
        yield server


@pytest.fixture
def service(provider, root, tmp_path):
    environment = {
        "AGENTIC_PROVIDER": "openai",
        "AGENTIC_MODEL": "small",
        "AGENTIC_BASE_URL": provider.url,
        "AGENTIC_API_KEY": stub.KEY,
        "FASTAPI_OTEL_AUTO_CONFIGURE": "false",
        "OTEL_SDK_DISABLED": "true",
        "PYTHONPATH": str(root),
    }
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url, descriptor = f"http://127.0.0.1:{listener.getsockname()[1]}", listener.fileno()
        command = ["-m", "uvicorn", "examples.help_desk.app:app", "--fd", str(descriptor)]
        process = subprocess.Popen(
            [sys.executable, *command],
            cwd=tmp_path,
            env=os.environ | environment,
            pass_fds=[descriptor],
            stderr=subprocess.PIPE,
            text=True,
        )
    watchdog = threading.Timer(2 * PATIENCE, process.kill)
    watchdog.start()
    with process, httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False) as client:
        yield process, client
        process.kill()
    watchdog.cancel()


def asking(client):
    return connect_sse(client, "POST", "/answers", json={"text": "Where is it?"})


def test_pieces_arrive_as_they_come_and_the_last_event_says_how_it_ended(service, provider):
    for reason, last in (("stop", "done"), ("length", "failed")):
        provider.will(stub.openai_stream(["On the", go_on := threading.Event(), "\nway"], reason))
        with asking(service[1]) as source:
            events = source.iter_sse()
            assert next(events).json() == "On the"
            go_on.set()
            assert (next(events).json(), [it.event for it in events]) == ("\nway", [last])


def test_a_client_that_disconnects_ends_the_models_request(service, provider):
    provider.will(stub.openai_stream(["On the", threading.Event(), " way"]))
    with asking(service[1]) as source:
        events = source.iter_sse()
        assert next(events).json() == "On the"
        assert not provider.disconnections.acquire(blocking=False)
    assert provider.sees_a_disconnection()


def test_shutdown_loses_no_accepted_event(service, provider, tmp_path):
    (process, client), released = service, threading.Event()

    def answer(handler):
        assert released.wait(PATIENCE)
        stub.Answer(stub.openai_body("Liked it"))(handler)

    provider.will(answer)
    statuses = {client.post("/feedback", json={"text": "Nice"}).status_code for _ in range(20)}
    process.send_signal(signal.SIGTERM)
    assert any("Waiting for application shutdown" in line for line in process.stderr)
    released.set()
    process.wait(PATIENCE)
    assert (statuses, (tmp_path / "feedback.txt").read_text()) == ({202}, "Liked it\n" * 20)

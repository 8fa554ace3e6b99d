"""Deadlines, cancelled connections, proxies and certificates."""

import asyncio
import contextvars
import gc
import os
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import time

import httpx
import pytest
import respx

from agentic_ref import LLMException
from agentic_ref._api.deadline import request_deadline
from agentic_ref._models import _loop, _pool
from reference.models.stub import PATIENCE, error, held

pytestmark = pytest.mark.parametrize("provider", ["openai"])


def failure_within(seconds, model):
    context = contextvars.copy_context()
    context.run(request_deadline.set, time.monotonic() + seconds)
    with pytest.raises(LLMException, match="deadline") as raised:
        context.run(model.complete, [])
    return raised.value


def test_a_deadline_ends_the_request(server, make):
    server.will(lambda handler: held(handler, threading.Event()))
    assert failure_within(0.5, make(timeout=60)).kind == "transport"
    assert (server.sees_a_disconnection(), len(server.requests)) == (True, 1)


def test_a_deadline_ends_the_pause(server, make, monkeypatch):
    monkeypatch.setattr("agentic_ref._models._calls.sleep", asyncio.sleep)
    server.will(error(429, headers={"Retry-After": 30}))
    assert (failure_within(0.5, make()).kind, len(server.requests)) == ("transport", 1)


def test_nothing_is_sent_after_the_deadline(server, make):
    assert (failure_within(-1, make()).kind, server.requests) == ("transport", [])


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_cancelling_at_any_step_of_connecting_leaves_no_socket(make, scheme):
    async def cancel_after(steps):
        task = asyncio.create_task(model._caller.call({}, float("inf")))
        for _ in range(steps):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task], timeout=PATIENCE)
        return task

    with socket.create_server(("127.0.0.1", 0)) as mute:
        model = make(base_url=f"{scheme}://127.0.0.1:{mute.getsockname()[1]}", timeout=60)
        gc.disable()  # the collector would close what was lost
        try:
            assert all(_loop.run(cancel_after(steps)).cancelled() for steps in range(40))
            mute.setblocking(False)
            connections = []
            with pytest.raises(BlockingIOError):
                connections.extend(connection for connection, _ in iter(mute.accept, None))
            for connection in connections:
                with connection, connection.makefile("rb") as sent:
                    connection.settimeout(PATIENCE)
                    sent.read()  # to its end
        finally:
            gc.enable()
    assert connections


@pytest.fixture
def far_model(server, make, monkeypatch):
    """A model at the stub, as if that were on another machine."""
    monkeypatch.setattr(_pool, "_THIS_MACHINE", ())
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return make()


def test_a_proxy_is_used(server, says, far_model, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", server.url)
    server.will(says("Fine"))
    assert far_model.complete([]) == "Fine"
    assert server.requests[0].path == f"{server.url}/chat/completions"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("NO_PROXY", "fd00::/8"),
        ("ALL_PROXY", "socks5://me:secret@127.0.0.1:{}"),
        ("https_proxy", "ftp://me:secret@127.0.0.1:{}"),
        ("HTTP_PROXY", "http://me:secret"),
    ],
)
def test_an_unusable_variable_is_named(server, far_model, failure, monkeypatch, name, value):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv(name, value.format(server.server_port))
    raised = failure(far_model)
    assert (raised.kind, raised.retryable, raised.__context__) == ("transport", False, None)
    assert str(raised).startswith(name)
    assert "secret" not in str(raised)


def test_missing_certificates_are_named(server, make, failure, monkeypatch, tmp_path):
    monkeypatch.setattr(_pool, "_tls", _pool._tls.__wrapped__)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    raised = failure(make(base_url=server.url.replace("http", "https")))
    assert (raised.kind, raised.retryable) == ("transport", False)
    assert "SSL_CERT_FILE" in str(raised)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_an_untrusted_certificate_is_not_retried(server, says, make, waits, monkeypatch, tmp_path):
    command = "openssl req -x509 -newkey ed25519 -nodes -keyout key.pem -out own.pem -subj /CN=stub"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        command.split() + names, cwd=tmp_path, capture_output=True, check=True, timeout=60
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "own.pem", tmp_path / "key.pem")
    server.get_request = lambda: (
        tls.wrap_socket((accepted := server.socket.accept())[0], server_side=True),
        accepted[1],
    )
    server.will(says("Fine"))
    monkeypatch.setattr(_pool, "_tls", _pool._tls.__wrapped__)
    url = server.url.replace("http", "https")
    with pytest.raises(LLMException, match="CERTIFICATE_VERIFY_FAILED") as raised:
        make(base_url=url).complete([])
    assert (raised.value.retryable, waits) == (False, [])
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "own.pem"))
    assert make(base_url=url).complete([]) == "Fine"


def test_respx_can_stand_in_for_the_server(server, says, make):
    with respx.mock:
        respx.post(f"{server.url}/chat/completions").mock(httpx.Response(200, json=says("Mocked")))
        assert (make().complete([]), list(make().stream([]))) == ("Mocked", ["Mocked", ""])

"""A respx router behind a real socket, since respx alone sees no client but httpx."""

import os
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import urljoin

import httpx
import respx
from respx.models import AllMockedAssertionError

from agentic_tck._checking.toolkit import current_scene, describe, fail
from agentic_tck.suites.openai._provider_answers import SUCCESS, Answer, Delivery

HOST = "127.0.0.1"
_MOMENT_SECONDS = 0.1
_CHUNK_BYTES = 7


@dataclass(frozen=True)
class Arrival:
    request: httpx.Request
    monotonic: float
    wall_clock: float


class Provider(ThreadingTCPServer):
    """Answers `POST <prefix>/chat/completions` from a script, and records each such request."""

    daemon_threads = True

    def __init__(self, prefix: str) -> None:
        super().__init__((HOST, 0), _Connection)
        self.port = self.server_address[1]
        self.endpoint = f"{prefix}/chat/completions"
        self.router = respx.Router()
        self.router.post(path=self.endpoint).mock(side_effect=self._next_answer)
        self.patience = current_scene().patience
        self.asked, self.stopped = threading.Event(), threading.Event()
        # To a client these look like any failure of a provider, which many checks expect.
        self.mishaps: list[str] = []
        self.connections: set[socket.socket] = set()
        self._lock = threading.Lock()
        self.answers(SUCCESS)

    def answers(self, *script: Answer) -> None:
        """Forget earlier requests. The last answer repeats, since a client may ask again."""
        with self._lock:
            self.script = script
            self.arrivals: list[Arrival] = []

    def _next_answer(self, request: httpx.Request) -> httpx.Response:
        with self._lock:
            answer = self.script[min(len(self.arrivals), len(self.script) - 1)]
            self.arrivals.append(Arrival(request, time.monotonic(), time.time()))
        self.asked.set()
        headers = {"Content-Type": answer.content_type}
        if (asked := answer.retry_after) is not None:
            headers["Retry-After"] = asked() if callable(asked) else asked
        return httpx.Response(
            answer.status,
            headers=headers,
            content=answer.body.encode(),
            extensions={"delivery": answer.delivery},
        )

    def handle_error(self, request: object, client_address: object) -> None:
        error = sys.exception()
        if not isinstance(error, ConnectionError):  # a client may hang up when it likes
            self.mishaps.append(f"the kit's server failed: {describe(error)}")

    def serve_until_stopped(self) -> None:
        with self:
            while not self.stopped.is_set():
                self.handle_request()
        for connection in self.connections.copy():  # their threads wait for another request
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def process_request(self, request: Any, client_address: Any) -> None:
        self.connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        self.connections.discard(request)
        super().close_request(request)


@contextmanager
def serving(prefix: str) -> Iterator[Provider]:
    """A running provider. A mishap fails the check, whatever else happened in the block."""
    provider = Provider(prefix)
    provider.timeout = provider.patience
    thread = threading.Thread(target=provider.serve_until_stopped, daemon=True)
    thread.start()
    try:
        yield provider
    finally:
        with socket.socket() as knock:  # wakes the thread, where `shutdown()` would poll
            provider.stopped.set()
            knock.connect_ex((HOST, provider.port))
        thread.join(provider.patience)
        if provider.mishaps:
            fail(f"only POST {provider.endpoint}, answered as scripted", provider.mishaps[0])


@contextmanager
def without_proxies() -> Iterator[None]:
    """Exempt the provider from the environment's proxies. An inner use changes nothing."""
    before = {name: os.environ.get(name) for name in ("no_proxy", "NO_PROXY")}
    changed = {name: old for name, old in before.items() if HOST not in (old or "").split(",")}
    for name, old in changed.items():
        os.environ[name] = f"{old},{HOST}" if old else HOST
    try:
        yield
    finally:
        for name, old in changed.items():
            if old is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = old


class _Connection(BaseHTTPRequestHandler):
    server: Provider
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1  # head and body in one write, which wakes the client once

    def do_POST(self) -> None:
        url = urljoin(f"http://{HOST}:{self.server.port}", self.path)
        request = httpx.Request("POST", url, headers=self.headers.items(), content=self._body())
        try:
            response = self.server.router.handler(request)
        except AllMockedAssertionError:
            self.send_error(404)
        else:
            self._deliver(response, response.extensions["delivery"])

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        """Also called for other methods, and for what is not HTTP."""
        self.server.mishaps.append(self.requestline.removesuffix(" HTTP/1.1"))
        super().send_error(code, message, explain)

    def handle_expect_100(self) -> bool:
        super().handle_expect_100()
        self.wfile.flush()
        return True

    def log_message(self, format: str, *args: Any) -> None:
        """Keep standard error clean."""

    def _body(self) -> bytes:
        if "chunked" not in self.headers.get("Transfer-Encoding", "").lower():
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self._line().partition(b";")[0], 16):
            body += self.rfile.read(size)
            self._line()
        while self._line().strip():  # trailers; unread input would turn the close into a reset
            pass
        return body

    def _line(self) -> bytes:
        if not (line := self.rfile.readline()).endswith(b"\n"):
            raise ConnectionAbortedError
        return line

    def _deliver(self, response: httpx.Response, delivery: Delivery) -> None:
        headers, body = response.headers.copy(), response.content
        # As with a real provider, the connection stays for the next request, which saves time too.
        self.close_connection |= delivery in (Delivery.DROPPED, Delivery.BROKEN_OFF)
        if self.close_connection:
            headers["Connection"] = "close"
        headers["Content-Length"] = str(len(body))
        match delivery:
            case Delivery.DROPPED:
                return
            case Delivery.BROKEN_OFF:
                body = body[: len(body) // 2]
            case Delivery.SLOW:
                self.server.stopped.wait(_MOMENT_SECONDS)
            case Delivery.SILENT:
                self.server.stopped.wait(self.server.patience)
            case Delivery.CHUNKED:
                del headers["Content-Length"]
                headers["Transfer-Encoding"] = "chunked"
                chunks = [body[at : at + _CHUNK_BYTES] for at in range(0, len(body), _CHUNK_BYTES)]
                body = b"".join(b"%x\r\n%b\r\n" % (len(chunk), chunk) for chunk in [*chunks, b""])
        self.send_response(response.status_code)
        for name, value in headers.raw:
            self.send_header(name.decode(), value.decode())
        self.end_headers()
        if delivery is Delivery.STALLED:
            self.wfile.flush()
            self.server.stopped.wait(self.server.patience)
        self.wfile.write(body)

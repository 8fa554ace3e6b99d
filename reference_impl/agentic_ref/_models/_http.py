"""One POST over pooled connections, bounded in time and size. It runs on the HTTP thread."""

import asyncio
import logging
import ssl
from contextvars import ContextVar
from functools import cache
from typing import NamedTuple

import httpx

from agentic_ref._api.errors import LLMException
from agentic_ref._models import _loop
from agentic_ref._models._keys import Key

MAX_BODY_BYTES = 32 * 2**20

_HEADERS = {
    "Accept": "application/json",
    "Accept-Encoding": "identity",  # a compressed body could unpack to far past the limit
    "Content-Type": "application/json",
}
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")

_key_in_use: ContextVar[Key | None] = ContextVar("key", default=None)


class Response(NamedTuple):
    status: int
    headers: httpx.Headers
    body: bytes


class Endpoint:
    def __init__(
        self, base_url: str, path: str, headers: dict[str, str], key: Key, timeout: float
    ) -> None:
        self._url = _joined(base_url, path)
        self._headers, self._key, self._timeout = _HEADERS | headers, key, timeout
        # By loop, so that a forked process leaves its parent's connections alone.
        self._clients: dict[asyncio.AbstractEventLoop, httpx.AsyncClient] = {}
        self._is_closed = False

    def __str__(self) -> str:
        return str(self._url.copy_with(query=None))

    async def post(self, body: bytes) -> Response:
        if self._is_closed:
            raise LLMException("the model is closed", kind="transport")
        _key_in_use.set(self._key)
        client = self._client()
        try:
            async with (
                asyncio.timeout(self._timeout),
                client.stream("POST", self._url, content=body) as response,
            ):
                return Response(response.status_code, response.headers, await _read(response))
        except TimeoutError:
            problem = f"no whole answer from {self} within {self._timeout:g} s"
        except (httpx.HTTPError, OSError) as error:
            problem = f"the request to {self} failed: {error!r}"
        raise LLMException(problem, kind="transport", retryable=True)

    async def close(self) -> None:
        self._is_closed = True
        if client := self._clients.pop(asyncio.get_running_loop(), None):
            await client.aclose()

    def close_soon(self) -> None:
        """For the garbage collector, which may run on any thread and must not wait."""
        if (loop := _loop.current()) and loop in self._clients:
            asyncio.run_coroutine_threadsafe(self.close(), loop)

    def _client(self) -> httpx.AsyncClient:
        loop = asyncio.get_running_loop()
        if loop not in self._clients:
            self._clients[loop] = httpx.AsyncClient(
                headers=self._headers | self._key.headers(),
                verify=_tls(self._url.scheme),
                timeout=None,
                limits=httpx.Limits(max_connections=None, max_keepalive_connections=100),
                trust_env=self._url.host not in _THIS_MACHINE,  # no proxy can reach those
            )
        return self._clients[loop]


async def _read(response: httpx.Response) -> bytes:
    body = bytearray()
    if int(response.headers.get("Content-Length", 0)) <= MAX_BODY_BYTES:
        async for chunk in response.aiter_raw():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                break
        else:
            return bytes(body)
    problem = f"the response is past the limit of {MAX_BODY_BYTES:,} bytes"
    raise LLMException(problem, kind="transport", status=response.status_code)


def _joined(base_url: str, path: str) -> httpx.URL:
    """No error here quotes the URL, which may hold a password or a misplaced key."""
    try:
        url = httpx.URL(base_url.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or not 0 <= (url.port or 0) < 2**16:
        raise ValueError("base_url is not an http:// or https:// URL with a valid host and port")
    if url.userinfo:
        raise ValueError("base_url holds a user name or password; pass api_key instead")
    return url.copy_with(path=url.path.rstrip("/") + path)


@cache
def _tls(scheme: str) -> ssl.SSLContext:
    """Loading certificates is slow, so plain http gets a context that trusts nobody."""
    if scheme == "https":
        return httpx.create_ssl_context()
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _hide_key(record: logging.LogRecord) -> bool:
    if key := _key_in_use.get():
        record.msg, record.args = key.hidden_in(record.getMessage()), ()
    return True


# These log a response's status line and headers, where a server may echo the key.
for _name in ("httpx", "httpcore.http11"):
    logging.getLogger(_name).addFilter(_hide_key)

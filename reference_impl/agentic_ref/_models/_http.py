"""One POST over a pooled connection, bounded in time. It runs on the HTTP thread."""

import asyncio
import logging
import re
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar

import httpx

from agentic_ref._api.errors import LLMException
from agentic_ref._models import _loop
from agentic_ref._models._keys import Key
from agentic_ref._models._pool import Pool

_HEADERS = {
    "Accept": "application/json",
    "Accept-Encoding": "identity",  # compression holds back the pieces of a stream
    "Content-Type": "application/json",
}
_STREAM_HEADERS = {"Accept": "text/event-stream, application/json"}

_key_in_use: ContextVar[Key | None] = ContextVar("key", default=None)


class Endpoint:
    def __init__(
        self,
        base_url: str,
        path: str,
        headers: dict[str, str],
        key: Key,
        key_header: str,
        timeout: float,
    ) -> None:
        if not isinstance(key_header, str) or not re.fullmatch(r"[A-Za-z0-9_-]+", key_header):
            raise ValueError("api_key_header must be the name of a header, such as api-key")
        self._url = _joined(base_url, path)
        self.address = self._url.host, self._url.port or (80, 443)[self._url.scheme == "https"]
        self._headers, self._timeout = _HEADERS | headers, timeout
        self._key, self._key_header = key, key_header
        # By loop, so that a forked process leaves its parent's connections alone.
        self._pools: dict[asyncio.AbstractEventLoop, Pool] = {}
        self._is_closed = False

    def __str__(self) -> str:
        return str(self._url.copy_with(query=None))

    @asynccontextmanager
    async def post(self, body: bytes, *, is_stream: bool) -> AsyncIterator[httpx.Response]:
        """The timeout is for each silence of a stream, and otherwise for the whole block."""
        if self._is_closed:
            raise LLMException("the model is closed", kind="transport")
        _key_in_use.set(self._key)
        is_retryable = True
        try:
            async with (
                asyncio.timeout(None if is_stream else self._timeout),
                self._pool().client() as client,
                client.stream(
                    "POST",
                    self._url,
                    content=body,
                    headers=_STREAM_HEADERS if is_stream else None,
                    timeout=self._timeout if is_stream else None,
                    extensions={"trace": _stop_if_cancelled},
                ) as response,
            ):
                yield response
            return
        except (TimeoutError, httpx.TimeoutException):
            missing = "nothing" if is_stream else "no whole answer"
            problem = f"{missing} from {self} within {self._timeout:g} s"
        except (httpx.HTTPError, OSError) as error:
            problem = f"the request to {self} failed: {error!r}"
            is_retryable = not _is_distrust(error)
        raise LLMException(problem, kind="transport", retryable=is_retryable)

    async def close(self) -> None:
        self._is_closed = True
        if pool := self._pools.pop(asyncio.get_running_loop(), None):
            await pool.close()

    def close_soon(self) -> None:
        """For the garbage collector, which may run on any thread and must not wait."""
        if (loop := _loop.current()) and loop in self._pools:
            asyncio.run_coroutine_threadsafe(self.close(), loop)

    def _pool(self) -> Pool:
        loop = asyncio.get_running_loop()
        if loop not in self._pools:
            secret = self._key.headers()
            if secret and self._key_header.lower() != "authorization":
                secret = {self._key_header: secret["Authorization"].removeprefix("Bearer ")}
            self._pools[loop] = Pool(self._url, self._headers | secret)
        return self._pools[loop]


async def _stop_if_cancelled(step: str, details: object) -> None:
    """anyio swallows a cancellation that comes just as it has connected."""
    if step.endswith("connect_tcp.complete"):
        task = asyncio.current_task()
        if task and task.cancelling():
            raise asyncio.CancelledError


def _is_distrust(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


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
    base, mark, query = url.raw_path.partition(b"?")
    return url.copy_with(raw_path=base.rstrip(b"/") + path.encode() + mark + query)


def _hide_key(record: logging.LogRecord) -> bool:
    if key := _key_in_use.get():
        record.msg, record.args = key.hidden_in(record.getMessage()), ()
    return True


# These log a response's status line and headers, where a server may echo the key.
for _name in ("httpx", "httpcore.http11"):
    logging.getLogger(_name).addFilter(_hide_key)

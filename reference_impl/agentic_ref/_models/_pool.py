"""Connections to one server, each lent to one request at a time. It runs on the HTTP thread.

httpcore's pool does work that grows with the square of its size, so each connection here has a
client of its own.
"""

import os
import ssl
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from http.cookiejar import CookieJar
from urllib.request import getproxies

import httpx

from agentic_ref._api.errors import LLMException
from agentic_ref._models import _loop

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_MOST_IDLE = 100
_IDLE_SECONDS = 5
_BAD_PROXY = (httpx.InvalidURL, ImportError, ValueError)


class Pool:
    def __init__(self, url: httpx.URL, headers: dict[str, str]) -> None:
        self._url, self._headers, self._cookies = url, headers, CookieJar()
        self._idle: deque[tuple[float, httpx.AsyncClient]] = deque()
        self._lent: set[httpx.AsyncClient] = set()
        self._is_closed = False

    @asynccontextmanager
    async def client(self) -> AsyncIterator[httpx.AsyncClient]:
        await self._close_spare()
        client = self._idle.pop()[1] if self._idle else self._new_client()
        self._lent.add(client)
        try:
            with _loop.connections_aborted_on_failure():
                yield client
        except BaseException:
            await client.aclose()
            raise
        finally:
            self._lent.discard(client)
        self._idle.append((time.monotonic(), client))
        await self._close_spare()

    async def close(self) -> None:
        self._is_closed = True
        for client in list(self._lent):
            await client.aclose()
        await self._close_spare()

    async def _close_spare(self) -> None:
        stale = time.monotonic() - _IDLE_SECONDS
        while self._idle and (
            self._is_closed or len(self._idle) > _MOST_IDLE or self._idle[0][0] < stale
        ):
            await self._idle.popleft()[1].aclose()

    def _new_client(self) -> httpx.AsyncClient:
        tls = _tls(self._url.scheme)
        try:
            return httpx.AsyncClient(
                headers=self._headers,
                cookies=self._cookies,
                verify=tls,
                trust_env=self._url.host not in _THIS_MACHINE,  # no proxy can reach those
            )
        except _BAD_PROXY:
            raise LLMException(_proxy_problem(tls), kind="transport") from None


def _proxy_problem(tls: ssl.SSLContext) -> str:
    """It quotes no value, since a proxy's URL may hold a password."""
    proxies = getproxies()
    for scheme in ("http", "https", "all"):
        if url := proxies.get(scheme):
            try:
                httpx.AsyncHTTPTransport(proxy=url if "://" in url else f"http://{url}", verify=tls)
            except ImportError:
                return f"{_variable(scheme)} names a SOCKS proxy, which needs httpx[socks]"
            except _BAD_PROXY:
                return f"{_variable(scheme)} is not the URL of an HTTP or SOCKS 5 proxy"
    return f"{_variable('no')} has an entry that httpx can't read, such as an IPv6 range"


def _variable(scheme: str) -> str:
    name = f"{scheme}_proxy"
    return name if name in os.environ else name.upper()


@cache
def _tls(scheme: str) -> ssl.SSLContext:
    """Loading certificates is slow, so plain http gets a context that trusts nobody."""
    if scheme != "https":
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        source = next(filter(os.environ.get, ("SSL_CERT_FILE", "SSL_CERT_DIR")), "certifi")
        problem = f"the certificates that {source} names can't be loaded: {error}"
        raise LLMException(problem, kind="transport") from None

"""A response's body, whole or as server-sent events, refused as soon as it is too large."""

import zlib
from collections.abc import AsyncGenerator, AsyncIterator

import httpx
from httpx_sse import EventSource, ServerSentEvent

from agentic_ref._api.errors import LLMException

MAX_BODY_BYTES = 32 * 2**20  # also for one event of a stream, and for its text
MAX_STREAM_BYTES = 8 * MAX_BODY_BYTES  # each token comes in a few hundred bytes of wrapping

_EVENTS = "text/event-stream"
_UNPACKED_AT_ONCE = 2**16
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


def too_large(limit: int) -> LLMException:
    return LLMException(f"the response is past the limit of {limit:,} bytes", kind="transport")


def has_events(response: httpx.Response) -> bool:
    return response.is_success and _EVENTS in response.headers.get("Content-Type", "").lower()


async def whole(response: httpx.Response) -> bytes:
    if int(response.headers.get("Content-Length", 0)) > MAX_BODY_BYTES:
        raise too_large(MAX_BODY_BYTES)
    body = bytearray()
    async for chunk in _chunks(response, MAX_BODY_BYTES):
        body += chunk
    return bytes(body)


async def events(response: httpx.Response) -> AsyncGenerator[ServerSentEvent]:
    since_an_event = 0

    async def counted() -> AsyncIterator[bytes]:
        nonlocal since_an_event
        async for chunk in _chunks(response, MAX_STREAM_BYTES):
            since_an_event += len(chunk)
            if since_an_event > MAX_BODY_BYTES:
                raise too_large(MAX_BODY_BYTES)
            yield chunk

    bounded = httpx.Response(200, headers={"Content-Type": _EVENTS}, content=counted())
    bounded.encoding = "utf-8-sig"
    async for event in EventSource(bounded).aiter_sse():
        since_an_event = 0
        yield event


def _chunks(response: httpx.Response, limit: int) -> AsyncIterator[bytes]:
    chunks = _within(limit, response.aiter_raw())
    if response.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip", "deflate"):
        return _within(limit, _unpacked(chunks))
    return chunks


async def _within(limit: int, chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in chunks:
        size += len(chunk)
        if size > limit:
            raise too_large(limit)
        yield chunk


async def _unpacked(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """httpx would unpack a whole chunk at once, to a thousand times its size."""
    unpacker = zlib.decompressobj(_GZIP_OR_ZLIB)
    async for packed in chunks:
        while True:
            if unpacker.eof:
                unpacker = zlib.decompressobj(_GZIP_OR_ZLIB)
            try:
                part = unpacker.decompress(packed, _UNPACKED_AT_ONCE)
            except zlib.error as error:
                raise httpx.DecodingError(str(error)) from None
            yield part
            packed = unpacker.unused_data if unpacker.eof else unpacker.unconsumed_tail
            if not packed and (unpacker.eof or not part):
                break

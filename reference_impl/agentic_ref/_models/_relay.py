"""Carries the pieces of a stream from the HTTP thread to their reader, in batches."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from agentic_ref._models import _loop

MOST_UNREAD_PIECES = 4096

Batch = list[str] | None  # `None` follows the last


class Relay:
    def __init__(self, deliver: Callable[[Batch], object]) -> None:
        self._deliver, self._loop = deliver, _loop.started()
        self._batch: list[str] = []
        self._sent = self._read = 0  # each is written by one thread only
        self._room: asyncio.Event | None = None

    def put(self, piece: str) -> None:
        if not self._batch:
            self._loop.call_soon(self.flush)  # once all that has arrived is decoded
        self._batch.append(piece)
        self._sent += 1

    def flush(self) -> None:
        batch, self._batch = self._batch, []
        if batch:
            self._deliver(batch)

    def is_full(self) -> bool:
        return self._sent - self._read >= MOST_UNREAD_PIECES

    async def room(self) -> None:
        self._room = asyncio.Event()
        while self.is_full():
            await self._room.wait()
            self._room.clear()
        self._room = None

    def was_read(self, batch: list[str]) -> None:
        """On the reader's thread."""
        self._read += len(batch)
        if room := self._room:
            self._loop.call_soon_threadsafe(room.set)


Source = Callable[[Relay], Coroutine[Any, Any, str]]
"""Puts pieces in the relay, and returns the last one."""


def pieces(source: Source) -> Generator[str]:
    batches: SimpleQueue[Batch] = SimpleQueue()
    relay = Relay(batches.put)
    work = _loop.submit(_flushed(source, relay))
    try:
        work.add_done_callback(lambda _: batches.put(None))
        while batch := batches.get():
            yield from batch
            relay.was_read(batch)
        yield work.result()
    finally:
        work.cancel()


async def apieces(source: Source) -> AsyncGenerator[str]:
    batches: asyncio.Queue[Batch] = asyncio.Queue()
    reader = asyncio.get_running_loop()

    def deliver(batch: Batch) -> None:
        with suppress(RuntimeError):  # the reader's loop has closed
            reader.call_soon_threadsafe(batches.put_nowait, batch)
            return
        _loop.started().call_soon_threadsafe(lambda: work.cancel())

    relay = Relay(deliver)
    work = _loop.submit(_flushed(source, relay))
    try:
        work.add_done_callback(lambda _: deliver(None))
        while batch := await batches.get():
            for piece in batch:
                yield piece
            relay.was_read(batch)
        yield work.result()
    finally:
        work.cancel()


async def _flushed(source: Source, relay: Relay) -> str:
    try:
        return await source(relay)
    finally:
        relay.flush()

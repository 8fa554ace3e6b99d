"""What a model offers. Only `complete` is required."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from typing import Any, Protocol


class Model(Protocol):
    """What `deploy(model=...)` takes."""

    def complete(
        self, messages: Sequence[Mapping[str, str]], *, schema: dict[str, Any] | None = None
    ) -> str: ...


class AsyncModel(Model, Protocol):
    """`aquery` awaits `acomplete`, where a model has it."""

    async def acomplete(
        self, messages: Sequence[Mapping[str, str]], *, schema: dict[str, Any] | None = None
    ) -> str: ...


class StreamingModel(AsyncModel, Protocol):
    """Yields a reply in pieces. What a `Reply` among them knows holds for the whole."""

    def stream(self, messages: Sequence[Mapping[str, str]]) -> Iterator[str]: ...

    def astream(self, messages: Sequence[Mapping[str, str]]) -> AsyncIterator[str]: ...

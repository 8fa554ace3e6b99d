"""A model that turns to the next one after a failure that may pass."""

import logging
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, closing
from typing import Any

from agentic_ref._api.deadline import request_deadline
from agentic_ref._api.errors import LLMException
from agentic_ref._api.reply import Reply
from agentic_ref._llm.protocols import Model, StreamingModel
from agentic_ref._llm.question import acomplete, require_text, text_from
from agentic_ref._llm.sources import apieces_from, pieces_from
from agentic_ref._models._wire import Json, Messages

_log = logging.getLogger("agentic_ref")


def fallback_model(first: Model, *others: Model) -> StreamingModel:
    """Asks each model in turn, while they fail with a retryable `LLMException`."""
    for model in (first, *others):
        if not hasattr(model, "complete"):
            raise TypeError(f"fallback_model takes models, not a {type(model).__name__}")
    return FallbackModel([first, *others])


class FallbackModel:
    def __init__(self, models: list[Model]) -> None:
        self._models = models
        self.__wrapped__ = models[0]  # for `unwrap`
        self.provider, self.name = (getattr(models[0], it, None) for it in ("provider", "name"))

    def complete(self, messages: Messages, *, schema: Json | None = None) -> Reply:
        for model, turn in self._turns():
            with turn:
                return _signed(text_from(model, [*map(dict, messages)], schema), model)
        raise AssertionError("the last failure comes out")

    async def acomplete(self, messages: Messages, *, schema: Json | None = None) -> Reply:
        for model, turn in self._turns():
            with turn:
                return _signed(await acomplete(model, [*map(dict, messages)], schema), model)
        raise AssertionError("the last failure comes out")

    def stream(self, messages: Messages) -> Iterator[str]:
        for model, turn in self._turns():
            with turn, closing(pieces_from(model, [*map(dict, messages)])) as pieces:
                for piece in pieces:
                    yield turn.handing_out(piece, model)
                return

    async def astream(self, messages: Messages) -> AsyncIterator[str]:
        for model, turn in self._turns():
            with turn:
                async with aclosing(apieces_from(model, [*map(dict, messages)])) as pieces:
                    async for piece in pieces:
                        yield turn.handing_out(piece, model)
                return

    def _turns(self) -> list[tuple[Model, "_Turn"]]:
        last = len(self._models) - 1
        return [(model, _Turn(place == last)) for place, model in enumerate(self._models)]


class _Turn:
    """Swallows a failure after which the next model is to be asked."""

    def __init__(self, is_final: bool) -> None:
        self._is_final, self._has_signed = is_final, False

    def handing_out(self, piece: object, model: Model) -> str:
        self._is_final |= bool(piece)
        if self._has_signed and type(piece) is str:
            return piece
        self._has_signed = True
        return _signed(piece, model)

    def __enter__(self) -> None: ...

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        if self._is_final or not (isinstance(error, LLMException) and error.retryable):
            return False
        if time.monotonic() >= request_deadline.get():
            return False
        _log.warning("a model failed (%s), so the next one is asked", error.kind)
        return True


def _signed(text: object, model: Any) -> Reply:
    """So that a record names the model that has answered."""
    reply = Reply(require_text(text))
    vars(reply).update(vars(text) if isinstance(text, Reply) else {})
    reply.provider = reply.provider or getattr(model, "provider", None) or "custom"
    reply.model = reply.model or getattr(model, "name", None)
    return reply

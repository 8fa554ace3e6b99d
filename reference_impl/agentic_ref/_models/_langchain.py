"""A bridge to any LangChain chat model."""

import traceback
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, closing
from typing import TYPE_CHECKING, Any

from agentic_ref._api.errors import LLMException
from agentic_ref._api.reply import Reply, retold
from agentic_ref._models._keys import Redactor
from agentic_ref._models._langchain_parts import address_of, keys_in, name_of, parts_of, provider_of
from agentic_ref._models._langchain_reading import note, translated
from agentic_ref._models._verdict import Answer, judged
from agentic_ref._models._wire import Json, Messages, without_empty_turns

if TYPE_CHECKING:
    from langchain_core.language_models import LanguageModelInput
    from langchain_core.messages import AIMessage
    from langchain_core.runnables import Runnable

    ChatModel = Runnable[LanguageModelInput, AIMessage]


def langchain_model(chat_model: "ChatModel") -> "LangChainModel":
    """A model that asks `chat_model`, whose own timeout, retries and connections apply."""
    try:
        from langchain_core.runnables import Runnable
    except ImportError as error:
        remedy = "pip install 'agentic-tck[langchain]'"
        raise ImportError(f"langchain_model needs LangChain: {remedy}") from error
    if not isinstance(chat_model, Runnable):
        raise TypeError(f"expected a LangChain chat model, not a {type(chat_model).__name__}")
    return LangChainModel(chat_model)


class LangChainModel:
    def __init__(self, chat_model: "ChatModel") -> None:
        from langchain_core.language_models import BaseLanguageModel

        self.__wrapped__ = chat_model  # for `unwrap`
        parts = parts_of(chat_model)
        inner = next((it for it in parts if isinstance(it, BaseLanguageModel)), chat_model)
        self.name, self.provider = name_of(inner), provider_of(inner)
        self.address = address_of(inner)
        self._keys = keys_in(parts)

    def __repr__(self) -> str:
        return f"<langchain model {self.name!r}>"

    def complete(self, messages: Messages, *, schema: Json | None = None) -> Reply:
        try:
            return self._whole(self.__wrapped__.invoke(without_empty_turns(messages)))
        except Exception as error:
            failure = self._failure(error)
        raise failure

    async def acomplete(self, messages: Messages, *, schema: Json | None = None) -> Reply:
        try:
            return self._whole(await self.__wrapped__.ainvoke(without_empty_turns(messages)))
        except Exception as error:
            failure = self._failure(error)
        raise failure

    def stream(self, messages: Messages) -> Iterator[str]:
        reading = _Reading(Redactor(self._keys))
        try:
            chunks: Any = self.__wrapped__.stream(without_empty_turns(messages))
            with closing(chunks):
                yield from filter(None, map(reading.piece_of, chunks))
            yield from filter(None, [reading.redactor.rest()])
            yield retold(reading.verdict(), "")
            return
        except Exception as error:
            failure = self._failure(error)
        raise failure

    async def astream(self, messages: Messages) -> AsyncIterator[str]:
        reading = _Reading(Redactor(self._keys))
        try:
            chunks: Any = self.__wrapped__.astream(without_empty_turns(messages))
            async with aclosing(chunks):
                async for chunk in chunks:
                    if piece := reading.piece_of(chunk):
                        yield piece
            if rest := reading.redactor.rest():
                yield rest
            yield retold(reading.verdict(), "")
            return
        except Exception as error:
            failure = self._failure(error)
        raise failure

    def _whole(self, message: Any) -> Reply:
        reading = _Reading(Redactor(self._keys))
        text = reading.piece_of(message) + reading.redactor.rest()
        return retold(reading.verdict(), text)

    def _failure(self, error: Exception) -> LLMException:
        """It keeps its cause (RPL-08), unless that shows a key."""
        failure = error if isinstance(error, LLMException) else translated(error)
        for key in self._keys:
            shown = "".join(traceback.format_exception(failure)) + (failure.raw or "")
            if key.hidden_in(shown) != shown:
                failure = key.hidden_in_error(failure)
        return failure


class _Reading:
    """Of one message, or of the chunks of one."""

    def __init__(self, redactor: Redactor) -> None:
        self.redactor, self._answer = redactor, Answer()
        self._texts: list[str] = []
        self._needs_reason = False

    def piece_of(self, message: Any) -> str:
        if not hasattr(message, "usage_metadata"):
            raise LLMException(f"the chat model returned a {type(message).__name__}, no AIMessage")
        note(message, self._answer)
        # A fake or a local model names no provider, and has no finish reason to give.
        is_chunk = message.type == "AIMessageChunk"
        self._needs_reason |= is_chunk and "model_provider" in message.response_metadata
        self._texts.append(str(message.text))
        return self.redactor.passed(self._texts[-1])

    def verdict(self) -> Reply:
        answer, text = self._answer, "".join(self._texts)
        # LangChain makes null content an empty text, so a provider's empty text is taken for null.
        answer.text = text if text or not answer.reason else None
        for key in self.redactor.keys:
            answer.model = answer.model and key.hidden_in_reply(answer.model)
        return judged(answer, needs_reason=self._needs_reason)

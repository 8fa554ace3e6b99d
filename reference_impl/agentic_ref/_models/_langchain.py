"""A bridge to any LangChain chat model."""

import traceback
from typing import TYPE_CHECKING, Any

from agentic_ref._api.errors import FailureKind, LLMException
from agentic_ref._api.reply import Reply
from agentic_ref._models._keys import Key
from agentic_ref._models._wire import (
    Json,
    Messages,
    dig,
    is_temporary,
    is_unfinished,
    paid_for,
    refused,
    unfinished,
    without_empty_turns,
)

if TYPE_CHECKING:
    from langchain_core.language_models import LanguageModelInput
    from langchain_core.messages import AIMessage
    from langchain_core.runnables import Runnable

    ChatModel = Runnable[LanguageModelInput, AIMessage]

_KINDS: dict[str, FailureKind] = {
    "APIConnectionError": "transport",
    "ConnectionError": "transport",
    "IncompleteStreamError": "transport",
    "ModelConnectionError": "transport",
    "ModelRefusalError": "refusal",
    "ModelTimeoutError": "transport",
    "TimeoutError": "transport",
}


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
    provider = "langchain"

    def __init__(self, chat_model: "ChatModel") -> None:
        self.__wrapped__ = chat_model  # for `unwrap`
        inner: object = chat_model
        while hasattr(inner, "bound") or hasattr(inner, "runnable"):  # bind(), with_fallbacks()
            inner = getattr(inner, "bound", None) or getattr(inner, "runnable", None)
        fields = vars(inner)
        names = (dig(fields, str, field) for field in ("model_name", "model", "model_id"))
        self.name = next(filter(None, names), type(inner).__name__)
        secrets = (value for value in fields.values() if hasattr(value, "get_secret_value"))
        self._keys = [Key(secret.get_secret_value()) for secret in secrets]

    def __repr__(self) -> str:
        return f"<langchain model {self.name!r}>"

    def complete(self, messages: Messages, *, schema: Json | None = None) -> Reply:
        try:
            return self._read(self.__wrapped__.invoke(without_empty_turns(messages)))
        except Exception as error:
            failure = self._failure(error)
        raise failure

    async def acomplete(self, messages: Messages, *, schema: Json | None = None) -> Reply:
        try:
            return self._read(await self.__wrapped__.ainvoke(without_empty_turns(messages)))
        except Exception as error:
            failure = self._failure(error)
        raise failure

    def _read(self, message: Any) -> Reply:
        if not hasattr(message, "usage_metadata"):
            raise LLMException(f"the chat model returned a {type(message).__name__}, no AIMessage")
        text, about = str(message.text), message.response_metadata
        for key in self._keys:
            text = key.hidden_in_reply(text)
        reply = Reply(
            text,
            input_tokens=dig(message.usage_metadata, int, "input_tokens"),
            output_tokens=dig(message.usage_metadata, int, "output_tokens"),
            model=dig(about, str, "model_name") or dig(about, str, "model"),
        )
        holders = (message.additional_kwargs, *message.content_blocks)
        if refusal := next(filter(None, (dig(it, str, "refusal") for it in holders)), None):
            raise paid_for(reply, refused(refusal))
        for field in ("finish_reason", "stop_reason", "stopReason", "done_reason"):
            if is_unfinished(reason := (dig(about, str, field) or "").lower()):
                raise paid_for(reply, unfinished(reason, text))
        return reply

    def _failure(self, error: Exception) -> LLMException:
        """It keeps its cause (RPL-08), unless that shows a key."""
        failure = error if isinstance(error, LLMException) else _translated(error)
        for key in self._keys:
            shown = "".join(traceback.format_exception(failure)) + (failure.raw or "")
            if key.hidden_in(shown) != shown:
                failure = key.hidden_in_error(failure)
        return failure


def _translated(error: Exception) -> LLMException:
    failure = LLMException(f"the model failed: {error!r}")
    failure.__cause__ = error
    # By name, since older releases of LangChain lack these classes.
    known = (_KINDS.get(cls.__name__) for cls in type(error).__mro__)
    failure.kind = next(filter(None, known), "model")
    failure.retryable = getattr(error, "is_retryable", failure.kind == "transport")
    if isinstance(status := getattr(error, "status_code", None), int):  # the vendors' SDKs
        is_out_of_credit = getattr(error, "type", None) == "insufficient_quota"
        failure.kind, failure.status = "status", status
        failure.retryable = is_temporary(status) and not is_out_of_credit
    return failure

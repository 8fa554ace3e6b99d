"""What the providers' protocols share: reading loose JSON, and telling failures apart."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from agentic_ref._api.errors import FailureKind, LLMException
from agentic_ref._api.reply import Reply, retold

T = TypeVar("T")
Json = dict[str, Any]
Messages = Sequence[Mapping[str, str]]

_QUOTED_CHARACTERS = 500

# Why a model stopped short, in the words of any provider.
_UNFINISHED: dict[str | None, FailureKind] = {
    "length": "truncation",
    "max_tokens": "truncation",
    "model_length": "truncation",
    "model_context_window_exceeded": "truncation",
    "content_filter": "refusal",
    "refusal": "refusal",
    "schema_enforcement_failed": "conversion",
    "abort": "model",
    "error": "model",
    "function_call": "model",
    "pause_turn": "model",
    "tool_calls": "model",
    "tool_use": "model",
}
_PROBLEMS: dict[FailureKind, str] = {
    "truncation": "the reply was cut off at the token limit",
    "refusal": "the model refused",
    "conversion": "the provider could not keep to the schema",
    "model": "the model gave no final answer",
}


def dig(value: Any, cls: type[T], *path: str | int) -> T | None:
    """What lies at `path`, if it is there and is a `cls`."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value if type(value) is cls else None


def shortened(text: str) -> str:
    return text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}…"


def is_temporary(status: int) -> bool:
    return status in (408, 409, 429) or 500 <= status < 600


def is_unfinished(reason: str | None) -> bool:
    return reason in _UNFINISHED


def unfinished(
    reason: str | None, text: str | None, explanation: str | None = None
) -> LLMException:
    kind = _UNFINISHED.get(reason, "model")
    explanation = explanation or (text if kind == "refusal" else None)
    words = f": {explanation}" if explanation else ""
    return LLMException(f"{_PROBLEMS[kind]} (stop reason {reason!r}){words}", kind=kind, raw=text)


def refused(words: str) -> LLMException:
    return LLMException(f"the model refused: {words}", kind="refusal", raw=words)


def paid_for(reply: Reply, error: LLMException) -> LLMException:
    error.raw = retold(reply, error.raw or "")
    return error


def without_empty_turns(messages: Messages) -> list[dict[str, str]]:
    """A model can return an empty turn that its own provider refuses to be sent."""
    earlier = [message for message in messages[:-1] if message["content"].strip()]
    return [dict(message) for message in (*earlier, *messages[-1:])]

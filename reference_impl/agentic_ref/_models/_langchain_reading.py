"""LangChain's messages and exceptions, in the terms by which every answer is judged."""

from typing import Any

from agentic_ref._api.errors import FailureKind, LLMException
from agentic_ref._models._verdict import Answer, judged, reported
from agentic_ref._models._wire import dig

_REASONS = (
    ("incomplete_details", "reason"),  # OpenAI's Responses API, as is the status
    *[(name,) for name in ("finish_reason", "stop_reason", "stopReason", "done_reason", "status")],
)
_CALLS = ("tool_call", "tool_call_chunk", "invalid_tool_call")
# By name, since the classes belong to many packages, and older releases lack some.
_KINDS: dict[str, FailureKind] = {
    "APIConnectionError": "transport",
    "ConnectionError": "transport",
    "IncompleteStreamError": "transport",
    "ModelConnectionError": "transport",
    "ModelRefusalError": "refusal",
    "ModelTimeoutError": "transport",
    "OpenAIRefusalError": "refusal",
    "TimeoutError": "transport",
    "TransportError": "transport",
}
_FINISHES = {
    "ContentFilterFinishReasonError": "content_filter",
    "LengthFinishReasonError": "length",
}


def note(message: Any, answer: Answer) -> None:
    """Add what a message or a chunk says, other than its text."""
    about, blocks = message.response_metadata, message.content_blocks
    reasons = (dig(about, str, *path) for path in _REASONS)
    if (reason := next(filter(None, reasons), None)) not in (None, "in_progress", "queued"):
        answer.reason = reason
    holders = (message.additional_kwargs, *blocks)
    refusals = (dig(it, str, "refusal") or dig(it, str, "value", "refusal") for it in holders)
    answer.refusal = (answer.refusal or "") + next(filter(None, refusals), "")
    answer.has_tool_calls |= any(dig(it, str, "type") in _CALLS for it in blocks) or any(
        message.additional_kwargs.get(name) for name in ("tool_calls", "function_call")
    )
    answer.model = dig(about, str, "model_name") or dig(about, str, "model") or answer.model
    for name in ("input_tokens", "output_tokens", "total_tokens"):
        if (count := dig(message.usage_metadata, int, name)) is not None:
            setattr(answer, name, (getattr(answer, name) or 0) + count)  # as chunks add up


def translated(error: Exception) -> LLMException:
    failure = _failure_for(error)
    failure.__cause__ = error
    return failure


def _failure_for(error: Exception) -> LLMException:
    names = [cls.__name__ for cls in type(error).__mro__]
    if reason := next(filter(None, map(_FINISHES.get, names)), None):
        try:
            judged(_answer_in(getattr(error, "completion", None), reason))
        except LLMException as failure:
            return failure
    status, body = getattr(error, "status_code", None), getattr(error, "body", None)
    if type(error) is ValueError and dig(error.args, str, 0, "message") is not None:
        body = error.args[0]  # an error object under status 200
    if isinstance(status, int) or isinstance(body, dict):  # from a vendor's SDK
        details: dict[str, Any] = dig(body, dict, "error") or dig(body, dict) or {}
        labels = {name: getattr(error, name, None) for name in ("type", "code")}
        return reported(status if isinstance(status, int) else 200, labels | details, repr(error))
    kind: FailureKind = next((_KINDS[it] for it in names if it in _KINDS), "model")
    is_retryable = getattr(error, "is_retryable", kind == "transport")
    return LLMException(f"the model failed: {error!r}", kind=kind, retryable=is_retryable)


def _answer_in(completion: Any, reason: str) -> Answer:
    document = completion.model_dump() if hasattr(completion, "model_dump") else None
    return Answer(
        text=dig(document, str, "choices", 0, "message", "content"),
        reason=reason,
        input_tokens=dig(document, int, "usage", "prompt_tokens"),
        output_tokens=dig(document, int, "usage", "completion_tokens"),
        total_tokens=dig(document, int, "usage", "total_tokens"),
    )

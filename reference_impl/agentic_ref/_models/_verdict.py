"""Whether a provider's answer is finished, and what its error means.

Every client and the LangChain bridge ask here, for a whole answer and for a stream alike.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

from agentic_ref._api.errors import FailureKind, LLMException
from agentic_ref._api.reply import Reply
from agentic_ref._models._wire import Json, dig

# Why a model stopped short, in the words of any provider.
_UNFINISHED: dict[FailureKind, str] = {
    "truncation": """error_limit length max_output_tokens max_tokens model_length
        model_context_window_exceeded""",
    "refusal": """blocklist content_filter content_filtered error_toxic guardrail_intervened
        image_safety language prohibited_content recitation refusal safety sensitive spii""",
    "conversion": "malformed_model_output schema_enforcement_failed",
    "model": """abort cancelled error failed function_call incomplete insufficient_system_resource
        malformed_function_call malformed_tool_use network_error other pause_turn repetition timeout
        tool_call tool_calls tool_use unexpected_tool_call""",
}
_KIND_OF = {reason: kind for kind, reasons in _UNFINISHED.items() for reason in reasons.split()}
_PASSING_REASONS = ("insufficient_system_resource", "network_error", "timeout")
_PROBLEMS: dict[FailureKind, str] = {
    "truncation": "the reply was cut off at the token limit",
    "refusal": "the model refused",
    "conversion": "the provider could not keep to the schema",
    "model": "the model gave no final answer",
}

_NEVER_RETRIED = (400, 401, 403, 404)  # OAI-07
_TEMPORARY_ERRORS = {"api_error", "overloaded_error", "rate_limit_error", "server_error"}
_FILTERED = {"content_filter", "content_policy_violation"}
_OUT_OF_CREDIT = {
    "credit_balance_exhausted",
    "enforced_spend_limit_reached",
    "insufficient_quota",
    "organization_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "project_spend_limit_exceeded",
}


@dataclass
class Answer:
    """What a provider has said. A stream fills it in as it goes."""

    text: str | None = None
    reason: str | None = None
    refusal: str | None = None
    explanation: str | None = None
    has_tool_calls: bool = False
    input_tokens: int | None = None
    output_tokens: int | None = None
    total_tokens: int | None = None
    model: str | None = None

    def stops_for(self, reason: str | None) -> None:
        """A stream may give several reasons, and a later one does not undo a fault."""
        if reason and _plain(self.reason) not in _KIND_OF:
            self.reason = reason

    def as_reply(self, text: str) -> Reply:
        output = self.output_tokens
        if self.total_tokens is not None:  # some count thinking only in the total
            output = max(output or 0, self.total_tokens - (self.input_tokens or 0))
        return Reply(
            text,
            input_tokens=self.input_tokens,
            output_tokens=output,
            model=self.model,
            finish_reason=self.reason,
        )


class Dialect(NamedTuple):
    """How a protocol's JSON fills an answer. `read_event` returns the text that an event adds."""

    read_whole: Callable[[Json, Answer], None]
    read_event: Callable[[Json, Answer], str | None]
    normal_ends: Collection[str] | None = None


def judged(
    answer: Answer, *, needs_reason: bool = False, normal_ends: Collection[str] | None = None
) -> Reply:
    """The reply, or an `LLMException` whose `raw` says what was paid for.

    A stream `needs_reason`. Without `normal_ends` only known faults count, since compatible servers
    have their own words for a normal end.
    """
    raw = answer.as_reply(answer.text or "")
    if answer.refusal:
        raw = answer.as_reply(answer.refusal)
        raise LLMException(f"the model refused: {answer.refusal}", kind="refusal", raw=raw)
    if needs_reason and not answer.reason:
        problem = "the stream ended without a finish reason"
        raise LLMException(problem, kind="transport", retryable=True, raw=raw)
    reason = _plain(answer.reason)
    is_odd = normal_ends is not None and reason not in normal_ends
    if reason in _KIND_OF or is_odd or answer.text is None or answer.has_tool_calls:
        kind = _KIND_OF.get(reason, "model")  # OAI-03, OAI-04
        explanation = answer.explanation or (answer.text if kind == "refusal" else None)
        words = f": {explanation}" if explanation else ""
        problem = f"{_PROBLEMS[kind]} (stop reason {answer.reason!r}){words}"
        raise LLMException(problem, kind=kind, retryable=reason in _PASSING_REASONS, raw=raw)
    return raw


def reported(status: int, error: object, body: str, advice: str | None = None) -> LLMException:
    """For an error status, or an error object under status 200 (OAI-02, OAI-03).

    `body` stands in where `error` has no message, and `advice` is the header `x-should-retry`.
    """
    words = dig(error, str, "message") or dig(error, str) or body
    labels = {dig(error, str, *path) for path in (["type"], ["code"], ["details", "error_code"])}
    if labels & _FILTERED or status in _NEVER_RETRIED or (labels & _OUT_OF_CREDIT and status < 500):
        is_retryable = False
    elif advice in ("true", "false"):
        is_retryable = advice == "true"
    elif status == 200:  # a gateway passes on what went wrong behind it
        behind = dig(error, int, "code")
        is_retryable = _is_temporary(behind) if behind else bool(labels & _TEMPORARY_ERRORS)
    else:
        is_retryable = _is_temporary(status)  # OAI-06
    return LLMException(
        f"the provider reported an error (HTTP {status}): {words}",
        kind="refusal" if labels & _FILTERED else "status",
        retryable=is_retryable,
        status=status,
    )


def _plain(reason: str | None) -> str:
    return (reason or "").partition(":")[0].strip().lower()


def _is_temporary(status: int) -> bool:
    return status in (408, 409, 429) or 500 <= status < 600

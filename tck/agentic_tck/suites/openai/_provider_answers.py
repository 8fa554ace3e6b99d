"""What the scripted provider can say, and how it can fail to say it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from agentic_tck._checking.toolkit import shortened

REPLY = "Six crates."
# Spares most clients their back-off. Some take "0" for no header at all.
AT_ONCE = "0.001"


class Delivery(Enum):
    WHOLE = ""
    CHUNKED = "in chunks"
    SLOW = "after a moment"
    DROPPED = "but the connection is closed in place of it"
    BROKEN_OFF = "but the connection is closed short of the declared length"
    SILENT = "but only long after the timeout"
    STALLED = "but the body comes long after the timeout"


@dataclass(frozen=True)
class Answer:
    status: int
    body: str
    content_type: str = "application/json"
    retry_after: str | Callable[[], str] | None = None
    """A function gives an HTTP date, at the moment of answering."""
    delivery: Delivery = Delivery.WHOLE

    def __str__(self) -> str:
        asked = "<an HTTP date>" if callable(self.retry_after) else self.retry_after
        header = "" if asked is None else f"(Retry-After: {asked})"
        body = shortened(self.body.replace(json.dumps(_ENVELOPE)[1:-1], "…"))
        return " ".join(filter(None, [str(self.status), header, body, self.delivery.value]))


# For clients that validate the whole response.
_ENVELOPE = {
    "id": "chatcmpl-1",
    "object": "chat.completion",
    "created": 1900000000,
    "model": "tck-model",
    "usage": {"prompt_tokens": 5, "completion_tokens": 3, "total_tokens": 8},
}


def choice(
    content: str | None, finish_reason: str | None = "stop", index: int = 0, **more: object
) -> dict[str, object]:
    message = {"role": "assistant", "content": content, **more}
    return {"index": index, "message": message, "finish_reason": finish_reason}


def response(**fields: object) -> Answer:
    return Answer(200, json.dumps(_ENVELOPE | fields, ensure_ascii=False))


def completion(content: str | None, finish_reason: str | None = "stop", **more: object) -> Answer:
    return response(choices=[choice(content, finish_reason, 0, **more)])


def error(
    status: int,
    message: str = "Something went wrong",
    *,
    retry_after: str | Callable[[], str] | None = None,
    **fields: object,
) -> Answer:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    usual = {"type": "rate_limit_error" if status == 429 else kind, "param": None, "code": None}
    body = json.dumps({"error": {"message": message} | usual | fields}, ensure_ascii=False)
    return Answer(status, body, retry_after=retry_after)


def page(status: int, text: str = "Bad gateway") -> Answer:
    """What a gateway in front of the provider sends."""
    return Answer(status, f"<html><body><h1>{text}</h1></body></html>", "text/html")


SUCCESS = completion(REPLY)
BUSY = error(503, retry_after=AT_ONCE)
"""Comes before an answer that is to reach a client on its retry."""

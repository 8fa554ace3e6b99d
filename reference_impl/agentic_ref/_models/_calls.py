"""One call to a provider: send, judge the response, and try again where that can help."""

import json
import math
import time
from asyncio import sleep
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import tenacity

from agentic_ref._api.errors import LLMException
from agentic_ref._api.reply import Reply, retold
from agentic_ref._models._http import Endpoint, Response
from agentic_ref._models._keys import Key
from agentic_ref._models._verdict import reported
from agentic_ref._models._wire import Json, dig, shortened

MAX_WAIT_SECONDS = 60

_BACK_OFF = tenacity.wait_exponential(multiplier=0.5, max=8) + tenacity.wait_random(0, 0.25)


class _Attempt(NamedTuple):
    result: Reply | LLMException
    asked_wait: float | None = None

    def is_worth_repeating(self) -> bool:
        is_retryable = isinstance(self.result, LLMException) and self.result.retryable
        return is_retryable and (self.asked_wait or 0) <= MAX_WAIT_SECONDS


class Caller:
    def __init__(
        self, endpoint: Endpoint, key: Key, read: Callable[[Json], Reply], max_retries: int
    ) -> None:
        self._endpoint, self._key, self._read, self._max_retries = endpoint, key, read, max_retries

    async def call(self, request: Json) -> Reply:
        retrying = tenacity.AsyncRetrying(
            sleep=sleep,
            stop=tenacity.stop_after_attempt(1 + self._max_retries),  # OAI-05
            wait=_wait,
            retry=tenacity.retry_if_result(_Attempt.is_worth_repeating),
            retry_error_callback=_last_attempt,
        )
        attempt: _Attempt = await retrying(self._attempt, _encoded(request))
        if isinstance(attempt.result, LLMException):
            raise attempt.result
        return attempt.result

    async def _attempt(self, body: bytes) -> _Attempt:
        response = None
        try:
            response = await self._endpoint.post(body)
            reply = self._read(_document(response))
        except LLMException as error:
            if response is not None:
                error.status = response.status
                error.raw = error.raw or retold(error.raw, response.body.decode(errors="replace"))
            hidden = self._key.hidden_in_error(error)  # OAI-08
            hidden.args = (shortened(str(hidden)),)  # only now, or half a key could be left
            return _Attempt(hidden, _asked_wait(response.headers) if response else None)
        return _Attempt(
            Reply(
                self._key.hidden_in_reply(reply),
                input_tokens=reply.input_tokens,
                output_tokens=reply.output_tokens,
                model=reply.model and self._key.hidden_in_reply(reply.model),
            )
        )


def _encoded(request: Json) -> bytes:
    text = json.dumps(request, ensure_ascii=False, allow_nan=False)
    # A lone surrogate becomes U+FFFD: it has no UTF-8 form, and servers refuse its JSON escape.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def _document(response: Response) -> Json:
    """The body of a response that reports no error (OAI-02, OAI-03)."""
    try:
        document = dig(json.loads(response.body), dict)
    except (ValueError, RecursionError):
        document = None
    if not 200 <= response.status < 300 or (document and document.get("error")):
        advice, body = (
            response.headers.get("x-should-retry"),
            response.body.decode(errors="replace"),
        )
        raise reported(response.status, document and document.get("error"), body, advice)
    if document is None:
        words = response.body.decode(errors="replace")
        raise LLMException(f"the response is not a JSON object: {words}")
    return document


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    """In seconds; `None` when no header has a readable value (OAI-06)."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            if 0 <= (seconds := float(headers.get(name, "")) / per_second) < math.inf:
                return seconds
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(headers.get("retry-after", ""))
        return max(0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time())
    return None


def _last_attempt(state: tenacity.RetryCallState) -> _Attempt:
    assert state.outcome is not None
    attempt: _Attempt = state.outcome.result()
    return attempt


def _wait(state: tenacity.RetryCallState) -> float:
    asked = _last_attempt(state).asked_wait
    return _BACK_OFF(state) if asked is None else asked

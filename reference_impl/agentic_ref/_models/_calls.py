"""One call to a provider: send, judge the response, and try again where that can help."""

import asyncio
import json
import math
import time
from asyncio import sleep
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import tenacity

from agentic_ref._api.errors import LLMException
from agentic_ref._api.reply import Reply
from agentic_ref._models._http import Endpoint
from agentic_ref._models._keys import Key
from agentic_ref._models._reading import Reading
from agentic_ref._models._relay import Relay
from agentic_ref._models._verdict import Dialect
from agentic_ref._models._wire import Json

MAX_WAIT_SECONDS = 60

_BACK_OFF = tenacity.wait_exponential(multiplier=0.5, max=8) + tenacity.wait_random(0, 0.25)


class _Attempt(NamedTuple):
    result: Reply | LLMException
    asked_wait: float | None = None
    is_final: bool = False

    def is_worth_repeating(self) -> bool:
        is_retryable = isinstance(self.result, LLMException) and self.result.retryable
        return is_retryable and not self.is_final and (self.asked_wait or 0) <= MAX_WAIT_SECONDS


class Caller:
    def __init__(self, endpoint: Endpoint, key: Key, dialect: Dialect, max_retries: int) -> None:
        self._endpoint, self._key, self._dialect = endpoint, key, dialect
        self._max_retries = max_retries

    async def call(self, request: Json, deadline: float, relay: Relay | None = None) -> Reply:
        """With a relay, the text goes there and the reply is empty."""
        body, reading = _encoded(request), Reading(self._dialect, self._key, relay)

        async def attempt() -> _Attempt:
            nonlocal reading
            if asyncio.get_running_loop().time() >= deadline:
                raise TimeoutError
            reading = Reading(self._dialect, self._key, relay)
            return await self._attempt(body, reading, is_stream=relay is not None)

        retrying = tenacity.AsyncRetrying(
            sleep=sleep,
            stop=tenacity.stop_after_attempt(1 + self._max_retries),  # OAI-05
            wait=_wait,
            retry=tenacity.retry_if_result(_Attempt.is_worth_repeating),
            retry_error_callback=_last_attempt,
        )
        try:
            async with asyncio.timeout_at(deadline if deadline < math.inf else None):
                last: _Attempt = await retrying(attempt)
        except TimeoutError:
            problem = f"the deadline passed before a whole answer from {self._endpoint}"
            last = _Attempt(
                reading.failure(LLMException(problem, kind="transport", retryable=True))
            )
        reading.finish()
        if isinstance(last.result, LLMException):
            raise last.result
        return last.result

    async def _attempt(self, request: bytes, reading: Reading, *, is_stream: bool) -> _Attempt:
        try:
            async with self._endpoint.post(request, is_stream=is_stream) as response:
                body = await reading.read(response)
            return _Attempt(reading.reply(body))
        except LLMException as error:
            wait = _asked_wait(reading.response.headers) if reading.response else None
            return _Attempt(reading.failure(error), wait, is_final=reading.has_passed_on)


def _encoded(request: Json) -> bytes:
    text = json.dumps(request, ensure_ascii=False, allow_nan=False)
    # A lone surrogate becomes U+FFFD: it has no UTF-8 form, and servers refuse its JSON escape.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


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

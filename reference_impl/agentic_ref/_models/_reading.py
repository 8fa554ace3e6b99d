"""Reads one response into an `Answer`, whether it comes whole or as a stream."""

import asyncio
import io
import json
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress

import httpx
from httpx_sse import ServerSentEvent

from agentic_ref._api.errors import LLMException
from agentic_ref._api.reply import Reply, retold
from agentic_ref._models import _bodies
from agentic_ref._models._keys import Key, Redactor
from agentic_ref._models._relay import Relay
from agentic_ref._models._verdict import Answer, Dialect, judged, reported
from agentic_ref._models._wire import Json, dig, shortened

_SECONDS_AFTER_THE_LAST_EVENT = 0.25


class Reading:
    """With a relay, the text is passed on as it comes. No key is left in what comes out."""

    def __init__(self, dialect: Dialect, key: Key, relay: Relay | None) -> None:
        self._dialect, self._key, self._relay = dialect, key, relay
        self._answer, self._text, self._redactor = Answer(), io.StringIO(), Redactor([key])
        self._body = self._half_a_pair = ""
        self._has_events = False
        self.response: httpx.Response | None = None
        self.has_passed_on = False

    async def read(self, response: httpx.Response) -> bytes | None:
        """The body, unless it is a stream, which is used up as it comes."""
        self.response = response
        if self._relay is None or not _bodies.has_events(response):
            return await _bodies.whole(response)
        self._has_events = True
        async with aclosing(_bodies.events(response)) as events:
            async for event in events:
                if self._is_last(event):
                    await _drain(events)
                    break
                if self._relay.is_full():
                    await self._relay.room()
        return None

    def reply(self, body: bytes | None) -> Reply:
        if body is not None:
            self._body = body.decode(errors="replace")
            try:
                self._dialect.read_whole(self._document(body), self._answer)
            finally:
                if self._relay and self._answer.text:
                    self._pass_on(self._key.hidden_in_reply(self._answer.text))
        answer, ends = self._so_far(), self._dialect.normal_ends
        reply = judged(answer, needs_reason=self._has_events, normal_ends=ends)
        return self._hidden(retold(reply, "") if self._relay else reply)

    def failure(self, error: LLMException) -> LLMException:
        answer = self._so_far()
        if self._has_events or answer != Answer():
            error.raw = answer.as_reply(answer.text or error.raw or self._body)
            error.raw = self._hidden(error.raw)
        elif self.response is not None:
            error.raw = self._body
        if self.response is not None:
            error.status = self.response.status_code
        hidden = self._key.hidden_in_error(error)  # OAI-08
        hidden.args = (shortened(str(hidden)),)  # only now, or half a key could be left
        return hidden

    def finish(self) -> None:
        """Pass on what was held back, once no other attempt will follow."""
        self._pass_on(self._redactor.rest() + self._half_a_pair)

    def _is_last(self, event: ServerSentEvent) -> bool:
        data = event.data.strip()
        if event.event == "error":
            document = _parsed(data) or {}
            raise reported(200, document.get("error") or document, data)
        if data == "[DONE]":
            return True
        if not data or event.event == "ping":
            return False
        found = self._document(data)
        piece = self._dialect.read_event(found, self._answer)
        kept = self._text.tell() + len(piece or "") + len(self._answer.refusal or "")
        if kept > _bodies.MAX_BODY_BYTES:
            raise _bodies.too_large(_bodies.MAX_BODY_BYTES)
        if piece is not None:
            self._add(piece)
        return found.get("type") == "message_stop"

    def _add(self, piece: str) -> None:
        self._answer.text = ""
        if self._half_a_pair:
            units = (self._half_a_pair + piece).encode("utf-16-le", "surrogatepass")
            piece, self._half_a_pair = units.decode("utf-16-le", "surrogatepass"), ""
        if "\ud800" <= piece[-1:] <= "\udbff":
            piece, self._half_a_pair = piece[:-1], piece[-1]
        self._text.write(piece)
        self._pass_on(self._redactor.passed(piece))

    def _pass_on(self, piece: str) -> None:
        if piece and self._relay:
            self.has_passed_on = True
            self._relay.put(piece)

    def _so_far(self) -> Answer:
        if self._has_events and self._answer.text is not None:
            self._answer.text = self._text.getvalue() + self._half_a_pair
        return self._answer

    def _document(self, source: str | bytes) -> Json:
        """A body or an event that reports no error (OAI-02, OAI-03)."""
        assert self.response is not None
        document, words = _parsed(source), source if isinstance(source, str) else self._body
        error = document and (
            document if document.get("object") == "error" else document.get("error")
        )
        if error or not self.response.is_success:
            advice = self.response.headers.get("x-should-retry")
            raise reported(self.response.status_code, error, words, advice)
        if document is None:
            raise LLMException(f"the response is not a JSON object: {words}")
        return document

    def _hidden(self, reply: str) -> Reply:
        assert isinstance(reply, Reply)
        hide = self._key.hidden_in_reply
        return Reply(
            hide(reply),
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
            model=reply.model and hide(reply.model),
            finish_reason=reply.finish_reason and hide(reply.finish_reason),
        )


def _parsed(source: str | bytes) -> Json | None:
    try:
        value = json.loads(source)
    except (ValueError, RecursionError):
        return None
    if isinstance(value, dict):
        return value
    return dig(value, dict, 0) if dig(value, dict, 0, "error") else None  # as Gemini sends errors


async def _drain(events: AsyncIterator[object]) -> None:
    """Only a response that is read to its end leaves a connection that can be used again."""
    with suppress(TimeoutError, httpx.HTTPError):
        async with asyncio.timeout(_SECONDS_AFTER_THE_LAST_EVENT):
            async for _ in events:
                pass

"""A model behind HTTP. A subclass gives the protocol's request and reply."""

import json
import math
import re
import weakref
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Generator
from contextlib import aclosing
from functools import partial
from itertools import islice
from typing import ClassVar, Self

from agentic_ref._api.deadline import request_deadline
from agentic_ref._api.errors import LLMException
from agentic_ref._api.reply import Reply
from agentic_ref._models import _loop, _relay
from agentic_ref._models._keys import Key
from agentic_ref._models._schemas import Enforceable, enforceable
from agentic_ref._models._verdict import Dialect
from agentic_ref._models._wire import Json, Messages

_OWN_FIELDS = ("messages", "stream")
_AT_LEAST_A_TOKEN = re.compile(r"[^\W_]\S{0,15}")  # a word, or 16 characters of a longer one


class ProviderModel(ABC):
    """Safe to share between threads and event loops."""

    provider: ClassVar[str]
    _hosted_at: ClassVar[str]
    _path: ClassVar[str]
    _dialect: ClassVar[Dialect]
    _stream_fields: ClassVar[Json] = {}  # sent with a stream only; `extra_body` may replace them
    _headers: ClassVar[dict[str, str]] = {}
    _types_literals: ClassVar[bool] = True  # whether `type` stays beside `enum` or `const`

    def __init__(
        self,
        *,
        name: str,
        base_url: str | None,
        key: Key,
        timeout: float,
        max_retries: int,
        structured_output: bool,
        fields: Json,
        key_header: str = "Authorization",
        context_window: int | None = None,
    ) -> None:
        # Not at the top, since these import httpx and tenacity.
        from agentic_ref._models._calls import Caller
        from agentic_ref._models._http import Endpoint

        if not isinstance(name, str) or not name.strip():
            raise ValueError("model must be the name of a model")
        if not isinstance(timeout, int | float) or not 0 < timeout < math.inf:
            raise ValueError(f"timeout must be a number of seconds above 0, not {timeout!r}")
        if not isinstance(max_retries, int) or max_retries < 0:
            raise ValueError(f"max_retries must be a whole number from 0, not {max_retries!r}")
        if context_window is not None and (type(context_window) is not int or context_window < 1):
            raise ValueError(f"context_window must be a number of tokens, not {context_window!r}")
        if taken := [field for field in _OWN_FIELDS if field in fields]:
            raise ValueError(f"extra_body can't hold {taken[0]!r}, which the client sets itself")
        if not key.fits_a_header():
            raise ValueError("api_key holds a control character or a letter outside ASCII")
        if base_url is None and not key:
            raise ValueError("api_key is missing; only a server given by base_url may need none")
        try:
            self._fields: Json = json.loads(json.dumps(fields, allow_nan=False))
        except (TypeError, ValueError) as error:
            raise ValueError(f"a setting or extra_body has no JSON form: {error}") from None
        self.name, self._key, self._structured_output = name, key, structured_output
        base_url = self._hosted_at if base_url is None else base_url
        self._endpoint = Endpoint(base_url, self._path, self._headers, key, key_header, timeout)
        self.address: tuple[str, int] = self._endpoint.address
        self._context_window = context_window
        self._caller = Caller(self._endpoint, key, self._dialect, max_retries)
        weakref.finalize(self, self._endpoint.close_soon).atexit = False

    def __repr__(self) -> str:
        return self._key.hidden_in(f"<{self.provider} model {self.name!r} at {self._endpoint}>")

    def complete(self, messages: Messages, *, schema: Json | None = None) -> Reply:
        return _loop.run(self._caller.call(self._request(messages, schema), request_deadline.get()))

    async def acomplete(self, messages: Messages, *, schema: Json | None = None) -> Reply:
        return await _loop.arun(
            self._caller.call(self._request(messages, schema), request_deadline.get())
        )

    def stream(self, messages: Messages) -> Generator[str]:
        """The text in pieces, and then an empty `Reply` with the tokens and the finish reason."""
        yield from _relay.pieces(self._source(messages))

    async def astream(self, messages: Messages) -> AsyncGenerator[str]:
        async with aclosing(_relay.apieces(self._source(messages))) as pieces:
            async for piece in pieces:
                yield piece

    def close(self) -> None:
        """Close the pooled connections. Later queries fail."""
        _loop.run(self._endpoint.close())

    async def aclose(self) -> None:
        await _loop.arun(self._endpoint.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    def _source(self, messages: Messages) -> _relay.Source:
        request = self._request(messages, None) | {"stream": True}
        for field, default in self._stream_fields.items():
            if (value := self._fields.get(field, default)) is not None:
                request[field] = value
        return partial(self._caller.call, request, request_deadline.get())

    def _request(self, messages: Messages, schema: Json | None) -> Json:
        self._check_fit(messages)
        fields = {name: it for name, it in self._fields.items() if name not in self._stream_fields}
        request = {"model": self.name, **fields, **self._conversation(messages)}
        wanted = schema if self._structured_output else None
        if output := enforceable(wanted, types_literals=self._types_literals):
            for field, value in self._output_format(output).items():
                request[field] = (request.get(field) or {}) | value
        return request

    def _check_fit(self, messages: Messages) -> None:
        if self._context_window is None:
            return
        words = (word for it in messages for word in _AT_LEAST_A_TOKEN.finditer(it["content"]))
        if any(islice(words, self._context_window, None)):
            problem = (
                f"the conversation is past the context window of {self._context_window:,} tokens"
            )
            raise LLMException(problem, kind="truncation")

    @abstractmethod
    def _conversation(self, messages: Messages) -> Json: ...

    @staticmethod
    @abstractmethod
    def _output_format(output: Enforceable) -> Json: ...

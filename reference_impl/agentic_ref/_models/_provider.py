"""A model behind HTTP. A subclass gives the protocol's request and reply."""

import json
import math
import weakref
from abc import ABC, abstractmethod
from typing import ClassVar, Self

from agentic_ref._api.reply import Reply
from agentic_ref._models import _loop
from agentic_ref._models._keys import Key
from agentic_ref._models._schemas import Enforceable, enforceable
from agentic_ref._models._wire import Json, Messages


class ProviderModel(ABC):
    """Safe to share between threads and event loops."""

    provider: ClassVar[str]
    _hosted_at: ClassVar[str]
    _path: ClassVar[str]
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
        self._endpoint = Endpoint(base_url, self._path, self._headers, key, timeout)
        self._caller = Caller(self._endpoint, key, self._read, max_retries)
        weakref.finalize(self, self._endpoint.close_soon).atexit = False

    def __repr__(self) -> str:
        return self._key.hidden_in(f"<{self.provider} model {self.name!r} at {self._endpoint}>")

    def complete(self, messages: Messages, *, schema: Json | None = None) -> Reply:
        return _loop.run(self._caller.call(self._request(messages, schema)))

    async def acomplete(self, messages: Messages, *, schema: Json | None = None) -> Reply:
        return await _loop.arun(self._caller.call(self._request(messages, schema)))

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

    def _request(self, messages: Messages, schema: Json | None) -> Json:
        request = {"model": self.name, **self._fields, **self._conversation(messages)}
        wanted = schema if self._structured_output else None
        if output := enforceable(wanted, types_literals=self._types_literals):
            for field, value in self._output_format(output).items():
                request[field] = (request.get(field) or {}) | value
        return request

    @staticmethod
    @abstractmethod
    def _conversation(messages: Messages) -> Json: ...

    @staticmethod
    @abstractmethod
    def _output_format(output: Enforceable) -> Json: ...

    @staticmethod
    @abstractmethod
    def _read(document: Json) -> Reply: ...

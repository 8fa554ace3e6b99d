"""The reference engine with the official `openai` SDK as its `openai_model`.

It adds no conformance of its own, so the kit's findings are about the SDK, which never claimed to
follow these rules. From this folder:

    pytest --impl=openai_sdk --tck-known-failures=openai_sdk.toml
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import openai

from agentic_ref import *  # noqa: F403

__tck_capabilities__ = ("async", "openai")


class SdkModel:
    def __init__(self, model: str, **options: Any) -> None:
        self._model, self._options = model, options

    @cached_property
    def _client(self) -> openai.OpenAI:
        return openai.OpenAI(**self._options)

    def complete(self, messages: Sequence[Mapping[str, str]], *, schema: object = None) -> Any:
        response = self._client.chat.completions.create(model=self._model, messages=messages)
        return response.choices[0].message.content

    async def acomplete(
        self, messages: Sequence[Mapping[str, str]], *, schema: object = None
    ) -> Any:
        response = await self._async_client.chat.completions.create(
            model=self._model, messages=messages
        )
        return response.choices[0].message.content

    @cached_property
    def _async_client(self) -> openai.AsyncOpenAI:
        return openai.AsyncOpenAI(**self._options)

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()

    async def aclose(self) -> None:
        if "_async_client" in vars(self):
            await self._async_client.close()


def openai_model(
    *, base_url: str, api_key: str, model: str, timeout: float, max_retries: int
) -> SdkModel:
    return SdkModel(
        model, base_url=base_url, api_key=api_key, timeout=timeout, max_retries=max_retries
    )

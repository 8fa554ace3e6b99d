"""Anthropic's Messages protocol."""

from collections.abc import Mapping
from typing import ClassVar

from agentic_ref._api.errors import LLMException
from agentic_ref._api.reply import Reply
from agentic_ref._models._keys import Key
from agentic_ref._models._provider import ProviderModel
from agentic_ref._models._schemas import Enforceable
from agentic_ref._models._verdict import Answer, judged
from agentic_ref._models._wire import Json, Messages, dig, without_empty_turns

_CACHED_INPUT = ("cache_creation_input_tokens", "cache_read_input_tokens")


def anthropic_model(
    *,
    model: str,
    base_url: str | None = None,
    api_key: str | None = None,
    timeout: float = 120,
    max_retries: int = 2,
    max_tokens: int = 4096,
    structured_output: bool = True,
    extra_body: Mapping[str, object] | None = None,
) -> ProviderModel:
    """A model at Anthropic, or at `base_url`. `timeout` is in seconds, for one whole request."""
    return AnthropicModel(
        name=model,
        base_url=base_url,
        key=Key(api_key),
        timeout=timeout,
        max_retries=max_retries,
        structured_output=structured_output,
        fields={"max_tokens": max_tokens, **(extra_body or {})},
    )


class AnthropicModel(ProviderModel):
    provider = "anthropic"
    _hosted_at = "https://api.anthropic.com"
    _path = "/v1/messages"
    _headers: ClassVar[dict[str, str]] = {"anthropic-version": "2026-10-21"}
    _types_literals = False  # as Anthropic's own SDK sends them

    @staticmethod
    def _conversation(messages: Messages) -> Json:
        turns = without_empty_turns(messages)
        request: Json = {"messages": [turn for turn in turns if turn["role"] != "system"]}
        if system := [turn["content"] for turn in turns if turn["role"] == "system"]:
            request["system"] = "\n\n".join(system)
        return request

    @staticmethod
    def _output_format(output: Enforceable) -> Json:
        return {"output_config": {"format": {"type": "json_schema", "schema": output.schema}}}

    @staticmethod
    def _read(document: Json) -> Reply:
        blocks = dig(document, list, "content")
        if blocks is None:
            raise LLMException("the response has no content")
        texts = [dig(block, str, "text") for block in blocks if dig(block, str, "type") == "text"]
        if None in texts:
            raise LLMException("a text block of the response has no text")
        text, reason = "".join(filter(None, texts)), dig(document, str, "stop_reason")
        input_tokens = dig(document, int, "usage", "input_tokens")
        if input_tokens is not None:  # as OpenAI counts them: with those from the cache
            input_tokens += sum(dig(document, int, "usage", name) or 0 for name in _CACHED_INPUT)
        return judged(
            Answer(
                text=text,
                reason=reason,
                explanation=dig(document, str, "stop_details", "explanation"),
                input_tokens=input_tokens,
                output_tokens=dig(document, int, "usage", "output_tokens"),
                model=dig(document, str, "model"),
            ),
            normal_ends=("end_turn", "stop_sequence"),
        )

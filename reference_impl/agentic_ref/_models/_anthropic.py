"""Anthropic's Messages protocol."""

from collections.abc import Mapping
from typing import ClassVar

from agentic_ref._api.errors import LLMException
from agentic_ref._models._keys import Key
from agentic_ref._models._provider import ProviderModel
from agentic_ref._models._schemas import Enforceable
from agentic_ref._models._verdict import Answer, Dialect
from agentic_ref._models._wire import Json, Messages, dig, without_empty_turns

_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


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
    """A model at Anthropic, or at `base_url`. `timeout` is in seconds."""
    if not isinstance((extra_body or {}).get("system"), str | list | tuple | None):
        raise ValueError("the system of extra_body must be a text or a list of blocks")
    return AnthropicModel(
        name=model,
        base_url=base_url,
        key=Key(api_key),
        timeout=timeout,
        max_retries=max_retries,
        structured_output=structured_output,
        fields={"max_tokens": max_tokens, **(extra_body or {})},
    )


def _read_whole(message: Json, answer: Answer) -> None:
    _read_facts(message, answer)
    blocks = dig(message, list, "content")
    if blocks is None:
        raise LLMException("the response has no content")
    answer.text = "".join(_read_block(block, answer) for block in blocks)


def _read_event(event: Json, answer: Answer) -> str | None:
    match event.get("type"):
        case "content_block_delta":
            return _read_block(event.get("delta"), answer)
        case "content_block_start":
            return _read_block(event.get("content_block"), answer)
        case "message_start":
            _read_facts(dig(event, dict, "message") or {}, answer)
            return ""
        case "message_delta":
            _read_facts(event | (dig(event, dict, "delta") or {}), answer)
    return None


def _read_facts(message: Json, answer: Answer) -> None:
    answer.stops_for(dig(message, str, "stop_reason"))
    answer.model = dig(message, str, "model") or answer.model
    answer.explanation = dig(message, str, "stop_details", "explanation") or answer.explanation
    if dig(message, int, "usage", "input_tokens") is not None:
        # As OpenAI counts them: with those from the cache, which a later event may leave out.
        tokens = sum(dig(message, int, "usage", name) or 0 for name in _INPUT)
        answer.input_tokens = max(tokens, answer.input_tokens or 0)
    if (output_tokens := dig(message, int, "usage", "output_tokens")) is not None:
        answer.output_tokens = output_tokens


def _read_block(block: object, answer: Answer) -> str:
    kind = dig(block, str, "type")
    answer.has_tool_calls |= kind == "tool_use"
    text = dig(block, str, "text") if kind in ("text", "text_delta") else ""
    if text is None:
        raise LLMException("a text block of the response has no text")
    return text


class AnthropicModel(ProviderModel):
    provider = "anthropic"
    _hosted_at = "https://api.anthropic.com"
    _path = "/v1/messages"
    _headers: ClassVar[dict[str, str]] = {"anthropic-version": "2026-10-21"}
    _dialect = Dialect(_read_whole, _read_event, normal_ends=("end_turn", "stop_sequence"))
    _types_literals = False  # as Anthropic's own SDK sends them

    def _conversation(self, messages: Messages) -> Json:
        turns = without_empty_turns(messages)
        request: Json = {"messages": [turn for turn in turns if turn["role"] != "system"]}
        if system := [turn["content"] for turn in turns if turn["role"] == "system"]:
            standing, text = self._fields.get("system"), "\n\n".join(system)
            if isinstance(standing, list):
                request["system"] = [*standing, {"type": "text", "text": text}]
            else:
                request["system"] = f"{standing}\n\n{text}" if standing else text
        return request

    @staticmethod
    def _output_format(output: Enforceable) -> Json:
        if output.size.unions > 16 or output.size.optional_properties > 24:
            return {}  # Anthropic would refuse the request
        return {"output_config": {"format": {"type": "json_schema", "schema": output.schema}}}

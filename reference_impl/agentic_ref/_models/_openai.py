"""OpenAI's chat completions protocol (OAI), which Ollama, vLLM and llama.cpp speak too."""

import re
from collections.abc import Mapping
from typing import ClassVar

from agentic_ref._api.errors import LLMException
from agentic_ref._models._keys import Key
from agentic_ref._models._provider import ProviderModel
from agentic_ref._models._schemas import Enforceable
from agentic_ref._models._verdict import Answer, Dialect, reported
from agentic_ref._models._wire import Json, Messages, dig


def openai_model(
    *,
    model: str,
    base_url: str | None = None,
    api_key: str | None = None,
    timeout: float = 120,
    max_retries: int = 2,
    max_tokens: int | None = None,
    max_tokens_field: str = "max_completion_tokens",
    temperature: float | None = None,
    structured_output: bool = True,
    extra_body: Mapping[str, object] | None = None,
    api_key_header: str = "Authorization",
    context_window: int | None = None,
) -> ProviderModel:
    """A model at OpenAI, or at `base_url`. `timeout` is in seconds."""
    settings = {max_tokens_field: max_tokens, "temperature": temperature}
    chosen = {field: value for field, value in settings.items() if value is not None}
    return OpenAIModel(
        name=model,
        base_url=base_url,
        key=Key(api_key),
        timeout=timeout,
        max_retries=max_retries,
        structured_output=structured_output,
        fields={**chosen, **(extra_body or {})},
        key_header=api_key_header,
        context_window=context_window,
    )


def _read_whole(document: Json, answer: Answer) -> None:
    _read_usage(document, answer)
    choice = dig(document, dict, "choices", 0)
    if choice is None:
        raise LLMException("the response has no choices")  # OAI-03
    answer.text = _read_choice(choice, "message", answer)
    _raise_upstream_error(choice)


def _read_event(event: Json, answer: Answer) -> str | None:
    _read_usage(event, answer)
    for choice in dig(event, list, "choices") or ():
        if isinstance(choice, dict) and not choice.get("index"):
            _raise_upstream_error(choice)
            return _read_choice(choice, "delta", answer)
    return None


def _read_usage(document: Json, answer: Answer) -> None:
    answer.model = dig(document, str, "model") or answer.model
    if usage := document.get("usage"):
        answer.input_tokens = dig(usage, int, "prompt_tokens")
        answer.output_tokens = dig(usage, int, "completion_tokens")
        answer.total_tokens = dig(usage, int, "total_tokens")


def _read_choice(choice: Json, field: str, answer: Answer) -> str | None:
    answer.stops_for(dig(choice, str, "finish_reason"))
    message = dig(choice, dict, field) or {}
    if message.get("tool_calls") or message.get("function_call"):
        answer.has_tool_calls = True
    content = message.get("content")
    chunks = content if isinstance(content, list) else []
    for part in (message, *chunks):
        if isinstance(part, dict) and isinstance(refusal := part.get("refusal"), str):
            answer.refusal = (answer.refusal or "") + refusal
    if isinstance(content, str):
        return content
    texts = [dig(chunk, str, "text") for chunk in chunks if dig(chunk, str, "type") == "text"]
    return "".join(filter(None, texts)) if texts and None not in texts else None


def _raise_upstream_error(choice: Json) -> None:
    if error := choice.get("error"):
        raise reported(200, error, str(error))  # OAI-03


def _suits_strict_mode(output: Enforceable) -> bool:
    size = output.size
    return (
        # Requiring a property that has a default would make the model invent a value for it.
        not size.optional_properties
        and not size.escaped_literals
        and size.enum_values <= 1000
        and size.depth <= 10
        and size.properties <= 5000
        and size.characters <= (120_000 if size.enum_values <= 250 else 15_000)
    )


class OpenAIModel(ProviderModel):
    provider = "openai"
    _hosted_at = "https://api.openai.com/v1"
    _path = "/chat/completions"  # OAI-01
    _dialect = Dialect(_read_whole, _read_event)
    _stream_fields: ClassVar[Json] = {"stream_options": {"include_usage": True}}

    def _conversation(self, messages: Messages) -> Json:
        return {"messages": [dict(message) for message in messages]}

    @staticmethod
    def _output_format(output: Enforceable) -> Json:
        name = re.sub(r"[^A-Za-z0-9_-]", "_", output.schema.get("title") or "result")[:64]
        described = {"name": name, "schema": output.schema, "strict": _suits_strict_mode(output)}
        return {"response_format": {"type": "json_schema", "json_schema": described}}

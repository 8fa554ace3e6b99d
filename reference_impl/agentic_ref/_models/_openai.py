"""OpenAI's chat completions protocol (OAI), which Ollama, vLLM and llama.cpp speak too."""

import re
from collections.abc import Mapping

from agentic_ref._api.errors import LLMException
from agentic_ref._api.reply import Reply
from agentic_ref._models._keys import Key
from agentic_ref._models._provider import ProviderModel
from agentic_ref._models._schemas import Enforceable
from agentic_ref._models._verdict import Answer, judged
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
) -> ProviderModel:
    """A model at OpenAI, or at `base_url`. `timeout` is in seconds, for one whole request."""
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
    )


class OpenAIModel(ProviderModel):
    provider = "openai"
    _hosted_at = "https://api.openai.com/v1"
    _path = "/chat/completions"  # OAI-01

    @staticmethod
    def _conversation(messages: Messages) -> Json:
        return {"messages": [dict(message) for message in messages]}

    @staticmethod
    def _output_format(output: Enforceable) -> Json:
        name = re.sub(r"[^A-Za-z0-9_-]", "_", output.schema.get("title") or "result")[:64]
        # Requiring a property that has a default would make the model invent a value for it.
        described = {
            "name": name,
            "schema": output.schema,
            "strict": output.requires_every_property,
        }
        return {"response_format": {"type": "json_schema", "json_schema": described}}

    @staticmethod
    def _read(document: Json) -> Reply:
        choice = dig(document, dict, "choices", 0)
        if choice is None:
            raise LLMException("the response has no choices")  # OAI-03
        return judged(
            Answer(
                text=dig(choice, str, "message", "content"),
                reason=dig(choice, str, "finish_reason"),
                refusal=dig(choice, str, "message", "refusal"),
                input_tokens=dig(document, int, "usage", "prompt_tokens"),
                output_tokens=dig(document, int, "usage", "completion_tokens"),
                model=dig(document, str, "model"),
            )
        )

"""What a LangChain runnable says of itself: its models, their keys, names and servers."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from agentic_ref._models._keys import Key
from agentic_ref._models._wire import dig

# LangChain's name for a provider, where that of the GenAI conventions differs.
_PROVIDERS = {
    "amazon_bedrock": "aws.bedrock",
    "azure": "azure.ai.openai",
    "google_genai": "gcp.gemini",
    "google_vertexai": "gcp.vertex_ai",
    "mistral": "mistral_ai",
    "xai": "x_ai",
}
_KEY_HEADERS = ("api-key", "authorization", "x-api-key", "x-goog-api-key")
_URL_FIELDS = ("openai_api_base", "azure_endpoint", "anthropic_api_url", "base_url", "endpoint")


def parts_of(chat_model: object) -> list[object]:
    """It and every runnable inside it: the steps of a chain, fallbacks, and what is bound."""
    from langchain_core.runnables import Runnable

    parts = {id(chat_model): chat_model}
    for part in (waiting := [chat_model]):
        for value in _values_in(getattr(part, "__dict__", {})):
            if isinstance(value, Runnable) and id(value) not in parts:
                waiting.append(parts.setdefault(id(value), value))
    return waiting


def _values_in(value: object, depth: int = 3) -> Iterator[Any]:
    if isinstance(value, Mapping | list | tuple) and depth:
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _values_in(item, depth - 1)
    yield value


def keys_in(parts: Iterable[object]) -> list[Key]:
    secrets: set[object] = set()
    for value in (it for part in parts for it in _values_in(getattr(part, "__dict__", {}))):
        if hasattr(type(value), "get_secret_value"):
            secrets.add(value.get_secret_value())
        elif isinstance(value, Mapping):
            headers = (it for name, it in value.items() if str(name).lower() in _KEY_HEADERS)
            secrets.update(it.removeprefix("Bearer ") for it in headers if isinstance(it, str))
    longest_first = sorted((it for it in secrets if isinstance(it, str)), key=len, reverse=True)
    return list(filter(None, map(Key, longest_first)))


def name_of(model: object) -> str:
    names = (dig(vars(model), str, field) for field in ("model_name", "model", "model_id"))
    return next(filter(None, names), type(model).__name__)


def provider_of(model: Any) -> str:
    """`langchain` unless the model's class comes from one of its provider packages."""
    packages = {cls.__module__.partition(".")[0] for cls in type(model).__mro__}
    if any(it.startswith("langchain_") and it != "langchain_core" for it in packages):
        with suppress(Exception):
            name: str = model._get_ls_params()["ls_provider"]  # noqa: SLF001  (there is no other)
            return _PROVIDERS.get(name, name)
    return "langchain"


def address_of(model: object) -> tuple[str, int] | None:
    urls = (dig(vars(model), str, field) for field in _URL_FIELDS)
    url = urlsplit(next(filter(None, urls), ""))
    return (url.hostname, url.port or (80, 443)[url.scheme == "https"]) if url.hostname else None

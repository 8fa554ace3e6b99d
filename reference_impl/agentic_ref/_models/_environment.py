"""Choosing a model by environment variables."""

import os
import re
from collections.abc import Callable
from typing import Any

from agentic_ref._models._anthropic import anthropic_model
from agentic_ref._models._openai import openai_model
from agentic_ref._models._provider import ProviderModel

_PROVIDERS: dict[str, tuple[Callable[..., ProviderModel], str]] = {
    "anthropic": (anthropic_model, "ANTHROPIC_API_KEY"),
    "openai": (openai_model, "OPENAI_API_KEY"),
}


def model_from_env(**options: Any) -> ProviderModel:
    """The model that `AGENTIC_PROVIDER` and `AGENTIC_MODEL` name, made with `options`.

    `AGENTIC_BASE_URL` is optional. The key is `AGENTIC_API_KEY`, else the provider's usual one.
    """
    if missing := [name for name in ("AGENTIC_PROVIDER", "AGENTIC_MODEL") if not _setting(name)]:
        raise ValueError(f"set {' and '.join(missing)} in the environment")
    provider = _setting("AGENTIC_PROVIDER").lower()
    if provider not in _PROVIDERS:
        raise ValueError(
            f"AGENTIC_PROVIDER must be {' or '.join(_PROVIDERS)}; for Ollama, vLLM or llama.cpp, "
            "use openai and set AGENTIC_BASE_URL"
        )
    make, usual_key = _PROVIDERS[provider]
    key_name = "AGENTIC_API_KEY" if _setting("AGENTIC_API_KEY") else usual_key
    base_url = _setting("AGENTIC_BASE_URL") or None
    if base_url is None and not _setting(key_name):
        raise ValueError(
            f"set AGENTIC_API_KEY or {usual_key} in the environment, "
            "or AGENTIC_BASE_URL for a server that needs no key"
        )
    try:
        return make(
            model=_setting("AGENTIC_MODEL"),
            base_url=base_url,
            api_key=_setting(key_name),
            **options,
        )
    except ValueError as error:
        problem = re.sub(
            r"\bapi_key\b", key_name, str(error).replace("base_url", "AGENTIC_BASE_URL")
        )
    raise ValueError(problem)


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip()

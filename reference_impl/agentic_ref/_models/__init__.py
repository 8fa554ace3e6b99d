"""Models to deploy. httpx and LangChain are imported only when a model needs them."""

from agentic_ref._models._anthropic import anthropic_model
from agentic_ref._models._environment import model_from_env
from agentic_ref._models._fallback import fallback_model
from agentic_ref._models._langchain import langchain_model
from agentic_ref._models._openai import openai_model
from agentic_ref._models._provider import ProviderModel
from agentic_ref._models._scripted import ScriptedModel

__all__ = [
    "ProviderModel",
    "ScriptedModel",
    "anthropic_model",
    "fallback_model",
    "langchain_model",
    "model_from_env",
    "openai_model",
]

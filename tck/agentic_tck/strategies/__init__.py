"""Hypothesis strategies for models, prompts and replies. They need no `--impl`; see
docs/agent-authors/fuzzing.md.
"""

from agentic_tck.strategies._models import FuzzedModel, models
from agentic_tck.strategies._prompts import PromptCase, parameters, prompts, texts
from agentic_tck.strategies._replies import ReplyCase, replies

__all__ = [
    "FuzzedModel",
    "PromptCase",
    "ReplyCase",
    "models",
    "parameters",
    "prompts",
    "replies",
    "texts",
]

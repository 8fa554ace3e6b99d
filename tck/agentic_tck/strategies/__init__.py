"""Hypothesis strategies for prompts and replies. They need no `--impl`; see docs/fuzzing.md."""

from agentic_tck.strategies._prompts import PromptCase, parameters, prompts, texts
from agentic_tck.strategies._replies import ReplyCase, replies

__all__ = ["PromptCase", "ReplyCase", "parameters", "prompts", "replies", "texts"]

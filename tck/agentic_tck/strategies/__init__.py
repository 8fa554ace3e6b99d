"""Hypothesis strategies for prompts and replies. They need no `--impl`; see docs/fuzzing.md."""

from agentic_tck.strategies._parameters import parameters
from agentic_tck.strategies._prompts import PromptCase, prompts
from agentic_tck.strategies._replies import ReplyCase, replies
from agentic_tck.strategies._texts import texts

__all__ = ["PromptCase", "ReplyCase", "parameters", "prompts", "replies", "texts"]

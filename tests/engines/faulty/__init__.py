"""Engines that each break one known rule. The kit must fail every one of them on that rule."""

from . import (
    api,
    asynchronous,
    characters,
    conversation,
    decisions,
    deployment,
    events,
    handlers,
    lifecycle,
    openai,
    placeholders,
    replies,
    resolution,
    scopes,
    validation,
)
from .registry import FAULTS, Fault, fault

__all__ = [
    "FAULTS",
    "Fault",
    "api",
    "asynchronous",
    "characters",
    "conversation",
    "decisions",
    "deployment",
    "events",
    "fault",
    "handlers",
    "lifecycle",
    "openai",
    "placeholders",
    "replies",
    "resolution",
    "scopes",
    "validation",
]

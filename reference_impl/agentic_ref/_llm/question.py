"""A filled prompt with all that goes with it, and how it is put to a model."""

import asyncio
from dataclasses import dataclass
from functools import partial
from typing import Any

from agentic_ref._api.errors import LLMException, worded
from agentic_ref._api.window import Window
from agentic_ref._coroutines import Outcome
from agentic_ref._llm.conversation import Conversation, Message
from agentic_ref._llm.deadlines import Deadline, awaiting, blocking
from agentic_ref._llm.replies import Schema
from agentic_ref._threads import Workers

History = bool | Window


def check_options(system: object, history: object, timeout: object = None) -> None:
    if not isinstance(system, str | None):
        raise ValueError(f"system takes a str, not a {type(system).__name__}")
    if not isinstance(history, History | None):
        raise ValueError(f"history takes True, False or a Window(...), not {history!r}")
    is_number = isinstance(timeout, int | float) and not isinstance(timeout, bool)
    if timeout is not None and not (is_number and timeout > 0):  # type: ignore[operator]
        raise ValueError(f"timeout takes a number of seconds above 0, not {timeout!r}")


@dataclass(slots=True)
class Question:
    model: Any
    conversation: Conversation
    prompt: str
    system: str | None
    history: History | None
    timeout: float | None

    def earlier_messages(self) -> list[Message]:
        messages = [{"role": "system", "content": self.system}] if self.system else []
        if self.history is not False:
            window = self.history if isinstance(self.history, Window) else None
            messages += self.conversation.messages(window)
        return messages

    def remember(self, sent: str, reply: str) -> None:
        if self.history is not False:
            self.conversation.add(sent, reply)

    def require_model(self) -> Any:
        if self.model is None:
            remedy = "Pass one, as in deploy(..., model=...)"
            raise LLMException(worded("query", "the runtime has no model", "RPL-05", remedy))
        return self.model


async def complete(
    model: Any, messages: list[Message], schema: Schema | None, deadline: Deadline | None
) -> object:
    """It never suspends."""
    ask = partial(text_from, model, messages, schema)
    return ask() if deadline is None else blocking(ask, deadline, Workers("agentic-query"))


async def acomplete(
    model: Any, messages: list[Message], schema: Schema | None, deadline: Deadline | None = None
) -> object:
    if deadline is not None:
        return await awaiting(partial(acomplete, model, messages, schema), deadline)
    if not hasattr(model, "acomplete"):
        ask = partial(text_from, model, messages, schema)
        return (await asyncio.to_thread(Outcome.of, ask)).unwrap()
    try:
        return await model.acomplete(messages, schema=schema)  # ASY-02
    except LLMException:
        raise
    except Exception as error:
        raise failure_of(error) from error


def text_from(model: Any, messages: list[Message], schema: Schema | None) -> object:
    try:
        return model.complete(messages, schema=schema)
    except LLMException:
        raise
    except Exception as error:  # RPL-05, RPL-08
        raise failure_of(error) from error


def failure_of(error: Exception) -> LLMException:
    try:
        shown = repr(error)
    except Exception:  # RPL-05 holds whatever its class does
        shown = type(error).__name__
    return LLMException(f"the model failed: {shown}")


def require_text(reply: object) -> str:
    if not isinstance(reply, str):
        raise LLMException(f"the model returned a {type(reply).__name__}, not a str")
    return reply

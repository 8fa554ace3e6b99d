"""The history of one workflow (CONV)."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

Message = dict[str, str]
Request = AbstractContextManager[Callable[[str], None]]
"""Entered around one request to a model. It gives a function that is then told the reply."""


class Conversation:
    """Empties at the end, so that a facade or context that is kept holds nothing (SCO-10)."""

    __slots__ = ("_exchanges", "is_open")

    def __init__(self, is_open: bool = False) -> None:
        self._exchanges: list[tuple[str, str]] = []
        self.is_open = is_open

    def messages(self) -> list[Message]:
        """The earlier exchanges as they were sent, never filled again (CONV-01, CONV-07)."""
        return [message for pair in self._exchanges.copy() for message in exchange(*pair)]

    def add(self, prompt: str, reply: str) -> None:
        if self.is_open:
            self._exchanges.append((prompt, reply))  # as one item, which no thread splits (CONV-04)

    def end(self) -> None:
        self.is_open = False  # CONV-06
        self._exchanges.clear()

    def request(self, model: object, messages: list[Message]) -> Request:
        """Where a runtime attaches its hooks."""
        return nullcontext(lambda reply: None)


def exchange(prompt: str, reply: str) -> list[Message]:
    return [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply}]

"""The history of one workflow (CONV), and where a runtime attaches its hooks to a request."""

import weakref
from collections.abc import Callable
from typing import NamedTuple, Self

from agentic_ref._api.window import Window, within
from agentic_ref._llm.deadlines import Deadline

Message = dict[str, str]


class Request(NamedTuple):
    model: object
    messages: list[Message]
    is_typed: bool = False
    is_stream: bool = False


class Call:
    """Entered around one request to a model. This class does nothing."""

    deadline: Deadline | None = None

    def __enter__(self) -> Self:
        return self

    def first_piece(self) -> None: ...

    def answered(self, reply: str) -> None:
        """Also with the part that has come of a stream which did not finish."""

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None: ...


class Conversation:
    """Empties at the end, so that a facade or context that is kept holds nothing (SCO-10)."""

    __slots__ = ("_exchanges", "_streams", "is_open")

    def __init__(self) -> None:
        self._exchanges: list[tuple[str, str]] = []
        self._streams: list[weakref.WeakMethod[Callable[[], None]]] = []
        self.is_open = False

    def messages(self, window: Window | None = None) -> list[Message]:
        """The earlier exchanges as they were sent, never filled again (CONV-01, CONV-07)."""
        exchanges = self._exchanges.copy()
        kept = exchanges if window is None else within(window, exchanges)
        return [message for pair in kept for message in exchange(*pair)]

    def add(self, prompt: str, reply: str) -> None:
        if self.is_open:
            self._exchanges.append((prompt, reply))  # as one item, which no thread splits (CONV-04)

    def at_the_end(self, end_stream: Callable[[], None]) -> None:
        """Weakly, since a stream that is dropped ends at once."""
        if self.is_open:
            self._streams.append(weakref.WeakMethod(end_stream))

    def end(self) -> None:
        self.is_open = False  # CONV-06
        self._exchanges.clear()
        while self._streams:
            if end_stream := self._streams.pop()():
                end_stream()

    def require_wanted(self) -> None:
        """Before a request, and before each piece of a stream."""

    def call(self, request: Request) -> Call:
        return Call()


def exchange(prompt: str, reply: str) -> list[Message]:
    return [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply}]

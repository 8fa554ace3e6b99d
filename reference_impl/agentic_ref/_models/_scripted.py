"""A model for tests."""

import re
import threading
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from copy import deepcopy
from typing import TypeGuard

from agentic_ref._api.errors import LLMException
from agentic_ref._api.reply import Reply, retold
from agentic_ref._models._wire import Json, Messages

Line = str | BaseException | type[BaseException] | Callable[[Messages], str]

_WORD = re.compile(r"\S+\s*|\s+")


class ScriptedModel:
    """Answers from a script, in order, and records each request.

    A string is returned and an exception is raised, once each. A function of the messages ends
    the script: it answers every request from there on.
    """

    def __init__(self, *script: Line) -> None:
        self._lock = threading.Lock()
        self._script: deque[Line] = deque()
        self._requests: list[Json] = []
        self.queue(*script)

    def queue(self, *script: Line) -> None:
        """Add to the end of the script."""
        for line in script:
            if not (isinstance(line, str) or _is_error(line) or _is_function(line)):
                raise TypeError(
                    f"a script holds strings, exceptions or a function, not {line!r}; "
                    "pass each reply as an argument of its own, and a typed one as JSON text"
                )
        with self._lock:
            last = [self._script[-1]] if self._script else []
            if any(map(_is_function, [*last, *script][:-1])):
                raise ValueError("a function answers every later request, so nothing can follow it")
            self._script.extend(script)

    @property
    def requests(self) -> list[Json]:
        """Each request so far as plain data: its `messages`, and its `schema` if it had one."""
        with self._lock:
            return deepcopy(self._requests)

    def complete(self, messages: Messages, *, schema: Json | None = None) -> Reply:
        plain = [{field: str(text) for field, text in message.items()} for message in messages]
        request = {"messages": plain} | ({} if schema is None else {"schema": deepcopy(schema)})
        with self._lock:
            self._requests.append(request)
            if not self._script:
                raise LLMException(
                    f"the ScriptedModel has no reply left for request {len(self._requests)}; "
                    "add one with queue(...)"
                )
            line = self._script[0] if _is_function(self._script[0]) else self._script.popleft()
        answer = line(messages) if _is_function(line) else line
        if isinstance(answer, str):
            return answer if isinstance(answer, Reply) else Reply(answer)
        if _is_error(answer):
            raise answer
        raise TypeError(f"the script's function returned a {type(answer).__name__}, not a str")

    async def acomplete(self, messages: Messages, *, schema: Json | None = None) -> Reply:
        return self.complete(messages, schema=schema)

    def stream(self, messages: Messages) -> Iterator[str]:
        """Word by word. The `raw` of a scripted `LLMException` comes before it is raised."""
        try:
            reply = self.complete(messages)
        except LLMException as error:
            yield from _WORD.findall(error.raw or "")
            raise
        yield from _WORD.findall(reply)
        yield retold(reply, "")

    async def astream(self, messages: Messages) -> AsyncIterator[str]:
        for piece in self.stream(messages):
            yield piece


def _is_error(line: object) -> TypeGuard[BaseException | type[BaseException]]:
    return issubclass(line if isinstance(line, type) else type(line), BaseException)


def _is_function(line: object) -> TypeGuard[Callable[[Messages], str]]:
    return callable(line) and not isinstance(line, type | BaseException)

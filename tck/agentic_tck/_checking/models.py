"""The model that the checks deploy."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple


class Message(NamedTuple):
    role: str
    content: str

    def __repr__(self) -> str:
        return f"{self.role}: {self.content!r}"


Request = list[Message]


class RecordingModel:
    """Records each request, and answers with a text, an exception or a function of the request.

    There is no queue of replies: an implementation may ask again after a failure, so the answer
    must not depend on how many requests came before. Set `reply` between queries to change it.
    """

    def __init__(self, reply: str | BaseException | Callable[[Request], str] = "ok") -> None:
        self.reply = reply
        self.requests: list[Request] = []

    def complete(self, messages: Sequence[Mapping[str, str]], *, schema: object = None) -> str:
        return self.answer(messages)

    async def acomplete(
        self, messages: Sequence[Mapping[str, str]], *, schema: object = None
    ) -> str:
        return self.answer(messages)

    def answer(self, messages: Sequence[Mapping[str, str]]) -> str:
        request = [Message(message["role"], message["content"]) for message in messages]
        self.requests.append(request)
        if isinstance(self.reply, BaseException):
            raise self.reply
        return self.reply if isinstance(self.reply, str) else self.reply(request)

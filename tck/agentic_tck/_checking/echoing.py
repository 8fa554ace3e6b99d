"""A model that judges histories, for hand-written checks whose queries are bare prompts."""

import asyncio
from collections.abc import Mapping, Sequence
from itertools import pairwise

from agentic_tck._checking.expectations import expect, fail
from agentic_tck._checking.models import Message, RecordingModel, Request


def echo(request: Request) -> str:
    return f"re: {request[-1].content}"


class EchoingModel(RecordingModel):
    """Each reply names its prompt. No prompt of a check should be a part of another."""

    def __init__(self) -> None:
        super().__init__(echo)

    async def acomplete(
        self, messages: Sequence[Mapping[str, str]], *, schema: object = None
    ) -> str:
        await asyncio.sleep(0)  # other tasks run meanwhile, as with a model behind a network
        return self.answer(messages)

    def request_for(self, prompt: str) -> Request:
        found = [it for it in self.requests if it[-1:] == [Message("user", prompt)]]
        if not found:
            fail(f"a request that ends with user: {prompt!r}", "no such request")
        return found[-1]

    def asked_before(self, prompt: str, among: Sequence[str]) -> list[str]:
        """Those that its request has, in that order, for where the rules fix none."""
        earlier = [text for role, text in self.request_for(prompt)[:-1] if role == "user"]
        return list(dict.fromkeys(it for text in earlier for it in among if text.startswith(it)))

    def expect_history(self, *prompts: str) -> None:
        """The request for the last has exactly the earlier ones, and no trace of another query."""
        request = self.request_for(prompts[-1])
        pairs = ((Message("user", it), Message("assistant", f"re: {it}")) for it in prompts)
        wanted = [message for pair in pairs for message in pair][:-1]
        spoken = [it for it in request if it.role != "system"]
        if len(spoken) != len(wanted) or not all(map(_fits, spoken, wanted)):
            fail(_transcript(wanted), _transcript(spoken), "the request, system messages aside")
        expect_no_mention(request, *sorted({it[-1].content for it in self.requests} - {*prompts}))


def expect_no_mention(request: Request, *words: str) -> None:
    """Not in a message of any role: history passed off as a system message is still a leak."""
    text = "\n".join(message.content for message in request)
    for word in words:
        if word in text:
            fail(f"no mention of {word!r}", _transcript(request), "the request")


def expect_exchanges(request: Request, *prompts: str) -> None:
    """Each once, with its reply straight after it. What a failure leaves is for CONV-08."""
    spoken = [it for it in request if it.role != "system"]
    for prompt in prompts:
        after = [b for a, b in pairwise(spoken) if a.content.startswith(prompt)]
        expect([tuple(it) for it in after], [("assistant", f"re: {prompt}")], f"after {prompt!r}")


def _fits(got: Message, wanted: Message) -> bool:
    return got == wanted or (
        got.role == wanted.role == "user" and got.content.startswith(wanted.content)
    )


def _transcript(request: Request) -> str:
    return "\n".join(map(repr, request))

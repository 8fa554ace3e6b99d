"""What a request holds of the queries before it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from agentic_tck._checking.toolkit import Message, RecordingModel, Request, describe, fail
from agentic_tck.suites._prompts import (
    TOKEN,
    begins_filled,
    filled_text,
    holds_context,
    last_request,
    transcript,
)


@dataclass(frozen=True)
class Turn:
    """A query as it was written, its parameters as JSON values, and the model's reply."""

    prompt: str
    values: Sequence[object] = ()
    reply: str = ""
    typed: bool = False

    @property
    def has_context(self) -> bool:
        return bool(self.values) and TOKEN not in self.prompt

    @property
    def filling(self) -> tuple[Sequence[str], Sequence[object]]:
        return self.prompt.split(TOKEN), () if self.has_context else self.values


def echo(request: Request) -> str:
    """A reply that names its prompt. For untyped queries with no context, where that is last."""
    return f"re: {request[-1].content}"


def echoed(*prompts: str) -> list[Turn]:
    return [Turn(prompt, reply=f"re: {prompt}") for prompt in prompts]


def request_for(model: RecordingModel, prompt: str) -> Request:
    """The latest request of an untyped query with no parameter."""
    found = [request for request in model.requests if request[-1:] == [Message("user", prompt)]]
    if not found:
        fail(f"a request that ends with user: {prompt!r}", transcript(last_request(model)))
    return found[-1]


def holds_history(request: Request, turns: Sequence[Turn]) -> bool:
    """The request is these exchanges and no others, the last one still without its reply.

    System messages may be anywhere. Context and format instructions may be user messages of
    their own, so a turn that has either may have several.
    """
    questions: list[list[str]] = [[]]
    replies: list[str] = []
    for role, content in request:
        if role == "assistant":
            replies.append(content)
            questions.append([])
        elif role == "user":
            questions[-1].append(content)
    return (
        replies == [turn.reply for turn in turns[:-1]]
        and all(map(_asks, questions, turns))
        and all(holds_context(request, t.prompt, t.values[0]) for t in turns if t.has_context)
    )


def expect_history(request: Request, turns: Sequence[Turn]) -> None:
    if not holds_history(request, turns):
        lines = [line for turn in turns for line in _lines(turn)][:-1]
        fail("\n".join(lines), transcript(request), "the request, system messages aside")


def expect_echoes(model: RecordingModel, *prompts: str) -> None:
    """The request for the last prompt has exactly the earlier ones, as `echo` answered them."""
    expect_history(request_for(model, prompts[-1]), echoed(*prompts))


def expect_no_mention(request: Request, *words: str) -> None:
    """Not in a message of any role: history passed off as a system message is still a leak."""
    for word in words:
        if any(word in _unescaped(message.content) for message in request):
            fail(f"no mention of {word!r}", transcript(request), "the request")


def _unescaped(text: str) -> str:
    """JSON may spell any letter as an escape, which must not hide a leaked parameter."""
    return re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), text)


def _asks(messages: list[str], turn: Turn) -> bool:
    if len(messages) > 1 and not (turn.typed or turn.has_context):
        return False
    return any(begins_filled(message, *turn.filling) for message in messages)


def _lines(turn: Turn) -> tuple[str, str]:
    question = f"user: {describe(filled_text(*turn.filling))}"
    if turn.has_context:
        question += f", with the context {filled_text(['', ''], turn.values)}"
    return question, f"assistant: {describe(turn.reply)}"

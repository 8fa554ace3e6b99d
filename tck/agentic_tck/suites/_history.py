"""What a request holds of the queries before it."""

from collections.abc import Sequence
from dataclasses import dataclass

from agentic_tck._cases.queries import model as rules
from agentic_tck._cases.queries.comparing import unescaped
from agentic_tck._cases.queries.form import TOKEN
from agentic_tck._cases.queries.history import History
from agentic_tck._cases.queries.values import value_of
from agentic_tck._checking.toolkit import Message, RecordingModel, Request, fail
from agentic_tck.suites._prompts import last_request, transcript


@dataclass(frozen=True)
class Turn:
    """A query as it was written, its parameters as JSON values, and the model's reply."""

    prompt: str
    values: Sequence[object] = ()
    reply: str = ""
    typed: bool = False

    def expected(self) -> rules.Turn:
        values = value_of(list(self.values)).items
        context = values[0] if values and TOKEN not in self.prompt else None
        pieces, filling = tuple(self.prompt.split(TOKEN)), () if context else values
        return rules.Turn("returns", "", None, pieces, filling, context, self.reply, self.typed)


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


def expect_history(request: Request, turns: Sequence[Turn]) -> None:
    """The request is these exchanges and no others, the last one still without its reply."""
    history, new = History(it.expected() for it in turns[:-1]), turns[-1].expected()
    if not history.is_in(request, new):
        fail(history.wording(new), transcript(request), "the request, system messages aside")


def expect_echoes(model: RecordingModel, *prompts: str) -> None:
    """The request for the last prompt has exactly the earlier ones, as `echo` answered them."""
    expect_history(request_for(model, prompts[-1]), echoed(*prompts))


def expect_no_mention(request: Request, *words: str) -> None:
    """Not in a message of any role: history passed off as a system message is still a leak."""
    for word in words:
        if any(word in unescaped(message.content) for message in request):
            fail(f"no mention of {word!r}", transcript(request), "the request")

"""A model's text, with what it cost."""

from typing import Self, overload


class Reply(str):
    """The text of a reply. Its attributes are `None` where the provider did not say."""

    input_tokens: int | None
    output_tokens: int | None
    model: str | None
    finish_reason: str | None = None
    provider: str | None = None
    """Set by a model that has passed the request on to another."""

    def __new__(
        cls,
        text: str = "",
        *,
        input_tokens: int | None = None,
        output_tokens: int | None = None,
        model: str | None = None,
        finish_reason: str | None = None,
        provider: str | None = None,
    ) -> Self:
        reply = super().__new__(cls, text)
        reply.input_tokens, reply.output_tokens, reply.model = input_tokens, output_tokens, model
        reply.finish_reason, reply.provider = finish_reason, provider
        return reply


@overload
def retold(reply: Reply, text: str) -> Reply: ...
@overload
def retold(reply: str | None, text: str) -> str: ...
def retold(reply: str | None, text: str) -> str:
    """Another text, with all else that is known of the reply."""
    if not isinstance(reply, Reply):
        return text
    known = Reply(text)
    vars(known).update(vars(reply))
    return known

"""What a hand-written check expects of a request. The values are the parameters themselves."""

from collections.abc import Callable, Sequence

from agentic_tck._cases.queries import matching
from agentic_tck._cases.queries.values import json_text, value_of
from agentic_tck._checking.toolkit import RecordingModel, Request, describe, fail


def holds(expectation: Callable[[], object]) -> bool:
    try:
        expectation()
    except Exception:
        return False
    return True


def last_request(model: RecordingModel) -> Request:
    if not model.requests:
        fail("a request to the model", "none")
    return model.requests[-1]


def expect_filled(request: Request, pieces: Sequence[str], values: Sequence[object]) -> None:
    """The last message is the user's, and is exactly the filled prompt."""
    last, data = request[-1] if request else None, value_of(values).items
    if not (last and last.role == "user" and matching.is_filled(last.content, pieces, data)):
        wanted = f"user: {describe(matching.filled_text(pieces, data))}"
        fail(wanted, describe(last) if last else "no messages", "the request's last message")


def expect_begins_filled(request: Request, pieces: Sequence[str], values: Sequence[object]) -> None:
    """Some user message begins with the filled prompt."""
    data = value_of(values).items
    if not any(role == "user" and matching.begins_filled(it, pieces, data) for role, it in request):
        wanted = f"a user message that begins with {describe(matching.filled_text(pieces, data))}"
        fail(wanted, transcript(request), "the request")


def expect_context(request: Request, prompt: str, context: object) -> None:
    if matching.carrier_of(value_of(context), prompt, request) is None:
        wanted = (
            f"a user message that begins with {describe(prompt)},\n"
            f"and {json_text(value_of(context))} after that or in a message of its own"
        )
        fail(wanted, transcript(request), "the request")


def transcript(request: Request) -> str:
    return "\n".join(map(describe, request)) or "no messages"

"""What the providers' protocols share: reading loose JSON, and telling failures apart."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
Json = dict[str, Any]
Messages = Sequence[Mapping[str, str]]

_QUOTED_CHARACTERS = 500


def dig(value: Any, cls: type[T], *path: str | int) -> T | None:
    """What lies at `path`, if it is there and is a `cls`."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value if type(value) is cls else None


def shortened(text: str) -> str:
    return text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}…"


def without_empty_turns(messages: Messages) -> list[dict[str, str]]:
    """A model can return an empty turn that its own provider refuses to be sent."""
    earlier = [message for message in messages[:-1] if message["content"].strip()]
    return [dict(message) for message in (*earlier, *messages[-1:])]

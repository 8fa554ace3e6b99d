"""How much of a workflow's history a request carries."""

from dataclasses import dataclass

CHARACTERS_PER_TOKEN = 4


@dataclass(frozen=True, kw_only=True)
class Window:
    """The latest whole exchanges that fit both limits. Four characters count as a token."""

    exchanges: int | None = None
    tokens: int | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None and not (type(value) is int and value >= 0):
                raise ValueError(f"Window({name}={value!r}): give a whole number from 0 up")


def within(window: Window, history: list[tuple[str, str]]) -> list[tuple[str, str]]:
    kept: list[tuple[str, str]] = []
    characters = 0
    for prompt, reply in reversed(history):
        characters += len(prompt) + len(reply)
        is_too_long = (
            window.tokens is not None and characters > window.tokens * CHARACTERS_PER_TOKEN
        )
        if is_too_long or len(kept) == window.exchanges:
            break
        kept.append((prompt, reply))
    return kept[::-1]

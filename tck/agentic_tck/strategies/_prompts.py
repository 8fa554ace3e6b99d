"""Prompts built from known pieces, so that what must be sent follows with no formatter."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import Any, TypeVar

from hypothesis import strategies as st

from agentic_tck._cases.queries.form import TOKEN, Value
from agentic_tck._cases.queries.generating import any_parameter, any_prompt, any_text
from agentic_tck._cases.queries.matching import begins_filled, is_filled
from agentic_tck._cases.queries.values import value_of

T = TypeVar("T")


@dataclass(frozen=True, repr=False)
class PromptCase:
    """The arguments of one valid query: `llm.query(case.prompt, *case.parameters)`."""

    pieces: tuple[str, ...]
    """The text around the tokens: one piece more than there are parameters."""
    parameters: tuple[Any, ...]
    _values: tuple[Value, ...] = field(init=False)
    """The parameters as they were made, since a test is free to change them."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "_values", value_of(self.parameters).items)

    @property
    def prompt(self) -> str:
        return TOKEN.join(self.pieces)

    def was_sent(self, messages: Iterable[Mapping[str, str]], *, typed: bool = False) -> bool:
        """Whether a request holds the filled prompt, as PH-02 asks, or RPL-03 if `typed`."""
        request = [(message["role"], message["content"]) for message in messages]
        fits, places = (begins_filled, request) if typed else (is_filled, request[-1:])
        return any(
            role == "user" and fits(text, self.pieces, self._values) for role, text in places
        )

    def __repr__(self) -> str:
        return f"PromptCase(prompt={self.prompt!r}, parameters={self.parameters!r})"


def texts() -> st.SearchStrategy[str]:
    """Short texts of tokens, near-miss braces, JSON, backslashes and any Unicode character."""
    return _drawn(any_text)


def parameters() -> st.SearchStrategy[Any]:
    """Values that every implementation must write as JSON: nested, with tokens and shared parts."""
    return _drawn(any_parameter)


def prompts(template: str | None = None) -> st.SearchStrategy[PromptCase]:
    """Prompts with 0 to 60 tokens, or your own `template`, with a parameter for each token."""
    if template is None:
        return _drawn(lambda random: PromptCase(*any_prompt(random)))
    if not isinstance(template, str):
        raise TypeError(f"the template must be a str, not {type(template).__name__}")
    pieces = tuple(template.split(TOKEN))
    return _drawn(lambda it: PromptCase(pieces, tuple(any_parameter(it) for _ in pieces[1:])))


@st.composite
def _drawn(draw: st.DrawFn, make: Callable[[Random], T]) -> T:
    """Hypothesis makes each of the generator's choices, and so can shrink them."""
    return make(draw(st.randoms(use_true_random=False)))

"""Prompts built from known pieces, so that what must be sent follows with no formatter."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from hypothesis import strategies as st

from agentic_tck._cases.queries.form import TOKEN, Value
from agentic_tck._cases.queries.generating import EDGES
from agentic_tck._cases.queries.matching import begins_filled, is_filled
from agentic_tck._cases.queries.values import value_of
from agentic_tck.strategies._parameters import draw_parameter
from agentic_tck.strategies._texts import TEXTS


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


def prompts(template: str | None = None) -> st.SearchStrategy[PromptCase]:
    """Prompts with 0 to 60 tokens, or your own `template`, with a parameter for each token."""
    if template is None:
        return _any_prompt()
    if not isinstance(template, str):
        raise TypeError(f"the template must be a str, not {type(template).__name__}")
    return _filled(tuple(template.split(TOKEN)))


# Drawing every piece and parameter of a long prompt is slow, so the later ones reuse these.
_MOST_DRAWN = 3
_TOKEN_COUNTS = st.sampled_from([0, 1, 1, 2, 2, 3, 3, None])
_MANY_TOKENS = st.integers(4, 60)
_EDGES = st.sampled_from(EDGES)
_PIECES = st.just("") | TEXTS | TEXTS.map(lambda text: f" {text}\n")


@st.composite
def _any_prompt(draw: st.DrawFn) -> PromptCase:
    count = draw(_TOKEN_COUNTS)
    count = draw(_MANY_TOKENS) if count is None else count
    drawn = min(count, _MOST_DRAWN)
    texts = [draw(_PIECES) for _ in range(drawn + 1)]
    edges = [draw(_EDGES) for _ in range(drawn)]
    fillings = [draw_parameter(draw) for _ in range(drawn)]
    if count > drawn:
        choices = draw(st.binary(min_size=count - drawn, max_size=count - drawn))
        for place, choice in enumerate(choices, drawn):
            texts.append(texts[choice % 4])
            edges.append(edges[choice // 4 % drawn])
            fillings.append(fillings[choice % drawn] if choice > 127 else place)
    before = [*(edge[0] for edge in edges), ""]
    after = ["", *(edge[1] for edge in edges)]
    pieces = ("".join(parts) for parts in zip(after, texts, before, strict=True))
    # A token that the fragments spell becomes a near miss.
    return PromptCase(tuple(piece.replace(TOKEN, "{ }") for piece in pieces), tuple(fillings))


@st.composite
def _filled(draw: st.DrawFn, pieces: tuple[str, ...]) -> PromptCase:
    return PromptCase(pieces, tuple(draw_parameter(draw) for _ in pieces[1:]))

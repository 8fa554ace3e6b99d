"""The form of `prompts.json`."""

from typing import Literal, Self

from pydantic import Field, JsonValue, model_validator

from agentic_tck._fixtures.loading import Data, Fixture, FixtureFile


class PromptQuery(Data, frozen=True):
    prompt: str
    parameters: tuple[JsonValue, ...] = ()
    typed: bool = False
    expect: Literal[
        "filled", "begins", "context", "unchanged", "letters", "accepted", "refused", "unsent"
    ]
    letters: str = ""
    may_be_refused: bool = False

    @model_validator(mode="after")
    def _can_be_compared(self) -> Self:
        tokens, parameters = self.prompt.count("{}"), len(self.parameters)
        if self.expect in ("filled", "begins") and tokens != parameters:
            raise ValueError(f"{self.expect!r} needs one parameter for each token")
        if self.expect in ("context", "unchanged") and (tokens, parameters) != (0, 1):
            raise ValueError(f"{self.expect!r} needs one parameter and no token")
        if (self.expect == "letters") != bool(self.letters):
            raise ValueError("`letters` and the expectation 'letters' need each other")
        return self


class PromptCase(Fixture, frozen=True):
    queries: tuple[PromptQuery, ...] = Field(min_length=1)


class Prompts(FixtureFile[PromptCase], frozen=True):
    """What the model gets for a prompt and its parameters."""

    stem = "prompts"

    format: Literal[1]

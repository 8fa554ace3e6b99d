"""The form of a file of format 2: the cases of some checks, each with what the rules expect."""

from typing import Any, Generic, Literal, Self, TypeVar

from pydantic import Field, model_validator

from agentic_tck._cases.family import Undecided, family_named
from agentic_tck._cases.queries.form import QueryCase
from agentic_tck._cases.queries.model import QueryExpectation
from agentic_tck._cases.workflows.form import WorkflowCase
from agentic_tck._cases.workflows.trace import Expectation
from agentic_tck._checking.standing import citations_of
from agentic_tck._fixtures.loading import Data, Fixture, FixtureFile

Given = TypeVar("Given", bound=WorkflowCase | QueryCase)
Expected = TypeVar("Expected")


class Part(Data, Generic[Given, Expected], frozen=True):
    given: Given
    expected: Expected
    jakarta: tuple[str, ...] = Field(
        default=(), description="The parts of Jakarta's text that demand it. With none it is ours."
    )

    @model_validator(mode="after")
    def _is_decided(self) -> Self:
        try:
            family_named(self.given.family).expectation_of(self.given)
        except Undecided as reason:
            raise ValueError(f"the rules do not decide it: {reason}") from None
        return self


class StoredCheck(Fixture, frozen=True):
    id: str = Field(pattern="^[A-Z]+-[0-9]+/[!-~]+$")
    needs: str | None = None
    workflows: tuple[Part[WorkflowCase, Expectation], ...] = ()
    queries: tuple[Part[QueryCase, QueryExpectation], ...] = ()

    @model_validator(mode="after")
    def _has_a_case(self) -> Self:
        if not (self.workflows or self.queries):
            raise ValueError("it has neither `workflows` nor `queries`")
        return self

    @classmethod
    def of(cls, id: str, rule: str, needs: str | None, cases: Any) -> Self:
        parts: dict[str, Any] = {"workflows": (), "queries": ()}
        for case in cases:
            expected = family_named(case.family).expectation_of(case)
            cited = citations_of(case, rule)
            parts[case.family] += ({"given": case, "expected": expected, "jakarta": cited},)
        return cls(id=id, rule=rule, needs=needs, **parts)


class Cases(FixtureFile[StoredCheck], frozen=True):
    """The cases of one suite."""

    stem = "cases"

    format: Literal[2]

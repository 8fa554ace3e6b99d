"""The form of `workflows.json`, in format 1. Each `given` is a case of format 2 as it is."""

from typing import Literal, Self

from pydantic import model_validator

from agentic_tck._cases.workflows.form import Constant, WorkflowCase
from agentic_tck._fixtures.loading import Data, Fixture, FixtureFile


class TraceValue(Data, frozen=True):
    literal: Constant = None
    type: str | None = None
    label: str | None = None
    object: int | None = None


class TraceRecord(Data, frozen=True):
    name: str
    arguments: tuple[TraceValue, ...] = ()


class StoredWorkflow(Fixture, frozen=True):
    given: WorkflowCase
    lanes: tuple[tuple[TraceRecord, ...], ...]
    may_be_refused: bool = False

    @model_validator(mode="after")
    def _can_be_compared(self) -> Self:
        if len(self.lanes) != (len(self.given.events) if self.given.overlap else 1):
            raise ValueError("there must be one lane, or with `overlap` one for each event")
        names = [phase.name for phase in self.given.phases]
        if len(set(names)) < len(names):
            raise ValueError("two phases have one name")
        return self


class Workflows(FixtureFile[StoredWorkflow], frozen=True):
    """Agents as data, each with the trace that the rules demand of it."""

    stem = "workflows"

    format: Literal[1]

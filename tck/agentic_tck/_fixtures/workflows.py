"""The form of `workflows.json`."""

from typing import Self

from pydantic import model_validator

from agentic_tck._fixtures.loading import Data, Fixture, FixtureFile
from agentic_tck._workflows.cases import Argument, Case, Expectation, JsonLiteral, Record


class TraceValue(Data, frozen=True):
    literal: JsonLiteral = None
    type: str | None = None
    label: str | None = None
    object: int | None = None


class TraceRecord(Data, frozen=True):
    name: str
    arguments: tuple[TraceValue, ...] = ()


class WorkflowCase(Fixture, frozen=True):
    given: Case
    lanes: tuple[tuple[TraceRecord, ...], ...]
    may_be_refused: bool = False

    @model_validator(mode="after")
    def _can_be_compared(self) -> Self:
        if len(self.lanes) != (len(self.given.events) if self.given.overlap else 1):
            raise ValueError("there must be one lane, or with `overlap` one for each event")
        names = [phase.name for agent in self.given.agents for phase in agent.phases]
        if len(set(names)) < len(names):
            raise ValueError("two phases have one name")
        return self

    def expectation(self) -> Expectation:
        """The stored trace, with every difference charged to the case's rule."""
        phases = (phase for agent in self.given.agents for phase in agent.phases)
        raised = {(it.raises, phase.name) for phase in phases for it in phase.endings if it.raises}

        def argument(it: TraceValue) -> Argument:
            # This rule is what makes the comparison ask for the very object that was raised.
            identity_rule = "EXC-01" if (it.type, it.label) in raised else None
            return Argument(self.rule, it.literal, it.type, it.label, it.object, identity_rule)

        lanes = (
            tuple(Record(it.name, self.rule, tuple(map(argument, it.arguments))) for it in lane)
            for lane in self.lanes
        )
        return Expectation(tuple(lanes), self.may_be_refused)


class Workflows(FixtureFile[WorkflowCase], frozen=True):
    """Agents as data, each with the trace that the rules demand of it."""

    stem = "workflows"

"""The messages of the protocol. A change to what they allow needs a new `VERSION`."""

from typing import Any, Final, Literal, Self

from pydantic import ConfigDict, Field, RootModel, field_validator, model_validator

from agentic_tck._cases.queries.form import QueryCase
from agentic_tck._cases.workflows.form import WorkflowCase
from agentic_tck._catalogue import CAPABILITIES
from agentic_tck._drivers.harness.observations import QueryObservation, WorkflowObservation
from agentic_tck._drivers.harness.wire import Items, Message, Prose, Words

VERSION: Final = 1


class Start(Message):
    """The kit's first message. The harness answers with `Started`."""

    command: Literal["start"]
    version: Literal[1]


class _Run(Message):
    command: Literal["run"]
    number: int
    source: str | None = None
    """The case as a program, which only the kit's own Java runner gets."""


class RunWorkflows(_Run):
    """The harness answers with `Observed`, `Declined` or `Failed`."""

    family: Literal["workflows"]
    case: WorkflowCase


class RunQueries(_Run):
    """The harness answers with `Observed`, `Declined` or `Failed`."""

    family: Literal["queries"]
    case: QueryCase


class Stop(Message):
    """The kit's last message. It has no answer."""

    command: Literal["stop"]


class Description(Message):
    name: Words
    version: Words | None = None
    language: Words
    capabilities: Items[str] = Field(
        default=[], json_schema_extra={"items": {"enum": list(CAPABILITIES)}}
    )
    details: dict[Words, Words] = Field(default={}, max_length=20)
    """Whatever else the report should show."""

    @field_validator("name", "language")
    @classmethod
    def _is_not_blank(cls, text: str) -> str:
        if not text.strip():
            raise ValueError("it is blank")
        return text

    @model_validator(mode="after")
    def _has_known_capabilities(self) -> Self:
        if not set(self.capabilities) <= set(CAPABILITIES):
            raise ValueError(f"`capabilities` may hold only {' and '.join(CAPABILITIES)}")
        return self


class Started(Message):
    version: int = Field(ge=VERSION, le=VERSION)  # a `Literal` would take `true`
    implementation: Description


class Observed(Message):
    """What happened, in the form of the case's family."""

    number: int
    observation: WorkflowObservation | QueryObservation


class Declined(Message):
    """The harness will not run the case."""

    number: int
    skipped: Prose


class Failed(Message):
    """Something went wrong in the harness itself, and not in the engine."""

    number: int
    error: Prose


class AnyMessage(
    RootModel[Start | RunWorkflows | RunQueries | Stop | Started | Observed | Declined | Failed]
):
    """One line of version 1 of the protocol, either way. See docs/implementers/protocol.md."""

    model_config = ConfigDict(title="Protocol")


def run_message(number: int, case: Any, source: str | None) -> Message:
    form = RunWorkflows if isinstance(case, WorkflowCase) else RunQueries
    return form(command="run", number=number, family=case.family, case=case, source=source)

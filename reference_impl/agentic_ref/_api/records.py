"""What happened in a workflow."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

Ending = Literal["completed", "stopped", "recovered", "failed"]

_ATTRIBUTE = "__agentic_record__"
_ids = itertools.count(1)


class _Timing(NamedTuple):
    name: str
    kind: str
    seconds: float
    error: BaseException | None = None
    handled_by: str | None = None
    """The handler that was given `error`. Its own record comes next."""


class PhaseRecord(_Timing):
    """The values are kept only under `record_values=True`, and are no part of the tuple."""

    arguments: dict[str, Any] | None = None
    result: Any = None


def _phase_record(fields: tuple[Any, ...]) -> PhaseRecord:
    record = PhaseRecord(*fields[:5])
    if values := fields[5:]:
        record.arguments, record.result = values
    return record


@dataclass(slots=True)
class ModelCall:
    """One request to the model. A count is `None` where the model did not say."""

    provider: str | None
    model: str | None
    seconds: float = 0.0
    input_tokens: int | None = None
    output_tokens: int | None = None
    characters: int = 0
    """In the request and the reply together."""
    error: BaseException | None = None
    messages: list[dict[str, str]] | None = None
    """Kept, like `reply`, only under `record_prompts=True`."""
    reply: str | None = None
    response_model: str | None = None
    finish_reason: str | None = None
    """In the provider's words, or `abandoned` for a stream that was left early."""
    is_typed: bool = False
    is_stream: bool = False
    first_piece_seconds: float | None = None
    address: tuple[str, int] | None = None
    """The server's host and port."""


class WorkflowRecord:
    """One run of one agent. `id` is unique in the process; `depth` is 1 unless it is nested."""

    __slots__ = (
        *("id", "parent_id", "depth", "agent", "stopped_by", "error", "seconds"),
        *("model_calls", "_phases"),
    )

    def __init__(
        self, agent: str, parent: "WorkflowRecord | None", phases: Sequence[tuple[Any, ...]] = ()
    ) -> None:
        self.id = next(_ids)
        self.parent_id: int | None = parent.id if parent else None
        self.depth: int = parent.depth + 1 if parent else 1
        self.agent = agent
        self.stopped_by: str | None = None
        self.error: BaseException | None = None
        self.seconds = 0.0
        self.model_calls: list[ModelCall] = []
        # Plain tuples until someone looks, which most callers never do.
        self._phases = phases

    @property
    def phases(self) -> list[PhaseRecord]:
        return list(map(_phase_record, self._phases))

    @property
    def ending(self) -> Ending:
        if self.error is not None:
            return "failed"
        if self.stopped_by is not None:
            return "stopped"
        return "recovered" if any(phase.handled_by for phase in self.phases) else "completed"

    def __repr__(self) -> str:
        path = " > ".join(phase.name for phase in self.phases)
        return f"<workflow {self.id} of {self.agent}, {self.ending}: {path}>"


@dataclass(frozen=True, repr=False)
class _Attachment:
    record: WorkflowRecord | None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Attachment, (None,)  # an exception stays as easy to pickle as it was


def attach(record: WorkflowRecord, error: BaseException) -> None:
    vars(error)[_ATTRIBUTE] = _Attachment(record)


def record_of(error: BaseException) -> WorkflowRecord | None:
    """The record of the last workflow that `error` came out of."""
    attachment: _Attachment = vars(error).get(_ATTRIBUTE, _Attachment(None))
    return attachment.record

"""Why the loop ended, and the path that it took, both read from the engine's records."""

from collections.abc import Iterator, Sequence

from agentic_ref import LimitExceeded, LLMException, WorkflowRecord


class Halt(Exception):
    """Ends the whole loop: no agent handles it, so it comes out of the first `fire`."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def code_of(error: BaseException, records: Sequence[WorkflowRecord]) -> str:
    # Records come as their workflows end, so the first that failed is where the error began.
    step = next((record.agent for record in records if record.ending == "failed"), "loop")
    return f"{step}_{reason_of(error)}".upper()


def reason_of(error: BaseException) -> str:
    match error:
        case Halt():
            return error.reason
        case LimitExceeded():
            return f"{error.limit}_LIMIT"
        case KeyboardInterrupt():
            return "INTERRUPTED"
        case LLMException():
            return "MODEL_FAILED"
        case _:
            return "FAILED"


def in_starting_order(
    records: Sequence[WorkflowRecord], parent_id: int | None = None
) -> Iterator[WorkflowRecord]:
    for record in records:
        if record.parent_id == parent_id:
            yield record
            yield from in_starting_order(records, record.id)

"""What a phase's return value means (DEC)."""

from dataclasses import dataclass
from typing import Any

from agentic_ref._api.errors import worded
from agentic_ref._planning.plan import Phase, PhaseKind


@dataclass(frozen=True, slots=True)
class Result:
    """A decision's answer. The details of a successful one enter the state."""

    success: bool
    details: Any = None


def decide(phase: Phase, returned: object) -> tuple[bool, object]:
    """Whether the workflow proceeds, and what enters the state (`None` for nothing)."""
    # By identity, since truthiness plays no part and `0 == False` (DEC-08).
    if returned is True:
        return True, None  # DEC-01, DEC-11
    if returned is False or returned is None:
        return False, None  # DEC-02, DEC-07
    if phase.must_return_bool:
        problem = f"it is annotated `-> bool` but returned a {type(returned).__name__}"
        raise TypeError(worded(phase.where, problem, "DEC-12", "Return bool(...)"))
    if isinstance(returned, Result):
        return (True, returned.details) if returned.success else (False, None)  # DEC-03 to DEC-05
    return True, returned  # DEC-06


def enters_state(cls: type, kind: PhaseKind) -> bool:
    """A `Result` from a trigger or action adds nothing (RES-02)."""
    return kind == "decision" or not issubclass(cls, Result)

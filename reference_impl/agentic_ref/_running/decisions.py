"""What a phase's return value means (DEC)."""

from agentic_ref._api.errors import worded
from agentic_ref._api.result import Result
from agentic_ref._planning.plan import Phase
from agentic_ref._running.state import State


def keep(phase: Phase, returned: object, state: State) -> bool:
    """Put the result into the state, and say whether the workflow proceeds."""
    proceeds = True  # DEC-10
    if phase.kind == "decision":
        proceeds, returned = _decide(phase, returned)
    if returned is not None:
        state.add(returned, phase)  # RES-02
    return proceeds


def _decide(phase: Phase, returned: object) -> tuple[bool, object]:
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
        if returned.success:
            return True, returned.details  # DEC-03, DEC-05
        return False, None  # DEC-04
    return True, returned  # DEC-06

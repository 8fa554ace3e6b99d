"""How a failure showed: as a difference, as a time-out, or as a stray exception."""

import dis
import traceback
from contextlib import suppress

DIFFERENCE = "a difference"
TIME_OUT = "a time-out"
PROGRAM_PREFIX = "tck_program_"
"""Of the modules that the kit makes from source text."""

_EXPORTED = (
    "LLMException",
    "DeploymentException",
    "ResolutionException",
    "ConstraintViolationException",
)


def stray_class_of(error: BaseException | None, implementation: object) -> str:
    """The name of its class, unless the check raised it or the binding provides for it."""
    if error is None:
        return ""
    for name in _EXPORTED:
        with suppress(Exception):  # the implementation may lack it
            if isinstance(error, getattr(implementation, name)):
                return ""
    module = _module_that_meant_to_raise(error)
    if module and (
        type(error) is ValueError or module.startswith(("agentic_tck.", PROGRAM_PREFIX))
    ):
        return ""
    return type(error).__name__


def _module_that_meant_to_raise(error: BaseException) -> str:
    """Empty where it began as an accident, and not at a `raise` statement."""
    place = error.__traceback__
    if place is None:
        return ""
    while place.tb_next:
        place = place.tb_next
    is_meant = dis.opname[place.tb_frame.f_code.co_code[place.tb_lasti]] == "RAISE_VARARGS"
    return str(place.tb_frame.f_globals.get("__name__")) if is_meant else ""


def origin_of(error: BaseException) -> str:
    """The innermost frame outside the kit, by module name, since paths differ between machines."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        module = str(frame.f_globals.get("__name__"))
        if not module.startswith(("agentic_tck.", PROGRAM_PREFIX, "contextlib", "asyncio.")):
            return f"in {module}.{frame.f_code.co_qualname}, line {line}"
    return ""

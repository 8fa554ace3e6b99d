"""How a failure showed: as a difference, as a time-out, or as a stray exception."""

import dis
from contextlib import suppress

from agentic_tck._checking.frames import is_the_kits

DIFFERENCE = "a difference"
TIME_OUT = "a time-out"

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
    if module and (type(error) is ValueError or is_the_kits(module)):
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

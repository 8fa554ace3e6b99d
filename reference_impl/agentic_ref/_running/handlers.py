"""Which handler gets an exception, and whether the workflow goes on afterwards (EXC)."""

from agentic_ref._api.errors import ConstraintViolationException, Unrecoverable
from agentic_ref._planning.plan import HandlerTests, Phase


def handler_for(error: BaseException, table: HandlerTests) -> Phase | None:
    """The one whose class comes first in the exception's MRO (EXC-01, EXC-02)."""
    if not isinstance(error, Exception) or isinstance(error, Unrecoverable):  # EXC-11
        return None
    if isinstance(error, ExceptionGroup) and error.subgroup(Unrecoverable):
        return None
    handlers = (it for cls in type(error).__mro__ for it in table.get(cls, ()))
    return next((handler for test, handler in handlers if isinstance(error, test)), None)


def goes_on_after(phase: Phase, error: Exception, raised_by_body: bool) -> bool:
    """After a handler returns, the workflow goes on (EXC-03), unless a gate was never asked."""
    if raised_by_body:
        return True  # after an outcome, nothing follows (EXC-04)
    if phase.kind == "trigger":
        return not isinstance(error, ConstraintViolationException)  # VAL-05, VAL-07
    return phase.kind != "decision"  # VAL-05, VAL-07, EXC-14

"""Which handler gets an exception, and whether the workflow goes on afterwards (EXC)."""

from collections.abc import Mapping

from agentic_ref._api.errors import ConstraintViolationException, Unrecoverable, refusal
from agentic_ref._planning.annotations import alternatives
from agentic_ref._planning.matching import wanted_by
from agentic_ref._planning.order import Method
from agentic_ref._planning.plan import Phase


def handler_table(handlers: list[tuple[Method, Phase]]) -> dict[type, Phase]:
    table: dict[type, Phase] = {}
    for method, phase in handlers:
        for cls in _handled_classes(method):
            if table.setdefault(cls, phase) is not phase:
                problem = f"{table[cls].name} handles {cls.__name__} already"
                raise refusal(method.where, problem, "DEP-14", "Merge the two handlers")
    return table


def _handled_classes(method: Method) -> tuple[type, ...]:
    remedy = "Take an exception class, or a union of them, as the first parameter"
    if not method.parameters:
        raise refusal(method.where, "it takes no exception", "DEP-07", remedy)
    first = method.parameters[0]
    classes = wanted_by(first).classes  # EXC-12
    if len(classes) < len(list(alternatives(first.annotation))) or not all(
        issubclass(cls, BaseException) for cls in classes
    ):
        raise refusal(first.where, "it is not an exception class", "DEP-07", remedy)
    return classes


def handler_for(error: BaseException, table: Mapping[type, Phase]) -> Phase | None:
    """The one whose class comes first in the exception's MRO (EXC-01, EXC-02)."""
    if not isinstance(error, Exception) or isinstance(error, Unrecoverable):  # EXC-11
        return None
    if isinstance(error, ExceptionGroup) and error.subgroup(Unrecoverable):
        return None
    return next((table[cls] for cls in type(error).__mro__ if cls in table), None)


def goes_on_after(phase: Phase, error: Exception, raised_by_body: bool) -> bool:
    """After a handler returns, the workflow goes on (EXC-03), unless a gate was never asked."""
    if raised_by_body:
        return True
    if phase.kind == "trigger":
        return not isinstance(error, ConstraintViolationException)  # VAL-05, VAL-07
    return phase.kind != "decision"  # VAL-05, VAL-07, EXC-14

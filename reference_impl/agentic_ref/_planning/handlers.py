"""Which classes each handler takes."""

from agentic_ref._api.errors import refusal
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

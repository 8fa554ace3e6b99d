"""Which exceptions each handler takes."""

from agentic_ref._api.errors import refusal
from agentic_ref._planning.hints import Hint
from agentic_ref._planning.matching import Wanted, wanted_by
from agentic_ref._planning.order import Method
from agentic_ref._planning.plan import HandlerTests, Phase
from agentic_ref._planning.subtyping import arguments_fit


def handler_table(handlers: list[tuple[Method, Phase]]) -> HandlerTests:
    table: dict[type, dict[Hint, tuple[type, Phase]]] = {}
    for method, phase in handlers:
        wanted = _handled_by(method)
        for hint, test in zip(wanted.types, wanted.classes, strict=True):  # EXC-12
            _, earlier = table.setdefault(hint.cls, {}).setdefault(hint, (test, phase))
            if earlier is not phase:
                problem = f"{earlier.name} handles {hint} already"
                raise refusal(method.where, problem, "DEP-14", "Merge the two handlers")
    return {
        cls: tuple(tests[it] for it in _narrowest_first(list(tests)))
        for cls, tests in table.items()
    }


def _narrowest_first(hints: list[Hint]) -> list[Hint]:
    """`Failure[Rush]` before `Failure[Order]`, and a bare `Failure` last."""

    def breadth(hint: Hint) -> tuple[bool, int]:
        return not hint.arguments, sum(arguments_fit(other, hint) for other in hints)

    return sorted(hints, key=breadth)


def _handled_by(method: Method) -> Wanted:
    remedy = "Take an exception class, or a union of them, as the first parameter"
    if not method.parameters:
        raise refusal(method.where, "it takes no exception", "DEP-07", remedy)
    first = method.parameters[0]
    wanted = wanted_by(first)
    if not (first.hints and all(issubclass(it.cls, BaseException) for it in first.hints)):
        raise refusal(first.where, "it is not an exception class", "DEP-07", remedy)
    return wanted

"""Expected and observed values, as a failure shows them."""

from collections.abc import Iterable

from agentic_tck._cases.workflows.form import Constant
from agentic_tck._cases.workflows.trace import Argument, Seen


def line(name: str, values: Iterable[str]) -> str:
    listed = ", ".join(values)
    return f"{name}({listed})" if listed else name


def of_constant(value: Constant) -> str:
    return repr(list(value) if isinstance(value, tuple) else value)


def of_argument(argument: Argument) -> str:
    if argument.type is None:
        return of_constant(argument.literal)
    return f"{argument.type}({argument.label!r})" if argument.label else f"<{argument.type}>"


def of_seen(value: Seen) -> str:
    if value.types is None:
        return of_constant(value.literal)
    nearest = value.types[0] if value.types else "object"
    return f"{nearest}({value.label!r})" if value.label else value.text or f"<{nearest}>"

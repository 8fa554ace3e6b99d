"""The odd objects of the variations, for hand-written checks."""

from typing import Any, TypeVar

from agentic_tck._drivers.python.workflows.classes import TRAITS

T = TypeVar("T")
E = TypeVar("E", bound=BaseException)

ODD_TRAITS = tuple(TRAITS)


def odd(cls: type[T], trait: str) -> type[T]:
    """A subclass of the same name with the trait. A frozen one's constructor can set nothing."""
    members: dict[str, Any] = {}
    exec(TRAITS[trait], {}, members)
    return type(cls.__name__, (cls,), members)


def odd_errors(cls: type[E]) -> list[E]:
    """An ordinary one, and one of each trait that Python itself can handle in an exception.

    `logging` and futures test an exception's truth, and `contextlib` sets its traceback.
    """
    traits = (it for it in ODD_TRAITS if it not in ("untestable", "frozen"))
    return [cls(), *(odd(cls, it)() for it in traits)]

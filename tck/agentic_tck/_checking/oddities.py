"""The odd objects of the variations, for hand-written checks."""

from typing import Any, TypeVar

from agentic_tck._drivers.python.workflows.classes import TRAITS

T = TypeVar("T")

ODD_TRAITS = tuple(TRAITS)


def odd(cls: type[T], trait: str) -> type[T]:
    """A subclass of the same name that has the trait. A frozen one's constructor can set nothing."""
    members: dict[str, Any] = {}
    exec(TRAITS[trait], {}, members)
    return type(cls.__name__, (cls,), members)

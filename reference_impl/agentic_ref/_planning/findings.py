"""What the inspection of a value finds, and where."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

_CHARACTERS_SHOWN = 200


class Path(NamedTuple):
    """One step from its parent. It becomes text only in a message, as it may be very long."""

    parent: "Path | None"
    template: str
    key: object

    def __str__(self) -> str:
        steps: list[str] = []
        path: Path | None = self
        while path is not None:
            steps.append(path.template.format(path.key))
            path = path.parent
        text, half = "".join(reversed(steps)), _CHARACTERS_SHOWN // 2
        if len(text) <= _CHARACTERS_SHOWN:
            return text
        return f"{text[:half]} ... {text[-half:]} (at depth {len(steps) - 1:,})"


class Violation(NamedTuple):
    path: Path
    constraint: str


class Later(NamedTuple):
    """A value that is still to be inspected, so that depth needs no recursion."""

    path: Path
    value: object
    inspection: "Inspection"
    purpose: Hashable


Finding = Violation | Later
Inspection = Callable[[Any, Path], Iterable[Finding]]

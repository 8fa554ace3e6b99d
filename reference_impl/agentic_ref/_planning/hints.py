"""What an annotation means, in one form for all its spellings. `reading` makes it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from types import NoneType
from typing import Any


class Form(Enum):
    CLASS = auto()
    MODEL = auto()
    """A pydantic model with arguments, which is a class of its own."""
    TYPED_DICT = auto()
    """A `dict`. The `detail` is the `TypedDict`."""
    LITERAL = auto()
    """The `detail` is the one value."""
    PARAMETERS = auto()
    """The `[A, B]` of `Callable[[A, B], C]`."""
    REST = auto()
    """The `...` of `tuple[A, ...]`."""
    ANY = auto()
    REPEAT = auto()
    """Where an alias, the `detail`, occurs inside itself."""
    NO_CLASS = auto()
    """Something that has no instances. The `detail` is its text."""
    UNDEFINED = auto()
    """The `detail` says why it could not be evaluated."""


_UNKNOWN = (Form.ANY, Form.REPEAT, Form.NO_CLASS, Form.UNDEFINED)


@dataclass(frozen=True, slots=True)
class Hint:
    """One member of a union. Hints that differ only in their metadata are equal."""

    cls: type
    arguments: "tuple[Hints, ...]" = ()
    form: Form = Form.CLASS
    detail: Any = None
    metadata: tuple[object, ...] = field(default=(), compare=False)
    read_again: "Callable[[], Hints] | None" = field(default=None, compare=False)
    """Gives the next level of a `REPEAT`."""

    @property
    def is_unknown(self) -> bool:
        return self.form in _UNKNOWN

    def __str__(self) -> str:
        inside = ", ".join(map(spelt, self.arguments))
        match self.form:
            case Form.LITERAL:
                return f"Literal[{self.detail!r}]"
            case Form.PARAMETERS:
                return f"[{inside}]"
            case Form.REST | Form.REPEAT:
                return "..."
            case Form.NO_CLASS:
                return str(self.detail)
        name = (self.detail if self.form is Form.TYPED_DICT else self.cls).__name__
        return f"{name}[{inside}]" if inside else name


Hints = tuple[Hint, ...]
"""A whole annotation: the members of a union, a single type, or none for `Never`."""

ANY: Hints = (Hint(object, form=Form.ANY),)
NONE: Hints = (Hint(NoneType),)
REST: Hints = (Hint(object, form=Form.REST),)


def spelt(hints: Hints) -> str:
    return " | ".join(map(str, hints)) or "Never"


def at_any_depth(hints: Hints) -> Iterator[Hint]:
    for hint in hints:
        yield hint
        for argument in hint.arguments:
            yield from at_any_depth(argument)


def fault_in(hints: Hints) -> str | None:
    """Why some part could not be evaluated."""
    return next((it.detail for it in at_any_depth(hints) if it.form is Form.UNDEFINED), None)


def say_nothing(arguments: tuple[Hints, ...]) -> bool:
    return all(it in (ANY, REST) for it in arguments)


def argument_at(arguments: tuple[Hints, ...], place: int) -> Hints | None:
    """The one before a `...` holds for every place from its own."""
    if arguments[-1:] == (REST,):
        return arguments[min(place, len(arguments) - 2)]
    return arguments[place] if place < len(arguments) else None

"""What each constraint of `annotated_types` and pydantic's `Field` asks of a value."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from annotated_types import Ge, GroupedMetadata, Gt, Le, Lt, MaxLen, MinLen, MultipleOf, Predicate
from pydantic.fields import FieldInfo


class Violation(NamedTuple):
    path: str
    constraint: str


Inspection = Callable[[Any, str], Iterable[Violation]]
"""Given a value and its path, finds what it breaks."""


def inspections_of(metadata: Iterable[Any]) -> Iterator[Inspection]:
    """One for each constraint. Other metadata is passed over."""
    for item in metadata:
        if isinstance(item, FieldInfo):
            yield from inspections_of(item.metadata)
        elif isinstance(item, GroupedMetadata):
            yield from inspections_of(item)
        elif (pattern := getattr(item, "pattern", None)) is not None:
            yield partial(_inspect, re.compile(pattern).search, f"the pattern {pattern!r}")
        elif (holds := _condition(item)) is not None:
            yield partial(_inspect, holds, repr(item))


def _inspect(
    holds: Callable[[Any], object], wording: str, value: object, path: str
) -> list[Violation]:
    try:
        # `None` is the absence of a value, as in `Annotated[int | None, Gt(0)]`.
        return [] if value is None or holds(value) else [Violation(path, wording)]
    except Exception as error:  # a value that can't be compared does not keep the constraint
        return [Violation(path, f"{wording} ({type(error).__name__})")]


def _condition(constraint: object) -> Callable[[Any], object] | None:
    match constraint:
        case Gt():
            return lambda value: value > constraint.gt
        case Ge():
            return lambda value: value >= constraint.ge
        case Lt():
            return lambda value: value < constraint.lt
        case Le():
            return lambda value: value <= constraint.le
        case MinLen(min_length=length):
            return lambda value: len(value) >= length
        case MaxLen(max_length=length):
            return lambda value: len(value) <= length
        case MultipleOf(multiple_of=step):
            return partial(_is_multiple, step)
        case Predicate(func=predicate):
            return predicate
    return None


def _is_multiple(step: Any, value: Any) -> bool:
    if isinstance(value, float):  # within rounding, so that 0.3 is a multiple of 0.1
        return abs(math.remainder(value, step)) <= 4 * math.ulp(value)
    if isinstance(step, float):
        return Fraction(value) % Fraction(str(step)) == 0
    return not value % step

"""What each constraint of `annotated_types` and pydantic's `Field` asks of a value.

Neither library is imported here unless the program has imported it.
"""

import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

from agentic_ref._planning.findings import Inspection, Path, Violation


def is_field_info(value: object) -> bool:
    return isinstance(value, _if_loaded("pydantic.fields", "FieldInfo"))


def is_model(cls: type) -> bool:
    return issubclass(cls, _if_loaded("pydantic.main", "BaseModel"))


def _if_loaded(module: str, name: str) -> Any:
    return getattr(sys.modules.get(module), name, ())


def inspections_of(metadata: Iterable[Any]) -> Iterator[Inspection]:
    """One for each constraint. Other metadata is passed over."""
    for item in metadata:
        if is_field_info(item):
            yield from inspections_of(item.metadata)
        elif isinstance(item, _if_loaded("annotated_types", "GroupedMetadata")):
            yield from inspections_of(item)
        elif (pattern := getattr(item, "pattern", None)) is not None:
            yield partial(_inspect, re.compile(pattern).search, f"the pattern {pattern!r}")
        elif "annotated_types" in sys.modules and (holds := _condition(item)) is not None:
            yield partial(_inspect, holds, repr(item))


def _inspect(
    holds: Callable[[Any], object], wording: str, value: object, path: Path
) -> list[Violation]:
    try:
        # `None` is the absence of a value, as in `Annotated[int | None, Gt(0)]`.
        return [] if value is None or holds(value) else [Violation(path, wording)]
    except Exception as error:  # a value that can't be compared does not keep the constraint
        return [Violation(path, f"{wording} ({type(error).__name__})")]


def _condition(constraint: object) -> Callable[[Any], object] | None:
    from annotated_types import Ge, Gt, Le, Lt, MaxLen, MinLen, MultipleOf, Predicate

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

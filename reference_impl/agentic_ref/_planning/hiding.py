"""Finds a decorated function inside a wrapper that did not take over its marks."""

import gc
from collections.abc import Iterator
from functools import cached_property, partialmethod, singledispatchmethod
from itertools import islice
from types import CellType, FunctionType, MethodType

from agentic_ref._api.decorators import marks_of

DESCRIPTORS = (property, cached_property, partialmethod, singledispatchmethod)

# A wrapper keeps its function close. Past these, a search would only wander through caches.
_WRAPPERS_SEARCHED = 16
_PARTS_SEARCHED = 64


def hidden_in(wrapper: object) -> Iterator[FunctionType]:
    """It runs none of the wrapper's code, which may be a lazy proxy's."""
    found = [wrapper] if _may_wrap(wrapper) else []
    for outer in found:  # which grows
        for inner in filter(_may_wrap, islice(_held_by(outer), _PARTS_SEARCHED)):
            if type(inner) is FunctionType and marks_of(inner):
                yield inner
            elif len(found) < _WRAPPERS_SEARCHED and not any(inner is it for it in found):
                found.append(inner)


def _may_wrap(value: object) -> bool:
    kind = type(value)
    if issubclass(kind, type | MethodType | classmethod):
        return False
    return callable(value) or hasattr(kind, "__get__")


def _held_by(wrapper: object) -> Iterator[object]:
    """A function's closure and defaults, or an object's attributes."""
    if type(wrapper) is FunctionType:
        parts = [*(wrapper.__closure__ or ()), wrapper.__defaults__, wrapper.__kwdefaults__]
    else:
        parts = gc.get_referents(wrapper)
    for part in parts:
        yield from gc.get_referents(part) if type(part) in (CellType, dict, tuple) else (part,)

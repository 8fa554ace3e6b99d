"""Beans that a function or a generator provides, and names that tell beans of one class apart."""

import inspect
from collections import abc
from collections.abc import Callable
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from types import NoneType
from typing import Annotated, Any, get_args, get_origin

from agentic_ref._annotations import EMPTY, alternatives, dealiased, is_union, return_annotation
from agentic_ref._errors import refusal
from agentic_ref._plan import Function

_YIELDING = (
    *(abc.Iterator, abc.Iterable, abc.Generator),
    *(abc.AsyncIterator, abc.AsyncIterable, abc.AsyncGenerator),
)


@dataclass(frozen=True)
class Named:
    """A qualifier, as in `Annotated[Engine, Named("replica")]`."""

    name: str


def qualifier_in(annotation: Any) -> Named | None:
    annotation = dealiased(annotation)
    is_annotated = get_origin(annotation) is Annotated
    for part in get_args(annotation) if is_annotated or is_union(annotation) else ():
        if found := part if isinstance(part, Named) else qualifier_in(part):
            return found
    return None


@dataclass(frozen=True)
class Provider:
    cls: type
    qualifier: Named | None
    make: Function
    """Returns the instance or, for a generator, a context manager that gives it."""
    is_resource: bool


def provider_of(function: Function) -> Provider:
    declared = return_annotation(function)
    plain = inspect.unwrap(function)
    make: Function = function
    if inspect.isgeneratorfunction(plain) or inspect.isasyncgenfunction(plain):
        manager: Any = contextmanager if inspect.isgeneratorfunction(plain) else asynccontextmanager
        make = manager(function)
        yields = get_args(declared) if get_origin(declared) in _YIELDING else ()
        declared = yields[0] if yields else EMPTY
    classes = [get_origin(it) or it for it in alternatives(declared)]
    if len(classes) > 1 or classes[0] in (EMPTY, NoneType) or not isinstance(classes[0], type):
        problem = "its return annotation does not name the one class that it provides"
        remedy = "Write `-> Ledger`, or `-> Iterator[Ledger]` on a generator"
        raise refusal(function.__name__, problem, "DEP-09", remedy)
    return Provider(classes[0], qualifier_in(declared), make, is_resource=make is not function)


def opening_and_closing(manager: Any) -> tuple[Function, Callable[[BaseException | None], object]]:
    """The second takes the failure, if any, to raise at the generator's `yield`."""

    def close(failure: BaseException | None) -> None:
        manager.__exit__(*_triple(failure))

    async def aclose(failure: BaseException | None) -> None:
        await manager.__aexit__(*_triple(failure))

    if hasattr(manager, "__aenter__"):
        return manager.__aenter__, aclose
    return manager.__enter__, close


def _triple(failure: BaseException | None) -> tuple[object, object, object]:
    return (None,) * 3 if failure is None else (type(failure), failure, failure.__traceback__)

"""Beans that a function or a generator provides, and names that tell beans of one class apart."""

import inspect
from collections import abc
from dataclasses import dataclass
from types import NoneType
from typing import Annotated, Any, get_args, get_origin

from agentic_ref._api.errors import refusal
from agentic_ref._api.markers import Named
from agentic_ref._planning.annotations import (
    EMPTY,
    alternatives,
    dealiased,
    is_union,
    return_annotation,
)
from agentic_ref._planning.plan import Function

_YIELDING = (
    *(abc.Iterator, abc.Iterable, abc.Generator),
    *(abc.AsyncIterator, abc.AsyncIterable, abc.AsyncGenerator),
)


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
    is_generator: bool


def provider_of(function: Function) -> Provider:
    declared = return_annotation(function)
    plain = inspect.unwrap(function)
    is_generator = inspect.isgeneratorfunction(plain) or inspect.isasyncgenfunction(plain)
    if is_generator:
        yields = get_args(declared) if get_origin(declared) in _YIELDING else ()
        declared = yields[0] if yields else EMPTY
    classes = [get_origin(it) or it for it in alternatives(declared)]
    if len(classes) > 1 or classes[0] in (EMPTY, NoneType) or not isinstance(classes[0], type):
        problem = "its return annotation does not name the one class that it provides"
        remedy = "Write `-> Ledger`, or `-> Iterator[Ledger]` on a generator"
        raise refusal(function.__name__, problem, "DEP-09", remedy)
    return Provider(classes[0], qualifier_in(declared), is_generator)

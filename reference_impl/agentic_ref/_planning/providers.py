"""Beans that a function or a generator provides."""

import inspect
from collections import abc
from contextlib import AbstractAsyncContextManager, AbstractContextManager

from agentic_ref._api.errors import refusal
from agentic_ref._planning.annotations import place_of, return_type
from agentic_ref._planning.hints import NONE, Form, Hint, Hints
from agentic_ref._planning.plan import Function
from agentic_ref._planning.reading import with_metadata

_YIELDING = (
    *(abc.Iterator, abc.Iterable, abc.Generator, AbstractContextManager),
    *(abc.AsyncIterator, abc.AsyncIterable, abc.AsyncGenerator, AbstractAsyncContextManager),
)


def is_generator(provider: Function) -> bool:
    plain = inspect.unwrap(provider)
    return inspect.isgeneratorfunction(plain) or inspect.isasyncgenfunction(plain)


def provided_by(provider: Function) -> Hint:
    declared = return_type(provider, place_of(provider)) or ()
    if is_generator(provider):
        declared = _yielded(declared)
    if len(declared) != 1 or declared == NONE or declared[0].form is Form.NO_CLASS:
        problem = "its return annotation does not name the one class that it provides"
        remedy = "Write `-> Ledger`, or `-> Iterator[Ledger]` on a generator"
        raise refusal(provider.__name__, problem, "DEP-09", remedy)
    return declared[0]


def _yielded(declared: Hints) -> Hints:
    match declared:
        case [Hint(cls, [item, *_], metadata=metadata)] if cls in _YIELDING:
            return with_metadata(item, metadata)
    return ()

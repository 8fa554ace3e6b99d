"""Picks the reader for a result type."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, get_args, get_origin

from agentic_ref._api.errors import worded
from agentic_ref._llm.replies import TextReader

_TEXT = TextReader()


@dataclass(frozen=True)
class _Spelled:
    """A type as it was written, since `A | B` equals `B | A` and yet reads differently."""

    spelling: Hashable
    result_type: Any = field(compare=False)  # also keeps alive each part that is known by its id


def _spelling(part: Any) -> Hashable:
    if arguments := get_args(part):
        return get_origin(part), *map(_spelling, arguments)
    if isinstance(part, type):
        return part
    try:
        hash(part)
    except TypeError:
        return id(part), repr(part)
    return part, id(type(part)), repr(part)


@lru_cache(256)
def _typed_reader(key: Any) -> TextReader:
    from agentic_ref._llm.typed_replies import TypedReader  # pydantic is slow to load

    return TypedReader(key.result_type if isinstance(key, _Spelled) else key)


def reader_for(result_type: Any) -> TextReader:
    if result_type is str:
        return _TEXT
    remedy = "Leave it out, or pass a type that pydantic can read from JSON"
    if result_type is None:
        raise ValueError(worded("query", "result_type is None", "RPL-06", remedy))
    try:
        if isinstance(result_type, type):
            return _typed_reader(result_type)
        return _typed_reader(_Spelled(_spelling(result_type), result_type))
    except Exception as error:
        problem = f"result_type {result_type!r} has no JSON form"
        raise ValueError(worded("query", problem, "RPL-02", remedy)) from error

"""Picks the reader for a result type."""

from functools import lru_cache
from typing import Any

from agentic_ref._api.errors import worded
from agentic_ref._llm.replies import TextReader

_TEXT = TextReader()


@lru_cache(256)
def _typed_reader(result_type: Any) -> TextReader:
    from agentic_ref._llm.typed_replies import TypedReader  # pydantic is slow to load

    return TypedReader(result_type)


def reader_for(result_type: Any) -> TextReader:
    if result_type is str:
        return _TEXT
    remedy = "Leave it out, or pass a type that pydantic can read from JSON"
    if result_type is None:
        raise ValueError(worded("query", "result_type is None", "RPL-06", remedy))
    try:
        return _typed_reader(result_type)
    except Exception as error:
        problem = f"result_type {result_type!r} has no JSON form"
        raise ValueError(worded("query", problem, "RPL-02", remedy)) from error

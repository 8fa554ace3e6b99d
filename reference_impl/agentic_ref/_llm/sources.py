"""The pieces of any model, whichever of the optional methods it has."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Generator
from contextvars import copy_context
from functools import partial
from typing import Any

from agentic_ref._api.errors import LLMException
from agentic_ref._llm.conversation import Message
from agentic_ref._llm.question import acomplete, failure_of, text_from
from agentic_ref._threads import Workers

END = object()
_log = logging.getLogger("agentic_ref")


def pieces_from(model: Any, messages: list[Message]) -> Generator[object, None, None]:
    if not hasattr(model, "stream"):
        yield text_from(model, messages, None)
        return
    try:
        yield from model.stream(messages)
    except LLMException:
        raise
    except Exception as error:
        raise failure_of(error) from error


async def apieces_from(model: Any, messages: list[Message]) -> AsyncGenerator[object, None]:
    if not (hasattr(model, "astream") or hasattr(model, "stream")):
        yield await acomplete(model, messages, None)
        return
    source = None
    try:
        source = getattr(model, "astream", partial(_on_a_thread, model))(messages)
        async for piece in source:
            yield piece
    except LLMException:
        raise
    except Exception as error:
        raise failure_of(error) from error
    finally:
        await close_async(source)


async def _on_a_thread(model: Any, messages: list[Message]) -> AsyncGenerator[object, None]:
    """A blocking stream, read on a thread of its own."""
    source: Any = pieces_from(model, messages)
    thread, step = Workers("agentic-stream"), partial(copy_context().run, next, source, END)
    try:
        while (piece := await asyncio.wrap_future(thread.start(step))) is not END:
            yield piece
    finally:
        thread.start(source.close)
        thread.stop()


async def close_async(source: Any) -> None:
    if hasattr(source, "aclose") and not getattr(source, "ag_running", False):
        try:
            await source.aclose()
        except Exception as error:
            log_failure(error)


def log_failure(error: BaseException | None) -> None:
    if error is not None:
        _log.error("closing a model's stream failed", exc_info=error)

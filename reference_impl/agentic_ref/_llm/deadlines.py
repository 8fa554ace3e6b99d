"""Waiting for a model no longer than a deadline allows."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from concurrent.futures import wait
from contextvars import copy_context
from time import monotonic
from typing import Any, NamedTuple

from agentic_ref._api.deadline import request_deadline
from agentic_ref._api.errors import LLMException
from agentic_ref._coroutines import Outcome, unset
from agentic_ref._threads import Workers


class Deadline(NamedTuple):
    at: float
    error: Callable[[], Exception]

    def require_time(self) -> None:
        if monotonic() >= self.at:
            raise self.error()


def after(timeout: float | None) -> Deadline | None:
    if timeout is None or timeout == math.inf:
        return None
    problem = f"the query did not end within its timeout of {timeout:g} s"
    return Deadline(
        monotonic() + timeout, lambda: LLMException(problem, kind="transport", retryable=True)
    )


def earlier(one: Deadline | None, other: Deadline | None) -> Deadline | None:
    return other if one is None or (other is not None and other.at <= one.at) else one


def blocking(function: Callable[[], Any], deadline: Deadline, thread: Workers) -> Any:
    """On another thread, since blocking code can't be stopped, but only be left behind."""
    deadline.require_time()
    context = copy_context()
    context.run(request_deadline.set, min(deadline.at, request_deadline.get()))
    job = thread.start(lambda: context.run(Outcome.of, function))
    if not wait([job], deadline.at - monotonic()).done:
        raise deadline.error()
    if isinstance(job.result().error, Exception):
        deadline.require_time()  # a client that has kept the deadline reports a failure of its own
    return job.result().unwrap()


async def awaiting(function: Callable[[], Awaitable[Any]], deadline: Deadline) -> Any:
    deadline.require_time()
    token = request_deadline.set(min(deadline.at, request_deadline.get()))
    try:
        async with asyncio.timeout(deadline.at - monotonic()) as limit:
            return await function()
    except Exception:
        if not limit.expired() and monotonic() < deadline.at:
            raise
    finally:
        unset(token)
    raise deadline.error()

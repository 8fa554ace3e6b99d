"""Running one coroutine with or without an event loop.

The rules are written once, as coroutines. Under `fire` nothing in them suspends, so `run_now` takes
them to their end with no event loop.
"""

import asyncio
from collections.abc import Callable, Coroutine
from contextvars import Token
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class CarriedStopIteration(Exception):
    """Takes a `StopIteration` through coroutines, which would make it a `RuntimeError`."""


def carried(error: BaseException) -> BaseException:
    return CarriedStopIteration(error) if isinstance(error, StopIteration) else error


def uncarried(error: BaseException) -> Any:
    return error.args[0] if type(error) is CarriedStopIteration else error


def run_now(rules: Coroutine[Any, Any, T]) -> T:
    try:
        rules.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    except CarriedStopIteration as carrier:
        error = uncarried(carrier)
    else:
        raise AssertionError("only a caller under afire suspends")
    raise error  # outside the `except`, so that the carrier does not become its context


def running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def running_task() -> asyncio.Task[Any] | None:
    return asyncio.current_task() if running_loop() else None


def unset(token: Token[Any] | None) -> None:
    try:
        if token is not None:
            token.var.reset(token)
    except ValueError:  # a coroutine whose loop is gone is closed in another context
        pass


class Outcome(NamedTuple):
    """Takes an exception across threads as a value: asyncio would replace some with its own."""

    result: Any = None
    error: BaseException | None = None

    @classmethod
    def of(cls, function: Callable[..., Any], *arguments: object) -> "Outcome":
        try:
            return cls(function(*arguments))
        except BaseException as error:
            return cls(error=error)

    def unwrap(self) -> Any:
        if self.error is not None:
            raise self.error
        return self.result

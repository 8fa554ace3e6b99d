"""Takes a provider's generator to its `yield`, and later to its end.

`contextlib` would do, but it assigns to the exception, which a frozen dataclass refuses.
"""

import asyncio
import inspect
from collections.abc import AsyncGenerator, AsyncIterator, Coroutine, Generator, Iterator
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Any, TypeVar

from agentic_ref._api.errors import ResolutionException, worded
from agentic_ref._coroutines import Outcome, running_loop, uncarried
from agentic_ref._planning.plan import Function

T = TypeVar("T")


class Resource:
    def __init__(self, generator: Generator[object, None, None], name: str) -> None:
        self._generator, self._name = generator, name

    def open(self) -> object:
        return next(self._generator, None)

    def close(self, failure: BaseException | None) -> None:
        """`failure` is raised at the `yield`."""
        with _Ending(failure):
            next(self._generator) if failure is None else self._generator.throw(failure)
            self._generator.close()
            raise _yields_twice(self._name)


class AsyncResource:
    def __init__(self, generator: AsyncGenerator[object, None], name: str) -> None:
        self._generator, self._name = generator, name

    async def open(self) -> object:
        return await anext(self._generator, None)

    async def close(self, failure: BaseException | None) -> None:
        with _Ending(failure):
            await (anext(self._generator) if failure is None else self._generator.athrow(failure))
            await self._generator.aclose()
            raise _yields_twice(self._name)


def resource_for(made: Any, name: str) -> Resource | AsyncResource:
    """`made` is a generator, or what `contextmanager` or `asynccontextmanager` made of one."""
    if isinstance(made, AbstractAsyncContextManager):
        made = _entered_async(made)
    elif isinstance(made, AbstractContextManager):
        made = _entered(made)
    return AsyncResource(made, name) if isinstance(made, AsyncGenerator) else Resource(made, name)


def _entered(manager: AbstractContextManager[object]) -> Iterator[object]:
    with manager as instance:
        yield instance


async def _entered_async(manager: AbstractAsyncContextManager[object]) -> AsyncIterator[object]:
    async with manager as instance:
        yield instance


class _Ending:
    """Lets out only an error of the generator's own."""

    def __init__(self, failure: BaseException | None) -> None:
        self._failure, self._traceback = failure, getattr(failure, "__traceback__", None)

    def __enter__(self) -> None: ...

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        stops = StopIteration | StopAsyncIteration
        if self._failure is not None:
            self._failure.with_traceback(self._traceback)
        if isinstance(self._failure, stops) and type(error) is RuntimeError:
            error = error.__cause__ or error  # Python puts that in place of a stop (PEP 479)
        return error is self._failure or isinstance(error, stops)


def _yields_twice(name: str) -> ResolutionException:
    return ResolutionException(worded(name, "it yields twice", "SCO-08", "Yield one bean"))


def tied_to_this_loop(callback: Function) -> Function:
    """An async callback that comes back to the present event loop, if that is still running."""
    home = running_loop()
    if home is None or not inspect.iscoroutinefunction(callback):
        return callback

    async def at_home(argument: object) -> object:
        if home is asyncio.get_running_loop() or not home.is_running():
            return await callback(argument)
        ended = asyncio.wrap_future(started_on(home, callback(argument)))
        try:
            return (await asyncio.shield(ended)).unwrap()
        finally:
            await asyncio.wait([ended])  # after a cancellation, what it uses must outlast it

    return at_home


def started_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> Future[Outcome]:
    async def outcome() -> Outcome:
        try:
            return Outcome(await work)
        except BaseException as error:  # a `SystemExit` would end the loop for everyone
            return Outcome(error=uncarried(error))

    return asyncio.run_coroutine_threadsafe(outcome(), loop)

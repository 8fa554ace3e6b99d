"""Takes a provider's generator to its `yield`, and later to its end.

`contextlib` would do, but it assigns to the exception, which a frozen dataclass refuses.
"""

from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Any

from agentic_ref._api.errors import ResolutionException, worded


class Resource:
    def __init__(self, generator: Generator[object, None, None], name: str) -> None:
        self._generator, self._name = generator, name
        self.is_untouched = True
        """Whether `close` has yet to reach the generator."""

    def open(self) -> object:
        return next(self._generator, None)

    def close(self, failure: BaseException | None) -> None:
        """`failure` is raised at the `yield`."""
        if not getattr(self._generator, "gi_suspended", True):  # it never got there
            return
        with _Ending(failure):
            self.is_untouched = False
            next(self._generator) if failure is None else self._generator.throw(failure)
            self._generator.close()
            raise _yields_twice(self._name)


class AsyncResource:
    def __init__(self, generator: AsyncGenerator[object, None], name: str) -> None:
        self._generator, self._name, self._has_begun = generator, name, False

    async def open(self) -> object:
        self._has_begun = True
        return await anext(self._generator, None)

    async def close(self, failure: BaseException | None) -> None:
        if not self._has_begun or getattr(self._generator, "ag_frame", True) is None:
            return  # it never got to its `yield`, or its loop has ended it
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

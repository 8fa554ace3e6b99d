import asyncio
import sqlite3
import types
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from dataclasses import dataclass
from typing import Annotated

import pytest

from agentic_ref import (
    DeploymentException,
    Named,
    ResolutionException,
    action,
    agent,
    application_scoped,
    decision,
    deploy,
    handle_exception,
    provides,
    record_of,
    trigger,
)


class Log(list): ...


class First: ...


class Second: ...


def transaction(cls, failing_commit=False):
    @provides
    def provide(log: Log) -> Iterator[cls]:
        try:
            yield cls()
        except BaseException as error:
            log.append(f"{cls.__name__} rolls back for {type(error).__name__}")
            raise
        if failing_commit:
            raise OSError
        log.append(f"{cls.__name__} commits")

    return provide


@agent
class Worker:
    @trigger
    def start(self, event: object, first: First, second: Second): ...

    @decision
    def work(self, event: object):
        if isinstance(event, BaseException):
            raise event
        return event

    @handle_exception
    def mend(self, error: KeyError): ...


@pytest.mark.parametrize("event", [True, False, KeyError()], ids=["ends", "stops", "recovers"])
def test_generators_end_normally_with_a_workflow_that_does(fire, event):
    log = Log()
    fire(deploy(Worker, log, transaction(First), transaction(Second)), event)
    assert log == ["Second commits", "First commits"]


@pytest.mark.parametrize("cls", [ValueError, KeyboardInterrupt, StopIteration])
def test_generators_see_the_workflows_exception(cls, caplog):
    log, error = Log(), cls()
    with pytest.raises(cls) as failure:
        deploy(Worker, log, transaction(First), transaction(Second)).fire(error)
    assert failure.value is error
    assert log == [f"{name} rolls back for {cls.__name__}" for name in ("Second", "First")]
    assert caplog.messages == []


def test_a_failed_commit_comes_out_and_rolls_the_others_back(fire):
    log = Log()
    with pytest.raises(OSError) as failure:
        fire(deploy(Worker, log, transaction(First), transaction(Second, True)), True)
    assert log == ["First rolls back for OSError"]
    assert record_of(failure.value).ending == "failed"


def test_a_generator_cannot_swallow_the_exception(fire):
    @provides
    def careless() -> Iterator[First]:
        with suppress(ValueError):
            yield First()

    with pytest.raises(ValueError):
        fire(deploy(Worker, careless, Second), ValueError())


def test_application_scoped_generators_end_at_close_whatever_the_others_do(fire):
    log = Log()
    shared = map(application_scoped, [transaction(First), transaction(Second, True)])
    runtime = deploy(Worker, log, *shared)
    fire(runtime, True)
    fire(runtime, True)
    assert log == []
    with pytest.raises(OSError):
        runtime.close()
    assert log == ["First commits"]


def test_a_thread_bound_connection_lives_on_one_thread(fire):
    @provides
    def connect() -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(":memory:")) as connection, connection:
            yield connection

    @agent
    class Reader:
        @trigger
        def read(self, rows: Log, connection: sqlite3.Connection):
            rows += connection.execute("select 1")

    fire(deploy(Reader, connect), rows := Log())
    assert rows == [(1,)]


def test_async_providers_are_awaited_and_see_a_cancellation():
    log = Log()

    @provides
    async def first() -> First:
        return First()

    @provides
    async def second(first: First) -> AsyncIterator[Second]:
        try:
            yield Second()
        except asyncio.CancelledError:
            await asyncio.sleep(0)
            log.append("cancelled")
            raise

    @agent
    class Waiter:
        @trigger
        async def wait(self, event: int, second: Second):
            asyncio.current_task().cancel()
            await asyncio.Event().wait()

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(deploy(Waiter, first, second).afire(1))
    assert log == ["cancelled"]


Primary, Replica = Annotated[str, Named("primary")], Annotated[str, Named("replica")]


@provides
def primary() -> Primary:
    return "the primary"


@provides
def replica() -> Iterator[Replica]:
    yield "the replica"


def taking(annotation, *components):
    seen = []

    @agent
    class Taker:
        @trigger
        def start(self, event: int):
            return "from the state" if event else None

        @action
        def take(self, value: annotation):
            seen.append(value)

    runtime = deploy(Taker, *components)
    return lambda event: runtime.fire(event) and seen.pop()


def test_a_name_picks_its_bean_over_the_state_and_other_beans():
    beans = (primary, replica, "unnamed")
    assert taking(Primary, *beans)(1) == "the primary"
    assert taking(Replica | None, *beans)(1) == "the replica"
    assert taking(Replica | None, primary)(1) is None
    assert taking(str, *beans)(0) == "unnamed"


def test_a_wrong_or_missing_name_is_explained():
    with pytest.raises(DeploymentException, match="no str is named 'replica'"):
        taking(Replica, primary)
    with pytest.raises(ResolutionException, match=r"Add Named\(name='primary'\)"):
        taking(str, primary)(0)


def test_a_module_deploys_its_own_providers():
    module = types.ModuleType(__name__)
    module.primary = primary
    assert taking(Primary, module)(0) == "the primary"


def unannotated(): ...
def bare_generator() -> First:
    yield First()


def either() -> First | Second: ...
def needy(second: Second) -> First: ...
def circular(first: First) -> First: ...


@pytest.mark.parametrize(
    ("function", "problem"),
    [
        (unannotated, "return annotation"),
        (bare_generator, "return annotation"),
        (either, "return annotation"),
        (needy, "no Second is deployed"),
        (circular, "a cycle"),
    ],
)
def test_a_bad_provider_is_refused(function, problem):
    with pytest.raises(DeploymentException, match=f"{function.__name__}.*{problem}"):
        deploy(provides(function))


def test_a_scoped_function_that_lacks_provides_is_refused():
    with pytest.raises(DeploymentException, match="Put @provides on it"):
        deploy(application_scoped(lambda: First()))


@dataclass(frozen=True)
class Declined(Exception): ...


def test_a_frozen_exception_passes_through_generators(caplog):
    log = Log()
    with pytest.raises(Declined):
        deploy(Worker, log, transaction(First), Second).fire(Declined())
    assert (log, caplog.messages) == (["First rolls back for Declined"], [])


def test_context_managers_provide_like_their_generators():
    log = Log()

    @provides
    @asynccontextmanager
    async def second() -> AsyncIterator[Second]:
        yield Second()
        log.append("Second commits")

    first = provides(contextmanager(transaction(First)))
    asyncio.run(deploy(Worker, log, first, second).afire(True))
    assert log == ["Second commits", "First commits"]


def forgets_to_return() -> First: ...
def never_yields() -> Iterator[First]:
    yield from ()


def yields_twice() -> Iterator[First]:
    yield from (First(), First())


async def yields_twice_async() -> AsyncIterator[First]:
    yield First()
    yield First()


@pytest.mark.parametrize(
    "function", [forgets_to_return, never_yields, yields_twice, yields_twice_async]
)
def test_a_provider_that_gives_no_bean_or_two_is_named(function):
    with pytest.raises(ResolutionException, match=f"^{function.__name__}: it"):
        asyncio.run(deploy(Worker, provides(function), Second).afire(True))


def test_a_plain_agent_that_needs_an_async_bean_counts_as_async():
    log = Log()

    @provides
    async def second() -> Second:
        return Second()

    @provides
    def first(second: Second) -> First:
        return First()

    @agent
    class Late:
        @trigger
        def start(self, event: int):
            log.append("started")

        @action
        def use(self, first: First): ...

    with deploy(Late, first, second) as runtime:
        with pytest.raises(TypeError, match=r"^second: it is async"):
            runtime.fire(1)
        assert log == []
        assert runtime.submit(1).result(30)[0].ending == "completed"

"""What a program has in place of the kit's toolkit. Each is as lenient as its namesake.

This module is read as text. Programs get it without annotations, and only what they use of it.
"""

import asyncio
import collections
import concurrent.futures
import contextlib
import dataclasses
import linecache
import sys
import textwrap
import threading
import types
import uuid
from collections.abc import Callable, Iterator
from typing import Any

from agentic_tck import _impl as impl
from agentic_tck._checking.samples import Ping

PATIENCE = 0.0  # a program gets that of the run
SAMPLES: dict[str, type] = {}  # a program gets those that it names

samples = types.SimpleNamespace(**SAMPLES)
describe = repr
Scope = str
InstanceOf: Any = dataclasses.make_dataclass("InstanceOf", ["cls"])
Call: Any = dataclasses.make_dataclass("Call", ["name", "arguments"])


Interceptor = collections.namedtuple("Interceptor", "is_above is_async", defaults=(False, False))


class CheckFailed(AssertionError): ...


def shortened(text: str, beside: str = "") -> str:
    return text


def agrees(got: Any, expected: Any) -> bool:
    if isinstance(expected, InstanceOf):
        return isinstance(got, expected.cls)
    if got is expected or type(got) is not type(expected):
        return got is expected
    if isinstance(expected, list | tuple):
        return len(got) == len(expected) and all(map(agrees, got, expected))
    if isinstance(expected, dict):
        return got.keys() == expected.keys() and all(agrees(got[k], expected[k]) for k in got)
    return bool(got == expected)


def fail(expected: str, got: str, about: str = "") -> None:
    raise CheckFailed(f"expected {expected}, got {got} {about}")


def expect(got: object, expected: object, about: str = "") -> None:
    assert agrees(got, expected), f"expected {expected!r}, got {got!r} {about}"


def expect_same(got: object, expected: object, about: str = "") -> None:
    assert got is expected, f"expected the very {expected!r}, got {got!r} {about}"


def expect_that(holds: bool, expected: str, got: object, about: str = "") -> None:
    assert holds, f"expected {expected}, got {got!r} {about}"


class raises:
    def __init__(self, expected: Any, about: str = "") -> None:
        self.expected, self.about = expected, about

    def __enter__(self) -> Any:
        return self

    def __exit__(self, cls: object, error: object, traceback: object) -> bool:
        self.error, it = error, self.expected
        fits = error is it if isinstance(it, BaseException) else isinstance(error, it)
        assert fits, f"expected to raise {it!r}, got {error!r} {self.about}"
        return True


def call(name: str, /, **arguments: object) -> Any:
    return Call(name, arguments)


class Trace:
    def __init__(self) -> None:
        self.calls: list[Any] = []

    def __call__(self, /, **more: object) -> None:
        code, values = sys._getframe(1).f_code, sys._getframe(1).f_locals  # of its caller
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        arguments = {it: values[it] for it in names if it != "self"}
        self.calls.append(Call(code.co_name, arguments | more))

    def add(self, name: str, /, **arguments: object) -> None:
        self.calls.append(Call(name, arguments))

    @property
    def names(self) -> list[str]:
        return [it.name for it in self.calls]

    def values(self, name: str, argument: str) -> list[Any]:
        return [it.arguments[argument] for it in self.calls if it.name == name]

    def only(self, name: str, argument: str) -> Any:
        found = [it.arguments[argument] for it in self.calls if it.name == name]
        assert len(found) == 1, f"expected one call of {name}, got {self.calls}"
        return found[0]

    def expect(self, *expected: Any, about: str = "") -> None:
        wanted = [Call(it, {}) if isinstance(it, str) else it for it in expected]
        expect([it.name for it in self.calls], [it.name for it in wanted], about)
        for got, it in zip(self.calls, wanted, strict=True):
            expect({key: got.arguments[key] for key in it.arguments}, it.arguments, about)


def deployed(*components: object, model: object = None) -> Any:
    return contextlib.closing(impl.deploy(*components, model=model))


def fire(*components: object, event: object = None, model: object = None) -> None:
    with deployed(*components, model=model) as runtime:
        runtime.fire(Ping() if event is None else event)


@contextlib.contextmanager
def program(source: str, /, **names: object) -> Iterator[types.ModuleType]:
    name, source = f"sample_{uuid.uuid4().hex}", textwrap.dedent(source)
    module = sys.modules[name] = types.ModuleType(name)
    vars(module).update(SAMPLES | names, impl=impl, __file__=name)
    linecache.cache[name] = (0, None, source.splitlines(True), name)
    exec(compile(source, name, "exec"), vars(module))
    yield module


class Meeting:
    def __init__(self, parties: int) -> None:
        self.barrier = threading.Barrier(parties)

    def wait(self) -> None:
        try:
            self.barrier.wait(PATIENCE)
        except threading.BrokenBarrierError:
            raise AssertionError("not all threads were at this point at once") from None

    def linger(self) -> None:
        with contextlib.suppress(threading.BrokenBarrierError):
            self.barrier.wait(0.05)


def wait_for(signal: threading.Event, what: str) -> None:
    assert signal.wait(PATIENCE), f"expected in time: {what}"


def waited(has_happened: Callable[[float], object], seconds: float) -> bool:
    return bool(has_happened(seconds))


async def awaited(futures: list[asyncio.Future[Any]], seconds: float) -> bool:
    done, _ = await asyncio.wait(futures, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    return bool(done)


def in_parallel(*jobs: Callable[[], Any]) -> list[Any]:
    start = threading.Barrier(len(jobs))
    with concurrent.futures.ThreadPoolExecutor(len(jobs), initializer=start.wait) as pool:
        return list(pool.map(lambda job: job(), jobs))

"""The program of the checks that no case can state: an agent with every kind of phase."""

import asyncio
import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from agentic_tck._cases.workflows.parts import KINDS
from agentic_tck._checking.samples import Note, Pong, Receipt, Trouble
from agentic_tck._checking.toolkit import InstanceOf, Trace, call, program
from agentic_tck.suites.asynchronous._styles import Stack

# Each phase has an effect that is lost if its coroutine is taken for its result.
_SOURCE = """
@impl.agent
class Sample:
    def __init__(self, events: impl.Events) -> None:
        self.events = events
    {trigger} start(self, event: Ping) -> Note:
        {in_trigger}trace()
        return Note("started")
    {decision} decide(self):
        {in_decision}trace()
        return {answer}
    @impl.action
    def stumble(self) -> None:
        trace()
        raise Trouble()
    {action} act(self, note: Note | None, receipt: Receipt | None) -> Pong:
        {in_action}trace()
        return Pong()
    {outcome} finish(self, pong: Pong | None) -> None:
        {in_outcome}trace()
    {handler} recover(self, error: Trouble) -> None:
        {in_handler}trace()
    {catch_all} on_any(self, error: Exception) -> None:
        trace()
    @impl.pre_destroy
    def retire(self) -> None:
        retired.append(self)
"""
NAMES = dict(zip(KINDS, ("start", "decide", "act", "finish", "recover"), strict=True))
WHOLE_RUN = (
    *map(call, ("start", "decide", "stumble")),
    call("recover", error=InstanceOf(Trouble)),
    call("act", note=Note("started"), receipt=Receipt()),
    call("finish", pong=Pong()),
)


def names_before(kind: str) -> list[str]:
    names = [it.name for it in WHOLE_RUN]
    return names[: names.index(NAMES[kind])]


def plain_wrapper(method: Callable[..., Any]) -> Any:
    @functools.wraps(method)
    def wrapper(*arguments: object, **keywords: object) -> object:
        return method(*arguments, **keywords)

    return wrapper


def async_wrapper(method: Callable[..., Any]) -> Any:
    @functools.wraps(method)
    async def wrapper(*arguments: object, **keywords: object) -> object:
        await asyncio.sleep(0)
        result = method(*arguments, **keywords)
        return await result if asyncio.iscoroutine(result) else result

    return wrapper


@contextmanager
def every_kind(
    kind: str,
    first: str,
    stack: Stack = (),
    *,
    among_async: bool = False,
    has_catch_all: bool = True,
    answer: str = "impl.Result(True, Receipt())",
    **names: object,
) -> Iterator[Any]:
    """The phase of this kind is wrapped in `stack`, and runs `first` before it is traced.

    It is an `async def` if that line awaits. The module has `Sample`, `trace` and `retired`.
    """
    catch_all = "@impl.handle_exception\n    " * has_catch_all + "async " * among_async
    parts = {"answer": answer, "catch_all": f"{catch_all}def"}
    for each in KINDS:
        line = first if each == kind else "await asyncio.sleep(0)" * among_async
        wrappers = stack if each == kind else ()
        lines = ["@async_wrapper" if it.is_async else "@plain_wrapper" for it in wrappers]
        mark = "@impl.handle_exception" if each == "handler" else f"@impl.{each}"
        lines.insert(sum(it.is_above for it in wrappers), mark)
        parts[each] = "\n    ".join([*lines, "async def" if "await " in line else "def"])
        parts[f"in_{each}"] = line and f"{line}\n        "
    names |= {"plain_wrapper": plain_wrapper, "async_wrapper": async_wrapper, "asyncio": asyncio}
    with program(_SOURCE.format(**parts), trace=Trace(), retired=[], **names) as module:
        yield module

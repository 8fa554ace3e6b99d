"""One agent with every kind of phase, which runs a whole table of plans on one runtime."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import deployed, describe, expect, program

PHASES = ["start", "screen", "act", "approve", "finish"]
_SOURCE = """
    # does() notes the call, and then raises or returns what is planned for it, or else True.
    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping): return does("start")
        @impl.decision
        def screen(self): return does("screen")
        @impl.action
        def act(self): return does("act")
        @impl.decision
        def approve(self): return does("approve")
        @impl.outcome
        def finish(self): does("finish")
        @impl.handle_exception
        def recover(self, error: Handled): return does("recover", error)
"""


@dataclass(eq=False)
class Throw:
    error: BaseException
    then: object = None
    """The plan for the handler that gets it."""


@contextmanager
def planned(handled: type[Exception] = Exception) -> Iterator[Callable[..., None]]:
    """Yields `run(expected, **plan)`, which compares the calls and the exceptions, in order.

    An exception follows the handler that gets it, or ends the list if it comes out of `fire`.
    Nothing after a `...` in `expected` is compared.
    """
    ran: list[object] = []
    current: dict[str, object] = {}

    def does(name: str, *error: Exception) -> object:
        ran.extend([name, *error])
        answer = current.pop(name, None if error else True)
        if isinstance(answer, Throw):
            current.update({"recover": answer.then} if answer.then else {})
            raise answer.error
        return answer

    def run(expected: list[object], **plan: object) -> None:
        ran.clear()
        current.clear()
        current.update(plan)
        try:
            runtime.fire(Ping())
        except BaseException as error:
            ran.append(error)
        if expected[-1] is ...:
            expected = expected[:-1]
            del ran[len(expected) :]
        if list(map(id, ran)) != list(map(id, expected)):  # odd exceptions are equal to anything
            expect(describe(ran), describe(expected), f"what ran with the plan {describe(plan)}")
            expect("another object", "the very exception", describe(plan))

    with program(_SOURCE, does=does, Handled=handled) as module, deployed(module.Sample) as runtime:
        yield run

"""Which agents and observers get an event (EVT)."""

from collections.abc import Callable, Coroutine, Iterable
from typing import Any

from agentic_ref._calling import Caller, DirectCaller, LoopCaller, NeedsEventLoop, run_now
from agentic_ref._errors import worded
from agentic_ref._matching import by_class
from agentic_ref._plan import Agent, Receiver

Delivery = Callable[[Receiver, object, Caller], Coroutine[Any, Any, None]]


class Events:
    """Fires events. A phase or constructor gets it by asking for this class."""

    def __init__(self, receivers: Iterable[Receiver], deliver: Delivery) -> None:
        self._candidates = by_class(receivers, lambda receiver, cls: receiver.event.may_match(cls))
        self._deliver = deliver
        self._closed = False

    def fire(self, event: object) -> None:
        """Run a workflow of each matching agent to its end. An unhandled exception comes out."""
        receivers = self._receivers_of(event)
        for receiver in receivers:  # before anything runs, so that nothing is left half done
            if type(receiver) is Agent and receiver.async_phase:
                raise NeedsEventLoop(receiver.async_phase)
        run_now(self._deliver_in_turn(event, receivers, DirectCaller))

    async def afire(self, event: object) -> None:
        """Like `fire`, with `async def` phases awaited and plain ones run off the event loop."""
        await self._deliver_in_turn(event, self._receivers_of(event), LoopCaller)

    def _receivers_of(self, event: object) -> list[Receiver]:
        if self._closed:
            raise RuntimeError(worded("fire", "the runtime is closed", "SCO-14", "Deploy again"))
        candidates = self._candidates(event.__class__)
        return [it for it in candidates if isinstance(event, it.event.classes)]  # EVT-01, EVT-02

    async def _deliver_in_turn(
        self, event: object, receivers: list[Receiver], new_caller: Callable[[], Caller]
    ) -> None:
        for receiver in receivers:  # EVT-03, EVT-07
            await self._deliver(receiver, event, new_caller())

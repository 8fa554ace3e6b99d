"""Which agents and observers get an event (EVT)."""

from asyncio import current_task
from collections.abc import Callable, Coroutine, Iterable
from contextvars import ContextVar
from threading import get_ident
from typing import Any

from agentic_ref._calling import Caller, DirectCaller, LoopCaller, NeedsEventLoop, run_now
from agentic_ref._conversation import Conversation
from agentic_ref._extras.closing import Gate
from agentic_ref._extras.records import WorkflowRecord
from agentic_ref._matching import by_class
from agentic_ref._plan import Receiver

Delivery = Callable[
    [Receiver, object, Caller, WorkflowRecord | None], Coroutine[Any, Any, WorkflowRecord | None]
]


class Events:
    """Fires events. A phase or constructor gets it by asking for this class."""

    def __init__(
        self,
        receivers: Iterable[Receiver],
        deliver: Delivery,
        gate: Gate,
        current: ContextVar[Conversation | None],
    ) -> None:
        self._candidates = by_class(receivers, lambda receiver, cls: receiver.event.may_match(cls))
        self._deliver, self._gate, self._current = deliver, gate, current
        self._own: Conversation | None = None

    def _bound_to(self, conversation: Conversation) -> "Events":
        """One that knows its workflow on any thread."""
        bound = object.__new__(Events)
        vars(bound).update(vars(self), _own=conversation)
        return bound

    def fire(self, event: object) -> list[WorkflowRecord]:
        """Run a workflow of each matching agent to its end. An unhandled exception comes out."""
        receivers = self._receivers_of(event)
        for receiver in receivers:  # before anything runs, so that nothing is left half done
            if receiver.async_phase:
                raise NeedsEventLoop(receiver.async_phase)
        return run_now(self._deliver_in_turn(event, receivers, DirectCaller, get_ident()))

    async def afire(self, event: object) -> list[WorkflowRecord]:
        """Like `fire`, with `async def` phases awaited and plain ones run off the event loop."""
        receivers = self._receivers_of(event)
        return await self._deliver_in_turn(event, receivers, LoopCaller, current_task())

    def _receivers_of(self, event: object) -> list[Receiver]:
        receivers = []
        for candidate in self._candidates(event.__class__):
            if isinstance(event, candidate.event.classes):  # EVT-01, EVT-02
                receivers.append(candidate)
        return receivers

    def _firing_workflow(self) -> WorkflowRecord | None:
        current, own = self._current.get(), self._own
        return (current.record if current else None) or (own.record if own else None)

    async def _deliver_in_turn(
        self,
        event: object,
        receivers: list[Receiver],
        new_caller: Callable[[], Caller],
        owner: object,
    ) -> list[WorkflowRecord]:
        parent, records = self._firing_workflow(), []
        ticket = self._gate.enter(owner, even_if_closed=parent is not None)
        try:
            for receiver in receivers:  # EVT-03, EVT-07
                if record := await self._deliver(receiver, event, new_caller(), parent):
                    records.append(record)
        finally:
            self._gate.leave(ticket)
        return records

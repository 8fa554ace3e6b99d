"""Which agents and observers get an event (EVT)."""

from asyncio import current_task
from collections.abc import Coroutine, Iterable
from contextvars import Context, ContextVar, copy_context
from threading import get_ident
from typing import Any

from agentic_ref._api.events import Events
from agentic_ref._api.records import WorkflowRecord
from agentic_ref._extras.limits import LimitExceeded
from agentic_ref._llm.conversation import Conversation
from agentic_ref._llm.facade import LargeLanguageModel
from agentic_ref._planning.matching import by_class
from agentic_ref._planning.plan import Observer, Receiver
from agentic_ref._running.calling import Caller, DirectCaller, LoopCaller, NeedsEventLoop, run_now
from agentic_ref._running.closing import Gate
from agentic_ref._running.scopes import ApplicationScope, under_construction
from agentic_ref._running.workflow import Workflow


class Delivery:
    def __init__(
        self,
        receivers: Iterable[Receiver],
        llm: LargeLanguageModel,
        workflow: type[Workflow],
        deepest: int,
    ) -> None:
        self._candidates = by_class(receivers, lambda receiver, cls: receiver.event.may_match(cls))
        self._current, self._workflow, self._deepest = llm._current, workflow, deepest
        self.scope = ApplicationScope(llm, Events(self))
        self.gate = Gate()
        # A list for each that this code runs in. It empties at the end, as a context may be kept.
        self._observers: ContextVar[tuple[list[Observer], ...]] = ContextVar(
            "observers", default=()
        )

    def fire(self, event: object, sender: Conversation | None = None) -> list[WorkflowRecord]:
        receivers = self.receivers_of(event)
        for receiver in receivers:  # before anything runs, so that nothing is left half done
            if receiver.async_phase:
                raise NeedsEventLoop(receiver.async_phase)
            for bean in receiver.async_beans:
                if not self.scope.holds(bean):
                    raise NeedsEventLoop(str(bean.async_part))
        return run_now(self._in_turn(event, receivers, sender, DirectCaller, get_ident()))

    def afire(
        self, event: object, sender: Conversation | None = None
    ) -> Coroutine[Any, Any, list[WorkflowRecord]]:
        return self._in_turn(event, self.receivers_of(event), sender, LoopCaller, current_task())

    def receivers_of(self, event: object) -> list[Receiver]:
        receivers = []
        for candidate in self._candidates(event.__class__):
            if isinstance(event, candidate.event.classes):  # EVT-01, EVT-02
                receivers.append(candidate)
        return receivers

    def running_workflow(self, sender: Conversation | None = None) -> WorkflowRecord | None:
        """The one that this code runs in, else the one that the sender's `Events` belongs to."""
        current = self._current.get()
        return (current.record if current else None) or (sender.record if sender else None)

    def is_in_observer(self) -> bool:
        return any(self._observers.get())

    def outside_context(self) -> Context:
        """A copy of the caller's context variables that belongs to no workflow."""
        context = copy_context()
        context.run(self._current.set, None)
        context.run(self._observers.set, ())
        context.run(under_construction.set, ())
        return context

    async def _in_turn(
        self,
        event: object,
        receivers: list[Receiver],
        sender: Conversation | None,
        new_caller: type[Caller],
        owner: object,
    ) -> list[WorkflowRecord]:
        parent, records = self.running_workflow(sender), []
        ticket = self.gate.enter(owner, even_if_closed=parent is not None or self.is_in_observer())
        try:
            for receiver in receivers:  # EVT-03, EVT-07
                if record := await self.to_one(receiver, event, new_caller(), parent):
                    records.append(record)
        finally:
            self.gate.leave(ticket)
        return records

    def to_one(
        self, receiver: Receiver, event: object, caller: Caller, parent: WorkflowRecord | None
    ) -> Coroutine[Any, Any, WorkflowRecord | None]:
        if isinstance(receiver, Observer):
            return self._notify(receiver, event, caller)
        record = WorkflowRecord(receiver.name, parent)
        if record.depth > self._deepest:
            raise LimitExceeded("depth", self._deepest, receiver.phases[0].where)
        return self._workflow(receiver, event, self.scope, caller, record).run()

    async def _notify(self, observer: Observer, event: object, caller: Caller) -> None:
        nest = (*filter(None, self._observers.get()), [observer])
        if len(nest) > self._deepest:
            raise LimitExceeded("depth", self._deepest, observer.name)
        token = self._observers.set(nest)
        try:
            instance = await self.scope.instance_of(observer.bean, caller)
            await caller.call(observer.function, instance, event)  # EVT-05
        finally:
            nest[-1].clear()
            caller.close()
            self._observers.reset(token)

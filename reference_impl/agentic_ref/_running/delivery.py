"""Which agents and observers get an event (EVT)."""

from asyncio import current_task
from collections.abc import Coroutine, Iterable
from contextvars import Context, ContextVar, copy_context
from functools import partial
from threading import get_ident
from typing import Any

from agentic_ref._api.events import Events
from agentic_ref._coroutines import run_now
from agentic_ref._llm.facade import LargeLanguageModel
from agentic_ref._planning.matching import by_class
from agentic_ref._planning.plan import Observer, Receiver
from agentic_ref._running.calling import Caller, DirectCaller, LoopCaller, NeedsEventLoop
from agentic_ref._running.closing import Gate
from agentic_ref._running.context import Contexts, WorkflowContext
from agentic_ref._running.hooks import Hooks
from agentic_ref._running.scopes import ApplicationScope, under_construction
from agentic_ref._running.workflow import Workflow


class Delivery:
    def __init__(
        self, receivers: Iterable[Receiver], llm: LargeLanguageModel, hooks: Hooks
    ) -> None:
        self._candidates = by_class(receivers, lambda receiver, cls: receiver.event.may_match(cls))
        self.contexts = Contexts(hooks)
        self.scope = ApplicationScope(self.contexts, llm, partial(_Sender, self))
        self.gate = Gate()
        # A list for each that this code runs in. It empties at the end, as a context may be kept.
        self._observers: ContextVar[tuple[list[Observer], ...]] = ContextVar(
            "observers", default=()
        )

    def fire(self, event: object, sender: WorkflowContext) -> list[Any]:
        receivers = self.receivers_of(event)
        for receiver in receivers:  # before anything runs, so that nothing is left half done
            if receiver.async_phase:
                raise NeedsEventLoop(receiver.async_phase)
            for bean in receiver.async_beans:
                if not self.scope.holds(bean):
                    raise NeedsEventLoop(str(bean.async_part))
        return run_now(self._in_turn(event, receivers, sender, DirectCaller, get_ident()))

    def afire(self, event: object, sender: WorkflowContext) -> Coroutine[Any, Any, list[Any]]:
        """The same rules, with another caller (ASY-01)."""
        return self._in_turn(event, self.receivers_of(event), sender, LoopCaller, current_task())

    def receivers_of(self, event: object) -> list[Receiver]:
        receivers = []
        for candidate in self._candidates(event.__class__):
            if isinstance(event, candidate.event.classes):  # EVT-01, EVT-02
                receivers.append(candidate)
        return receivers

    def is_in_observer(self) -> bool:
        return any(self._observers.get())

    def outside_context(self) -> Context:
        """A copy of the caller's context variables that belongs to no workflow."""
        context = copy_context()
        context.run(self.contexts.current.set, self.contexts.outside)
        context.run(self._observers.set, ())
        context.run(under_construction.set, ())
        return context

    async def _in_turn(
        self,
        event: object,
        receivers: list[Receiver],
        sender: WorkflowContext,
        new_caller: type[Caller],
        owner: object,
    ) -> list[Any]:
        parent, results = self.contexts.of_event(sender), []
        ticket = self.gate.enter(owner, even_if_closed=parent.is_open or self.is_in_observer())
        try:
            for receiver in receivers:  # EVT-03, EVT-07
                if result := await self.to_one(receiver, event, new_caller(), parent):
                    results.append(result)
        finally:
            self.gate.leave(ticket)
        return results

    def to_one(
        self, receiver: Receiver, event: object, caller: Caller, parent: WorkflowContext
    ) -> Coroutine[Any, Any, Any]:
        if isinstance(receiver, Observer):
            return self._notify(receiver, event, caller)
        return Workflow(receiver, event, caller).run(self.scope, parent)

    async def _notify(self, observer: Observer, event: object, caller: Caller) -> None:
        nest = (*filter(None, self._observers.get()), [observer])
        self.contexts.hooks.observer_begins(observer, len(nest))
        token = self._observers.set(nest)
        try:
            instance = await self.scope.instance_of(observer.bean, caller)
            await caller.call(observer.function, instance, event)  # EVT-05
        finally:
            nest[-1].clear()
            caller.close()
            self._observers.reset(token)


class _Sender(Events):
    """It knows its workflow on any thread. An inner workflow ends before it returns (EVT-04)."""

    def __init__(self, delivery: Delivery, own: WorkflowContext) -> None:
        self._delivery, self._own = delivery, own

    def fire(self, event: object) -> list[Any]:
        return self._delivery.fire(event, self._own)

    async def afire(self, event: object) -> list[Any]:
        return await self._delivery.afire(event, self._own)

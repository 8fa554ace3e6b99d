"""Which agents and observers get an event (EVT)."""

from asyncio import current_task
from collections.abc import Callable, Coroutine, Iterable
from contextvars import Context, ContextVar, copy_context
from functools import cache, partial
from threading import get_ident
from typing import Any

from agentic_ref._api.events import Events
from agentic_ref._coroutines import run_now, unset
from agentic_ref._llm.facade import LargeLanguageModel
from agentic_ref._planning.matching import ClassIndex, by_class
from agentic_ref._planning.plan import Agent, Observer, Receiver
from agentic_ref._running.affinity import Affinity, what_lies_ahead
from agentic_ref._running.attempts import under_construction
from agentic_ref._running.calling import Caller, DirectCaller, NeedsEventLoop
from agentic_ref._running.context import Contexts, WorkflowContext
from agentic_ref._running.gate import Gate, Visit
from agentic_ref._running.hooks import Hooks
from agentic_ref._running.loop_calling import LoopCaller
from agentic_ref._running.scopes import ApplicationScope
from agentic_ref._running.workflow import Workflow

_DIRECT = DirectCaller()


class Delivery:
    def __init__(
        self, receivers: Iterable[Receiver], llm: LargeLanguageModel, hooks: Hooks
    ) -> None:
        index = ClassIndex(receivers, lambda receiver: receiver.event)
        self._candidates = by_class(index, lambda receiver, cls: receiver.event.may_match(cls))
        self.contexts = Contexts(hooks)
        self.scope = ApplicationScope(self.contexts, llm, partial(_Sender, self))
        self.gate = Gate()
        self._ahead = cache(what_lies_ahead)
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
        return run_now(self._in_turn(event, receivers, sender, direct_caller, get_ident()))

    def afire(self, event: object, sender: WorkflowContext) -> Coroutine[Any, Any, list[Any]]:
        """The same rules, with another caller (ASY-01)."""
        receivers = self.receivers_of(event)
        return self._in_turn(event, receivers, sender, self.loop_caller, current_task())

    def loop_caller(self, receiver: Receiver) -> Caller:
        return LoopCaller(Affinity(self._ahead(receiver)) if type(receiver) is Agent else None)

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
        caller_for: Callable[[Receiver], Caller],
        owner: object,
    ) -> list[Any]:
        parent, visit, results = self.contexts.of_event(sender), Visit(owner), []
        try:
            self.gate.enter(visit, even_if_closed=parent.is_open or self.is_in_observer())
            for receiver in receivers:  # EVT-03, EVT-07
                visit.name = receiver.name
                if result := await self.to_one(receiver, event, caller_for(receiver), parent):
                    results.append(result)
        finally:
            self.gate.leave(visit, None)
        return results

    def to_one(
        self, receiver: Receiver, event: object, caller: Caller, parent: WorkflowContext
    ) -> Coroutine[Any, Any, Any]:
        if isinstance(receiver, Observer):
            return self._notify(receiver, event, caller)
        return Workflow(receiver, event, caller).run(self.scope, parent)

    async def _notify(self, observer: Observer, event: object, caller: Caller) -> None:
        nest, token = (*filter(None, self._observers.get()), [observer]), None
        self.contexts.hooks.observer_begins(observer, len(nest))
        try:
            token = self._observers.set(nest)
            instance = await self.scope.instance_of(observer.bean, caller)
            await caller.call(observer.function, instance, event)  # EVT-05
        finally:
            nest[-1].clear()
            caller.close()
            unset(token)


def direct_caller(_: Receiver) -> Caller:
    return _DIRECT


class _Sender(Events):
    """It knows its workflow on any thread. An inner workflow ends before it returns (EVT-04)."""

    def __init__(self, delivery: Delivery, own: WorkflowContext) -> None:
        self._delivery, self._own = delivery, own

    def fire(self, event: object) -> list[Any]:
        return self._delivery.fire(event, self._own)

    async def afire(self, event: object) -> list[Any]:
        return await self._delivery.afire(event, self._own)

"""`deploy`, and the runtime that it returns."""

import asyncio
import inspect
from contextlib import closing
from typing import Self

from agentic_ref._calling import Caller, DirectCaller, LoopCaller, run_now
from agentic_ref._deployment import plan_receivers
from agentic_ref._errors import worded
from agentic_ref._events import Events
from agentic_ref._facade import LargeLanguageModel, Model
from agentic_ref._plan import Agent, Receiver
from agentic_ref._scopes import ApplicationScope
from agentic_ref._workflow import Workflow


def deploy(*components: object, model: Model | None = None) -> "Runtime":
    """Check agent classes, bean classes, ready instances and modules, and plan their workflows."""
    return Runtime(plan_receivers(components), model)


class Runtime:
    """Deployed components, ready for events from any thread or task."""

    def __init__(self, receivers: tuple[Receiver, ...], model: Model | None) -> None:
        self.agents = tuple(receiver for receiver in receivers if isinstance(receiver, Agent))
        self.llm = LargeLanguageModel(model)
        self._events = Events(receivers, self._deliver)
        self._scope = ApplicationScope(self.llm, self._events)

    def fire(self, event: object) -> None:
        """Run a workflow of each matching agent to its end. An unhandled exception comes out."""
        self._events.fire(event)

    async def afire(self, event: object) -> None:
        """Like `fire`, with `async def` phases awaited and plain ones run off the event loop."""
        await self._events.afire(event)

    async def _deliver(self, receiver: Receiver, event: object, caller: Caller) -> None:
        if isinstance(receiver, Agent):
            await Workflow(receiver, event, self._scope, caller).run()
        else:
            with closing(caller):
                instance = await self._scope.instance_of(receiver.bean, caller)
                await caller.call(receiver.function, instance, event)  # EVT-05

    def close(self) -> None:
        """Destroy the application-scoped instances. Inside an event loop, prefer `aclose`."""
        callbacks = (callback for bean in self._scope.beans for callback in bean.pre_destroy)
        if any(inspect.iscoroutinefunction(inspect.unwrap(callback)) for callback in callbacks):
            if asyncio._get_running_loop():
                problem, remedy = "a pre_destroy is async", "Use `await runtime.aclose()` here"
                raise RuntimeError(worded("close", problem, "SCO-09", remedy))
            asyncio.run(self.aclose())
        else:
            run_now(self._close(DirectCaller()))

    async def aclose(self) -> None:
        """Like `close`, with `async def` callbacks awaited on the running loop."""
        await self._close(LoopCaller())

    async def _close(self, caller: Caller) -> None:
        self._events._closed = True
        with closing(caller):
            await self._scope.destroy(caller)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

"""`deploy`, and the runtime that it returns."""

import asyncio
import inspect
import logging
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from typing import Self

from agentic_ref._api.errors import worded
from agentic_ref._api.records import WorkflowRecord
from agentic_ref._coroutines import run_now, running_loop
from agentic_ref._extras.arguments import check_arguments
from agentic_ref._extras.attaching import Extras
from agentic_ref._extras.background import Background
from agentic_ref._extras.limits import Budgeting, Limits
from agentic_ref._extras.watching import Listener, Watcher
from agentic_ref._llm.facade import LargeLanguageModel, Model
from agentic_ref._planning.deployment import plan_receivers
from agentic_ref._planning.plan import Agent, Receiver
from agentic_ref._running.calling import Caller, DirectCaller, LoopCaller
from agentic_ref._running.delivery import Delivery
from agentic_ref._running.hooks import Hooks

_DEFAULT_LIMITS = Limits()
_WOULD_BLOCK = worded(
    "close",
    "it would block the event loop, which an `afire` or a pre_destroy needs",
    "SCO-09",
    "Use `await runtime.aclose()` or `async with` here",
)
_log = logging.getLogger("agentic_ref")


def deploy(
    *components: object,
    model: Model | None = None,
    limits: Limits = _DEFAULT_LIMITS,
    on_record: Callable[[WorkflowRecord], object] | None = None,
    tracing: Watcher | None = None,
    record_prompts: bool = False,
) -> "Runtime":
    """Check agents, beans, providers and modules, and plan their workflows.

    `on_record` gets the record of every workflow as it ends, nested and failed ones too.
    `tracing` takes an `agentic_ref.otel.Tracing`.
    """
    check_arguments(components, model, limits, on_record, tracing)
    watchers = (
        Listener(on_record) if on_record is not None else None,
        Budgeting(limits) if limits.has_budget else None,
        tracing,
    )
    extras = Extras(limits.depth, tuple(filter(None, watchers)), record_prompts)
    return Runtime(plan_receivers(components), model, limits, extras)


class Runtime:
    """Deployed components, ready for events from any thread or task. `deploy` makes it."""

    def __init__(
        self, receivers: tuple[Receiver, ...], model: Model | None, limits: Limits, hooks: Hooks
    ) -> None:
        self.agents = tuple(receiver for receiver in receivers if isinstance(receiver, Agent))
        self._delivery = Delivery(receivers, LargeLanguageModel(model), hooks)
        self._outside, self.llm = self._delivery.contexts.outside, self._delivery.scope.llm
        self._gate, self._scope = self._delivery.gate, self._delivery.scope
        self._background = Background(self._delivery, limits)
        self._in_teardown = ContextVar("in teardown", default=False)

    def fire(self, event: object) -> list[WorkflowRecord]:
        """Run a workflow of each matching agent to its end. An unhandled exception comes out."""
        return self._delivery.fire(event, self._outside)

    async def afire(self, event: object) -> list[WorkflowRecord]:
        """Like `fire`, with `async def` phases awaited and plain ones run off the event loop."""
        return await self._delivery.afire(event, self._outside)

    def submit(self, event: object) -> Future[list[WorkflowRecord]]:
        """Like `fire`, on the agents' own threads. Raises `QueueFull` if one has no room."""
        return self._background.submit(event)

    def close(self) -> None:
        """Wait for what is running, then destroy the application-scoped instances."""
        if self._in_teardown.get():
            return
        if self._would_block_the_loop():
            raise RuntimeError(_WOULD_BLOCK)
        self._shut(self._delivery.is_in_observer() or self._background.owns_this_thread())
        self._gate.wait_for_turn()
        if self._needs_loop_to_close():
            asyncio.run(self._destroy(LoopCaller()))
        else:
            run_now(self._destroy(DirectCaller()))

    async def aclose(self) -> None:
        """Like `close`, without blocking the event loop."""
        if not self._in_teardown.get():
            self._shut(self._background.owns_this_thread())
            await self._gate.await_turn()
            await self._destroy(LoopCaller())

    def _would_block_the_loop(self) -> bool:
        loop = running_loop()
        return loop is not None and (self._needs_loop_to_close() or self._gate.has_tasks_on(loop))

    def _needs_loop_to_close(self) -> bool:
        callbacks = (inspect.unwrap(callback) for callback, *_ in self._scope.teardown)
        return any(map(inspect.iscoroutinefunction, callbacks))

    def _shut(self, is_inside: bool) -> None:
        self._gate.shut(is_inside or self._delivery.contexts.current.get().is_open)

    async def _destroy(self, caller: Caller) -> None:
        token = self._in_teardown.set(True)
        try:
            self._background.join()
            await self._scope.destroy(caller)
        finally:
            self._gate.end_turn()
            self._in_teardown.reset(token)
            caller.close()
            self._background.stop_loop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error is not None and self._would_block_the_loop():
            _log.error(_WOULD_BLOCK)  # and the block's own exception comes out
        else:
            self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

"""`deploy`, and the runtime that it returns."""

import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Self

from agentic_ref._api.errors import DeploymentWarning
from agentic_ref._api.records import WorkflowRecord
from agentic_ref._api.window import Window
from agentic_ref._extras.arguments import check_arguments, check_pools
from agentic_ref._extras.attaching import Extras
from agentic_ref._extras.background import Background
from agentic_ref._extras.budgets import Budgeting
from agentic_ref._extras.closing import Closer
from agentic_ref._extras.limits import Limits, Pool
from agentic_ref._extras.mistakes import likely_mistakes
from agentic_ref._extras.watching import Listener, Watcher
from agentic_ref._llm.facade import LargeLanguageModel
from agentic_ref._llm.protocols import Model
from agentic_ref._planning.deployment import plan_receivers
from agentic_ref._planning.plan import Agent, Receiver
from agentic_ref._running.delivery import Delivery
from agentic_ref._running.hooks import Hooks

_DEFAULT_LIMITS = Limits()


def deploy(
    *components: object,
    model: Model | None = None,
    system: str | None = None,
    history: Window | bool = True,
    limits: Limits = _DEFAULT_LIMITS,
    pools: Mapping[type, Pool] | None = None,
    on_record: Callable[[WorkflowRecord], object] | None = None,
    tracing: Watcher | None = None,
    metrics: Watcher | None = None,
    record_prompts: bool = False,
    record_values: bool = False,
) -> "Runtime":
    """Check agents, beans, providers and modules, and plan their workflows.

    `system` is the system prompt of every query, and `history` how much of a workflow's it sends.
    `pools` sets the workers and the queue of single agents.
    `on_record` gets the record of every workflow as it ends, nested and failed ones too.
    `tracing` and `metrics` take a `Tracing` and a `Metrics` of `agentic_ref.otel`.
    """
    check_arguments(components, model, limits, on_record, tracing=tracing, metrics=metrics)
    llm = LargeLanguageModel(model, system=system, history=history)
    watchers = (
        Listener(on_record) if on_record is not None else None,
        Budgeting(limits) if limits.has_budget else None,
        tracing,
        metrics,
    )
    extras = Extras(limits.depth, tuple(filter(None, watchers)), record_prompts, record_values)
    doubts: list[str] = []
    receivers = plan_receivers(components, on_doubt=doubts.append)
    check_pools(pools, receivers)
    for text in (*doubts, *likely_mistakes(receivers)):
        warnings.warn(text, DeploymentWarning, stacklevel=2)
    return Runtime(receivers, llm, extras, limits, pools or {})


class Runtime:
    """Deployed components, ready for events from any thread or task. `deploy` makes it."""

    def __init__(
        self,
        receivers: tuple[Receiver, ...],
        llm: LargeLanguageModel,
        hooks: Hooks,
        limits: Limits,
        pools: Mapping[type, Pool],
    ) -> None:
        self.agents = tuple(receiver for receiver in receivers if isinstance(receiver, Agent))
        self._delivery = Delivery(receivers, llm, hooks)
        self._outside, self.llm = self._delivery.contexts.outside, self._delivery.scope.llm
        self._background = Background(self._delivery, limits, pools)
        self._closer = Closer(self._delivery, self._background)

    def fire(self, event: object) -> list[WorkflowRecord]:
        """Run a workflow of each matching agent to its end. An unhandled exception comes out."""
        return self._delivery.fire(event, self._outside)

    async def afire(self, event: object) -> list[WorkflowRecord]:
        """Like `fire`, with `async def` phases awaited and plain ones run off the event loop."""
        return await self._delivery.afire(event, self._outside)

    def submit(self, event: object) -> Future[list[WorkflowRecord]]:
        """Like `fire`, on the agents' own threads. Raises `QueueFull` if one has no room."""
        return self._background.submit(event)

    def close(self, timeout: float | None = None) -> None:
        """Wait for what is running, then destroy the application-scoped instances.

        After `timeout` seconds it raises `CloseTimeout`, which hands back the queued events.
        """
        self._closer.close(timeout)

    async def aclose(self, timeout: float | None = None) -> None:
        """Like `close`, without blocking the event loop."""
        await self._closer.aclose(timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._closer.leave_block(error)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._closer.aleave_block()

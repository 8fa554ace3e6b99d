"""`Events`, through which a component fires an event (EVT-04)."""

from typing import TYPE_CHECKING

from agentic_ref._api.records import WorkflowRecord
from agentic_ref._llm.conversation import Conversation

if TYPE_CHECKING:
    from agentic_ref._running.delivery import Delivery


class Events:
    """Fires events. A phase or constructor gets it by asking for this class."""

    def __init__(self, delivery: "Delivery", own: Conversation | None = None) -> None:
        self._delivery, self._own = delivery, own

    def _bound_to(self, conversation: Conversation) -> "Events":
        """One that knows its workflow on any thread."""
        return Events(self._delivery, conversation)

    def fire(self, event: object) -> list[WorkflowRecord]:
        """Run a workflow of each matching agent to its end. An unhandled exception comes out."""
        return self._delivery.fire(event, self._own)

    async def afire(self, event: object) -> list[WorkflowRecord]:
        """Like `fire`, with `async def` phases awaited and plain ones run off the event loop."""
        return await self._delivery.afire(event, self._own)

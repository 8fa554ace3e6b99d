"""`Events`, through which a component fires an event."""

from agentic_ref._api.records import WorkflowRecord


class Events:
    """Fires events. A phase or constructor gets it by asking for this class."""

    def fire(self, event: object) -> list[WorkflowRecord]:
        """Run a workflow of each matching agent to its end. An unhandled exception comes out."""
        raise NotImplementedError("only a runtime can make an Events")

    async def afire(self, event: object) -> list[WorkflowRecord]:
        """Like `fire`, with `async def` phases awaited and plain ones run off the event loop."""
        raise NotImplementedError("only a runtime can make an Events")

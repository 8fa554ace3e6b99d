"""Which workflow the running code belongs to."""

from asyncio import CancelledError
from contextvars import ContextVar

from agentic_ref._llm.conversation import Call, Conversation, Request
from agentic_ref._running.calling import Caller
from agentic_ref._running.hooks import Hooks, Watch


class WorkflowContext(Conversation):
    """All that a facade, an `Events` or a context variable knows of a workflow."""

    __slots__ = ("_hooks", "callers", "watch")

    def __init__(
        self, hooks: Hooks, watch: Watch | None = None, callers: tuple[Caller, ...] = ()
    ) -> None:
        Conversation.__init__(self)
        self.is_open = watch is not None
        self._hooks, self.watch = hooks, watch
        self.callers = callers
        """Its own, and those of the workflows that it is nested in."""

    def require_wanted(self) -> None:
        for caller in self.callers:
            if caller.is_cancelled:
                raise CancelledError  # plain code can't be stopped, but its requests can

    def call(self, request: Request) -> Call:
        self.require_wanted()
        return self._hooks.call(self.watch, request)

    def end(self) -> None:
        Conversation.end(self)
        self.watch, self.callers = None, ()  # SCO-10


class Contexts:
    """Each runtime has its own, so that two never share a history (SCO-11)."""

    def __init__(self, hooks: Hooks) -> None:
        self.hooks = hooks
        self.outside = WorkflowContext(hooks)  # CONV-05
        self.current = ContextVar("workflow", default=self.outside)  # CONV-03, ASY-03

    def of_query(self, own: WorkflowContext) -> WorkflowContext:
        """A facade keeps its own workflow on any thread (CONV-04), until that ends (CONV-06)."""
        return own if own.is_open else self.current.get()

    def of_event(self, own: WorkflowContext) -> WorkflowContext:
        """The one that this code runs in, else the one that the sender's `Events` belongs to."""
        current = self.current.get()
        return current if current.is_open else own

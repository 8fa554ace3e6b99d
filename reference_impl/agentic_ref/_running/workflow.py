"""One run of one agent for one event."""

from collections.abc import Sequence
from typing import Any

from agentic_ref._coroutines import carried, uncarried, unset
from agentic_ref._planning.plan import Agent, Phase
from agentic_ref._running.calling import Caller
from agentic_ref._running.context import WorkflowContext
from agentic_ref._running.decisions import keep
from agentic_ref._running.handlers import goes_on_after, handler_for
from agentic_ref._running.resolution import resolve
from agentic_ref._running.scopes import ApplicationScope, WorkflowScope
from agentic_ref._running.state import State


class Workflow:
    __slots__ = ("_agent", "_caller", "_scope", "_state", "_stopped_by", "_watch")

    def __init__(self, agent: Agent, event: object, caller: Caller) -> None:
        self._agent, self._caller = agent, caller
        self._state = State(event, agent)  # its own, on any thread (SCO-04, SCO-05)
        self._stopped_by: Phase | None = None

    async def _perform(self) -> None:
        """The phases, one at a time (FLOW-06)."""
        state, scope, caller, watch = self._state, self._scope, self._caller, self._watch
        for phase in watch.steps(self._agent, state):
            watch.phase_begins(phase)
            arguments: Sequence[object] = ()
            in_body = False
            try:
                arguments = await resolve(phase.parameters, state, scope)
                in_body = True
                returned = await caller.call_phase(phase, arguments)
                in_body = False
                proceeds = keep(phase, returned, state)
            except BaseException as error:
                await self._recover(phase, arguments, uncarried(error))
                proceeds = goes_on_after(phase, uncarried(error), in_body)
            else:
                watch.phase_returns(phase, arguments, returned)
            if not proceeds:
                self._stopped_by = phase
                break  # DEC-09

    async def _recover(self, phase: Phase, arguments: Sequence[object], error: Any) -> None:
        """Each failure is dispatched afresh (EXC-09), the engine's own too (EXC-10, VAL-04)."""
        handler = handler_for(error, self._agent.handler_tests)
        with self._watch.phase_fails(phase, arguments, error, handler):
            if handler is None:
                raise carried(error)  # EXC-07
            await self._handle(handler, error)

    async def _handle(self, handler: Phase, error: Exception) -> None:
        """What fails here goes to no handler (EXC-05, EXC-06), and no result is kept (EXC-13)."""
        self._watch.phase_begins(handler)
        first, *others = handler.parameters
        arguments: list[object] = []
        try:
            if first.validate is not None:
                first.validate(error)
            arguments = await resolve(others, self._state, self._scope)  # EXC-08
            arguments.insert(1, error)  # RES-06
            returned = await self._caller.call_phase(handler, arguments)
        except BaseException as raised:
            with self._watch.phase_fails(handler, arguments, uncarried(raised), None):
                raise
        self._watch.phase_returns(handler, arguments, returned)

    async def _perform_and_destroy(self) -> None:
        scope, caller = self._scope, self._caller
        try:
            self._state.instance = await scope.instance_of(self._agent.bean)
            await self._perform()
            if scope.lives:
                await scope.destroy(caller)
        except BaseException as failure:
            try:
                await scope.destroy(caller, uncarried(failure))  # SCO-08, SCO-13, ASY-04
            finally:
                if scope.lives:  # an interrupt has broken that off
                    await scope.destroy(caller, uncarried(failure))
            raise

    async def run(self, application: ApplicationScope, parent: WorkflowContext) -> Any:
        """The phases, with a scope and a history that begin and end with them."""
        contexts, caller, token = application.contexts, self._caller, None
        watch = self._watch = contexts.hooks.workflow_begins(self._agent, parent.watch)
        context = WorkflowContext(contexts.hooks, watch, (*parent.callers, caller))  # CONV-02
        self._scope = WorkflowScope(application, context, caller)
        try:
            try:
                token = contexts.current.set(context)
                await self._perform_and_destroy()
            finally:
                context.is_open = False  # before any call, since an interrupt lands in a call
                unset(token)
                context.end()
                caller.close()
        except BaseException as failure:
            watch.ends(uncarried(failure), self._stopped_by)
            raise
        return watch.ends(None, self._stopped_by)

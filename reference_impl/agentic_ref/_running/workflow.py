"""One run of one agent for one event."""

from collections.abc import Sequence
from time import perf_counter
from types import CoroutineType

from agentic_ref._api.records import WorkflowRecord
from agentic_ref._llm.conversation import Conversation
from agentic_ref._planning.plan import Agent, Phase
from agentic_ref._running.calling import Caller, carried, uncarried
from agentic_ref._running.decisions import decide
from agentic_ref._running.handlers import goes_on_after, handler_for
from agentic_ref._running.resolution import SELF, remember, resolve, state_with
from agentic_ref._running.scopes import ApplicationScope, WorkflowScope


class Workflow:
    __slots__ = ("_agent", "_caller", "_event", "_record", "_scope", "_state")

    def __init__(
        self,
        agent: Agent,
        event: object,
        application: ApplicationScope,
        caller: Caller,
        record: WorkflowRecord,
    ) -> None:
        self._agent, self._event, self._caller, self._record = agent, event, caller, record
        self._state = state_with(event, agent)  # SCO-04
        self._scope = WorkflowScope(application, Conversation(record))  # CONV-02

    async def run(self) -> WorkflowRecord:
        scope, caller, record = self._scope, self._caller, self._record
        current = scope.application.llm._current
        token = current.set(scope.conversation)
        try:
            try:
                bean = self._agent.bean
                instance = bean.make() if bean.is_bare else await scope.instance_of(bean, caller)
                self._state[SELF] = instance
                await self._perform(self._agent.phases)
            except BaseException as failure:
                await scope.destroy(caller, uncarried(failure))
                raise
            if scope.teardown:
                await scope.destroy(caller)
            record._end()
        except BaseException as failure:
            record._end(uncarried(failure))
            raise
        finally:
            scope.conversation.end()
            caller.close()
            current.reset(token)
        return record

    async def _perform(self, phases: Sequence[Phase]) -> None:
        """Run phases in turn (FLOW-06), until one stops the workflow (DEC-09)."""
        state, caller, ended = self._state, self._caller, perf_counter()
        for phase in phases:
            if phase.when and phase.when not in state:
                continue
            started, in_body = ended, False
            try:
                try:
                    arguments = phase.shortcut(state) if phase.shortcut else None
                except KeyError:
                    arguments = None
                if arguments is None:
                    arguments = await resolve(phase.parameters, state, self._scope, caller)
                in_body = True
                if caller.is_direct or phase.is_async:  # saves a coroutine for each phase
                    returned = phase.function(*arguments)
                else:
                    returned = caller.call(phase.function, *arguments)
                while type(returned) is CoroutineType:
                    returned = await caller.awaitable(returned)
                in_body = False
                proceeds = True  # DEC-10
                if phase.kind == "decision":
                    proceeds, returned = decide(phase, returned)
            except BaseException as raised:
                proceeds = await self._recover(phase, raised, started, in_body)
                ended = perf_counter()
            else:
                if returned is not None:
                    remember(state, phase, returned, self._event)
                ended = perf_counter()
                self._record._phases.append((phase.name, phase.kind, ended - started))
            if not proceeds:
                self._record.stopped_by = phase.name
                break

    async def _recover(
        self, phase: Phase, raised: BaseException, started: float, in_body: bool
    ) -> bool:
        """Give a failure to its handler, and say whether the workflow goes on."""
        error = uncarried(raised)
        handler = handler_for(error, self._agent.handlers)
        self._note(phase, started, error, handler.name if handler else None)
        if handler is None:
            raise carried(raised)  # EXC-07, EXC-11
        await self._handle(handler, error)
        return goes_on_after(phase, error, in_body)

    async def _handle(self, handler: Phase, error: Exception) -> None:
        """What fails here goes to no handler (EXC-05, EXC-06), and no result counts (EXC-13)."""
        started, (first, *others) = perf_counter(), handler.parameters
        try:
            if first.validate is not None:
                first.validate(error)
            instance, *arguments = await resolve(others, self._state, self._scope, self._caller)
            await self._caller.call(handler.function, instance, error, *arguments)  # RES-06
        except BaseException as raised:
            self._note(handler, started, uncarried(raised))
            raise
        self._note(handler, started)

    def _note(self, phase: Phase, started: float, *failure: object) -> None:
        self._record._phases.append((phase.name, phase.kind, perf_counter() - started, *failure))

"""One run of one agent for one event."""

from time import perf_counter

from agentic_ref._calling import Caller, uncarried
from agentic_ref._conversation import Conversation
from agentic_ref._decisions import decide, product_of
from agentic_ref._extras.records import WorkflowRecord
from agentic_ref._handlers import goes_on_after, handler_for
from agentic_ref._plan import Agent, Phase
from agentic_ref._resolution import State, holds, remember, resolve
from agentic_ref._scopes import ApplicationScope, WorkflowScope


class Workflow:
    __slots__ = ("_agent", "_caller", "_event", "_instance", "_record", "_scope", "_state")

    def __init__(
        self,
        agent: Agent,
        event: object,
        application: ApplicationScope,
        caller: Caller,
        record: WorkflowRecord,
    ) -> None:
        self._agent, self._event, self._caller, self._record = agent, event, caller, record
        self._state: State = {}  # SCO-04
        self._scope = WorkflowScope(application, Conversation(record))  # CONV-02

    async def run(self) -> WorkflowRecord:
        scope, caller, record = self._scope, self._caller, self._record
        current = scope.application.llm._current
        token = current.set(scope.conversation)
        try:
            try:
                self._instance = await scope.instance_of(self._agent.bean, caller)
                for phase in self._agent.phases:
                    if phase.when and not holds(phase.when, self._event, self._state):
                        continue
                    if not await self._perform(phase):
                        record.stopped_by = phase.name
                        break  # DEC-09
            except BaseException as failure:
                await scope.destroy(caller, uncarried(failure))
                raise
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

    async def _perform(self, phase: Phase) -> bool:
        """Run one phase, and say whether the workflow goes on."""
        started, in_body = perf_counter(), False
        try:
            arguments = await resolve(
                phase.parameters, self._event, self._state, self._scope, self._caller
            )
            in_body = True
            returned = await self._caller.call(phase.function, self._instance, *arguments)
            in_body = False
            if phase.kind == "decision":
                proceeds, product = decide(phase, returned)
            else:
                proceeds, product = True, product_of(returned)
        except BaseException as raised:
            error = uncarried(raised)
            handler = handler_for(error, self._agent.handlers)
            self._note(phase, started, error, handler.name if handler else None)
            if handler is None:
                raise  # EXC-07, EXC-11
            await self._handle(handler, error)
            return goes_on_after(phase, error, in_body)
        if product is not None:
            remember(self._state, phase, product)
        self._record._phases.append((phase.name, phase.kind, perf_counter() - started))
        return proceeds

    async def _handle(self, handler: Phase, error: Exception) -> None:
        """What fails here goes to no handler (EXC-05, EXC-06), and no result counts (EXC-13)."""
        started, (first, *others) = perf_counter(), handler.parameters
        try:
            if first.validate is not None:
                first.validate(error)
            arguments = await resolve(others, self._event, self._state, self._scope, self._caller)
            await self._caller.call(handler.function, self._instance, error, *arguments)  # RES-06
        except BaseException as raised:
            self._note(handler, started, uncarried(raised))
            raise
        self._note(handler, started)

    def _note(self, phase: Phase, started: float, *failure: object) -> None:
        self._record._phases.append((phase.name, phase.kind, perf_counter() - started, *failure))

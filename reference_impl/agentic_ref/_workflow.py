"""One run of one agent for one event."""

from agentic_ref._calling import Caller, uncarried
from agentic_ref._conversation import Conversation
from agentic_ref._decisions import decide, product_of
from agentic_ref._handlers import goes_on_after, handler_for
from agentic_ref._plan import Agent, Phase
from agentic_ref._resolution import State, remember, resolve
from agentic_ref._scopes import ApplicationScope, WorkflowScope


class Workflow:
    __slots__ = ("_agent", "_caller", "_conversation", "_event", "_instance", "_scope", "_state")

    def __init__(
        self, agent: Agent, event: object, application: ApplicationScope, caller: Caller
    ) -> None:
        self._agent, self._event, self._caller = agent, event, caller
        self._state: State = {}  # SCO-04
        self._conversation = Conversation()  # CONV-02
        self._scope = WorkflowScope(application.llm._bound_to(self._conversation), application)

    async def run(self) -> None:
        current = self._scope.llm._current
        token = current.set(self._conversation)
        try:
            try:
                self._instance = await self._scope.instance_of(self._agent.bean, self._caller)
                for phase in self._agent.phases:
                    if not await self._perform(phase):
                        break  # DEC-09
            except BaseException as failure:
                await self._scope.destroy(self._caller, failure)
                raise
            await self._scope.destroy(self._caller)
        finally:
            self._conversation.end()
            self._caller.close()
            current.reset(token)

    async def _perform(self, phase: Phase) -> bool:
        """Run one phase, and say whether the workflow goes on."""
        in_body = False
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
        except Exception as raised:  # and nothing wider (EXC-11)
            error = uncarried(raised)
            handler = handler_for(error, self._agent.handlers)
            if handler is None:
                raise  # EXC-07
            await self._handle(handler, error)
            return goes_on_after(phase, error, in_body)
        if product is not None:
            remember(self._state, phase, product)
        return proceeds

    async def _handle(self, handler: Phase, error: Exception) -> None:
        """What fails here goes to no handler (EXC-05, EXC-06), and no result counts (EXC-13)."""
        first, *others = handler.parameters
        if first.validate is not None:
            first.validate(error)
        arguments = await resolve(others, self._event, self._state, self._scope, self._caller)
        await self._caller.call(handler.function, self._instance, error, *arguments)  # RES-06

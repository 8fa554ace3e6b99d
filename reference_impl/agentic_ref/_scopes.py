"""Creating, sharing and destroying instances (SCO)."""

import logging
from concurrent.futures import Future
from contextvars import ContextVar
from functools import partial

from agentic_ref._calling import Caller
from agentic_ref._errors import ResolutionException, worded
from agentic_ref._events import Events
from agentic_ref._facade import LargeLanguageModel
from agentic_ref._plan import Bean, Builtin, Default, Ready, Supply, Unresolvable

_log = logging.getLogger("agentic_ref")
_under_construction: ContextVar[tuple[Future[None], ...]] = ContextVar("creating", default=())


class Scope:
    """Instances that end together."""

    __slots__ = ("_instances", "events", "llm")

    def __init__(self, llm: LargeLanguageModel, events: Events) -> None:
        self.llm, self.events = llm, events
        self._instances: dict[Bean, object] = {}

    async def instance_of(self, bean: Bean, caller: Caller) -> object:
        raise NotImplementedError

    async def supply(self, supply: Supply, caller: Caller) -> object:
        match supply:
            case Bean():
                return await self.instance_of(supply, caller)
            case Builtin.FACADE:
                return self.llm
            case Builtin.EVENTS:
                return self.events
            case Ready(value) | Default(value):
                return value
            case Unresolvable(message):
                raise ResolutionException(message)

    async def _create(self, bean: Bean, caller: Caller) -> object:
        if bean.has_constructor:  # SCO-06
            positional = [await self.supply(supply, caller) for supply in bean.positional]
            keywords = {name: await self.supply(it, caller) for name, it in bean.keywords.items()}
            instance = await caller.call(partial(bean.cls, *positional, **keywords))
        else:
            instance = bean.cls()
        for callback in bean.post_construct:  # SCO-07
            await caller.call(callback, instance)
        self._instances[bean] = instance
        return instance

    async def destroy(self, caller: Caller, failure: BaseException | None = None) -> None:
        """Run every `pre_destroy`, the newest instance first (SCO-08, SCO-09, SCO-12).

        The first to fail is raised at the end, unless the workflow has a `failure` of its own.
        """
        first_error: BaseException | None = None
        while self._instances:
            bean, instance = self._instances.popitem()
            for callback in bean.pre_destroy:
                try:
                    await caller.call(callback, instance)
                except BaseException as error:
                    if (failure is None and first_error is None) or not isinstance(
                        error, Exception
                    ):
                        first_error = error
                    else:
                        _log.exception("destroying a %s failed", bean.cls.__name__)
        if first_error is not None:
            raise first_error


class ApplicationScope(Scope):
    """One instance of a class for the runtime, made on first use (SCO-02)."""

    __slots__ = ("_attempts",)

    def __init__(self, llm: LargeLanguageModel, events: Events) -> None:
        super().__init__(llm, events)
        self._attempts: dict[Bean, Future[None]] = {}

    @property
    def beans(self) -> list[Bean]:
        return list(self._instances)

    async def instance_of(self, bean: Bean, caller: Caller) -> object:
        # A future in place of a lock, because threads and tasks must both be able to wait on it.
        while bean not in self._instances:
            mine: Future[None] = Future()
            attempt = self._attempts.setdefault(bean, mine)
            if attempt is mine:
                await self._attempt(bean, caller, mine)
            elif attempt in _under_construction.get():
                problem = "its own creation fired an event that needs it"
                remedy = "Fire that event from a phase"
                raise ResolutionException(worded(bean.cls.__name__, problem, "SCO-07", remedy))
            else:
                await caller.wait_for(attempt)
        return self._instances[bean]

    async def _attempt(self, bean: Bean, caller: Caller, attempt: Future[None]) -> None:
        token = _under_construction.set((*_under_construction.get(), attempt))
        try:
            if bean not in self._instances:  # another attempt may have ended a moment ago
                await self._create(bean, caller)
        finally:
            del self._attempts[bean]  # after a failure, the next to ask tries again
            attempt.set_result(None)
            _under_construction.reset(token)


class WorkflowScope(Scope):
    """One instance of a class for all that ask in a workflow (SCO-01, SCO-03)."""

    __slots__ = ("_application",)

    def __init__(self, llm: LargeLanguageModel, application: ApplicationScope) -> None:
        super().__init__(llm, application.events)
        self._application = application

    async def instance_of(self, bean: Bean, caller: Caller) -> object:
        if bean.is_application_scoped:
            return await self._application.instance_of(bean, caller)
        if bean in self._instances:
            return self._instances[bean]
        return await self._create(bean, caller)

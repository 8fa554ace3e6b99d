"""Creating, sharing and destroying instances (SCO)."""

import logging
from abc import ABC, abstractmethod
from concurrent.futures import Future
from contextvars import ContextVar
from functools import partial

from agentic_ref._calling import Caller
from agentic_ref._conversation import Conversation
from agentic_ref._errors import ResolutionException, worded
from agentic_ref._events import Events
from agentic_ref._extras.providers import opening_and_closing
from agentic_ref._facade import LargeLanguageModel
from agentic_ref._plan import Bean, Builtin, Default, Function, Ready, Supply, Unresolvable

_log = logging.getLogger("agentic_ref")
_under_construction: ContextVar[tuple[Future[None], ...]] = ContextVar("creating", default=())


_THE_FAILURE = object()


class Scope(ABC):
    """Instances that end together."""

    __slots__ = ("_instances", "teardown")

    _instances: dict[Bean, object]
    teardown: list[tuple[Function, object, Bean]]
    """What to call at the end and with what, the last first (SCO-12)."""

    @abstractmethod
    async def instance_of(self, bean: Bean, caller: Caller) -> object: ...

    @abstractmethod
    def _builtin(self, builtin: Builtin) -> object: ...

    async def supply(self, supply: Supply, caller: Caller) -> object:
        match supply:
            case Bean():
                return await self.instance_of(supply, caller)
            case Builtin():
                return self._builtin(supply)
            case Ready(value) | Default(value):
                return value
            case Unresolvable(message):
                raise ResolutionException(message)

    async def _create(self, bean: Bean, caller: Caller) -> object:
        if bean.runs_code:  # SCO-06
            positional = [await self.supply(supply, caller) for supply in bean.positional]
            keywords = {name: await self.supply(it, caller) for name, it in bean.keywords.items()}
            instance = await caller.call(partial(bean.make, *positional, **keywords))
        else:
            instance = bean.make()
        if bean.is_resource:
            opening, closing = opening_and_closing(instance)
            instance = await caller.call(opening)
            self.teardown.append((closing, _THE_FAILURE, bean))
        for callback in bean.post_construct:  # SCO-07
            await caller.call(callback, instance)
        for callback in bean.pre_destroy[::-1]:
            self.teardown.append((callback, instance, bean))
        self._instances[bean] = instance
        return instance

    async def destroy(self, caller: Caller, failure: BaseException | None = None) -> None:
        """Run every `pre_destroy`, and end every generator (SCO-08, SCO-09, SCO-12).

        The first to fail is raised at the end, unless the workflow has a `failure` of its own.
        """
        first_error: BaseException | None = None
        while self.teardown:
            callback, argument, bean = self.teardown.pop()
            if argument is _THE_FAILURE:
                argument = self._failure_to_show(failure, first_error)
            try:
                await caller.call(callback, argument)
            except BaseException as error:
                if (failure is None and first_error is None) or not isinstance(error, Exception):
                    first_error = error
                else:
                    _log.exception("destroying a %s failed", bean.make.__name__)
        self._instances.clear()
        if first_error is not None:
            raise first_error

    def _failure_to_show(
        self, failure: BaseException | None, teardown_error: BaseException | None
    ) -> BaseException | None:
        return failure


class ApplicationScope(Scope):
    """One instance of a class for the runtime, made on first use (SCO-02)."""

    __slots__ = ("_attempts", "events", "llm")

    def __init__(self, llm: LargeLanguageModel, events: Events) -> None:
        self._instances, self.teardown = {}, []
        self.llm, self.events = llm, events
        self._attempts: dict[Bean, Future[None]] = {}

    def _builtin(self, builtin: Builtin) -> LargeLanguageModel | Events:
        return self.llm if builtin is Builtin.FACADE else self.events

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
                raise ResolutionException(worded(bean.make.__name__, problem, "SCO-07", remedy))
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

    __slots__ = ("_builtins", "application", "conversation")

    def __init__(self, application: ApplicationScope, conversation: Conversation) -> None:
        self._instances, self.teardown = {}, []
        self.application, self.conversation = application, conversation
        self._builtins: dict[Builtin, object] = {}

    def _builtin(self, builtin: Builtin) -> object:
        if builtin not in self._builtins:
            shared = self.application._builtin(builtin)
            self._builtins[builtin] = shared._bound_to(self.conversation)
        return self._builtins[builtin]

    def _failure_to_show(
        self, failure: BaseException | None, teardown_error: BaseException | None
    ) -> BaseException | None:
        """After one resource has failed to commit, the others must roll back."""
        return teardown_error if failure is None else failure

    async def instance_of(self, bean: Bean, caller: Caller) -> object:
        if bean.is_application_scoped:
            return await self.application.instance_of(bean, caller)
        if bean in self._instances:
            return self._instances[bean]
        return await self._create(bean, caller)

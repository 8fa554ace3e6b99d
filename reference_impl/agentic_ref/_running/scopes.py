"""Creating, sharing and destroying instances (SCO)."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import ContextVar
from functools import partial

from agentic_ref._api.errors import ResolutionException, worded
from agentic_ref._api.events import Events
from agentic_ref._coroutines import running_loop
from agentic_ref._llm.facade import LargeLanguageModel, bound
from agentic_ref._planning.plan import Bean, Builtin, Default, Function, Ready, Supply, Unresolvable
from agentic_ref._running.calling import Caller, NeedsEventLoop
from agentic_ref._running.context import Contexts, WorkflowContext
from agentic_ref._running.resources import resource_for, tied_to_this_loop

_log = logging.getLogger("agentic_ref")
under_construction: ContextVar[tuple[Future[None], ...]] = ContextVar("creating", default=())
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
        positional = [await self.supply(supply, caller) for supply in bean.positional]  # SCO-06
        keywords = {name: await self.supply(it, caller) for name, it in bean.keywords.items()}
        with caller.uninterrupted():  # what has been opened must get its teardown
            make = partial(bean.make, *positional, **keywords)
            instance = await caller.call(make) if bean.runs_code else make()
            if bean.is_generator:
                resource = resource_for(instance, bean.make.__name__)
                instance = await caller.call(resource.open)
                self._at_the_end(resource.close, _THE_FAILURE, bean)
            if instance is None:
                problem, remedy = "it provided nothing", "Return or yield the bean"
                raise ResolutionException(worded(bean.make.__name__, problem, "RES-10", remedy))
            for callback in bean.post_construct:  # SCO-07
                await caller.call(callback, instance)
            for callback in bean.pre_destroy[::-1]:
                self._at_the_end(callback, instance, bean)
            self._instances[bean] = instance
        return instance

    def _at_the_end(self, callback: Function, argument: object, bean: Bean) -> None:
        callback = tied_to_this_loop(callback) if bean.is_application_scoped else callback
        self.teardown.append((callback, argument, bean))

    async def destroy(self, caller: Caller, failure: BaseException | None = None) -> None:
        """Run every `pre_destroy`, and end every generator (SCO-08, SCO-09, SCO-12).

        The first to fail is raised at the end, unless the workflow has a `failure` of its own.
        """
        first_error: BaseException | None = None
        with caller.uninterrupted(to_the_end=True):
            while self.teardown:
                callback, argument, bean = self.teardown.pop()
                if argument is _THE_FAILURE:
                    argument = self._failure_to_show(failure, first_error)
                try:
                    await caller.call(callback, argument)
                except BaseException as error:
                    is_first = failure is None and first_error is None
                    if is_first or not isinstance(error, Exception):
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


class _Attempt(Future[None]):
    """In place of a lock, because threads and tasks must both be able to wait on it."""

    def __init__(self) -> None:
        super().__init__()
        self._loop = running_loop()

    def needs_this_thread(self) -> bool:
        return self._loop is not None and self._loop is running_loop()


class ApplicationScope(Scope):
    """One instance of a class for the runtime, made on first use (SCO-02)."""

    __slots__ = ("_attempts", "_new_events", "contexts", "events", "llm")

    def __init__(
        self,
        contexts: Contexts,
        llm: LargeLanguageModel,
        new_events: Callable[[WorkflowContext], Events],
    ) -> None:
        self._instances, self.teardown = {}, []
        self.contexts, self._new_events = contexts, new_events
        self.llm, self.events = bound(llm, contexts.current.get), new_events(contexts.outside)
        self._attempts: dict[Bean, _Attempt] = {}

    def _builtin(self, builtin: Builtin) -> LargeLanguageModel | Events:
        return self.llm if builtin is Builtin.FACADE else self.events

    def builtin_for(self, builtin: Builtin, own: WorkflowContext) -> LargeLanguageModel | Events:
        if builtin is Builtin.FACADE:
            return bound(self.llm, partial(self.contexts.of_query, own))
        return self._new_events(own)

    def holds(self, bean: Bean) -> bool:
        return bean in self._instances

    async def instance_of(self, bean: Bean, caller: Caller) -> object:
        while bean not in self._instances:
            mine = _Attempt()
            attempt = self._attempts.setdefault(bean, mine)
            if attempt is mine:
                await self._attempt(bean, caller, mine)
            elif attempt in under_construction.get():
                problem = "its own creation fired an event that needs it"
                remedy = "Fire that event from a phase"
                raise ResolutionException(worded(bean.make.__name__, problem, "SCO-07", remedy))
            elif caller.is_direct and attempt.needs_this_thread():
                raise NeedsEventLoop(f"the creation of {bean.make.__name__}")
            else:
                await caller.wait_for(attempt)
        return self._instances[bean]

    async def _attempt(self, bean: Bean, caller: Caller, attempt: Future[None]) -> None:
        token = under_construction.set((*under_construction.get(), attempt))
        try:
            if bean not in self._instances:  # another attempt may have ended a moment ago
                await self._create(bean, caller)
        finally:
            del self._attempts[bean]  # after a failure, the next to ask tries again
            attempt.set_result(None)
            under_construction.reset(token)


class WorkflowScope(Scope):
    """One instance of a class for all that ask in a workflow (SCO-01, SCO-03)."""

    __slots__ = ("_builtins", "_context", "application", "caller")

    def __init__(
        self, application: ApplicationScope, context: WorkflowContext, caller: Caller
    ) -> None:
        self._instances, self.teardown = {}, []
        self.application, self._context, self.caller = application, context, caller
        self._builtins: dict[Builtin, object] = {}

    def _builtin(self, builtin: Builtin) -> object:
        if builtin not in self._builtins:
            self._builtins[builtin] = self.application.builtin_for(builtin, self._context)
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
        if bean.is_bare:  # a shortcut: most agents have neither a constructor nor callbacks
            return self._instances.setdefault(bean, bean.make())
        return await self._create(bean, caller)

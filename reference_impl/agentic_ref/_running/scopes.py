"""Creating, sharing and destroying instances (SCO)."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from agentic_ref._api.errors import ResolutionException
from agentic_ref._api.events import Events
from agentic_ref._llm.facade import LargeLanguageModel, beside, bound
from agentic_ref._planning.plan import Bean, Builtin, Default, Ready, Supply, Unresolvable
from agentic_ref._running.attempts import Attempts
from agentic_ref._running.calling import Caller
from agentic_ref._running.context import Contexts, WorkflowContext
from agentic_ref._running.lives import Life

_log = logging.getLogger("agentic_ref")
_of_the_parent_process: list[Life] = []


class Scope(ABC):
    """Instances that end together."""

    __slots__ = ("instances", "lives")

    instances: dict[Bean, object]
    lives: list[Life]
    """In the order of their creation."""

    @abstractmethod
    def _home_of(self, bean: Bean) -> "Scope": ...

    @abstractmethod
    def _builtin(self, builtin: Builtin) -> Any: ...

    def _second_facade(self, bean: Bean, made: LargeLanguageModel) -> LargeLanguageModel:
        return beside(self._builtin(Builtin.FACADE), made)

    def holds(self, bean: Bean) -> bool:
        return bean in self._home_of(bean).instances

    def supplied(self, supply: Supply) -> object:
        """A bean must have been created."""
        match supply:
            case Bean():
                made: Any = self._home_of(supply).instances[supply]
                is_facade = issubclass(type(made), LargeLanguageModel)
                return self._second_facade(supply, made) if is_facade else made
            case Builtin():
                return self._builtin(supply)
            case Ready(value) | Default(value):
                return value
            case Unresolvable(message):
                raise ResolutionException(message)

    async def create(self, bean: Bean, caller: Caller) -> None:
        """Once all that it needs has been created."""
        positional = [self.supplied(supply) for supply in bean.positional]  # SCO-06
        keywords = {name: self.supplied(supply) for name, supply in bean.keywords.items()}
        make, life = partial(bean.make, *positional, **keywords), Life(bean)
        with caller.uninterrupted():
            try:
                self.instances[bean] = await life.begin(make, caller)
            finally:
                self.lives.append(life)  # what has been opened must get its teardown

    async def destroy(self, caller: Caller, failure: BaseException | None = None) -> None:
        """Run every `pre_destroy`, and end every generator (SCO-08, SCO-09).

        The first to fail is raised at the end, unless the workflow has a `failure` of its own.
        """
        first_error: BaseException | None = None
        caller = caller.after(failure)
        with caller.uninterrupted(to_the_end=True):
            while self.lives:
                life = self.lives[-1]  # SCO-12
                if not life.has_endings:
                    self.lives.pop()
                    continue
                try:
                    await life.end_further(caller, self._failure_to_show(failure, first_error))
                except BaseException as error:
                    caller = caller.after(error)
                    is_first = failure is None and first_error is None
                    if is_first or not isinstance(error, Exception):
                        first_error = error
                    else:
                        _log.exception("destroying a %s failed", life.bean.make.__name__)
            self.instances.clear()
            if first_error is not None:
                raise first_error

    def _failure_to_show(
        self, failure: BaseException | None, teardown_error: BaseException | None
    ) -> BaseException | None:
        return failure


class ApplicationScope(Scope):
    """One instance of a class for the runtime, made on first use (SCO-02)."""

    __slots__ = ("_attempts", "_new_events", "contexts", "events", "llm")

    def __init__(
        self,
        contexts: Contexts,
        llm: LargeLanguageModel,
        new_events: Callable[[WorkflowContext], Events],
    ) -> None:
        self.instances, self.lives = {}, []
        self.contexts, self._new_events = contexts, new_events
        self.llm, self.events = bound(llm, contexts.current.get), new_events(contexts.outside)
        self._attempts = Attempts()

    def _home_of(self, bean: Bean) -> Scope:
        return self  # DEP-13

    def _builtin(self, builtin: Builtin) -> LargeLanguageModel | Events:
        return self.llm if builtin is Builtin.FACADE else self.events

    def builtin_for(self, builtin: Builtin, own: WorkflowContext) -> LargeLanguageModel | Events:
        if builtin is Builtin.FACADE:
            return bound(self.llm, partial(self.contexts.of_query, own))
        return self._new_events(own)

    async def create(self, bean: Bean, caller: Caller) -> None:
        async def unless_made() -> None:
            if bean not in self.instances:  # another attempt may have ended a moment ago
                await Scope.create(self, bean, caller)

        while bean not in self.instances:
            await self._attempts.make_or_await(bean, caller, unless_made)

    async def instance_of(self, bean: Bean, caller: Caller) -> object:
        if not self.holds(bean):
            for missing in _missing_for(bean, self):
                await self.create(missing, caller)
        return self.instances[bean]

    def after_fork(self) -> None:
        """The child may use an instance, but only the process that made it ends it."""
        _of_the_parent_process.extend(self.lives)  # or dropping a generator would end it
        self.lives, self._attempts = [], Attempts()


class WorkflowScope(Scope):
    """One instance of a class for all that ask in a workflow (SCO-01, SCO-03)."""

    __slots__ = ("_application", "_builtins", "_caller", "_context")

    def __init__(
        self, application: ApplicationScope, context: WorkflowContext, caller: Caller
    ) -> None:
        self.instances, self.lives = {}, []
        self._application, self._context, self._caller = application, context, caller
        self._builtins: dict[Builtin | Bean, Any] = {}

    def _home_of(self, bean: Bean) -> Scope:
        return self._application if bean.is_application_scoped else self

    def _builtin(self, builtin: Builtin) -> object:
        if builtin not in self._builtins:
            self._builtins[builtin] = self._application.builtin_for(builtin, self._context)
        return self._builtins[builtin]

    def _second_facade(self, bean: Bean, made: LargeLanguageModel) -> LargeLanguageModel:
        if bean not in self._builtins:  # SCO-03
            self._builtins[bean] = super()._second_facade(bean, made)
        facade: LargeLanguageModel = self._builtins[bean]
        return facade

    def _failure_to_show(
        self, failure: BaseException | None, teardown_error: BaseException | None
    ) -> BaseException | None:
        """After one resource has failed to commit, the others must roll back."""
        return teardown_error if failure is None else failure

    async def instance_of(self, bean: Bean) -> object:
        if bean.is_bare and bean not in self.instances:  # a shortcut for most agents
            return self.instances.setdefault(bean, bean.make())
        if not self.holds(bean):
            for missing in _missing_for(bean, self):
                await self._home_of(missing).create(missing, self._caller)
        return self.supplied(bean)


def _missing_for(bean: Bean, scope: Scope) -> Iterator[Bean]:
    """What is still to be created, each after those that it needs, and the bean itself last."""
    path = [(bean, _needs_of(bean))]
    while path:
        latest, needs = path[-1]
        if missing := next((it for it in needs if not scope.holds(it)), None):
            path.append((missing, _needs_of(missing)))
        else:
            path.pop()
            yield latest


def _needs_of(bean: Bean) -> Iterator[Bean]:
    return (it for it in (*bean.positional, *bean.keywords.values()) if isinstance(it, Bean))

"""Wrong engines for scopes, events, deployment, validation and async."""

import asyncio
import dataclasses
import gc
import inspect
import re
import threading
import typing
import weakref
from contextlib import suppress
from contextvars import ContextVar
from types import ModuleType
from typing import Annotated, Any

from annotated_types import MaxLen, Predicate

from ..plain import Engine
from ..plain.records import MISSING, Store
from .registry import TIME_OUT, fault


class Ping:
    pass


class Pong:
    pass


def raises(cls, function, *arguments):
    try:
        function(*arguments)
    except cls:
        return True
    return False


def fire(impl, event, *components):
    with impl.deploy(*components) as runtime:
        runtime.fire(event)


def afire(impl, event, *components):
    with impl.deploy(*components) as runtime:
        asyncio.run(asyncio.wait_for(runtime.afire(event), 5))


def checker(impl, annotation):
    @impl.agent
    class Checker:
        @impl.trigger
        def start(self, event: annotation): ...

    return Checker


@fault("SCO-01")
class SharesStatelessAgents(Engine):
    """Makes only one instance of a class that has no room for attributes and no callbacks."""

    def store_for(self, runtime, workflow, bean):
        stateless = bean.cls.__basicsize__ == object.__basicsize__ and not bean.cls.__dictoffset__
        callbacks = self.members(bean.cls, "post_construct", "pre_destroy")
        if stateless and not bean.parameters and not callbacks:
            return runtime.store
        return super().store_for(runtime, workflow, bean)

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class Agent:
            __slots__ = ()

            @impl.trigger
            def start(self, event: Ping):
                seen.append(self)

        with impl.deploy(Agent) as runtime:
            runtime.fire(Ping())
            runtime.fire(Ping())
        assert seen[0] is not seen[1]


@fault("SCO-02")
class RollsBackSingletons(Engine):
    """A failed creation also discards the application-scoped dependencies made for it."""

    def create(self, runtime, workflow, bean, store):
        before = set(runtime.store.instances)
        try:
            super().create(runtime, workflow, bean, store)
        except Exception:
            for cls in set(runtime.store.instances) - before:
                del runtime.store.instances[cls]
            raise

    @staticmethod
    def witness(impl):
        pools = []

        @impl.application_scoped
        class Pool:
            pass

        @impl.agent
        class Agent:
            def __init__(self, pool: Pool):
                pools.append(pool)
                if len(pools) == 1:
                    raise OSError("not yet")

            @impl.trigger
            def start(self, event: Ping): ...

        with impl.deploy(Agent, Pool) as runtime:
            assert raises(OSError, runtime.fire, Ping())
            runtime.fire(Ping())
        assert pools[0] is pools[1]


@fault("SCO-03")
class HandlersGetChildScopes(Engine):
    """Resolves a handler in a copy of the scope, so a bean first made there is made again."""

    def phase_arguments(self, workflow, call):
        if call.phase.kind != "handler":
            return super().phase_arguments(workflow, call)
        child = Store()
        child.instances = dict(workflow.store.instances)
        child.created = workflow.store.created
        parent, workflow.store = workflow.store, child
        try:
            return super().phase_arguments(workflow, call)
        finally:
            workflow.store = parent

    @staticmethod
    def witness(impl):
        seen = []

        class Notes:
            pass

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, event: Ping):
                raise KeyError

            @impl.handle_exception
            def failed(self, error: KeyError, notes: Notes):
                seen.append(notes)

            @impl.outcome
            def end(self, notes: Notes):
                seen.append(notes)

        fire(impl, Ping(), Agent, Notes)
        assert seen[0] is seen[1]


@fault("SCO-05", TIME_OUT)
class LocksEachEvent(Engine):
    """Guards an event object with a lock, so threads that fire the same one take turns."""

    def __init__(self):
        self.guard = threading.Lock()
        self.locks = weakref.WeakValueDictionary()

    def fire(self, runtime, event):
        if runtime.current.get() is not None:
            return super().fire(runtime, event)
        with self.guard:
            lock = self.locks.setdefault((id(runtime), id(event)), threading.RLock())
        with lock:
            return super().fire(runtime, event)

    @staticmethod
    def witness(impl):
        barrier, met, event = threading.Barrier(2), [], Ping()

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, event: Ping):
                with suppress(threading.BrokenBarrierError):
                    met.append(barrier.wait(1))

        with impl.deploy(Agent) as runtime:
            threads = [threading.Thread(target=runtime.fire, args=(event,)) for _ in range(2)]
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join(5)
        assert len(met) == 2


@fault("SCO-06")
class LeavesFactoryFieldsAlone(Engine):
    """A dataclass field with a default factory gets the factory's value even if a bean matches."""

    def construct(self, bean, values):
        if dataclasses.is_dataclass(bean.cls):
            own = {
                field.name: field.default_factory
                for field in dataclasses.fields(bean.cls)
                if field.default_factory is not dataclasses.MISSING
            }
            values = [
                own[one.name]() if one.name in own else value
                for one, value in zip(bean.parameters, values, strict=True)
            ]
        return super().construct(bean, values)

    @staticmethod
    def witness(impl):
        seen, pong = [], Pong()

        @impl.agent
        @dataclasses.dataclass
        class Agent:
            pong: Pong = dataclasses.field(default_factory=Pong)

            @impl.trigger
            def start(self, event: Ping):
                seen.append(self.pong)

        fire(impl, Ping(), Agent, pong)
        assert seen == [pong]


@fault("SCO-07")
class KeysCallbacksByFunctionName(Engine):
    """Tells overrides by `__name__`, so a subclass's private callback hides its base's."""

    def callbacks(self, instance, kind):
        return list({one.__name__: one for one in super().callbacks(instance, kind)}.values())

    @staticmethod
    def witness(impl):
        log = []

        class Base:
            @impl.post_construct
            def __setup(self):
                log.append("base")

        @impl.agent
        class Agent(Base):
            @impl.post_construct
            def __setup(self):
                log.append("own")

            @impl.trigger
            def start(self, event: Ping): ...

        fire(impl, Ping(), Agent)
        assert sorted(log) == ["base", "own"]


@fault("SCO-08")
class TracksBeansAfterResolving(Engine):
    """A bean is registered for destruction only if all the phase's arguments were found."""

    def phase_arguments(self, workflow, call):
        count = len(workflow.store.created)
        try:
            return super().phase_arguments(workflow, call)
        except self.ResolutionException:
            del workflow.store.created[count:]
            raise

    @staticmethod
    def witness(impl):
        log = []

        class Session:
            @impl.post_construct
            def open(self):
                log.append("open")

            @impl.pre_destroy
            def shut(self):
                log.append("shut")

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, event: Ping): ...

            @impl.action
            def work(self, session: Session, absent: Pong): ...

        assert raises(impl.ResolutionException, fire, impl, Ping(), Agent, Session)
        assert log.count("open") == log.count("shut")


@fault("SCO-10")
class KeepsStopReason(Engine):
    """Notes the `Result` that stopped a workflow and never clears it, so a facade holds it."""

    def accept_decision(self, workflow, phase, value):
        super().accept_decision(workflow, phase, value)
        if not self.proceeds(value):
            workflow.stopped_by = value

    @staticmethod
    def witness(impl):
        kept = []

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, event: Ping, llm: impl.LargeLanguageModel):
                kept.append(llm)

            @impl.decision
            def judge(self, event: Ping):
                return impl.Result(False, event)

        with impl.deploy(Agent) as runtime:
            event = Ping()
            reference = weakref.ref(event)
            runtime.fire(event)
            del event
            gc.collect()
            assert reference() is None


@fault("EVT-04")
class DefersEventsFromHandlers(Engine):
    """An event fired by a handler is queued until that handler has returned."""

    queue = ContextVar("queue", default=None)

    def invoke(self, workflow, call, body):
        queued = [] if call.phase.kind == "handler" else None
        token = self.queue.set(queued)
        try:
            return super().invoke(workflow, call, body)
        finally:
            self.queue.reset(token)
            for runtime, event in queued or ():
                self.fire(runtime, event)

    def fire_nested(self, runtime, event):
        queued = self.queue.get()
        if queued is None:
            return super().fire_nested(runtime, event)
        return queued.append((runtime, event))

    @staticmethod
    def witness(impl):
        log = []

        @impl.agent
        class Outer:
            @impl.trigger
            def start(self, event: Ping):
                raise KeyError

            @impl.handle_exception
            def failed(self, error: KeyError, events: impl.Events):
                events.fire(Pong())
                log.append("outer")

        @impl.agent
        class Inner:
            @impl.trigger
            def start(self, event: Pong):
                log.append("inner")

        fire(impl, Ping(), Outer, Inner)
        assert log == ["inner", "outer"]


@fault("EVT-05")
class ObserversDoNotReenter(Engine):
    """To prevent loops, an observer misses the events that are fired while it runs."""

    active = ContextVar("observers", default=())

    def notify(self, runtime, definition, observer, event):
        key = (definition, observer.name)
        if key in self.active.get():
            return
        token = self.active.set((*self.active.get(), key))
        try:
            super().notify(runtime, definition, observer, event)
        finally:
            self.active.reset(token)

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        @impl.application_scoped
        class Agent:
            def __init__(self, events: impl.Events):
                self.events = events

            @impl.trigger
            def start(self, event: Ping): ...

            @impl.observes
            def watch(self, count: int):
                seen.append(count)
                if count:
                    self.events.fire(count - 1)

        fire(impl, 2, Agent)
        assert seen == [2, 1, 0]


@fault("DEP-05")
class AcceptsEventBasesLater(Engine):
    """Accepts a later parameter of a trigger when it names a base class of the event."""

    def check_not_second_event(self, runtime, definition, parameter):
        events = definition.trigger.parameters[0].types
        bases = [one for one in parameter.types if one not in events]
        if not any(self.is_subclass(event, base) for event in events for base in bases):
            super().check_not_second_event(runtime, definition, parameter)

    @staticmethod
    def witness(impl):
        class Loud(Ping):
            pass

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, event: Loud, other: Ping): ...

        assert raises(impl.DeploymentException, impl.deploy, Agent)


@fault("DEP-06")
class TakesAnyForUnannotated(Engine):
    """Treats the return annotation `Any` as if it had been left out."""

    def check_returns_nothing(self, cls, phase):
        if phase.returns is not Any:
            super().check_returns_nothing(cls, phase)

    @staticmethod
    def witness(impl):
        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, event: Ping): ...

            @impl.outcome
            def end(self) -> Any: ...

        assert raises(impl.DeploymentException, impl.deploy, Agent)


@fault("DEP-10")
class DeploysOnlyLeafBeans(Engine):
    """Takes a module's scoped bean for an abstract base when another one there extends it."""

    def module_classes(self, module):
        found = super().module_classes(module)
        bases = {base for cls in found for base in cls.__mro__[1:]}
        return [cls for cls in found if self.is_agent(cls) or cls not in bases]

    @staticmethod
    def witness(impl):
        seen, module = [], ModuleType("shop")
        own = {"__module__": "shop"}
        module.Till = impl.workflow_scoped(type("Till", (), own))
        module.FastTill = impl.workflow_scoped(type("FastTill", (module.Till,), own))

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, event: Ping, till: module.Till):
                seen.append(type(till))

        fire(impl, Ping(), Agent, module)
        assert seen == [module.Till]


@fault("DEP-11")
class IgnoresUndefinedItemTypes(Engine):
    """Falls back to the bare container when the name of its item type is undefined."""

    def undefined_annotation(self, cls, method, declared, error):
        origin = typing.get_origin(declared.annotation)
        if origin in (list, tuple, set, frozenset, dict):
            return origin
        return super().undefined_annotation(cls, method, declared, error)

    @staticmethod
    def witness(impl):
        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, event: Ping): ...

            @impl.action
            def work(self, items: list["Nowhere"]): ...  # noqa: F821

        assert raises(impl.DeploymentException, impl.deploy, Agent)


@fault("VAL-01")
class PredicatesFailOnlyOnFalse(Engine):
    """Takes a predicate's `None` for no objection, though a failed regex match returns it."""

    def satisfies(self, constraint, value):
        if isinstance(constraint, Predicate):
            verdict = constraint.func(value)
            return verdict is None or bool(verdict)
        return super().satisfies(constraint, value)

    @staticmethod
    def witness(impl):
        agent = checker(impl, Annotated[str, Predicate(re.compile(r"\d+").fullmatch)])
        fire(impl, "12", agent)
        assert raises(impl.ConstraintViolationException, fire, impl, "ab", agent)


@fault("VAL-02")
class ChecksSharedContainersOnce(Engine):
    """Its guard against cycles skips a field whose list or dict an earlier field also holds."""

    def check_fields(self, path, record):
        seen = set()
        for name, annotation in self.field_annotations(type(record)).items():
            value = getattr(record, name, None)
            if isinstance(value, (list, dict)) and id(value) in seen:
                continue
            seen.add(id(value))
            self.check_value(f"{path}.{name}", value, annotation)

    @staticmethod
    def witness(impl):
        @dataclasses.dataclass
        class Order:
            items: Annotated[list, MaxLen(10)]
            gifts: Annotated[list, MaxLen(1)]

        agent, items = checker(impl, Annotated[Order, impl.Valid]), [1, 2]
        assert raises(impl.ConstraintViolationException, fire, impl, Order(items, items), agent)


@fault("VAL-05")
class GatesOnlyBeforeFirstFailure(Engine):
    """Judges a violation by the workflow's first failure, so after a failed action it goes on."""

    def is_invalid_gate(self, call, error):
        return False

    def resume(self, workflow, call, error):
        if getattr(workflow, "invalid_gate", MISSING) is MISSING:
            workflow.invalid_gate = super().is_invalid_gate(call, error)
        if workflow.invalid_gate:
            self.end_after_violation(workflow)
        else:
            super().resume(workflow, call, error)

    @staticmethod
    def witness(impl):
        log = []

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, event: str): ...

            @impl.action
            def fetch(self):
                raise KeyError

            @impl.decision
            def judge(self, event: Annotated[str, MaxLen(1)]):
                return True

            @impl.action
            def pay(self):
                log.append("paid")

            @impl.handle_exception
            def failed(self, error: Exception): ...

        fire(impl, "long", Agent)
        assert not log


@fault("ASY-01")
class UnwrapsExceptionGroups(Engine):
    """Under `afire`, replaces a phase's exception group of one by its only member."""

    async def ainvoke(self, workflow, call, body):
        try:
            return await super().ainvoke(workflow, call, body)
        except ExceptionGroup as group:
            if len(group.exceptions) > 1:
                raise
            raise group.exceptions[0] from None

    @staticmethod
    def witness(impl):
        seen, group = [], ExceptionGroup("tasks", [KeyError()])

        @impl.agent
        class Agent:
            @impl.trigger
            async def start(self, event: Ping):
                raise group

            @impl.handle_exception
            def failed(self, error: Exception):
                seen.append(error)

        afire(impl, Ping(), Agent)
        assert seen == [group]


@fault("ASY-04")
class ShieldsOutcomes(Engine):
    """Lets an awaiting outcome finish before a cancellation takes effect."""

    async def ainvoke(self, workflow, call, body):
        if call.phase.kind != "outcome" or not inspect.iscoroutinefunction(call.phase.function):
            return await super().ainvoke(workflow, call, body)

        async def attempt():
            try:
                await Engine.ainvoke(self, workflow, call, body)
            except BaseException as error:
                return error
            return None

        task = asyncio.ensure_future(attempt())
        try:
            error = await asyncio.shield(task)
        except asyncio.CancelledError:
            await task
            raise
        if error is not None:
            raise error
        return None

    @staticmethod
    def witness(impl):
        log, waiting = [], asyncio.Event()

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, event: Ping): ...

            @impl.outcome
            async def end(self):
                waiting.set()
                await asyncio.sleep(0.3)
                log.append("went on")

        async def main(runtime):
            task = asyncio.ensure_future(runtime.afire(Ping()))
            await asyncio.wait_for(waiting.wait(), 5)
            task.cancel()
            await asyncio.wait([task], timeout=5)

        with impl.deploy(Agent) as runtime:
            asyncio.run(main(runtime))
        assert not log


@fault("ASY-05")
class DropsHandlerCoroutines(Engine):
    """Under `fire`, ignores an async handler's coroutine like any other value it returns."""

    def coroutine_under_fire(self, call, coroutine):
        if call.phase.kind == "handler":
            return coroutine.close()
        return super().coroutine_under_fire(call, coroutine)

    @staticmethod
    def witness(impl):
        log = []

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, event: Ping):
                raise KeyError

            @impl.handle_exception
            async def failed(self, error: KeyError):
                log.append("handled")

        assert raises(Exception, fire, impl, Ping(), Agent) or log

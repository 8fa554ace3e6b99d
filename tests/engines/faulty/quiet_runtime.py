"""Wrong engines for the runtime's rules, each right on ordinary small examples."""

import abc
import asyncio
import dataclasses
import functools
import gc
import inspect
import itertools
import sys
import threading
import types
import typing
import weakref
from contextlib import suppress
from contextvars import ContextVar

from ..plain import Engine
from ..plain.records import MISSING
from .registry import fault

WAIT = 3


class Ping:
    pass


def triggered(impl):
    """A base class with a trigger that does nothing."""

    class Triggered:
        @impl.trigger
        def start(self, event: Ping): ...

    return Triggered


def assert_refused(impl, components):
    try:
        impl.deploy(*components()).close()
    except impl.DeploymentException:
        return
    raise AssertionError("it was deployed")


def intercepted(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


@fault("API-04")
class ReusedDecoratorKeepsFirstName(Engine):
    """The decorator that `agent(...)` returns keeps the default name of its first class."""

    def agent(self, cls=None, /, *, name=None, description=""):
        def decorate(target):
            nonlocal name
            name = name or self.default_name(target.__name__)
            return self.mark(target, "agent", (name, description))

        return decorate if cls is None else decorate(cls)

    @staticmethod
    def witness(impl):
        billing = impl.agent(description="billing")

        @billing
        class First(triggered(impl)): ...

        @billing
        class Second(triggered(impl)): ...

        with impl.deploy(First, Second) as runtime:
            assert sorted(one.name for one in runtime.agents) == ["first", "second"]


@fault("DEP-02")
class OutcomesCountedByFunctionName(Engine):
    """Outcomes are counted by `__name__`, so a base's and a subclass's `__done` count as one."""

    def check_outcomes(self, cls, names):
        functions = {name: self.find_member(cls, name) for name in names}
        distinct = {getattr(one, "__name__", name): name for name, one in functions.items()}
        super().check_outcomes(cls, list(distinct.values()))

    @staticmethod
    def witness(impl):
        def components():
            class Base(triggered(impl)):
                @impl.outcome
                def __done(self): ...

            @impl.agent
            class Child(Base):
                @impl.outcome
                def __done(self): ...

            return [Child]

        assert_refused(impl, components)


@fault("DEP-04")
class OverrideExcusedFromOrder(Engine):
    """An override with no order passes the consistency check on the order of what it replaced."""

    def check_ranks(self, cls, steps):
        def ranked(name):
            versions = [vars(base)[name] for base in cls.__mro__ if name in vars(base)]
            return next((one for one in versions if self.rank(one) is not None), versions[0])

        if any(self.rank(one) is not None for one in steps.values()):
            super().check_ranks(cls, {name: ranked(name) for name in steps})

    @staticmethod
    def witness(impl):
        def components():
            class Base(triggered(impl)):
                @impl.action(order=1)
                def one(self): ...

                @impl.action(order=2)
                def two(self): ...

            @impl.agent
            class Child(Base):
                @impl.action
                def two(self): ...

            return [Child]

        assert_refused(impl, components)


@fault("DEP-05")
class SecondEventSearchEndsAtOptional(Engine):
    """The search for a second event ends at the first optional parameter, as if the rest were."""

    def check_not_second_event(self, runtime, definition, parameter):
        later = definition.trigger.parameters[1:]
        required = itertools.takewhile(lambda one: not one.optional, later)
        if any(one is parameter for one in required):
            super().check_not_second_event(runtime, definition, parameter)

    @staticmethod
    def witness(impl):
        class Note: ...

        class Other: ...

        def components():
            @impl.agent
            class Agent:
                @impl.trigger
                def start(self, event: Ping, note: Note | None, other: Other): ...

            return [Agent]

        assert_refused(impl, components)


@fault("DEP-06")
class AnyReturnCountsAsNone(Engine):
    """An outcome or handler annotated `-> Any` is taken for one with no annotation."""

    def check_returns_nothing(self, cls, phase):
        if phase.returns is not typing.Any:
            super().check_returns_nothing(cls, phase)

    @staticmethod
    def witness(impl):
        def components():
            @impl.agent
            class Agent(triggered(impl)):
                @impl.outcome
                def done(self) -> typing.Any: ...

            return [Agent]

        assert_refused(impl, components)


@fault("DEP-07")
class AnyGenericOfExceptionsIsAUnion(Engine):
    """Any generic is taken apart like a union, so a handler of `type[KeyError]` is accepted."""

    def is_exception_class(self, annotation):
        members = typing.get_args(annotation)
        if members:
            return all(map(self.is_exception_class, members))
        return super().is_exception_class(annotation)

    @staticmethod
    def witness(impl):
        def components():
            @impl.agent
            class Agent(triggered(impl)):
                @impl.handle_exception
                def failed(self, error: type[KeyError]): ...

            return [Agent]

        assert_refused(impl, components)


@fault("DEP-09")
class ConstructorCheckEndsAtBuiltIn(Engine):
    """A missing dependency is overlooked when it follows the facade or `Events`."""

    def missing_dependency(self, bean, parameter):
        earlier = itertools.takewhile(lambda one: one is not parameter, bean.parameters)
        if not any(map(self.is_built_in, earlier)):
            super().missing_dependency(bean, parameter)

    @staticmethod
    def witness(impl):
        class Ledger: ...

        def components():
            @impl.agent
            class Agent(triggered(impl)):
                def __init__(self, llm: impl.LargeLanguageModel, ledger: Ledger): ...

            return [Agent]

        assert_refused(impl, components)


@fault("DEP-10")
class ScanMissesClassesWithAMetaclass(Engine):
    """A module's classes are found by `type(member) is type`, which misses heirs of an ABC."""

    def module_classes(self, module):
        return [one for one in super().module_classes(module) if type(one) is type]

    @staticmethod
    def witness(impl):
        module = types.ModuleType("scanned_agents")

        class Agent(triggered(impl), abc.ABC): ...

        Agent.__module__, Agent.__qualname__ = module.__name__, "Agent"
        module.Agent = impl.agent(Agent)
        sys.modules[module.__name__] = module
        try:
            with impl.deploy(module) as runtime:
                assert [one.name for one in runtime.agents] == ["agent"]
        finally:
            del sys.modules[module.__name__]


@fault("DEP-11")
class UndefinedItemTypeIsErasedToo(Engine):
    """An undefined name inside a container, as in `list["Missing"]`, is erased and not refused."""

    def undefined_annotation(self, cls, method, declared, error):
        origin = typing.get_origin(declared.annotation)
        if origin in (list, dict, set, tuple):
            return origin
        return super().undefined_annotation(cls, method, declared, error)

    @staticmethod
    def witness(impl):
        def components():
            @impl.agent
            class Agent(triggered(impl)):
                @impl.action
                def act(self, items: list["Missing"]): ...  # noqa: F821

            return [Agent]

        assert_refused(impl, components)


@fault("EVT-01")
class EventInFlightElsewhereIsDropped(Engine):
    """An event object that another thread is still delivering is dropped as a duplicate."""

    def fire(self, runtime, event):
        flying = vars(runtime).setdefault("flying", {})
        me = threading.get_ident()
        if flying.get(id(event), me) != me:
            return
        flying[id(event)] = me
        try:
            super().fire(runtime, event)
        finally:
            flying.pop(id(event), None)

    @staticmethod
    def witness(impl):
        seen, inside, leave = [], threading.Event(), threading.Event()

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, event: Ping):
                seen.append(event)
                if len(seen) == 1:
                    inside.set()
                    leave.wait(WAIT)

        event = Ping()
        with impl.deploy(Agent) as runtime:
            thread = threading.Thread(target=runtime.fire, args=(event,), daemon=True)
            thread.start()
            assert inside.wait(WAIT)
            runtime.fire(event)
            leave.set()
            thread.join(WAIT)
        assert len(seen) == 2


@fault("EVT-04")
class LoopGuardDropsRefiredEvent(Engine):
    """A phase that fires its own workflow's event again is ignored, as an endless loop."""

    def fire_nested(self, runtime, event):
        outer = runtime.current.get()
        if outer is None or outer.ended or outer.event is not event:
            super().fire_nested(runtime, event)

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, event: Ping, events: impl.Events):
                seen.append(event)
                if len(seen) < 3:
                    events.fire(event)

        with impl.deploy(Agent) as runtime:
            runtime.fire(Ping())
        assert len(seen) == 3


@fault("EVT-05")
class ObserverIsNotReenteredToo(Engine):
    """An observer is not told of the events that are fired during its own call."""

    observing = ContextVar("observing", default=())

    def notify(self, runtime, definition, observer, event):
        if id(observer) in self.observing.get():
            return
        token = self.observing.set((*self.observing.get(), id(observer)))
        try:
            super().notify(runtime, definition, observer, event)
        finally:
            self.observing.reset(token)

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        @impl.application_scoped
        class Agent(triggered(impl)):
            def __init__(self, events: impl.Events):
                self.events = events

            @impl.observes
            def watch(self, count: int):
                seen.append(count)
                if count > 1:
                    self.events.fire(count - 1)

        with impl.deploy(Agent) as runtime:
            runtime.fire(2)
        assert seen == [2, 1]


@fault("SCO-01")
class StatelessAgentIsShared(Engine):
    """An agent with no room for attributes and no lifecycle is made once for all workflows."""

    def store_for(self, runtime, workflow, bean):
        cls = bean.cls
        bare = cls.__basicsize__ == object.__basicsize__ and not cls.__dictoffset__
        is_stateless = bare and self.is_agent(cls) and cls.__init__ is object.__init__
        if is_stateless and not self.members(cls, "post_construct", "pre_destroy"):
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


@fault("SCO-03")
class FailedPhaseForgetsItsBeans(Engine):
    """Workflow-scoped beans first made for a phase that fails are made anew for later phases."""

    def prepare(self, workflow, call):
        call.known = set(workflow.store.instances)
        return super().prepare(workflow, call)

    def resume(self, workflow, call, error):
        for cls in set(workflow.store.instances) - call.known:
            del workflow.store.instances[cls]
        super().resume(workflow, call, error)

    @staticmethod
    def witness(impl):
        seen = []

        class Basket: ...

        @impl.agent
        class Agent(triggered(impl)):
            @impl.action
            def act(self, basket: Basket):
                seen.append(basket)
                raise KeyError

            @impl.handle_exception
            def failed(self, error: KeyError, basket: Basket):
                seen.append(basket)

        with impl.deploy(Agent, Basket) as runtime:
            runtime.fire(Ping())
        assert seen[0] is seen[1]


@fault("SCO-06")
class FactoryFieldIsNotInjected(Engine):
    """A dataclass field with a `default_factory` keeps its default even when a bean matches."""

    def constructor_parameters(self, cls):
        parameters = super().constructor_parameters(cls)
        fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
        own = {one.name for one in fields if one.default_factory is not dataclasses.MISSING}
        return tuple(
            dataclasses.replace(one, types=())
            if one.name in own and one.default is not MISSING
            else one
            for one in parameters
        )

    @staticmethod
    def witness(impl):
        seen = []

        class Ledger: ...

        @impl.agent
        @dataclasses.dataclass
        class Agent:
            ledger: Ledger = dataclasses.field(default_factory=Ledger)

            @impl.trigger
            def start(self, event: Ping):
                seen.append(self.ledger)

        ledger = Ledger()
        with impl.deploy(Agent, ledger) as runtime:
            runtime.fire(Ping())
        assert seen == [ledger]


@fault("SCO-07")
class CallbackSearchEndsAtLibraryBase(Engine):
    """The search for callbacks ends at `ABC` or `Generic`, and misses the mixins after them."""

    def callbacks(self, instance, kind):
        roots = (object, abc.ABC, typing.Generic)
        own = itertools.takewhile(lambda base: base not in roots, type(instance).__mro__)
        names = {name for base in own for name in vars(base)}
        return [one for name, one in self.members(type(instance), kind).items() if name in names]

    @staticmethod
    def witness(impl):
        seen = []

        class Service(abc.ABC): ...  # noqa: B024

        class Connected:
            @impl.post_construct
            def connect(self):
                seen.append("connected")

        @impl.agent
        class Agent(triggered(impl), Service, Connected): ...

        with impl.deploy(Agent) as runtime:
            runtime.fire(Ping())
        assert seen == ["connected"]


@fault("SCO-09")
class FailedStartDestroysSharedBeansToo(Engine):
    """When an agent can't be created, application-scoped beans made for it are destroyed too."""

    def begin(self, workflow):
        shared = workflow.runtime.store
        before = len(shared.created)
        try:
            super().begin(workflow)
        except Exception:
            workflow.store.created[:0] = shared.created[before:]
            del shared.created[before:]
            raise

    @staticmethod
    def witness(impl):
        seen = []

        @impl.application_scoped
        class Pool:
            @impl.pre_destroy
            def drain(self):
                seen.append("drained")

        @impl.agent
        class Agent(triggered(impl)):
            def __init__(self, pool: Pool):
                raise KeyError

        with impl.deploy(Agent, Pool) as runtime:
            with suppress(KeyError):
                runtime.fire(Ping())
            assert not seen
        assert seen == ["drained"]


@fault("SCO-10")
class LastModelFailureIsKept(Engine):
    """The runtime keeps the model's last exception, whose frames hold the workflow's objects."""

    def ask(self, runtime, messages, query):
        try:
            return super().ask(runtime, messages, query)
        except self.LLMException as error:
            runtime.last_failure = error
            raise

    @staticmethod
    def witness(impl):
        class Down:
            def complete(self, messages, *, schema=None):
                raise ConnectionError

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, event: Ping, llm: impl.LargeLanguageModel):
                with suppress(impl.LLMException):
                    llm.query("Hello")

        with impl.deploy(Agent, model=Down()) as runtime:
            event = Ping()
            reference = weakref.ref(event)
            runtime.fire(event)
            del event
            gc.collect()
            assert reference() is None


@fault("ASY-01")
class LoneExceptionGroupIsUnwrapped(Engine):
    """Under `afire`, an exception group with one member is replaced by that member."""

    async def ainvoke(self, workflow, call, body):
        try:
            return await super().ainvoke(workflow, call, body)
        except ExceptionGroup as group:
            if len(group.exceptions) == 1:
                raise group.exceptions[0] from None
            raise

    @staticmethod
    def witness(impl):
        seen, group = [], ExceptionGroup("tasks", [KeyError()])

        @impl.agent
        class Agent(triggered(impl)):
            @impl.action
            async def act(self):
                raise group

            @impl.handle_exception
            def failed(self, error: Exception):
                seen.append(error)

        with impl.deploy(Agent) as runtime:
            asyncio.run(asyncio.wait_for(runtime.afire(Ping()), WAIT))
        assert seen == [group]


@fault("ASY-04")
class InterceptedPhaseMissesCancellation(Engine):
    """A coroutine from a plain wrapper runs as a task of its own, which cancelling leaves alone."""

    async def off_loop(self, workflow, body):
        value = await super().off_loop(workflow, body)
        if not inspect.iscoroutine(value):
            return value

        async def settle():
            try:
                return await value, None
            except BaseException as error:
                return None, error

        result, error = await asyncio.shield(settle())
        if error is not None:
            raise error
        return result

    @staticmethod
    def witness(impl):
        async def main():
            seen, inside = [], asyncio.Event()

            @impl.agent
            class Agent(triggered(impl)):
                @impl.action
                @intercepted
                async def act(self):
                    inside.set()
                    try:
                        await asyncio.Event().wait()
                    except asyncio.CancelledError:
                        seen.append("cancelled")
                        raise

            with impl.deploy(Agent) as runtime:
                task = asyncio.create_task(runtime.afire(Ping()))
                await asyncio.wait_for(inside.wait(), WAIT)
                task.cancel()
                await asyncio.wait([task], timeout=WAIT)
                assert seen == ["cancelled"]

        asyncio.run(main())

"""Wrong engines for scopes, events, deployment, validation and async that are hard to notice."""

import asyncio
import contextvars
import dataclasses
import functools
import gc
import re
import threading
import types
import typing
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Annotated

from pydantic import BaseModel, Field

from ..plain import Engine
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


def fire_together(runtime, *events):
    with ThreadPoolExecutor(len(events)) as pool:
        for future in [pool.submit(runtime.fire, event) for event in events]:
            future.result(5)


def meet(barrier):
    try:
        barrier.wait()
    except threading.BrokenBarrierError:
        return False
    return True


def violates(impl, annotation, event):
    @impl.agent
    class Checked:
        @impl.trigger
        def start(self, event: annotation): ...

    with impl.deploy(Checked) as runtime:
        return raises(impl.ConstraintViolationException, runtime.fire, event)


@fault("SCO-02")
class ObserverPathCreatesWithoutLock(Engine):
    """Delivery to an observer creates the application-scoped agent without taking its lock."""

    def bind_observer(self, runtime, definition, observer, event):
        bean, store = definition.bean, runtime.store
        if bean.cls not in store.instances:
            self.create(runtime, None, bean, store)
        return super().bind_observer(runtime, definition, observer, event)

    @staticmethod
    def witness(impl):
        made, both = [], threading.Barrier(2, timeout=0.5)

        @impl.agent
        @impl.application_scoped
        class Watcher:
            def __init__(self):
                made.append(self)
                meet(both)

            @impl.trigger
            def start(self, event: Ping): ...

            @impl.observes
            def see(self, event: Pong): ...

        with impl.deploy(Watcher) as runtime:
            fire_together(runtime, Pong(), Pong())
        assert len(made) == 1


@fault("SCO-03")
class FailedPhaseRollsBackItsBeans(Engine):
    """A workflow-scoped bean first made for a phase that fails is made anew when next asked for."""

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

        class Basket:
            pass

        @impl.agent
        class Shop:
            @impl.trigger
            def start(self, event: Ping): ...

            @impl.action
            def fill(self, basket: Basket):
                seen.append(basket)
                raise KeyError

            @impl.handle_exception
            def mend(self, error: KeyError, basket: Basket):
                seen.append(basket)

        with impl.deploy(Shop, Basket) as runtime:
            runtime.fire(Ping())
        assert seen[0] is seen[1]


@fault("SCO-05", TIME_OUT)
class OneEventObjectRunsAtATime(Engine):
    """Threads that fire the very same event object take turns, to protect it from races."""

    def fire(self, runtime, event):
        locks = vars(runtime).setdefault("event_locks", {})
        with locks.setdefault(id(event), threading.RLock()):
            return super().fire(runtime, event)

    def fire_nested(self, runtime, event):
        return super().fire(runtime, event)

    @staticmethod
    def witness(impl):
        met, both = [], threading.Barrier(2, timeout=2)

        @impl.agent
        class Worker:
            @impl.trigger
            def start(self, event: Ping):
                met.append(meet(both))

        event = Ping()
        with impl.deploy(Worker) as runtime:
            fire_together(runtime, event, event)
        assert met == [True, True]


@fault("SCO-06")
class DefaultFactoryBeatsTheBean(Engine):
    """A dataclass field with a default factory is left to it, even when a bean matches."""

    def constructor_parameters(self, cls):
        fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
        own = {one.name for one in fields if one.default_factory is not dataclasses.MISSING}
        return tuple(
            dataclasses.replace(one, types=()) if one.name in own and one.optional else one
            for one in super().constructor_parameters(cls)
        )

    @staticmethod
    def witness(impl):
        seen = []

        class Ledger:
            pass

        @impl.agent
        @dataclasses.dataclass
        class Clerk:
            ledger: Ledger = dataclasses.field(default_factory=Ledger)

            @impl.trigger
            def start(self, event: Ping):
                seen.append(self.ledger)

        ledger = Ledger()
        with impl.deploy(Clerk, ledger) as runtime:
            runtime.fire(Ping())
        assert seen == [ledger]


@fault("SCO-07")
class OneLifecycleRolePerMethod(Engine):
    """A method that is both `post_construct` and `pre_destroy` keeps only its outermost role."""

    def callbacks(self, instance, kind):
        def role(callback):
            kinds = [one for one, _ in self.marks(callback)]
            return [one for one in kinds if one in ("post_construct", "pre_destroy")][-1]

        return [one for one in super().callbacks(instance, kind) if role(one) == kind]

    @staticmethod
    def witness(impl):
        log = []

        @impl.agent
        class Tidy:
            @impl.pre_destroy
            @impl.post_construct
            def reset(self):
                log.append("reset")

            @impl.trigger
            def start(self, event: Ping):
                log.append("start")

        with impl.deploy(Tidy) as runtime:
            runtime.fire(Ping())
        assert log == ["reset", "start", "reset"]


@fault("SCO-08")
class EqualInstancesAreDestroyedOnce(Engine):
    """The guard against destroying twice compares by equality, so an equal bean is skipped."""

    def destruction_order(self, store):
        distinct = []
        for instance in super().destruction_order(store):
            if instance not in distinct:
                distinct.append(instance)
        return distinct

    @staticmethod
    def witness(impl):
        log = []

        class Box(list):
            def __init__(self):
                super().__init__()

            @impl.pre_destroy
            def flush(self):
                log.append(type(self).__name__)

        class Inbox(Box):
            pass

        class Outbox(Box):
            pass

        @impl.agent
        class Post:
            @impl.trigger
            def start(self, event: Ping, inbox: Inbox, outbox: Outbox): ...

        with impl.deploy(Post, Inbox, Outbox) as runtime:
            runtime.fire(Ping())
        assert sorted(log) == ["Inbox", "Outbox"]


@fault("SCO-09")
class FailedStartDestroysSharedBeans(Engine):
    """Cleaning up after an agent's failed constructor takes new application-scoped beans too."""

    def begin(self, workflow):
        shared = workflow.runtime.store
        known = len(shared.created)
        try:
            super().begin(workflow)
        except Exception:
            workflow.store.created[:0] = shared.created[known:]
            del shared.created[known:]
            raise

    @staticmethod
    def witness(impl):
        log = []

        @impl.application_scoped
        class Pool:
            @impl.pre_destroy
            def drain(self):
                log.append("drained")

        @impl.agent
        class Broken:
            def __init__(self, pool: Pool):
                raise KeyError

            @impl.trigger
            def start(self, event: Ping): ...

        with impl.deploy(Broken, Pool) as runtime:
            assert raises(KeyError, runtime.fire, Ping())
            assert log == []
        assert log == ["drained"]


@fault("SCO-10")
class LastUnreadableReplyIsKept(Engine):
    """The runtime keeps its last parsing error, whose traceback holds the phase that asked."""

    def query(self, facade, prompt, parameters, result_type):
        try:
            return super().query(facade, prompt, parameters, result_type)
        except self.LLMException as error:
            if result_type is not str and isinstance(error.__cause__, ValueError):
                facade.runtime.last_parsing_error = error
            raise

    @staticmethod
    def witness(impl):
        class Model:
            def complete(self, messages, *, schema=None):
                return "no idea"

        @impl.agent
        class Asker:
            @impl.trigger
            def start(self, event: Ping, llm: impl.LargeLanguageModel):
                with suppress(impl.LLMException):
                    llm.query("How many?", result_type=int)

        with impl.deploy(Asker, model=Model()) as runtime:
            event = Ping()
            reference = weakref.ref(event)
            runtime.fire(event)
            del event
            gc.collect()
            assert reference() is None


@fault("SCO-11")
class OpenRuntimesOfOneModelShareInstances(Engine):
    """The application scope is cached by model object and classes while a runtime is open."""

    runtimes: typing.ClassVar = weakref.WeakSet()

    def start(self, runtime):
        def classes(one):
            return [bean.cls for bean in self.all_beans(one)]

        if runtime.model is None:
            return
        for other in list(self.runtimes):
            is_alike = other.model is runtime.model and classes(other) == classes(runtime)
            if is_alike and not other.closed:
                runtime.store = other.store
        self.runtimes.add(runtime)

    @staticmethod
    def witness(impl):
        seen = []

        class Model:
            def complete(self, messages, *, schema=None):
                return "ok"

        @impl.agent
        @impl.application_scoped
        class Shared:
            @impl.trigger
            def start(self, event: Ping):
                seen.append(self)

        model = Model()
        with impl.deploy(Shared, model=model) as one, impl.deploy(Shared, model=model) as two:
            one.fire(Ping())
            two.fire(Ping())
        assert seen[0] is not seen[1]


@fault("EVT-02")
class UnmatchedListIsABatch(Engine):
    """A list or tuple that matches no agent is taken for a batch, and its items are fired."""

    def fire(self, runtime, event):
        super().fire(runtime, event)
        if isinstance(event, list | tuple) and not self.recipients(runtime, event):
            for item in event:
                super().fire(runtime, item)

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class Single:
            @impl.trigger
            def start(self, event: Ping):
                seen.append(event)

        with impl.deploy(Single) as runtime:
            runtime.fire([Ping(), Ping()])
        assert seen == []


@fault("EVT-04")
class RefiredEventSkipsItsOwnAgent(Engine):
    """A loop guard keeps an event object from the agent whose phase fires it again."""

    def recipients(self, runtime, event):
        outer = runtime.current.get()
        found = super().recipients(runtime, event)
        if outer is None or outer.ended or outer.event is not event:
            return found
        return [one for one in found if one is not outer.definition]

    @staticmethod
    def witness(impl):
        @dataclasses.dataclass
        class Job:
            attempts: int = 0

        @impl.agent
        class Retrier:
            @impl.trigger
            def start(self, job: Job, events: impl.Events):
                job.attempts += 1
                if job.attempts < 3:
                    events.fire(job)

        job = Job()
        with impl.deploy(Retrier) as runtime:
            runtime.fire(job)
        assert job.attempts == 3


@fault("EVT-05")
class RunningObserverMissesNestedEvent(Engine):
    """An observer misses the events that are fired while it is itself running."""

    running = contextvars.ContextVar("observers", default=())

    def notify(self, runtime, definition, observer, event):
        if id(observer) in self.running.get():
            return
        token = self.running.set((*self.running.get(), id(observer)))
        try:
            super().notify(runtime, definition, observer, event)
        finally:
            self.running.reset(token)

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        @impl.application_scoped
        class Countdown:
            def __init__(self, events: impl.Events):
                self.events = events

            @impl.trigger
            def start(self, event: Ping): ...

            @impl.observes
            def see(self, number: int):
                seen.append(number)
                if number:
                    self.events.fire(number - 1)

        with impl.deploy(Countdown) as runtime:
            runtime.fire(2)
        assert seen == [2, 1, 0]


@fault("DEP-05")
class TriggerIsCheckedOncePerClass(Engine):
    """A trigger that passed in one deployment is trusted in a later one that lacks its bean."""

    passed: typing.ClassVar = weakref.WeakKeyDictionary()

    def check_not_second_event(self, runtime, definition, parameter):
        names = self.passed.setdefault(definition.bean.cls, set())
        if parameter.name not in names:
            super().check_not_second_event(runtime, definition, parameter)
            names.add(parameter.name)

    @staticmethod
    def witness(impl):
        class Ledger:
            pass

        @impl.agent
        class Clerk:
            @impl.trigger
            def start(self, event: Ping, ledger: Ledger): ...

        impl.deploy(Clerk, Ledger).close()
        assert raises(impl.DeploymentException, impl.deploy, Clerk)


@fault("DEP-10")
class ModuleScanKeepsOnlyLeafAgents(Engine):
    """An agent that another agent of its module extends is taken for an abstract base."""

    def module_classes(self, module):
        found = super().module_classes(module)
        bases = {base for cls in found if self.is_agent(cls) for base in cls.__mro__[1:]}
        return [cls for cls in found if not (cls in bases and self.is_agent(cls))]

    @staticmethod
    def witness(impl):
        module = types.ModuleType("desks")
        vars(module).update(impl=impl, Ping=Ping)
        source = (
            "@impl.agent\n"
            "class Desk:\n"
            "    @impl.trigger\n"
            "    def start(self, event: Ping): ...\n"
            "@impl.agent\n"
            "class NightDesk(Desk): ...\n"
        )
        exec(source, vars(module))
        with impl.deploy(module) as runtime:
            assert sorted(one.name for one in runtime.agents) == ["desk", "nightDesk"]


@fault("DEP-11")
class UndefinedItemTypeIsErased(Engine):
    """An undefined name quoted inside a container's brackets is dropped instead of refused."""

    def undefined_annotation(self, cls, method, declared, error):
        origin = typing.get_origin(declared.annotation)
        if origin in (list, tuple, set, frozenset, dict):
            return origin
        return super().undefined_annotation(cls, method, declared, error)

    @staticmethod
    def witness(impl):
        def build():
            @impl.agent
            class Packer:
                @impl.trigger
                def start(self, event: Ping): ...

                @impl.action
                def pack(self, parcels: list["Parcel"]): ...  # noqa: F821

            impl.deploy(Packer).close()

        assert raises(impl.DeploymentException, build)


@fault("VAL-01")
class PatternAnchorsMatchAnyLine(Engine):
    """Patterns are compiled in multi-line mode, so one good line lets a whole text through."""

    def satisfies(self, constraint, value):
        pattern = getattr(constraint, "pattern", None)
        if isinstance(pattern, str):
            return re.search(pattern, value, re.MULTILINE) is not None
        return super().satisfies(constraint, value)

    @staticmethod
    def witness(impl):
        word = Annotated[str, Field(pattern="^[a-z]+$")]
        assert not violates(impl, word, "abc")
        assert violates(impl, word, "abc\n123")


@fault("VAL-02")
class UnsetModelFieldsAreTrusted(Engine):
    """A pydantic field that was never assigned is skipped, though its default changed in place."""

    def check_fields(self, path, record):
        if not isinstance(record, BaseModel):
            return super().check_fields(path, record)
        annotations = self.field_annotations(type(record))
        for name in annotations:
            if name in record.model_fields_set:
                value = getattr(record, name, None)
                self.check_value(f"{path}.{name}", value, annotations[name])
        return None

    @staticmethod
    def witness(impl):
        class Ticket(BaseModel):
            tags: list[str] = Field(default_factory=list, max_length=2)

        ticket = Ticket()
        ticket.tags.extend("abc")
        assert violates(impl, Annotated[Ticket, impl.Valid], ticket)


@fault("ASY-04")
class AwaitingHandlerIsShielded(Engine):
    """A handler that is awaiting is let finish before the cancellation takes effect."""

    async def ainvoke(self, workflow, call, body):
        if call.phase.kind != "handler" or not asyncio.iscoroutinefunction(call.phase.function):
            return await super().ainvoke(workflow, call, body)
        invoke = super().ainvoke

        async def settle():
            try:
                return await invoke(workflow, call, body), None
            except BaseException as error:
                return None, error

        task = asyncio.ensure_future(settle())
        try:
            value, error = await asyncio.shield(task)
        except asyncio.CancelledError:
            await asyncio.wait([task], timeout=1)
            task.cancel()
            raise
        if error is not None:
            raise error
        return value

    @staticmethod
    def witness(impl):
        async def main():
            log, inside, release = [], asyncio.Event(), asyncio.Event()

            @impl.agent
            class Mender:
                @impl.trigger
                async def start(self, event: Ping):
                    raise KeyError

                @impl.handle_exception
                async def mend(self, error: KeyError):
                    inside.set()
                    await release.wait()
                    log.append("went on")

            with impl.deploy(Mender) as runtime:
                task = asyncio.ensure_future(runtime.afire(Ping()))
                await asyncio.wait_for(inside.wait(), 3)
                task.cancel()
                release.set()
                await asyncio.wait([task], timeout=3)
            assert task.cancelled() and log == []

        asyncio.run(main())


@fault("ASY-05")
class WrappedAsyncHandlerIsDroppedUnderFire(Engine):
    """Under `fire` a plain handler's result is ignored unseen, even when it is a coroutine."""

    def coroutine_under_fire(self, call, coroutine):
        if call.phase.kind == "handler" and not asyncio.iscoroutinefunction(call.phase.function):
            return coroutine.close()
        return super().coroutine_under_fire(call, coroutine)

    @staticmethod
    def witness(impl):
        log = []

        def traced(function):
            @functools.wraps(function)
            def wrapper(*arguments, **keywords):
                return function(*arguments, **keywords)

            return wrapper

        @impl.agent
        class Mender:
            @impl.trigger
            def start(self, event: Ping):
                raise KeyError

            @impl.handle_exception
            @traced
            async def mend(self, error: KeyError):
                log.append("mended")

        with impl.deploy(Mender) as runtime:
            assert raises(Exception, runtime.fire, Ping()) or log == ["mended"]


@fault("ASY-06")
class NestedPlainPhasesRunOnTheLoop(Engine):
    """A workflow begun by `events.afire` runs its plain phases on the event loop's thread."""

    nested = contextvars.ContextVar("nested", default=False)

    async def afire_nested(self, runtime, event):
        token = self.nested.set(True)
        try:
            return await super().afire_nested(runtime, event)
        finally:
            self.nested.reset(token)

    async def off_loop(self, workflow, body):
        return body() if self.nested.get() else await super().off_loop(workflow, body)

    @staticmethod
    def witness(impl):
        async def main():
            log, answered, loop = [], threading.Event(), asyncio.get_running_loop()

            @impl.agent
            class Outer:
                @impl.trigger
                async def start(self, event: Ping, events: impl.Events):
                    await events.afire(Pong())

            @impl.agent
            class Inner:
                @impl.trigger
                def start(self, event: Pong):
                    loop.call_soon_threadsafe(answered.set)
                    log.append(answered.wait(2))

            with impl.deploy(Outer, Inner) as runtime:
                await asyncio.wait_for(runtime.afire(Ping()), 5)
            assert log == [True]

        asyncio.run(main())

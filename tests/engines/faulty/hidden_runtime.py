"""Wrong engines for scopes, events, deployment, validation and async, written blind."""

import asyncio
import dataclasses
import functools
import gc
import inspect
import re
import threading
import types
import weakref
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Annotated

from annotated_types import Gt, Le, Predicate
from pydantic import BaseModel, Field

from ..plain import Engine
from ..plain.records import MISSING
from .registry import TIME_OUT, fault

WAIT = 3


class Ping:
    pass


class Pong:
    pass


@contextmanager
def raises(cls):
    try:
        yield
    except cls:
        return
    raise AssertionError(f"no {cls.__name__}")


def accepted(impl, annotation, *events):
    """For each event, whether a trigger with this annotation took it."""
    answers = []

    @impl.agent
    class Gate:
        @impl.trigger
        def start(self, event: annotation):
            answers.append(True)

    with impl.deploy(Gate) as runtime:
        for event in events:
            try:
                runtime.fire(event)
            except impl.ConstraintViolationException:
                answers.append(False)
    return answers


@fault("SCO-03")
class FailedResolutionDropsNewBeans(Engine):
    """Beans made for a phase whose later argument fails are forgotten, and then made again."""

    def phase_arguments(self, workflow, call):
        before = dict(workflow.store.instances)
        try:
            return super().phase_arguments(workflow, call)
        except self.ResolutionException:
            workflow.store.instances = before
            raise

    @staticmethod
    def witness(impl):
        made = []

        class Session:
            def __init__(self):
                made.append(self)

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, event: Ping): ...

            @impl.action
            def fails(self, session: Session, absent: Pong): ...

            @impl.action
            def goes_on(self, session: Session): ...

            @impl.handle_exception
            def handle(self, error: Exception): ...

        with impl.deploy(Agent, Session) as runtime:
            runtime.fire(Ping())
        assert len(made) == 1


@fault("SCO-09")
class FailedStartRollsBackSingletons(Engine):
    """An agent that fails to be built takes down the singletons that were first made for it."""

    def create(self, runtime, workflow, bean, store):
        known = len(runtime.store.created)
        try:
            super().create(runtime, workflow, bean, store)
        except Exception:
            if workflow is not None:
                for instance in runtime.store.created[known:]:
                    runtime.store.instances.pop(type(instance))
                    workflow.store.created.append(instance)
                del runtime.store.created[known:]
            raise

    @staticmethod
    def witness(impl):
        closed = []

        @impl.application_scoped
        class Pool:
            @impl.pre_destroy
            def shut(self):
                closed.append(1)

        @impl.agent
        class Agent:
            def __init__(self, pool: Pool):
                raise KeyError

            @impl.trigger
            def start(self, event: Ping): ...

        with impl.deploy(Agent, Pool) as runtime:
            with raises(KeyError):
                runtime.fire(Ping())
            assert not closed
        assert closed == [1]


@fault("SCO-10")
class FacadeKeepsItsLastFailure(Engine):
    """A phase's facade keeps its last failure, whose traceback holds the phase's arguments."""

    def query(self, facade, prompt, parameters, result_type):
        try:
            return super().query(facade, prompt, parameters, result_type)
        except self.LLMException as error:
            if facade.workflow is not None:
                facade.last_failure = error
            raise

    @staticmethod
    def witness(impl):
        kept = []

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, event: Ping, llm: impl.LargeLanguageModel):
                kept.append(llm)
                with suppress(impl.LLMException):
                    llm.query("hello")

        with impl.deploy(Agent) as runtime:
            event = Ping()
            reference = weakref.ref(event)
            runtime.fire(event)
            del event
            gc.collect()
            assert reference() is None


@fault("SCO-07")
class DiamondRunsCallbackTwice(Engine):
    """Callbacks are gathered base by base, so one that is inherited by two paths runs twice."""

    def callbacks(self, instance, kind):
        live = self.members(type(instance), kind)

        def gather(cls):
            names = [name for base in cls.__bases__ for name in gather(base)]
            return names + [name for name in vars(cls) if name in live and name not in names]

        return [live[name] for name in gather(type(instance))]

    @staticmethod
    def witness(impl):
        calls = []

        class Root:
            @impl.post_construct
            def ready(self):
                calls.append(1)

        class Left(Root): ...

        class Right(Root): ...

        @impl.agent
        class Agent(Left, Right):
            @impl.trigger
            def start(self, event: Ping): ...

        with impl.deploy(Agent) as runtime:
            runtime.fire(Ping())
        assert calls == [1]


@fault("SCO-06")
class FactoryFieldIsNeverInjected(Engine):
    """A dataclass field with a default factory keeps its default, although a bean matches."""

    def construct(self, bean, values):
        if dataclasses.is_dataclass(bean.cls):
            own = {
                one.name
                for one in dataclasses.fields(bean.cls)
                if one.default_factory is not dataclasses.MISSING
            }
            values = [
                one.default if one.name in own and one.default is not MISSING else value
                for one, value in zip(bean.parameters, values, strict=True)
            ]
        return super().construct(bean, values)

    @staticmethod
    def witness(impl):
        seen, bean = [], Pong()

        @impl.agent
        @dataclass
        class Agent:
            helper: Pong = field(default_factory=Pong)

            @impl.trigger
            def start(self, event: Ping):
                seen.append(self.helper)

        with impl.deploy(Agent, bean) as runtime:
            runtime.fire(Ping())
        assert seen == [bean]


@fault("SCO-05", TIME_OUT)
class WorkflowsOfOneEventObjectTakeTurns(Engine):
    """Threads that fire the very same event object are served one at a time, to protect it."""

    def __init__(self):
        self.event_locks = weakref.WeakValueDictionary()
        self.guard = threading.Lock()

    def fire(self, runtime, event):
        if not hasattr(event, "__dict__") or runtime.current.get() is not None:
            return super().fire(runtime, event)
        with self.guard:
            lock = self.event_locks.setdefault((id(runtime), id(event)), threading.RLock())
        with lock:
            return super().fire(runtime, event)

    @staticmethod
    def witness(impl):
        barrier, met = threading.Barrier(2), []

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, event: Ping):
                with suppress(threading.BrokenBarrierError):
                    met.append(barrier.wait(WAIT))

        with impl.deploy(Agent) as runtime:
            event = Ping()
            threads = [
                threading.Thread(target=runtime.fire, args=(event,), daemon=True) for _ in range(2)
            ]
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join(WAIT + 1)
        assert len(met) == 2


@fault("SCO-08")
class StopInsideNestedWorkflowDefersCleanUp(Engine):
    """A nested workflow that a decision stops leaves its instances for the outer one to destroy."""

    def enter(self, workflow):
        workflow.outer = workflow.runtime.current.get()
        return super().enter(workflow)

    def stop(self, workflow, phase):
        super().stop(workflow, phase)
        if workflow.outer is not None and not workflow.outer.ended:
            workflow.outer.store.created.extend(workflow.store.created)
            workflow.store.created.clear()

    @staticmethod
    def witness(impl):
        log = []

        @impl.agent
        class Inner:
            @impl.trigger
            def start(self, event: Pong): ...

            @impl.decision
            def gate(self):
                return False

            @impl.pre_destroy
            def done(self):
                log.append("destroyed")

        @impl.agent
        class Outer:
            @impl.trigger
            def start(self, event: Ping, events: impl.Events):
                events.fire(Pong())
                log.append("returned")

        with impl.deploy(Outer, Inner) as runtime:
            runtime.fire(Ping())
        assert log == ["destroyed", "returned"]


@fault("EVT-05")
class ObserverIsNotReentered(Engine):
    """A loop guard hides from an observer the events that are fired while it is running."""

    observing = ContextVar("observing", default=())

    def notify(self, runtime, definition, observer, event):
        active = self.observing.get()
        if id(observer) in active:
            return
        token = self.observing.set((*active, id(observer)))
        try:
            super().notify(runtime, definition, observer, event)
        finally:
            self.observing.reset(token)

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
            def count(self, left: int):
                seen.append(left)
                if left:
                    self.events.fire(left - 1)

        with impl.deploy(Agent) as runtime:
            runtime.fire(2)
        assert seen == [2, 1, 0]


@fault("EVT-03")
class HandledViolationEndsTheDelivery(Engine):
    """An event that one trigger found invalid is offered to no later agent, even if handled."""

    def fire(self, runtime, event):
        self.check_open(runtime)
        for definition in self.recipients(runtime, event):
            for observer in self.observers(definition, event):
                self.notify(runtime, definition, observer, event)
            if self.is_triggered(definition, event):
                workflow = self.new_workflow(runtime, definition, event)
                self.run(workflow)
                if getattr(workflow, "invalid_event", False):
                    return

    def resume(self, workflow, call, error):
        if call.phase.kind == "trigger" and self.is_invalid_gate(call, error):
            workflow.invalid_event = True
        super().resume(workflow, call, error)

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class Strict:
            @impl.trigger
            def start(self, amount: Annotated[int, Le(10)]): ...

            @impl.handle_exception
            def handle(self, error: impl.ConstraintViolationException): ...

        @impl.agent
        class Lenient:
            @impl.trigger
            def start(self, amount: int):
                seen.append(amount)

        with impl.deploy(Strict, Lenient) as runtime:
            runtime.fire(30)
        assert seen == [30]


@fault("DEP-05")
class SecondEventCheckEndsAtFirstDefault(Engine):
    """All after a trigger parameter with a default is taken for optional, keyword-only ones too."""

    def check_not_second_event(self, runtime, definition, parameter):
        for earlier in definition.trigger.parameters[1:]:
            if earlier is parameter:
                break
            if earlier.default is not MISSING:
                return
        super().check_not_second_event(runtime, definition, parameter)

    @staticmethod
    def witness(impl):
        with raises(impl.DeploymentException):

            @impl.agent
            class Agent:
                @impl.trigger
                def start(self, event: Ping, retries: int = 3, *, other: Pong): ...

            impl.deploy(Agent)


@fault("DEP-10")
class ModuleScanTakesPrivateSubmodules(Engine):
    """A class that a package imports from a private submodule counts as defined in the package."""

    def is_defined_in(self, cls, module):
        return super().is_defined_in(cls, module) or cls.__module__.startswith(
            module.__name__ + "._"
        )

    @staticmethod
    def witness(impl):
        package = types.ModuleType("shop")

        @impl.agent
        class Own:
            __module__ = "shop"

            @impl.trigger
            def start(self, event: Ping): ...

        @impl.agent
        class Imported:
            __module__ = "shop._base"

            @impl.trigger
            def start(self, event: Ping): ...

        Own.__qualname__, Imported.__qualname__ = "Own", "Imported"
        package.Own, package.Imported = Own, Imported
        with impl.deploy(package) as runtime:
            assert [one.name for one in runtime.agents] == ["own"]


@fault("DEP-06")
class AsyncReturnAnnotationIsNotChecked(Engine):
    """An async outcome or handler may declare any result, since it returns a coroutine anyway."""

    def check_returns_nothing(self, cls, phase):
        if not inspect.iscoroutinefunction(phase.function):
            super().check_returns_nothing(cls, phase)

    @staticmethod
    def witness(impl):
        with raises(impl.DeploymentException):

            @impl.agent
            class Agent:
                @impl.trigger
                def start(self, event: Ping): ...

                @impl.outcome
                async def end(self) -> int:
                    return 1

            impl.deploy(Agent)


@fault("DEP-02")
class OutcomesAreCountedByFunctionName(Engine):
    """Outcomes are told apart by `__name__`, so two that one factory made count as one."""

    def check_outcomes(self, cls, names):
        functions = {getattr(self.find_member(cls, name), "__name__", name) for name in names}
        super().check_outcomes(cls, sorted(functions))

    @staticmethod
    def witness(impl):
        def reporter(log):
            def report(self):
                log.append(self)

            return impl.outcome(report)

        with raises(impl.DeploymentException):

            @impl.agent
            class Agent:
                @impl.trigger
                def start(self, event: Ping): ...

                audit = reporter([])
                notify = reporter([])

            impl.deploy(Agent)


@fault("VAL-02")
class ExcludedFieldsAreNotChecked(Engine):
    """Only the fields that a pydantic model would dump are checked, so not the excluded ones."""

    def field_annotations(self, cls):
        declared = getattr(cls, "__pydantic_fields__", {})
        return {
            name: annotation
            for name, annotation in super().field_annotations(cls).items()
            if not (name in declared and declared[name].exclude)
        }

    @staticmethod
    def witness(impl):
        class Login(BaseModel):
            password: str = Field(min_length=4, exclude=True)

        good, bad = Login(password="long"), Login(password="long")
        bad.password = ""
        assert accepted(impl, Annotated[Login, impl.Valid], good, bad) == [True, False]


@fault("VAL-02")
class ListsOfScalarsAreJudgedByFirstItem(Engine):
    """A list that starts with a string or number is taken to hold no records, and is not walked."""

    def children(self, value):
        if isinstance(value, list) and value and isinstance(value[0], str | int | float):
            return []
        return super().children(value)

    @staticmethod
    def witness(impl):
        @dataclass
        class Image:
            width: Annotated[int, Gt(0)]

        @dataclass
        class Post:
            parts: list[str | Image]

        posts = Post(["text", Image(1)]), Post(["text", Image(0)])
        assert accepted(impl, Annotated[Post, impl.Valid], *posts) == [True, False]


@fault("VAL-01")
class PredicateFailsOnlyOnFalse(Engine):
    """A predicate that answers `None`, as a regular expression's `match` does, is satisfied."""

    def satisfies(self, constraint, value):
        if isinstance(constraint, Predicate):
            answer = constraint.func(value)
            return answer is None or bool(answer)
        return super().satisfies(constraint, value)

    @staticmethod
    def witness(impl):
        digits = Annotated[str, Predicate(re.compile(r"\d+").fullmatch)]
        assert accepted(impl, digits, "12", "ab") == [True, False]


@fault("VAL-05")
class RepeatedViolationLosesItsGate(Engine):
    """Only a workflow's first violation is classified, so an action's hides a later decision's."""

    def resume(self, workflow, call, error):
        if call.stage == "arguments" and isinstance(error, self.ConstraintViolationException):
            call = vars(workflow).setdefault("first_violation", call)
        super().resume(workflow, call, error)

    @staticmethod
    def witness(impl):
        log = []

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, amount: int): ...

            @impl.action
            def note(self, amount: Annotated[int, Le(10)]): ...

            @impl.decision
            def gate(self, amount: Annotated[int, Le(20)]):
                return True

            @impl.action
            def pay(self):
                log.append("paid")

            @impl.handle_exception
            def handle(self, error: impl.ConstraintViolationException):
                log.append("handled")

        with impl.deploy(Agent) as runtime:
            runtime.fire(30)
        assert log == ["handled", "handled"]


@fault("ASY-04")
class WrappedCoroutineIsShielded(Engine):
    """A coroutine from a plain wrapper runs as its own task, which cancellation never reaches."""

    async def off_loop(self, workflow, body):
        value = await super().off_loop(workflow, body)
        if not inspect.iscoroutine(value):
            return value

        async def capture():
            try:
                return await value, None
            except BaseException as error:
                return None, error

        result, error = await asyncio.shield(capture())
        if error is not None:
            raise error
        return result

    @staticmethod
    def witness(impl):
        log = []

        def traced(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs):
                return function(*args, **kwargs)

            return wrapper

        async def main():
            inside = asyncio.Event()

            @impl.agent
            class Agent:
                @impl.trigger
                @traced
                async def start(self, event: Ping):
                    inside.set()
                    try:
                        await asyncio.Event().wait()
                    except asyncio.CancelledError:
                        log.append("cancelled")
                        raise

            with impl.deploy(Agent) as runtime:
                task = asyncio.ensure_future(runtime.afire(Ping()))
                await asyncio.wait_for(inside.wait(), WAIT)
                task.cancel()
                await asyncio.wait([task], timeout=WAIT)
                assert log == ["cancelled"]

        asyncio.run(main())


@fault("ASY-02")
class CancelledQueryRollsBackItsSiblings(Engine):
    """A cancelled `aquery` cuts the history back to where it began, losing others' exchanges."""

    async def aquery(self, facade, prompt, parameters, result_type):
        history = self.history(facade)
        start = len(history)
        try:
            return await super().aquery(facade, prompt, parameters, result_type)
        except asyncio.CancelledError:
            del history[start:]
            raise

    @staticmethod
    def witness(impl):
        requests = []

        async def main():
            asked = asyncio.Event()

            class Model:
                def complete(self, messages, *, schema=None):
                    return "ok"

                async def acomplete(self, messages, *, schema=None):
                    requests.append([one["content"] for one in messages])
                    if messages[-1]["content"] == "fast":
                        await asked.wait()
                    elif messages[-1]["content"] == "slow":
                        await asyncio.Event().wait()
                    return "ok"

            @impl.agent
            class Agent:
                @impl.trigger
                async def start(self, event: Ping, llm: impl.LargeLanguageModel):
                    async def ask_slowly():
                        asked.set()
                        await llm.aquery("slow")

                    fast = asyncio.ensure_future(llm.aquery("fast"))
                    slow = asyncio.ensure_future(ask_slowly())
                    await fast
                    slow.cancel()
                    await asyncio.wait([slow])
                    await llm.aquery("last")

            with impl.deploy(Agent, model=Model()) as runtime:
                await asyncio.wait_for(runtime.afire(Ping()), WAIT)

        asyncio.run(main())
        assert "fast" in requests[-1]

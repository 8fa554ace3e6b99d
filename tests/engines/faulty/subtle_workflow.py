"""Engines that are subtly wrong about resolution, decisions, handlers or the order of phases."""

import concurrent.futures
import dataclasses
import functools
import inspect
import typing
from abc import ABC, abstractmethod
from datetime import date

from ..plain import Engine
from ..plain.records import MISSING, STEP_KINDS, Call
from ..plain.signatures import alternatives, class_of
from .registry import fault


class Go:
    pass


class Inner:
    pass


class Note:
    pass


def base_agent(impl):
    class Base:
        @impl.trigger
        def start(self, event: Go):
            pass

    return Base


def fire(impl, *components):
    """Fires one `Go`, and returns the exception that came out, if any."""
    with impl.deploy(*components) as runtime:
        try:
            runtime.fire(Go())
        except Exception as error:
            return error
    return None


@fault("RES-15")
class EventMatchRememberedByClass(Engine):
    """Whether the event fits a parameter is cached by its class, though instances may differ."""

    def from_event(self, workflow, parameter):
        known = vars(workflow.runtime).setdefault("event_fits", {})
        key = (type(workflow.event), id(parameter))
        if key not in known:
            known[key] = self.matches(workflow.event, parameter)
        return workflow.event if known[key] else MISSING

    @staticmethod
    def witness(impl):
        seen = []

        @typing.runtime_checkable
        class Addressed(typing.Protocol):
            address: str

        @impl.agent
        class Agent(base_agent(impl)):
            @impl.action
            def send(self, target: Addressed | None):
                seen.append(target)

        addressed = Go()
        addressed.address = "here"
        with impl.deploy(Agent) as runtime:
            runtime.fire(Go())
            runtime.fire(addressed)
        assert seen == [None, addressed]


@fault("RES-02")
class FluentReturnIsDropped(Engine):
    """A trigger or action that returns its own agent is taken to have returned nothing."""

    def accept_product(self, workflow, phase, value):
        if value is not workflow.agent:
            super().accept_product(workflow, phase, value)

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class Agent(base_agent(impl), Note):
            @impl.action
            def first(self):
                return Note()

            @impl.action
            def second(self):
                return self

            @impl.outcome
            def end(self, note: Note):
                seen.append(note is self)

        assert fire(impl, Agent) is None and seen == [True]


@fault("RES-02")
class OptionalNoneClearsItsType(Engine):
    """An action declared `-> T | None` that returns `None` clears the earlier values of `T`."""

    def accept_product(self, workflow, phase, value):
        if value is None:
            cleared = alternatives(phase.returns)
            workflow.state = [one for one in workflow.state if type(one.value) not in cleared]
        super().accept_product(workflow, phase, value)

    @staticmethod
    def witness(impl):
        seen, note = [], Note()

        @impl.agent
        class Agent(base_agent(impl)):
            @impl.action
            def draft(self) -> Note:
                return note

            @impl.action
            def revise(self) -> Note | None:
                return None

            @impl.outcome
            def end(self, latest: Note):
                seen.append(latest)

        assert fire(impl, Agent) is None and seen == [note]


@fault("RES-03")
class ReturnedBeanIsNotStored(Engine):
    """A returned bean is left out of the state as already injectable, so an older value wins."""

    def remember(self, workflow, value, declared=MISSING):
        runtime = workflow.runtime
        managed = [bean.instance for bean in runtime.beans if bean.scope == "ready"]
        managed += [*runtime.store.created, *workflow.store.created]
        if value is workflow.agent or not any(value is one for one in managed):
            super().remember(workflow, value, declared)

    @staticmethod
    def witness(impl):
        seen, standard = [], Note()

        @impl.agent
        class Agent(base_agent(impl)):
            @impl.action
            def custom(self):
                return Note()

            @impl.action
            def reset(self):
                return standard

            @impl.outcome
            def end(self, note: Note):
                seen.append(note)

        assert fire(impl, Agent, standard) is None and seen == [standard]


@fault("RES-04")
class ReplacedEventSupersedes(Engine):
    """A phase that takes a frozen dataclass event and returns a changed copy replaces the event."""

    def accept_product(self, workflow, phase, value):
        options = getattr(type(value), "__dataclass_params__", None)
        if (
            options
            and options.frozen
            and type(value) is type(workflow.event)
            and any(self.matches(value, parameter) for parameter in phase.parameters)
        ):
            workflow.event = value
        super().accept_product(workflow, phase, value)

    @staticmethod
    def witness(impl):
        seen = []

        @dataclasses.dataclass(frozen=True)
        class Order:
            amount: int

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, order: Order):
                return dataclasses.replace(order, amount=2)

            @impl.outcome
            def end(self, order: Order):
                seen.append(order.amount)

        with impl.deploy(Agent) as runtime:
            runtime.fire(Order(1))
        assert seen == [1]


@fault("RES-07")
class ConstructorBeanOutranksState(Engine):
    """A bean that the agent's constructor took is reused for its phases, ahead of the state."""

    def from_state(self, workflow, parameter):
        held = workflow.definition.bean.parameters
        if (
            not self.is_built_in(parameter)
            and any(one.types == parameter.types for one in held)
            and len(self.candidates(workflow.runtime, parameter)) == 1
        ):
            return MISSING
        return super().from_state(workflow, parameter)

    @staticmethod
    def witness(impl):
        seen, made = [], Note()

        @impl.agent
        class Agent(base_agent(impl)):
            def __init__(self, template: Note):
                self.template = template

            @impl.action
            def write(self):
                return made

            @impl.outcome
            def end(self, note: Note):
                seen.append(note)

        assert fire(impl, Agent, Note()) is None and seen == [made]


@fault("RES-10")
class ListIsGatheredFromItems(Engine):
    """A `list[T]` with no source is made up from the `T` values in the state, if it has several."""

    def find(self, workflow, call, parameter):
        value = super().find(workflow, call, parameter)
        for wanted in parameter.types if value is MISSING else ():
            if class_of(wanted) is list and typing.get_args(wanted):
                item = typing.get_args(wanted)[0]
                items = [one.value for one in workflow.state if self.is_instance(one.value, item)]
                if len(items) > 1:
                    return items
        return value

    @staticmethod
    def witness(impl):
        @impl.agent
        class Agent(base_agent(impl)):
            @impl.action
            def first(self):
                return Note()

            @impl.action
            def second(self):
                return Note()

            @impl.outcome
            def end(self, notes: list[Note]):
                pass

        assert isinstance(fire(impl, Agent), impl.ResolutionException)


@fault("RES-11")
class LiveBeanBreaksTheTie(Engine):
    """Of equal candidates, the one that this workflow has already created is picked."""

    def from_beans(self, workflow, parameter):
        candidates = self.candidates(workflow.runtime, parameter)
        live = [bean for bean in candidates if bean.cls in workflow.store.instances]
        if len(candidates) > 1 and len(live) == 1:
            return workflow.store.instances[live[0].cls]
        return super().from_beans(workflow, parameter)

    @staticmethod
    def witness(impl):
        class Short(Note):
            pass

        class Long(Note):
            pass

        @impl.agent
        class Agent(base_agent(impl)):
            @impl.action
            def first(self, note: Short):
                pass

            @impl.action
            def second(self, note: Note):
                pass

        try:
            error = fire(impl, Agent, Short, Long)
        except impl.DeploymentException:
            return
        assert isinstance(error, impl.ResolutionException)


@fault("RES-12")
class ClassAttributeShadowsAnnotation(Engine):
    """String annotations see the agent's nested classes ahead of the module's names."""

    def namespace(self, cls, function):
        nested = {name: one for name, one in vars(cls).items() if inspect.isclass(one)}
        return super().namespace(cls, function) | nested

    @staticmethod
    def witness(impl):
        seen, day = [], date(2020, 1, 1)

        class Base(base_agent(impl)):
            @impl.action
            def first(self):
                return day

            @impl.outcome
            def end(self, when: "date"):
                seen.append(when)

        @impl.agent
        class Agent(Base):
            date = str

        assert fire(impl, Agent) is None and seen == [day]


@fault("DEC-05")
class ExceptionDetailsAreDiagnostics(Engine):
    """Details that are an exception are taken for a diagnostic, and kept out of the state."""

    def remember_details(self, workflow, result):
        if not isinstance(result.details, BaseException):
            super().remember_details(workflow, result)

    @staticmethod
    def witness(impl):
        seen, warning = [], UserWarning("close to the limit")

        @impl.agent
        class Agent(base_agent(impl)):
            @impl.decision
            def check(self):
                return impl.Result(True, warning)

            @impl.action
            def act(self, remark: UserWarning):
                seen.append(remark)

        assert fire(impl, Agent) is None and seen == [warning]


@fault("DEC-06")
class FutureVerdictIsJoined(Engine):
    """A finished thread-pool future from a decision is replaced by its result."""

    def accept_decision(self, workflow, phase, value):
        if isinstance(value, concurrent.futures.Future) and value.done():
            value = value.result()
        super().accept_decision(workflow, phase, value)

    @staticmethod
    def witness(impl):
        seen, job = [], concurrent.futures.Future()
        job.set_result(None)

        @impl.agent
        class Agent(base_agent(impl)):
            @impl.decision
            def submit(self):
                return job

            @impl.action
            def track(self, submitted: concurrent.futures.Future):
                seen.append(submitted)

        assert fire(impl, Agent) is None and seen == [job]


@fault("DEC-09")
class StopAfterFailedTriggerKeepsOutcome(Engine):
    """After a handled failure of the trigger, the outcome is owed and survives a later stop."""

    def resume(self, workflow, call, error):
        super().resume(workflow, call, error)
        if call.phase.kind == "trigger":
            workflow.owed = workflow.definition.outcomes

    def stop(self, workflow, phase):
        workflow.pending[:] = [Call(one) for one in getattr(workflow, "owed", ())]

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, event: Go):
                raise KeyError

            @impl.decision
            def gate(self):
                return False

            @impl.outcome
            def end(self):
                seen.append("end")

            @impl.handle_exception
            def handle(self, error: KeyError):
                seen.append("handled")

        assert fire(impl, Agent) is None and seen == ["handled"]


@fault("EXC-01")
class HandlerDisablesNestedDispatch(Engine):
    """The guard against handler recursion also covers workflows that a handler fires."""

    def new_workflow(self, runtime, definition, event):
        workflow = super().new_workflow(runtime, definition, event)
        outer = runtime.current.get()
        workflow.handling = False
        workflow.guarded = outer is not None and not outer.ended and outer.handling
        return workflow

    def prepare(self, workflow, call):
        workflow.handling = call.phase.kind == "handler"
        return super().prepare(workflow, call)

    def choose_handler(self, workflow, error):
        return None if workflow.guarded else super().choose_handler(workflow, error)

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class Alarm:
            @impl.trigger
            def start(self, event: Inner):
                raise OSError

            @impl.handle_exception
            def handle(self, error: OSError):
                seen.append("inner")

        @impl.agent
        class Agent(base_agent(impl)):
            @impl.action
            def act(self):
                raise KeyError

            @impl.handle_exception
            def handle(self, error: KeyError, events: impl.Events):
                events.fire(Inner())

        assert fire(impl, Agent, Alarm) is None and seen == ["inner"]


@fault("EXC-12")
class UnionHandlerRanksByBestRelative(Engine):
    """A matching union handler wins if any member, matching or not, is narrower than its rival."""

    def choose_handler(self, workflow, error):
        best = super().choose_handler(workflow, error)
        mro = type(error).__mro__
        for handler in self.matching_handlers(workflow, error):
            place = self.distance(best, error)
            classes = self.handled_classes(handler)
            if (
                len(classes) > 1
                and place < len(mro)
                and any(issubclass(one, mro[place]) for one in classes)
            ):
                return handler
        return best

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class Agent(base_agent(impl)):
            @impl.action
            def act(self):
                raise KeyError

            @impl.handle_exception
            def near(self, error: LookupError):
                seen.append("near")

            @impl.handle_exception
            def far(self, error: IndexError | Exception):
                seen.append("far")

        assert fire(impl, Agent) is None and seen == ["near"]


@fault("EXC-08")
class CompactionForgetsHandlers(Engine):
    """A long state is pruned to what the remaining steps ask for, overlooking the handlers."""

    def remember(self, workflow, value, declared=MISSING):
        if len(workflow.state) >= 128:
            asked = [one for call in workflow.pending for one in call.phase.parameters]
            older, recent = workflow.state[:-32], workflow.state[-32:]
            kept = [one for one in older if any(self.matches(one.value, ask) for ask in asked)]
            workflow.state = kept + recent
        super().remember(workflow, value, declared)

    @staticmethod
    def witness(impl):
        seen, note = [], Note()

        def step(name, value):
            def method(self):
                return value

            method.__name__ = name
            return impl.action(method)

        values = enumerate([note, *range(150)])
        steps = {f"step{place}": step(f"step{place}", value) for place, value in values}

        @impl.agent
        class Agent(type("Steps", (base_agent(impl),), steps)):
            @impl.outcome
            def end(self):
                raise KeyError

            @impl.handle_exception
            def handle(self, error: KeyError, first: Note):
                seen.append(first)

        assert fire(impl, Agent) is None and seen == [note]


@fault("EXC-09")
class RepeatedCauseIsNotDispatched(Engine):
    """A failure raised `from` one that this workflow has handled counts as already dispatched."""

    def recover(self, workflow, call, error):
        handled = vars(workflow).setdefault("handled", [])
        if any(error.__cause__ is one for one in handled):
            return False
        handled.append(error)
        return super().recover(workflow, call, error)

    def release(self, workflow):
        workflow.handled = []
        super().release(workflow)

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class Agent(base_agent(impl)):
            @impl.action
            def first(self):
                raise KeyError

            @impl.action
            def second(self):
                raise OSError from seen[0]

            @impl.handle_exception
            def handle(self, error: Exception):
                seen.append(error)

        assert fire(impl, Agent) is None and len(seen) == 2


@fault("FLOW-08")
class OverrideRanksByOldPriority(Engine):
    """A decorated override with only `order` still ranks by the overridden step's `priority`."""

    def define_agent(self, cls):
        definition = super().define_agent(cls)

        def rank(step):
            for base in cls.__mro__:
                priority = self.mark_value(vars(base).get(step.name), "priority")
                if priority is not None:
                    return priority
            return self.rank(step.function)

        steps = self.read_phases(cls, *STEP_KINDS)
        if any(self.rank(step.function) is None for step in steps):
            return definition
        return dataclasses.replace(definition, steps=sorted(steps, key=rank))

    @staticmethod
    def witness(impl):
        seen = []

        class Base(base_agent(impl)):
            @impl.priority(1)
            @impl.action
            def moved(self):
                pass

            @impl.priority(2)
            @impl.action
            def fixed(self):
                seen.append("fixed")

        @impl.agent
        class Agent(Base):
            @impl.action(order=3)
            def moved(self):
                seen.append("moved")

        assert fire(impl, Agent) is None and seen == ["fixed", "moved"]


@fault("FLOW-08")
class AbstractStepSurvivesOverride(Engine):
    """A decorated abstract step is a contract, so its undecorated override runs as the step."""

    def read_phases(self, cls, *kinds):
        phases = super().read_phases(cls, *kinds)
        if kinds != STEP_KINDS:
            return phases
        for base in cls.__mro__[1:]:
            for phase in super().read_phases(base, *kinds):
                body = self.find_member(cls, phase.name)
                if not getattr(phase.function, "__isabstractmethod__", False):
                    continue
                if (
                    inspect.isfunction(body)
                    and not self.marks(body)
                    and all(one.name != phase.name for one in phases)
                ):
                    phases.insert(0, dataclasses.replace(phase, function=body))
        return phases

    @staticmethod
    def witness(impl):
        seen = []

        class Base(base_agent(impl), ABC):
            @impl.action
            @abstractmethod
            def act(self):
                pass

        @impl.agent
        class Agent(Base):
            def act(self):
                seen.append("act")

        assert fire(impl, Agent) is None and seen == []


@fault("FLOW-09")
class ContextManagerAgentIsExited(Engine):
    """A workflow-scoped agent with `__exit__` and no `pre_destroy` is exited at the end."""

    def finish(self, workflow, error):
        agent = workflow.agent
        if (
            workflow.definition.bean.scope == "workflow"
            and hasattr(type(agent), "__exit__")
            and not self.callbacks(agent, "pre_destroy")
        ):
            agent.__exit__(None, None, None)
        super().finish(workflow, error)

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class Agent(base_agent(impl)):
            def __enter__(self):
                return self

            def __exit__(self, *details):
                seen.append("exit")

        assert fire(impl, Agent) is None and seen == []


@fault("FLOW-10")
class InterceptorKeywordsAreInjected(Engine):
    """An interceptor's own keyword options are resolved as if they were the phase's."""

    def signature(self, function):
        signature = super().signature(function)
        if not (inspect.isfunction(function) and hasattr(function, "__wrapped__")):
            return signature
        options = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=one, annotation=cls)
            for name, one in (function.__kwdefaults__ or {}).items()
            if name not in signature.parameters and (cls := type(one)) in (int, float, str, bool)
        ]
        merged = sorted([*signature.parameters.values(), *options], key=lambda one: one.kind)
        return signature.replace(parameters=merged)

    @staticmethod
    def witness(impl):
        seen = []

        def repeated(method):
            @functools.wraps(method)
            def wrapper(*args, times: int = 1, **kwargs):
                for _ in range(times):
                    method(*args, **kwargs)

            return wrapper

        @impl.agent
        class Agent(base_agent(impl)):
            @impl.action
            def count(self):
                return 3

            @impl.action
            @repeated
            def act(self, event: Go):
                seen.append("act")

        assert fire(impl, Agent) is None and seen == ["act"]

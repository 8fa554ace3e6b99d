"""Wrong engines for resolution, decisions, handlers and the order of phases, written blind."""

import inspect
import sys
import typing
from collections.abc import Sequence
from concurrent.futures import Future
from contextvars import ContextVar
from dataclasses import replace
from datetime import date
from types import NoneType
from typing import Annotated, NoReturn

from annotated_types import MinLen

from ..plain import Engine
from ..plain.records import MISSING, STEP_KINDS
from ..plain.signatures import class_of
from .registry import fault


class Ping:
    pass


class Apple:
    pass


class Brick:
    pass


def starter(impl):
    """A base class whose trigger takes a `Ping` and does nothing."""

    class Starter:
        @impl.trigger
        def start(self, event: Ping): ...

    return Starter


def fire(impl, *components, event=None):
    """Fires one event, and gives what it raised, if anything."""
    with impl.deploy(*components) as runtime:
        try:
            runtime.fire(Ping() if event is None else event)
        except Exception as error:
            return error
    return None


@fault("RES-02")
class FinishedFutureIsUnwrapped(Engine):
    """A finished thread-pool future that an action returns is replaced by its result."""

    def accept_product(self, workflow, phase, value):
        if isinstance(value, Future) and value.done():
            value = value.result()
        super().accept_product(workflow, phase, value)

    @staticmethod
    def witness(impl):
        seen, job = [], Future()
        job.set_result(3)

        @impl.agent
        class Agent(starter(impl)):
            @impl.action
            def submit(self):
                return job

            @impl.outcome
            def collect(self, pending: Future):
                seen.append(pending)

        assert fire(impl, Agent) is None
        assert seen == [job]


@fault("RES-03")
class RealSubclassBeatsLaterVirtualOne(Engine):
    """The state is searched by MRO, and by `isinstance` only when that finds nothing."""

    def choose_value(self, values, parameter):
        wanted = [class_of(one) for one in parameter.types]
        nominal = [one for one in values if any(cls in wanted for cls in type(one).__mro__)]
        return (nominal or values)[-1]

    @staticmethod
    def witness(impl):
        seen = []

        class Page(Sequence):
            def __len__(self):
                return 0

            def __getitem__(self, index):
                raise IndexError(index)

        @impl.agent
        class Agent(starter(impl)):
            @impl.action
            def load(self):
                return Page()

            @impl.action
            def refine(self):
                return [1]

            @impl.outcome
            def end(self, rows: Sequence):
                seen.append(rows)

        assert fire(impl, Agent) is None
        assert seen == [[1]]


@fault("RES-04")
class InvalidEventYieldsToState(Engine):
    """An event that breaks a parameter's constraint gives way to a matching value in the state."""

    def from_event(self, workflow, parameter):
        value = super().from_event(workflow, parameter)
        if value is not MISSING and self.from_state(workflow, parameter) is not MISSING:
            try:
                self.check_value(parameter.name, value, parameter.annotation)
            except self.ConstraintViolationException:
                return MISSING
        return value

    @staticmethod
    def witness(impl):
        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, text: str):
                return text * 5

            @impl.action
            def use(self, text: Annotated[str, MinLen(3)]): ...

        assert isinstance(fire(impl, Agent, event="a"), impl.ConstraintViolationException)


@fault("RES-07")
class ReturnedBeanStaysOutOfState(Engine):
    """A ready bean that a phase returns is not stored, since it can be injected anyway."""

    def remember(self, workflow, value, declared=MISSING):
        if not any(bean.instance is value for bean in workflow.runtime.beans):
            super().remember(workflow, value, declared)

    @staticmethod
    def witness(impl):
        class Carrier:
            pass

        class Express(Carrier):
            pass

        seen, express = [], Express()

        @impl.agent
        class Agent(starter(impl)):
            @impl.action
            def choose(self, fast: Express):
                return fast

            @impl.outcome
            def ship(self, carrier: Carrier):
                seen.append(carrier)

        assert fire(impl, Agent, Carrier(), express) is None
        assert seen == [express]


@fault("RES-09")
class OptionalFacadeNeedsAModel(Engine):
    """On a runtime with no model, an optional facade parameter gets its fallback."""

    def from_facade(self, workflow, parameter):
        if parameter.optional and workflow.runtime.model is None:
            return MISSING
        return super().from_facade(workflow, parameter)

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class Agent(starter(impl)):
            @impl.action
            def use(self, llm: impl.LargeLanguageModel | None):
                seen.append(llm)

        assert fire(impl, Agent) is None
        assert seen[0] is not None


@fault("RES-10")
class NoneAmongItemsMakesOptional(Engine):
    """A `None` anywhere in an annotation, as in `dict[str, int | None]`, makes it optional."""

    def fallback(self, parameter):
        def admits_none(annotation):
            return annotation is NoneType or any(map(admits_none, typing.get_args(annotation)))

        return super().fallback(replace(parameter, nullable=admits_none(parameter.annotation)))

    @staticmethod
    def witness(impl):
        @impl.agent
        class Agent(starter(impl)):
            @impl.action
            def use(self, scores: dict[str, int | None]): ...

        assert isinstance(fire(impl, Agent), impl.ResolutionException)


@fault("RES-11")
class LiveInstanceBreaksTheTie(Engine):
    """Between equal beans, the only one that the workflow has already created is picked."""

    def bean_value(self, runtime, workflow, parameter):
        made = workflow.store.instances if workflow else {}
        live = [bean for bean in self.candidates(runtime, parameter) if bean.cls in made]
        if len(live) == 1:
            return made[live[0].cls]
        return super().bean_value(runtime, workflow, parameter)

    @staticmethod
    def witness(impl):
        class Channel:
            pass

        class Mail(Channel):
            pass

        class Phone(Channel):
            pass

        @impl.agent
        class Agent(starter(impl)):
            @impl.action
            def first(self, mail: Mail): ...

            @impl.action
            def second(self, channel: Channel): ...

        try:
            error = fire(impl, Agent, Mail, Phone)
        except impl.DeploymentException:
            return
        assert isinstance(error, impl.ResolutionException)


@fault("RES-12")
class ClassAttributeShadowsModuleName(Engine):
    """String annotations see the agent's attributes before the names of the module."""

    def namespace(self, cls, function):
        return {**super().namespace(cls, function), **vars(cls)}

    @staticmethod
    def witness(impl):
        seen, day = [], date(2024, 1, 2)

        @impl.agent
        class Agent(starter(impl)):
            @impl.action
            def schedule(self):
                return day

            @impl.outcome
            def end(self, due: "date"):
                seen.append(due)

            date = None

        assert fire(impl, Agent) is None
        assert seen == [day]


@fault("RES-14")
class QuotedItemOfReturnIsIgnored(Engine):
    """A return annotation such as `list["B"]`, with only its item quoted, counts as a bare list."""

    def return_annotation(self, cls, name, function):
        written = self.signature(function).return_annotation
        if typing.get_origin(written) is list and isinstance(typing.get_args(written)[0], str):
            return list
        return super().return_annotation(cls, name, function)

    @staticmethod
    def witness(impl):
        seen, apples = [], [Apple()]

        @impl.agent
        class Agent(starter(impl)):
            @impl.action
            def pick(self) -> list[Apple]:
                return apples

            @impl.action
            def bake(self) -> list["Brick"]:
                return [Brick()]

            @impl.outcome
            def end(self, fruit: list[Apple]):
                seen.append(fruit)

        assert fire(impl, Agent) is None
        assert seen == [apples]


@fault("DEC-03")
class NestedResultIsFlattened(Engine):
    """A successful `Result` whose details are a failed `Result` stops the workflow."""

    def proceeds(self, value):
        while isinstance(value, self.Result) and value.success:
            if not isinstance(value.details, self.Result):
                break
            value = value.details
        return super().proceeds(value)

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class Agent(starter(impl)):
            @impl.decision
            def overrule(self):
                return impl.Result(True, impl.Result(False, "the first opinion"))

            @impl.outcome
            def end(self):
                seen.append("end")

        assert fire(impl, Agent) is None
        assert seen == ["end"]


@fault("DEC-09")
class StopFinishesItsRank(Engine):
    """A stop takes effect between ranks, so later actions of the same explicit order still run."""

    def stop(self, workflow, phase):
        rank = self.rank(phase.function)
        workflow.pending[:] = [
            call
            for call in workflow.pending
            if rank is not None
            and call.phase.kind == "action"
            and self.rank(call.phase.function) == rank
        ]

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class Agent(starter(impl)):
            @impl.decision(order=1)
            def gate(self):
                seen.append("gate")
                return False

            @impl.action(order=1)
            def pay(self):
                seen.append("pay")

        assert fire(impl, Agent) is None
        assert seen[-1] == "gate"


@fault("DEC-10")
class ActionOverADecisionCanStop(Engine):
    """An action that overrides a base's decision still stops the workflow with a refusal."""

    def accept_product(self, workflow, phase, value):
        bases = workflow.definition.bean.cls.__mro__
        was_gate = any(self.has_mark(vars(base).get(phase.name), "decision") for base in bases)
        if was_gate and value is not None and not self.proceeds(value):
            self.stop(workflow, phase)
        else:
            super().accept_product(workflow, phase, value)

    @staticmethod
    def witness(impl):
        seen = []

        class Strict(starter(impl)):
            @impl.decision
            def check(self):
                return False

            @impl.outcome
            def end(self):
                seen.append("end")

        @impl.agent
        class Advisory(Strict):
            @impl.action
            def check(self):
                return super().check()

        assert fire(impl, Advisory) is None
        assert seen == ["end"]


@fault("EXC-01")
class NoDispatchBeneathAHandler(Engine):
    """The guard against handling a handler's failure also covers workflows that it fires."""

    handling = ContextVar("handling", default=False)

    def invoke(self, workflow, call, body):
        token = self.handling.set(self.handling.get() or call.phase.kind == "handler")
        try:
            return super().invoke(workflow, call, body)
        finally:
            self.handling.reset(token)

    def is_dispatched(self, call, error):
        return not self.handling.get() and super().is_dispatched(call, error)

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class Outer(starter(impl)):
            @impl.action
            def work(self):
                raise KeyError("outer")

            @impl.handle_exception
            def escalate(self, error: KeyError, events: impl.Events):
                events.fire(Apple())

        @impl.agent
        class Inner:
            @impl.trigger
            def start(self, event: Apple):
                raise OSError("inner")

            @impl.handle_exception
            def note(self, error: OSError):
                seen.append("handled")

        assert fire(impl, Outer, Inner) is None
        assert seen == ["handled"]


@fault("EXC-02")
class HandlerOfACachedAncestor(Engine):
    """With no exact handler, the choice made earlier for an ancestor class is reused."""

    def choose_handler(self, workflow, error):
        chosen = vars(workflow.runtime).setdefault("chosen", {})
        handler = super().choose_handler(workflow, error)
        if handler is not None and self.distance(handler, error) > 0:
            keys = [(workflow.definition, cls) for cls in type(error).__mro__]
            handler = next((chosen[key] for key in keys if key in chosen), handler)
        if handler is not None:
            chosen[workflow.definition, type(error)] = handler
        return handler

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class Agent(starter(impl)):
            @impl.action
            def read(self):
                raise OSError

            @impl.action
            def send(self):
                raise ConnectionResetError

            @impl.handle_exception
            def wide(self, error: OSError):
                seen.append("wide")

            @impl.handle_exception
            def narrow(self, error: ConnectionError):
                seen.append("narrow")

        assert fire(impl, Agent) is None
        assert seen == ["wide", "narrow"]


@fault("EXC-03")
class StepsAfterNoReturnArePruned(Engine):
    """The steps after an action annotated `NoReturn` are dropped as unreachable."""

    def order_steps(self, steps):
        ordered = super().order_steps(steps)
        for index, step in enumerate(ordered):
            if step.kind == "action" and step.returns in (NoReturn, typing.Never):
                return ordered[: index + 1]
        return ordered

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class Agent(starter(impl)):
            @impl.action
            def unfinished(self) -> NoReturn:
                raise NotImplementedError

            @impl.action
            def after(self):
                seen.append("after")

            @impl.handle_exception
            def skip(self, error: NotImplementedError): ...

        assert fire(impl, Agent) is None
        assert seen == ["after"]


@fault("EXC-08")
class FailedRefinementEvictsItsInput(Engine):
    """A failed action that takes and declares the same class empties that class's slot."""

    def resume(self, workflow, call, error):
        phase = call.phase
        takes = [one.annotation for one in phase.parameters]
        if phase.kind == "action" and inspect.isclass(phase.returns) and phase.returns in takes:
            workflow.state = [one for one in workflow.state if type(one.value) is not phase.returns]
        super().resume(workflow, call, error)

    @staticmethod
    def witness(impl):
        seen, apple = [], Apple()

        @impl.agent
        class Agent(starter(impl)):
            @impl.action
            def pick(self) -> Apple:
                return apple

            @impl.action
            def polish(self, rough: Apple) -> Apple:
                raise OSError

            @impl.handle_exception
            def keep(self, error: OSError, rough: Apple):
                seen.append(rough)

        assert fire(impl, Agent) is None
        assert seen == [apple]


@fault("EXC-12")
class UnionIsReducedToItsWidestMembers(Engine):
    """A member of a handler's union is dropped as redundant when its base is a member too."""

    def distance(self, handler, error):
        classes, mro = self.handled_classes(handler), type(error).__mro__
        widest = [cls for cls in classes if not any(base in classes for base in cls.__mro__[1:])]
        return min((mro.index(cls) for cls in widest if cls in mro), default=len(mro))

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class Agent(starter(impl)):
            @impl.action
            def work(self):
                raise KeyError

            @impl.handle_exception
            def lookup(self, error: LookupError):
                seen.append("lookup")

            @impl.handle_exception
            def rest(self, error: KeyError | Exception):
                seen.append("rest")

        assert fire(impl, Agent) is None
        assert seen == ["rest"]


@fault("FLOW-04")
class OrdersAreComparedAsFloats(Engine):
    """Ranks are sorted as floats, so neighbours such as `sys.maxsize` and one less tie."""

    def order_steps(self, steps):
        return sorted(steps, key=lambda step: float(self.rank(step.function) or 0))

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class Agent(starter(impl)):
            @impl.action(order=sys.maxsize)
            def last(self):
                seen.append("last")

            @impl.action(order=sys.maxsize - 1)
            def earlier(self):
                seen.append("earlier")

        assert fire(impl, Agent) is None
        assert seen == ["earlier", "last"]


@fault("FLOW-07")
class PrivateStepsOverrideEachOther(Engine):
    """A subclass's `__step` replaces its base's `__step`, though mangling keeps the two apart."""

    def members(self, cls, *kinds):
        def written(name, member):
            own = getattr(member, "__name__", name)
            return own if own.startswith("__") and name.endswith(own) else name

        found = super().members(cls, *kinds)
        return dict({written(*item): item for item in found.items()}.values())

    @staticmethod
    def witness(impl):
        seen = []

        class Base(starter(impl)):
            @impl.action
            def __audit(self):
                seen.append("base")

        @impl.agent
        class Agent(Base):
            @impl.action
            def __audit(self):
                seen.append("own")

        assert fire(impl, Agent) is None
        assert sorted(seen) == ["base", "own"]


@fault("FLOW-08")
class OverriddenPriorityBeatsOrder(Engine):
    """The `priority` of an overridden step lives on, and wins over the override's own `order`."""

    def define_agent(self, cls):
        def rank(step):
            for base in cls.__mro__:
                member = vars(base).get(step.name)
                if self.has_mark(member, "priority"):
                    return self.mark_value(member, "priority")
            return self.rank(step.function) or 0

        definition = super().define_agent(cls)
        return replace(definition, steps=sorted(self.read_phases(cls, *STEP_KINDS), key=rank))

    @staticmethod
    def witness(impl):
        seen = []

        class Base(starter(impl)):
            @impl.priority(1)
            @impl.action
            def notify(self): ...

            @impl.action(order=2)
            def pay(self):
                seen.append("pay")

        @impl.agent
        class Agent(Base):
            @impl.action(order=3)
            def notify(self):
                seen.append("notify")

        assert fire(impl, Agent) is None
        assert seen == ["pay", "notify"]

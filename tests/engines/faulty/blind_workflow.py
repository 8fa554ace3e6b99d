"""Mistakes in resolution, decisions, handlers and the lifecycle."""

import abc
import functools
import inspect
import itertools
import sys
from concurrent.futures import Future
from dataclasses import replace
from datetime import date
from types import MethodType
from typing import Annotated

from annotated_types import Predicate

from ..plain import Engine
from ..plain.records import MISSING, STEP_KINDS, Call
from ..plain.signatures import is_annotated
from .registry import fault


class Go:
    pass


class Note:
    pass


def starter(impl):
    class Start:
        @impl.trigger
        def start(self, event: Go): ...

    return Start


def escapes(impl, *components):
    """Fires one event, and returns what was raised, if anything."""
    try:
        with impl.deploy(*components) as runtime:
            runtime.fire(Go())
    except BaseException as error:
        return error
    return None


@fault("RES-02")
class UnwrapsFinishedFutures(Engine):
    """An action's finished thread-pool future is replaced by its result."""

    def accept_product(self, workflow, phase, value):
        if isinstance(value, Future) and value.done():
            value = value.result()
        super().accept_product(workflow, phase, value)

    @staticmethod
    def witness(impl):
        seen, job = [], Future()
        job.set_result(1)

        @impl.agent
        class A(starter(impl)):
            @impl.action
            def submit(self):
                return job

            @impl.outcome
            def end(self, job: Future):
                seen.append(job)

        escapes(impl, A)
        assert seen == [job]


@fault("RES-06")
class KeywordErrorResolvedAsUsual(Engine):
    """A handler's keyword-only first parameter asks the event and the state first."""

    def find(self, workflow, call, parameter):
        if call.error is not None and self.by_keyword(parameter):
            for source in (self.from_event, self.from_state):
                if (value := source(workflow, parameter)) is not MISSING:
                    return value
        return super().find(workflow, call, parameter)

    @staticmethod
    def witness(impl):
        seen, raised = [], KeyError("raised")

        @impl.agent
        class A(starter(impl)):
            @impl.action
            def report(self):
                return KeyError("returned")

            @impl.action
            def fail(self):
                raise raised

            @impl.handle_exception
            def handle(self, *, error: KeyError):
                seen.append(error)

        escapes(impl, A)
        assert seen == [raised]


@fault("RES-07")
class InjectedBeansJoinState(Engine):
    """A bean given to a phase is cached in the state, where it hides earlier values."""

    def from_beans(self, workflow, parameter):
        value = super().from_beans(workflow, parameter)
        if value is not MISSING and not self.is_built_in(parameter):
            self.remember(workflow, value)
        return value

    @staticmethod
    def witness(impl):
        seen, note = [], Note()

        class Memo(Note):
            pass

        @impl.agent
        class A(starter(impl)):
            @impl.action
            def make(self):
                return note

            @impl.action
            def use(self, memo: Memo): ...

            @impl.outcome
            def end(self, note: Note):
                seen.append(note)

        escapes(impl, A, Memo)
        assert seen == [note]


@fault("RES-10")
class CreatesUndeployedScopedBeans(Engine):
    """A class marked workflow-scoped is built on demand though nobody deployed it."""

    def from_beans(self, workflow, parameter):
        value = super().from_beans(workflow, parameter)
        if value is MISSING and not parameter.optional:
            for cls in parameter.types:
                if self.has_mark(cls, "workflow") and not self.is_agent(cls):
                    return self.instance(workflow.runtime, workflow, self.define_bean(cls))
        return value

    @staticmethod
    def witness(impl):
        @impl.workflow_scoped
        class Ledger:
            pass

        @impl.agent
        class A(starter(impl)):
            @impl.action
            def use(self, ledger: Ledger): ...

        assert isinstance(escapes(impl, A), impl.ResolutionException)


@fault("RES-11")
class NarrowerScopeBreaksTies(Engine):
    """Between equal candidates, a workflow-scoped bean shadows an application-scoped one."""

    def candidates(self, runtime, parameter):
        found = super().candidates(runtime, parameter)
        if any(bean.scope == "workflow" for bean in found):
            return [bean for bean in found if bean.scope != "application"]
        return found

    @staticmethod
    def witness(impl):
        class Local(Note):
            pass

        @impl.application_scoped
        class Shared(Note):
            pass

        @impl.agent
        class A(starter(impl)):
            @impl.action
            def use(self, note: Note): ...

        error = escapes(impl, A, Local, Shared)
        assert isinstance(error, (impl.ResolutionException, impl.DeploymentException))


@fault("RES-12")
class MembersShadowModuleNames(Engine):
    """String annotations see the agent's members first, so a method hides a module's class."""

    def namespace(self, cls, function):
        members = {name: one for base in cls.__mro__[::-1] for name, one in vars(base).items()}
        return super().namespace(cls, function) | members

    @staticmethod
    def witness(impl):
        seen, day = [], date(2020, 1, 2)

        @impl.agent
        class A(starter(impl)):
            @impl.outcome
            def end(self, day: "date"):
                seen.append(day)

            @impl.action
            def date(self):
                return day

        escapes(impl, A)
        assert seen == [day]


@fault("DEC-04")
class DispatchesFailureDetails(Engine):
    """A failed Result whose details are an exception goes to a matching handler."""

    def accept_decision(self, workflow, phase, value):
        why = value.details if isinstance(value, self.Result) and not value.success else None
        if isinstance(why, Exception) and self.recover(workflow, Call(phase, stage="body"), why):
            return
        super().accept_decision(workflow, phase, value)

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class A(starter(impl)):
            @impl.decision
            def gate(self):
                return impl.Result(False, KeyError("why"))

            @impl.action
            def pay(self):
                seen.append("pay")

            @impl.handle_exception
            def handle(self, error: KeyError): ...

        assert escapes(impl, A) is None and seen == []


@fault("DEC-05")
class FlattensNestedResults(Engine):
    """Details that are themselves a Result are unwrapped instead of entering the state."""

    def remember_details(self, workflow, result):
        while isinstance(result.details, self.Result):
            result = result.details
        super().remember_details(workflow, result)

    @staticmethod
    def witness(impl):
        seen, note = [], Note()

        @impl.agent
        class A(starter(impl)):
            @impl.action
            def make(self):
                return note

            @impl.decision
            def gate(self):
                return impl.Result(True, impl.Result(False, Note()))

            @impl.outcome
            def end(self, note: Note):
                seen.append(note)

        escapes(impl, A)
        assert seen == [note]


@fault("DEC-06")
class PairsAreResults(Engine):
    """A decision's pair that starts with a bool is read as success and details."""

    def accept_decision(self, workflow, phase, value):
        self.check_boolean(phase, value)
        match value:
            case tuple((bool(success), details)):
                value = self.Result(success, details)
        super().accept_decision(workflow, phase, value)

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class A(starter(impl)):
            @impl.decision
            def gate(self):
                return False, "cached"

            @impl.outcome
            def end(self, pair: tuple):
                seen.append(pair)

        escapes(impl, A)
        assert seen == [(False, "cached")]


@fault("DEC-09")
class StopFinishesItsTier(Engine):
    """A stop takes effect only after the other steps of the same explicit order."""

    def stop(self, workflow, phase):
        rank = self.rank(phase.function)
        workflow.pending[:] = [
            call
            for call in workflow.pending
            if rank is not None
            and call.phase.kind in STEP_KINDS
            and self.rank(call.phase.function) == rank
        ]

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class A(starter(impl)):
            @impl.decision(order=1)
            def one(self):
                seen.append(1)
                return False

            @impl.decision(order=1)
            def two(self):
                seen.append(2)
                return False

        escapes(impl, A)
        assert len(seen) == 1


@fault("DEC-10")
class OverriddenDecisionStaysGate(Engine):
    """Decisions are known by name over all bases, so an action that replaces one can stop."""

    def accept_product(self, workflow, phase, value):
        bases = workflow.definition.bean.cls.__mro__
        gate = any(self.has_mark(vars(base).get(phase.name), "decision") for base in bases)
        if gate and not self.proceeds(value):
            self.stop(workflow, phase)
        super().accept_product(workflow, phase, value)

    @staticmethod
    def witness(impl):
        seen = []

        class Base(starter(impl)):
            @impl.decision
            def check(self):
                return True

        @impl.agent
        class A(Base):
            @impl.action
            def check(self): ...

            @impl.outcome
            def end(self):
                seen.append("end")

        escapes(impl, A)
        assert seen == ["end"]


@fault("EXC-01")
class ExhaustionIsFatal(Engine):
    """RecursionError and MemoryError pass every handler, as Java's Errors would."""

    def is_catchable(self, error):
        return super().is_catchable(error) and not isinstance(error, (RecursionError, MemoryError))

    @staticmethod
    def witness(impl):
        @impl.agent
        class A(starter(impl)):
            @impl.action
            def fail(self):
                raise RecursionError

            @impl.handle_exception
            def handle(self, error: Exception): ...

        assert escapes(impl, A) is None


@fault("EXC-02")
class AnnotatedHandlersRankLast(Engine):
    """Ranking looks for the raw annotation in the MRO, so an Annotated handler comes last."""

    def distance(self, handler, error):
        if is_annotated(handler.parameters[0].annotation):
            return len(type(error).__mro__)
        return super().distance(handler, error)

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class A(starter(impl)):
            @impl.action
            def fail(self):
                raise KeyError

            @impl.handle_exception
            def near(self, error: Annotated[KeyError, "missing"]):
                seen.append("near")

            @impl.handle_exception
            def far(self, error: Exception):
                seen.append("far")

        escapes(impl, A)
        assert seen == ["near"]


@fault("EXC-08")
class FailureEvictsDeclaredType(Engine):
    """A failed step drops earlier values of the class that it is declared to return."""

    def resume(self, workflow, call, error):
        stale = call.phase.returns
        workflow.state[:] = [one for one in workflow.state if type(one.value) is not stale]
        super().resume(workflow, call, error)

    @staticmethod
    def witness(impl):
        seen, note = [], Note()

        @impl.agent
        class A(starter(impl)):
            @impl.action
            def draft(self) -> Note:
                return note

            @impl.action
            def refine(self) -> Note:
                raise KeyError

            @impl.handle_exception
            def handle(self, error: KeyError, note: Note):
                seen.append(note)

        escapes(impl, A)
        assert seen == [note]


@fault("EXC-06")
class ConstraintsFilterHandlers(Engine):
    """A handler whose exception breaks its constraint is passed over for a wider handler."""

    def matching_handlers(self, workflow, error):
        matching = super().matching_handlers(workflow, error)
        return [one for one in matching if self.admits(one.parameters[0], error)] or matching

    def admits(self, parameter, error):
        try:
            self.check_value(parameter.name, error, parameter.annotation)
        except self.ConstraintViolationException:
            return False
        return True

    @staticmethod
    def witness(impl):
        @impl.agent
        class A(starter(impl)):
            @impl.action
            def fail(self):
                raise KeyError

            @impl.handle_exception
            def near(self, error: Annotated[KeyError, Predicate(lambda one: bool(one.args))]): ...

            @impl.handle_exception
            def far(self, error: Exception): ...

        assert isinstance(escapes(impl, A), impl.ConstraintViolationException)


@fault("EXC-11")
class SplitsMixedGroups(Engine):
    """The ordinary part of a BaseExceptionGroup is dispatched, and the interrupt is lost."""

    def recover(self, workflow, call, error):
        if isinstance(error, BaseExceptionGroup) and not isinstance(error, Exception):
            error = error.subgroup(Exception) or error
        return super().recover(workflow, call, error)

    @staticmethod
    def witness(impl):
        group = BaseExceptionGroup("tasks", [KeyError(), SystemExit()])

        @impl.agent
        class A(starter(impl)):
            @impl.action
            def fail(self):
                raise group

            @impl.handle_exception
            def handle(self, error: Exception): ...

        assert escapes(impl, A) is group


@fault("FLOW-04")
class OrdersAsFloats(Engine):
    """Orders are compared as floats, so neighbours near sys.maxsize tie."""

    def order_steps(self, steps):
        return sorted(steps, key=lambda step: float(self.rank(step.function) or 0))

    @staticmethod
    def witness(impl):
        seen = []

        @impl.agent
        class A(starter(impl)):
            @impl.action(order=sys.maxsize)
            def last(self):
                seen.append(2)

            @impl.action(order=sys.maxsize - 1)
            def almost(self):
                seen.append(1)

        escapes(impl, A)
        assert seen == [1, 2]


@fault("FLOW-08")
class OverrideInheritsPriority(Engine):
    """A replaced step's priority survives, and beats the order that its override gives."""

    def define_agent(self, cls):
        def rank(step):
            versions = [vars(base).get(step.name) for base in cls.__mro__]
            found = (self.mark_value(one, "priority") for one in versions)
            own = self.rank(step.function)
            return 0 if own is None else next((one for one in found if one is not None), own)

        definition = super().define_agent(cls)
        return replace(definition, steps=sorted(self.read_phases(cls, *STEP_KINDS), key=rank))

    @staticmethod
    def witness(impl):
        seen = []

        class Base(starter(impl)):
            @impl.priority(1)
            @impl.action
            def moved(self): ...

            @impl.action(order=2)
            def fixed(self):
                seen.append(2)

        @impl.agent
        class A(Base):
            @impl.action(order=3)
            def moved(self):
                seen.append(3)

        escapes(impl, A)
        assert seen == [2, 3]


@fault("FLOW-07")
class ScanEndsAtLibraryBase(Engine):
    """The walk up the MRO ends at ABC or Generic, missing the mixins listed after them."""

    def declaring_classes(self, cls):
        def is_own(base):
            return base.__module__ not in ("abc", "typing")

        return [cls, *itertools.takewhile(is_own, cls.__mro__[1:])][::-1]

    @staticmethod
    def witness(impl):
        seen = []

        class Base(starter(impl), abc.ABC):
            pass

        class Audited:
            @impl.action
            def audit(self):
                seen.append("audit")

        @impl.agent
        class A(Base, Audited):
            pass

        escapes(impl, A)
        assert seen == ["audit"]


@fault("FLOW-10")
class OnlyFunctionsArePhases(Engine):
    """A phase under an interceptor that is an object, not a function, is overlooked."""

    def members(self, cls, *kinds):
        found = super().members(cls, *kinds)
        return {name: one for name, one in found.items() if inspect.isfunction(one)}

    @staticmethod
    def witness(impl):
        seen = []

        class Logged:
            def __init__(self, function):
                functools.wraps(function)(self)

            def __get__(self, agent, cls=None):
                return self if agent is None else MethodType(self, agent)

            def __call__(self, *args, **kwargs):
                seen.append("around")
                return self.__wrapped__(*args, **kwargs)

        @impl.agent
        class A(starter(impl)):
            @Logged
            @impl.action
            def pay(self, event: Go):
                seen.append("pay")

        escapes(impl, A)
        assert seen == ["around", "pay"]

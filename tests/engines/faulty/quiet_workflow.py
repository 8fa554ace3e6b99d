"""Wrong engines whose mistakes in the workflow itself stay hidden on ordinary examples."""

import contextlib
import copy
import dataclasses
import inspect
import re
import sys
from collections.abc import Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import date
from typing import Annotated

from annotated_types import Gt, MaxLen, Predicate
from pydantic import BaseModel, Field

from ..plain import Engine
from ..plain.records import MISSING, STEP_KINDS
from ..plain.validation import is_record
from .registry import fault


class Go:
    pass


class Note:
    pass


def started(impl):
    """A base class that gives an agent its trigger."""

    class Started:
        @impl.trigger
        def start(self, event: Go):
            pass

    return Started


def play(impl, *components):
    with impl.deploy(*components) as runtime:
        runtime.fire(Go())


def verdicts(impl, annotation, *events):
    """Whether each event gets past a trigger whose parameter has the annotation."""

    @impl.agent
    class Gate:
        @impl.trigger
        def start(self, event: annotation):
            pass

    passed = []
    with impl.deploy(Gate) as runtime:
        for event in events:
            try:
                runtime.fire(event)
                passed.append(True)
            except impl.ConstraintViolationException:
                passed.append(False)
    return passed


@fault("FLOW-04")
class OrdersSortedAsFloats(Engine):
    """Sort keys are floats, so that the last and the last but one near `sys.maxsize` tie."""

    def order_steps(self, steps):
        return sorted(steps, key=lambda step: float(self.rank(step.function) or 0))

    @staticmethod
    def witness(impl):
        log = []

        @impl.agent
        class Agent(started(impl)):
            @impl.action(order=sys.maxsize)
            def last(self):
                log.append("last")

            @impl.action(order=sys.maxsize - 1)
            def earlier(self):
                log.append("earlier")

        play(impl, Agent)
        assert log == ["earlier", "last"]


@fault("FLOW-08")
class OverrideKeepsBasePriority(Engine):
    """An override that gives only `order` still has the `priority` of the step it replaces."""

    def define_agent(self, cls):
        def rank(step):
            for base in cls.__mro__:
                priority = self.mark_value(vars(base).get(step.name), "priority")
                if priority is not None:
                    return priority
            return self.rank(step.function) or 0

        definition = super().define_agent(cls)
        return dataclasses.replace(definition, steps=sorted(definition.steps, key=rank))

    @staticmethod
    def witness(impl):
        log = []

        class Base(started(impl)):
            @impl.priority(1)
            @impl.action
            def moved(self):
                log.append("base")

            @impl.action(order=2)
            def fixed(self):
                log.append("fixed")

        @impl.agent
        class Agent(Base):
            @impl.action(order=3)
            def moved(self):
                log.append("moved")

        play(impl, Agent)
        assert log == ["fixed", "moved"]


@fault("FLOW-07")
class PrivateNamesakesMerged(Engine):
    """Overrides are told by the name in the source, so a `__step` hides its base's `__step`."""

    def members(self, cls, *kinds):
        found = super().members(cls, *kinds)
        written = {re.sub(r"^_[^_]\w*?(?=__)", "", name): name for name in found}
        return {name: found[name] for name in written.values()}

    @staticmethod
    def witness(impl):
        log = []

        class Base(started(impl)):
            @impl.action
            def __check(self):
                log.append("base")

        @impl.agent
        class Agent(Base):
            @impl.action
            def __check(self):
                log.append("own")

        play(impl, Agent)
        assert sorted(log) == ["base", "own"]


@fault("FLOW-02")
class StepsDeduplicatedByCode(Engine):
    """Steps that share a code object count as one, so those from one factory collapse."""

    def order_steps(self, steps):
        distinct = {}
        for step in steps:
            body = inspect.unwrap(step.function)
            identity = id(getattr(body, "__code__", body))
            distinct.setdefault((identity, step.kind, getattr(body, "__name__", "")), step)
        return super().order_steps(list(distinct.values()))

    @staticmethod
    def witness(impl):
        log = []

        def notifier(channel):
            def notify(self):
                log.append(channel)

            return notify

        @impl.agent
        class Agent(started(impl)):
            mail = impl.action(notifier("mail"))
            text = impl.action(notifier("text"))

        play(impl, Agent)
        assert log == ["mail", "text"]


@fault("FLOW-08")
class RemovedStepStaysRemoved(Engine):
    """A step that a middle class removed can't be brought back by a decorated override."""

    def define_agent(self, cls):
        seen, removed = set(), set()
        for base in self.declaring_classes(cls):
            for name, member in vars(base).items():
                if any(self.has_mark(member, kind) for kind in STEP_KINDS):
                    seen.add(name)
                elif name in seen:
                    removed.add(name)
        definition = super().define_agent(cls)
        steps = [step for step in definition.steps if step.name not in removed]
        return dataclasses.replace(definition, steps=steps)

    @staticmethod
    def witness(impl):
        log = []

        class Base(started(impl)):
            @impl.action
            def audit(self):
                log.append("base")

        class Middle(Base):
            def audit(self):
                log.append("middle")

        @impl.agent
        class Agent(Middle):
            @impl.action
            def audit(self):
                log.append("own")

        play(impl, Agent)
        assert log == ["own"]


@fault("RES-02")
class ReturnedSelfIsFluent(Engine):
    """A phase that returns its own agent is taken for a fluent method with no product."""

    def accept_product(self, workflow, phase, value):
        if value is not workflow.agent:
            super().accept_product(workflow, phase, value)

    @staticmethod
    def witness(impl):
        log = []

        @impl.agent
        class Agent(started(impl), Note):
            @impl.action
            def offer(self):
                return self

            @impl.outcome
            def end(self, note: Note | None):
                log.append(note is self)

        play(impl, Agent)
        assert log == [True]


@fault("RES-03")
class BeansAreNotProducts(Engine):
    """A returned bean is kept out of the state as reachable anyway, so an older value wins."""

    def remember(self, workflow, value, declared=MISSING):
        beans = workflow.runtime.beans
        if not any(bean.scope == "ready" and bean.instance is value for bean in beans):
            super().remember(workflow, value, declared)

    @staticmethod
    def witness(impl):
        log, standard = [], Note()

        @impl.agent
        class Agent(started(impl)):
            @impl.action
            def customise(self):
                return Note()

            @impl.action
            def reset(self):
                return standard

            @impl.outcome
            def end(self, note: Note):
                log.append(note)

        play(impl, Agent, standard)
        assert log == [standard]


@fault("RES-12")
class NestedClassesHideModuleNames(Engine):
    """Classes nested in any base of the agent hide the module's names in string annotations."""

    def namespace(self, cls, function):
        nested = {
            name: member
            for base in self.declaring_classes(cls)
            for name, member in vars(base).items()
            if inspect.isclass(member)
        }
        return super().namespace(cls, function) | nested

    @staticmethod
    def witness(impl):
        log, note = [], Note()

        class Base(started(impl)):
            @impl.outcome
            def end(self, given: "Note | None"):
                log.append(given)

        @impl.agent
        class Agent(Base):
            class Note:
                pass

            @impl.action
            def write(self):
                return note

        play(impl, Agent)
        assert log == [note]


@fault("RES-09")
class MutableDefaultsCopied(Engine):
    """A list, dict or set default is copied for each call, as model libraries do."""

    def fallback(self, parameter):
        value = super().fallback(parameter)
        return copy.copy(value) if isinstance(value, (list, dict, set)) else value

    @staticmethod
    def witness(impl):
        sink = []

        @impl.agent
        class Agent(started(impl)):
            @impl.action
            def write(self, target: list = sink):
                target.append("written")

        play(impl, Agent)
        assert sink == ["written"]


@fault("RES-11")
class ApplicationScopeBreaksTies(Engine):
    """Of equal bean classes, a lone application-scoped one is picked over workflow-scoped ones."""

    def candidates(self, runtime, parameter):
        found = super().candidates(runtime, parameter)
        if any(bean.scope == "ready" for bean in found):
            return found
        return [bean for bean in found if bean.scope == "application"] or found

    @staticmethod
    def witness(impl):
        log = []

        @impl.application_scoped
        class Shared(Note):
            pass

        class Fresh(Note):
            pass

        @impl.agent
        class Agent(started(impl)):
            @impl.action
            def use(self, note: Note):
                log.append(note)

        with contextlib.suppress(impl.ResolutionException, impl.DeploymentException):
            play(impl, Agent, Shared, Fresh)
        assert log == []


@fault("DEC-09")
class StopFinishesItsRankToo(Engine):
    """Steps of one explicit order are run as a batch, and a stop acts only after the batch."""

    def stop(self, workflow, phase):
        rank = self.rank(phase.function)
        workflow.pending[:] = [
            call
            for call in workflow.pending
            if rank is not None and self.rank(call.phase.function) == rank
        ]

    @staticmethod
    def witness(impl):
        log = []

        @impl.agent
        class Agent(started(impl)):
            @impl.decision(order=1)
            def gate(self):
                log.append("stop")
                return False

            @impl.action(order=1)
            def pay(self):
                log.append("pay")

        play(impl, Agent)
        assert log[-1] == "stop"


@fault("DEC-05")
class FunctionDetailsAreLazy(Engine):
    """Details that are a function of no arguments are called as a supplier of the details."""

    def remember_details(self, workflow, result):
        details = result.details
        if inspect.isfunction(details) and not inspect.signature(details).parameters:
            result = self.Result(True, details())
        super().remember_details(workflow, result)

    @staticmethod
    def witness(impl):
        log = []

        def undo():
            log.append("undone")

        kind = type(undo)

        @impl.agent
        class Agent(started(impl)):
            @impl.decision
            def gate(self):
                return impl.Result(True, undo)

            @impl.outcome
            def end(self, callback: kind = None):
                log.append(callback)

        play(impl, Agent)
        assert log == [undo]


@fault("EXC-01")
class HandlingFlagReachesInnerWorkflows(Engine):
    """The flag that a handler is running also denies handlers to a workflow that it fires."""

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
        log = []

        @impl.agent
        class Outer(started(impl)):
            @impl.action
            def work(self):
                raise KeyError("outer")

            @impl.handle_exception
            def report(self, error: KeyError, events: impl.Events):
                try:
                    events.fire(Note())
                except OSError:
                    log.append("escaped")

        @impl.agent
        class Inner:
            @impl.trigger
            def start(self, event: Note):
                raise OSError("inner")

            @impl.handle_exception
            def absorb(self, error: OSError):
                log.append("handled")

        play(impl, Outer, Inner)
        assert log == ["handled"]


@fault("EXC-07")
class RaisedWarningsAreNotFailures(Engine):
    """A raised `Warning` that no handler matches is passed over, and the workflow goes on."""

    def recover(self, workflow, call, error):
        if super().recover(workflow, call, error):
            return True
        return isinstance(error, Warning) and self.is_dispatched(call, error)

    @staticmethod
    def witness(impl):
        log = []

        @impl.agent
        class Agent(started(impl)):
            @impl.action
            def work(self):
                raise DeprecationWarning("warnings are errors here")

            @impl.outcome
            def end(self):
                log.append("outcome")

        try:
            play(impl, Agent)
        except DeprecationWarning:
            log.append("raised")
        assert log == ["raised"]


@fault("EXC-02")
class LastHandlerTriedFirst(Engine):
    """An inline cache reuses a workflow's last handler for a subclass of the last failure."""

    def choose_handler(self, workflow, error):
        kind, handler = getattr(workflow, "last_dispatch", ((), None))
        if not isinstance(error, kind):
            handler = super().choose_handler(workflow, error)
            workflow.last_dispatch = (type(error), handler)
        return handler

    @staticmethod
    def witness(impl):
        log = []

        @impl.agent
        class Agent(started(impl)):
            @impl.action
            def first(self):
                raise OSError()

            @impl.action
            def second(self):
                raise FileNotFoundError()

            @impl.handle_exception
            def wide(self, error: OSError):
                log.append("wide")

            @impl.handle_exception
            def narrow(self, error: FileNotFoundError):
                log.append("narrow")

        play(impl, Agent)
        assert log == ["wide", "narrow"]


@fault("VAL-01")
class PredicatesAssumedPure(Engine):
    """A predicate that a string or number once passed is not asked about it again."""

    def satisfies(self, constraint, value):
        if not isinstance(constraint, Predicate) or not isinstance(value, (str, int)):
            return super().satisfies(constraint, value)
        passed = vars(self).setdefault("passed_predicates", {})
        key = (id(constraint), type(value), value)
        if key not in passed and super().satisfies(constraint, value):
            passed[key] = constraint
        return key in passed

    @staticmethod
    def witness(impl):
        allowed = {"ann"}

        def events():
            yield "ann"
            allowed.clear()
            yield "ann"

        log, annotation = [], Annotated[str, Predicate(lambda name: name in allowed)]

        @impl.agent
        class Agent:
            @impl.trigger
            def start(self, name: annotation):
                log.append("ran")

            @impl.handle_exception
            def refused(self, error: impl.ConstraintViolationException):
                log.append("refused")

        with impl.deploy(Agent) as runtime:
            for event in events():
                runtime.fire(event)
        assert log == ["ran", "refused"]


@fault("VAL-02")
class IterableDataclassIsAContainer(Engine):
    """A dataclass that can be iterated is taken for a collection, and its own fields skipped."""

    def check_fields(self, path, record):
        if isinstance(record, BaseModel) or not isinstance(record, Iterable):
            super().check_fields(path, record)

    @staticmethod
    def witness(impl):
        @dataclass
        class Page:
            number: Annotated[int, Gt(0)]
            rows: list

            def __iter__(self):
                return iter(self.rows)

        annotation = Annotated[Page, impl.Valid]
        assert verdicts(impl, annotation, Page(1, []), Page(0, [])) == [True, False]


@fault("VAL-02")
class ExcludedFieldsUnchecked(Engine):
    """A model is checked by the fields that it would dump, so `exclude=True` escapes."""

    def field_annotations(self, cls):
        fields = getattr(cls, "__pydantic_fields__", {})
        return {
            name: annotation
            for name, annotation in super().field_annotations(cls).items()
            if not (name in fields and fields[name].exclude)
        }

    @staticmethod
    def witness(impl):
        class Login(BaseModel):
            secret: str = Field(min_length=4, exclude=True)

        good, bad = Login(secret="long"), Login(secret="long")
        bad.secret = "no"
        assert verdicts(impl, Annotated[Login, impl.Valid], good, bad) == [True, False]


@fault("VAL-02")
class ListsJudgedByTheirFirstItem(Engine):
    """A list that begins with a scalar is assumed to hold no records, and is not entered."""

    def children(self, value):
        is_list = isinstance(value, list) and not is_record(value)
        if is_list and value and isinstance(value[0], (str, int, float, date)):
            return []
        return super().children(value)

    @staticmethod
    def witness(impl):
        @dataclass
        class Link:
            label: Annotated[str, MaxLen(3)]

        @dataclass
        class Text:
            parts: list[str | Link]

        good, bad = Text(["see", Link("it")]), Text(["see", Link("all this")])
        assert verdicts(impl, Annotated[Text, impl.Valid], good, bad) == [True, False]


@fault("VAL-01")
class PatternsMatchAnyLine(Engine):
    """Patterns are searched in multi-line mode, so one good line satisfies `^` and `$`."""

    def satisfies(self, constraint, value):
        pattern = getattr(constraint, "pattern", None)
        if isinstance(pattern, str):
            return re.search(pattern, value, re.MULTILINE) is not None
        return super().satisfies(constraint, value)

    @staticmethod
    def witness(impl):
        annotation = Annotated[str, Field(pattern=r"^[a-z]+$")]
        assert verdicts(impl, annotation, "abc", "abc\n123") == [True, False]

"""Reading an agent class, and refusing one that is wrong in itself."""

import inspect
from types import NoneType
from typing import Never, NoReturn

from .records import MISSING, PHASE_KINDS, STEP_KINDS, Definition, Phase
from .signatures import alternatives


class Definitions:
    def refusal(self, cls, method, reason):
        where = f"{cls.__name__}.{method}" if method else cls.__name__
        return self.error(self.DeploymentException, f"{where}: {reason}")

    def declaring_classes(self, cls):
        return cls.__mro__[::-1]

    def find_member(self, cls, name):
        return next(vars(base)[name] for base in cls.__mro__ if name in vars(base))

    def members(self, cls, *kinds):
        """The methods that carry one of the marks, by name and in the order of declaration."""

        def carries(member):
            return any(self.has_mark(member, kind) for kind in kinds)

        current = {
            name: self.find_member(cls, name)
            for base in self.declaring_classes(cls)
            for name, member in vars(base).items()
            if carries(member)
        }
        return {name: member for name, member in current.items() if carries(member)}

    def read_phases(self, cls, *kinds):
        return [
            Phase(
                kind=next(kind for kind in kinds if self.has_mark(function, kind)),
                name=name,
                function=function,
                parameters=self.method_parameters(cls, name, function),
                returns=self.return_annotation(cls, name, function),
            )
            for name, function in self.members(cls, *kinds).items()
        ]

    def define_agent(self, cls):
        for base in cls.__mro__:
            if self.is_agent(base):
                self.check_agent(base)
        return Definition(
            bean=self.define_bean(cls),
            name=self.agent_name(cls),
            description=self.agent_description(cls),
            trigger=self.read_phases(cls, "trigger")[0],
            steps=self.order_steps(self.read_phases(cls, *STEP_KINDS)),
            outcomes=self.read_phases(cls, "outcome"),
            handlers=self.read_phases(cls, "handler"),
            observers=self.read_observers(cls),
        )

    def is_agent(self, cls):
        return self.has_mark(cls, "agent")

    def agent_name(self, cls):
        return self.mark_value(cls, "agent")[0] or self.default_name(cls.__name__)

    def default_name(self, class_name):
        return class_name[0].lower() + class_name[1:]

    def agent_description(self, cls):
        return self.mark_value(cls, "agent")[1]

    def order_of(self, function):
        kind = "decision" if self.has_mark(function, "decision") else "action"
        return self.mark_value(function, kind)

    def rank(self, function):
        priority = self.mark_value(function, "priority")
        return self.order_of(function) if priority is None else priority

    def order_steps(self, steps):
        return sorted(steps, key=lambda step: self.rank(step.function) or 0)

    def read_observers(self, cls):
        observers = self.read_phases(cls, "observer")
        for observer in observers:
            if self.scope_of(cls) == "workflow":
                return self.workflow_scoped_observers(cls, observers)
            if len(observer.parameters) != 1:
                raise self.refusal(cls, observer.name, "an observer takes one parameter")
        return observers

    def workflow_scoped_observers(self, cls, observers):
        raise self.refusal(cls, observers[0].name, "only an application-scoped agent can observe")

    def check_agent(self, cls):
        self.check_marks(cls)
        self.check_signatures(cls)

    def check_marks(self, cls):
        for name, function in self.members(cls, *PHASE_KINDS).items():
            self.check_one_kind(cls, name, function)
        self.check_triggers(cls, list(self.members(cls, "trigger")))
        self.check_outcomes(cls, list(self.members(cls, "outcome")))
        self.check_ranks(cls, self.members(cls, *STEP_KINDS))

    def check_one_kind(self, cls, name, function):
        if sum(kind in PHASE_KINDS for kind, _ in self.marks(function)) > 1:
            raise self.refusal(cls, name, "has two phase decorators")

    def check_triggers(self, cls, names):
        if len(names) != 1:
            raise self.refusal(cls, None, f"needs exactly one trigger, and has {names}")

    def check_outcomes(self, cls, names):
        if len(names) > 1:
            raise self.refusal(cls, None, f"has more than one outcome: {names}")

    def check_ranks(self, cls, steps):
        unranked = [name for name, function in steps.items() if self.rank(function) is None]
        if 0 < len(unranked) < len(steps):
            raise self.refusal(cls, None, f"orders some steps but not {unranked} of {list(steps)}")

    def check_signatures(self, cls):
        for trigger in self.read_phases(cls, "trigger"):
            self.check_event_parameter(cls, trigger)
        for decision in self.read_phases(cls, "decision"):
            self.check_decision_returns(cls, decision)
        for phase in self.read_phases(cls, "outcome", "handler"):
            self.check_returns_nothing(cls, phase)
        handlers = self.read_phases(cls, "handler")
        for handler in handlers:
            self.check_exception_parameter(cls, handler)
        self.check_distinct_handlers(cls, handlers)

    def check_event_parameter(self, cls, trigger):
        if not trigger.parameters or not trigger.parameters[0].types:
            raise self.refusal(cls, trigger.name, "has no event parameter")
        if self.is_built_in(trigger.parameters[0]):
            raise self.refusal(cls, trigger.name, "must take its event first")

    def check_decision_returns(self, cls, decision):
        if decision.returns is NoneType:
            raise self.refusal(cls, decision.name, "would always stop")

    def check_returns_nothing(self, cls, phase):
        allowed = [(NoneType,), (NoReturn,), (Never,)]
        if phase.returns is not MISSING and alternatives(phase.returns) not in allowed:
            raise self.refusal(cls, phase.name, "must return None")

    def check_exception_parameter(self, cls, handler):
        classes = alternatives(handler.parameters[0].annotation) if handler.parameters else ()
        if not classes or not all(map(self.is_exception_class, classes)):
            raise self.refusal(cls, handler.name, "must take an exception first")

    def is_exception_class(self, annotation):
        return inspect.isclass(annotation) and issubclass(annotation, BaseException)

    def check_distinct_handlers(self, cls, handlers):
        taken = {}
        for handler in handlers:
            for handled in self.handled_classes(handler):
                first = taken.setdefault(handled, handler.name)
                if first != handler.name:
                    raise self.refusal(cls, handler.name, f"handles the same class as {first}")

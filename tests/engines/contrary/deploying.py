"""Contrary choices up to the end of `deploy`."""

import contextlib
import inspect
from dataclasses import dataclass

from ..plain import public
from ..plain.records import MISSING, PHASE_KINDS
from ..plain.signatures import alternatives, class_of


class UndefinedName(public.DeploymentException):
    """The name may still be defined by the time of `deploy`."""


@dataclass(frozen=True)
class StrictResult(public.Result):
    # Left open: a Result whose success is not a bool.
    def __post_init__(self):
        if not isinstance(self.success, bool):
            raise TypeError("success must be a bool")


class ContraryDeploying:
    Result = StrictResult

    # Left open: extra keyword arguments.
    def deploy(self, *components, model=None, label=None):
        return super().deploy(*components, model=model)

    # API-04: any order.
    def list_agents(self, runtime):
        return tuple(reversed(super().list_agents(runtime)))

    # "Refused": by the decorator wherever it can tell.
    def mark(self, target, kind, value=None):
        super().mark(target, kind, value)
        if inspect.isclass(target):
            self.check_class_so_far(target)
        elif sum(marked in PHASE_KINDS for marked, _ in self.marks(target)) > 1:
            raise self.error(self.DeploymentException, f"{target.__qualname__}: two phases in one")
        return target

    def check_class_so_far(self, cls):
        self.check_one_scope(cls)
        if not self.is_agent(cls):
            return
        self.check_marks(cls)
        with contextlib.suppress(UndefinedName):
            self.read_phases(cls, *PHASE_KINDS)
            self.check_signatures(cls)
            if self.has_mark(cls, "workflow"):
                self.read_observers(cls)

    def undefined_annotation(self, cls, method, declared, error):
        raise UndefinedName(f"{cls.__name__}.{method}: {error}")

    # Left open: an undefined return annotation.
    def undefined_return(self, cls, name, error):
        raise UndefinedName(f"{cls.__name__}.{name}: {error}")

    # Left open: a handler for a class outside Exception.
    def is_exception_class(self, annotation):
        return inspect.isclass(annotation) and issubclass(annotation, Exception)

    # Left open: the order of steps between sibling base classes. The leftmost comes first.
    def declaring_classes(self, cls):
        inherited = [one for base in cls.__bases__ for one in self.declaring_classes(base)]
        return list(dict.fromkeys([*inherited, cls]))

    # Left open: async lifecycle callbacks are accepted, and run.
    def check_callbacks(self, cls):
        pass

    # Left open: one agent can be injected into another.
    def candidates(self, runtime, parameter):
        agents = [definition.bean for definition in runtime.definitions]
        return super().candidates(runtime, parameter) or [
            bean for bean in agents if bean.cls in parameter.types
        ]

    # RES-11: a constructor's tie waits for the first workflow, unless the instance is made now.
    def ambiguous_dependency(self, bean, parameter):
        if bean.scope == "application":
            super().ambiguous_dependency(bean, parameter)

    # RES-11: a phase's tie is refused, where the annotations show that no earlier source matches.
    def check_wiring(self, runtime):
        super().check_wiring(runtime)
        for definition in runtime.definitions:
            for phase in definition.phases:
                skipped = 1 if phase.kind in ("trigger", "handler") else 0
                for parameter in phase.parameters[skipped:]:
                    self.check_no_tie(runtime, definition, phase, parameter)

    def check_no_tie(self, runtime, definition, phase, parameter):
        if self.is_built_in(parameter) or len(self.candidates(runtime, parameter)) < 2:
            return
        if not self.may_come_earlier(definition, phase, parameter):
            reason = f"several beans match {parameter.name}"
            raise self.refusal(definition.bean.cls, phase.name, reason)

    def may_come_earlier(self, definition, phase, parameter):
        producers = [definition.trigger, *definition.steps]
        if phase in producers:
            producers = producers[: producers.index(phase)]
        offered = list(definition.trigger.parameters[0].types)
        if phase.kind == "handler":
            offered.extend(self.handled_classes(phase))
        for producer in producers:
            returned = alternatives(producer.returns)
            if producer.returns is MISSING or self.Result in returned:
                return True
            offered.extend(returned)
        return any(
            getattr(class_of(wanted), "_is_protocol", False) or self.are_related(one, wanted)
            for one in offered
            for wanted in parameter.types
        )

    # Left open: application-scoped instances are made at deployment.
    def start(self, runtime):
        runtime.running = set()
        try:
            for bean in self.all_beans(runtime):
                if bean.scope == "application":
                    self.instance(runtime, None, bean)
        except BaseException:
            self.close(runtime)
            raise

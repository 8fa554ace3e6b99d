import inspect
from types import NoneType

from ..plain import Engine
from ..plain.records import MISSING, PHASE_KINDS, STEP_KINDS
from .registry import fault


@fault("DEP-01")
class CountsOnlyOwnTriggers(Engine):
    """Accepts a second trigger when the first is inherited."""

    def check_triggers(self, cls, names):
        super().check_triggers(cls, [name for name in names if name in vars(cls)] or names)


@fault("DEP-01")
class IgnoresAgentWithoutTrigger(Engine):
    """Deploys an agent with no trigger as a bean."""

    def is_agent(self, cls):
        return super().is_agent(cls) and bool(self.members(cls, "trigger"))

    def check_not_forgotten(self, cls):
        if not self.has_mark(cls, "agent"):
            super().check_not_forgotten(cls)


@fault("DEP-02")
class RunsSeveralOutcomes(Engine):
    """Accepts any number of outcomes."""

    def check_outcomes(self, cls, names):
        pass


@fault("DEP-02")
class CountsOnlyOwnOutcomes(Engine):
    """Accepts a second outcome when the first is inherited."""

    def check_outcomes(self, cls, names):
        super().check_outcomes(cls, [name for name in names if name in vars(cls)])


@fault("DEP-03")
class AcceptsDecisionThatIsAction(Engine):
    """Counts `decision` and `action` on one method as one step."""

    def check_one_kind(self, cls, name, function):
        if any(kind in PHASE_KINDS and kind not in STEP_KINDS for kind, _ in self.marks(function)):
            super().check_one_kind(cls, name, function)


@fault("DEP-03")
class OuterPhaseDecoratorWins(Engine):
    """Lets a second phase decorator overwrite the first."""

    def marks(self, target):
        marks = super().marks(target)
        phases = [mark for mark in marks if mark[0] in PHASE_KINDS]
        return (*(mark for mark in marks if mark not in phases), *phases[-1:])


@fault("DEP-04")
class ChecksOrdersPerKind(Engine):
    """Accepts ordered actions next to unordered decisions."""

    def check_ranks(self, cls, steps):
        for kind in STEP_KINDS:
            super().check_ranks(cls, self.members(cls, kind))


@fault("DEP-04")
class AcceptsPartialPriority(Engine):
    """Looks for a partial ordering only when some step has `order`."""

    def check_ranks(self, cls, steps):
        if any(self.order_of(function) is not None for function in steps.values()):
            super().check_ranks(cls, steps)


@fault("DEP-05")
class AcceptsTriggerWithoutEvent(Engine):
    """Deploys a trigger with no parameter, which then never runs."""

    def check_event_parameter(self, cls, trigger):
        if trigger.parameters:
            super().check_event_parameter(cls, trigger)

    def is_triggered(self, definition, event):
        return bool(definition.trigger.parameters) and super().is_triggered(definition, event)


@fault("DEP-05")
class AcceptsEventsAsEvent(Engine):
    """Refuses the facade as the event parameter, and forgets Events."""

    def check_event_parameter(self, cls, trigger):
        if not trigger.parameters or self.Events not in trigger.parameters[0].types:
            super().check_event_parameter(cls, trigger)


@fault("DEP-05")
class AcceptsSecondEvent(Engine):
    """Does not check a trigger's later parameters."""

    def check_not_second_event(self, runtime, definition, parameter):
        pass


@fault("DEP-06")
class AcceptsHandlerWithResult(Engine):
    """Checks the return annotation of outcomes only."""

    def check_returns_nothing(self, cls, phase):
        if phase.kind == "outcome":
            super().check_returns_nothing(cls, phase)


@fault("DEP-06")
class RefusesNoReturn(Engine):
    """Refuses an outcome or handler annotated NoReturn or Never."""

    def check_returns_nothing(self, cls, phase):
        if phase.returns not in (MISSING, NoneType):
            raise self.refusal(cls, phase.name, "must return None")


@fault("DEP-06")
class RequiresDecisionsAnnotation(Engine):
    """Refuses a decision with no return annotation."""

    def check_decision_returns(self, cls, decision):
        if decision.returns in (MISSING, NoneType):
            raise self.refusal(cls, decision.name, "must say what it returns")


@fault("DEP-07")
class AcceptsAnyClassForHandler(Engine):
    """Accepts a handler whose first parameter is any class."""

    def is_exception_class(self, annotation):
        return inspect.isclass(annotation)


@fault("DEP-07")
class ChecksOnlyFirstOfUnion(Engine):
    """Accepts a handler's union whose first class is an exception."""

    def check_exception_parameter(self, cls, handler):
        first = handler.parameters[0].types[:1] if handler.parameters else ()
        if not first or not self.is_exception_class(first[0]):
            super().check_exception_parameter(cls, handler)


@fault("DEP-08")
class AcceptsBeanWithBothScopes(Engine):
    """Looks for two scopes on agents only."""

    def check_one_scope(self, cls):
        if self.is_agent(cls):
            super().check_one_scope(cls)


@fault("DEP-09")
class FindsMissingBeanLate(Engine):
    """Checks the constructors of agents, and not what their beans need."""

    def missing_dependency(self, bean, parameter):
        if self.is_agent(bean.cls):
            super().missing_dependency(bean, parameter)


@fault("DEP-09")
class MissesLongCycles(Engine):
    """Finds only cycles of one or two constructors."""

    def constructor_cycle(self, bean, dependents):
        if bean in dependents[-2:]:
            super().constructor_cycle(bean, dependents)


@fault("DEP-10")
class DeploysImportedClasses(Engine):
    """Deploys the agents and beans that a module only imports."""

    def is_defined_in(self, cls, module):
        return True


@fault("DEP-10")
class DeploysOnlyModulesAgents(Engine):
    """Overlooks a module's scoped beans."""

    def is_discoverable(self, cls):
        return self.is_agent(cls)


@fault("DEP-10")
class DeploysModulesPlainClasses(Engine):
    """Deploys a module's undecorated classes as beans when they need no arguments."""

    def is_discoverable(self, cls):
        return super().is_discoverable(cls) or cls.__init__ is object.__init__


@fault("DEP-10")
class DeploysClassAgainFromModule(Engine):
    """Removes duplicates before it expands modules."""

    def expand(self, components):
        return super().expand(Engine.distinct(self, components))

    def distinct(self, components):
        return list(components)


@fault("DEP-11")
class AcceptsUnannotatedParameter(Engine):
    """Takes a parameter with no annotation for `object`."""

    def missing_annotation(self, cls, method, declared):
        return object


@fault("DEP-11", shows_as=NameError)
class LeaksNameError(Engine):
    """Lets the NameError of an undefined annotation out."""

    def undefined_annotation(self, cls, method, declared, error):
        raise error


@fault("DEP-11")
class RefusesVariadicParameters(Engine):
    """Treats a phase's `*args` and `**kwargs` as parameters with no annotation."""

    def method_parameters(self, cls, name, function):
        for declared in list(self.signature(function).parameters.values())[1:]:
            if declared.kind in (declared.VAR_POSITIONAL, declared.VAR_KEYWORD):
                self.missing_annotation(cls, name, declared)
        return super().method_parameters(cls, name, function)


@fault("DEP-12")
class IgnoresUnscopedObserver(Engine):
    """Refuses an observer only on an agent that carries `workflow_scoped`."""

    def workflow_scoped_observers(self, cls, observers):
        if self.has_mark(cls, "workflow"):
            return super().workflow_scoped_observers(cls, observers)
        return []


@fault("DEP-13")
class AcceptsShortLivedDependencyOfBean(Engine):
    """Checks the lifetimes of an agent's dependencies, and not those of a bean's."""

    def check_lifetimes(self, bean, dependency):
        if self.is_agent(bean.cls):
            super().check_lifetimes(bean, dependency)

    def store_for(self, runtime, workflow, bean):
        return runtime.store if workflow is None else super().store_for(runtime, workflow, bean)


@fault("DEP-14")
class AcceptsTwinHandlers(Engine):
    """Accepts two handlers for one class."""

    def check_distinct_handlers(self, cls, handlers):
        pass


@fault("DEP-14")
class AcceptsDecisionReturningNone(Engine):
    """Accepts a decision annotated `-> None`."""

    def check_decision_returns(self, cls, decision):
        pass


@fault("DEP-15")
class AcceptsUndecoratedSubclassOfAgent(Engine):
    """Deploys an agent's undecorated subclass as a bean."""

    def check_not_forgotten(self, cls):
        if not any(map(self.is_agent, cls.__mro__)):
            super().check_not_forgotten(cls)


@fault("DEP-16")
class RefusalOmitsMethod(Engine):
    """Names only the class in a refusal."""

    def refusal(self, cls, method, reason):
        return super().refusal(cls, None, "is not valid")


@fault("DEP-16")
class RefusalOmitsClass(Engine):
    """Names only the method when one is at fault."""

    def refusal(self, cls, method, reason):
        if method is None:
            return super().refusal(cls, method, reason)
        return self.DeploymentException(f"{method}: {reason}")

import copy
import dataclasses
import inspect
import typing

from ..plain import Engine
from ..plain.records import MISSING
from ..plain.signatures import class_of, is_annotated
from .registry import fault


@fault("RES-01")
class EventOnlyByDeclaredClass(Engine):
    """Offers the event by its own class and the trigger's, and by no other base."""

    def from_event(self, workflow, parameter):
        known = {type(workflow.event), *workflow.definition.trigger.parameters[0].types}
        return super().from_event(workflow, parameter) if known & {*parameter.types} else MISSING


@fault("RES-01")
class CopiesEvent(Engine):
    """Gives each workflow a copy of the event."""

    def new_workflow(self, runtime, definition, event):
        return super().new_workflow(runtime, definition, copy.copy(event))


@fault("RES-01")
class OutcomeCannotTakeEvent(Engine):
    """Does not offer the event to the outcome."""

    def sources(self, call):
        return super().sources(call)[1 if call.phase.kind == "outcome" else 0 :]


@fault("RES-02")
class DropsFalsyProducts(Engine):
    """Keeps only truthy results of triggers and actions."""

    def accept_product(self, workflow, phase, value):
        super().accept_product(workflow, phase, value or None)


@fault("RES-02")
class DropsTriggersProduct(Engine):
    """Ignores what the trigger returns."""

    def accept_product(self, workflow, phase, value):
        if phase.kind != "trigger":
            super().accept_product(workflow, phase, value)


@fault("RES-02")
class StateOnlyByExactClass(Engine):
    """Does not offer a value in the state by its base classes."""

    def produced_matches(self, produced, parameter):
        is_exact = type(produced.value) in map(class_of, parameter.types)
        return is_exact and super().produced_matches(produced, parameter)


@fault("RES-03")
class EarliestValueWins(Engine):
    """Takes the first matching value in the state."""

    def choose_value(self, values, parameter):
        return values[0]


@fault("RES-03")
class ExactClassBeatsLaterValue(Engine):
    """Prefers a value of exactly the annotated class to a later one of a subclass."""

    def choose_value(self, values, parameter):
        return ([one for one in values if type(one) in parameter.types] or values)[-1]


@fault("RES-03")
class ReplacedValueKeepsItsPlace(Engine):
    """Keeps the state in a dict by class, where a new value takes the old one's place."""

    def choose_value(self, values, parameter):
        return list({type(one): one for one in values}.values())[-1]


@fault("RES-04")
class StateBeatsEvent(Engine):
    """Treats the event as the oldest value in the state."""

    def sources(self, call):
        return [self.from_state, self.from_event, self.from_facade, self.from_beans]


@fault("RES-04")
class ExactValueBeatsEventOfSubclass(Engine):
    """Prefers a value of exactly the annotated class to an event of a subclass."""

    def from_event(self, workflow, parameter):
        is_exact = type(workflow.event) in parameter.types
        if not is_exact and any(type(one.value) in parameter.types for one in workflow.state):
            return MISSING
        return super().from_event(workflow, parameter)


@fault("RES-05")
class NoFacadeInHandlers(Engine):
    """Does not offer the facade to a handler."""

    def sources(self, call):
        if call.phase.kind == "handler":
            return [self.from_event, self.from_state, self.from_beans]
        return super().sources(call)


@fault("RES-05")
class FacadeBeatsState(Engine):
    """Injects its own facade even when the state holds one."""

    def sources(self, call):
        return [self.from_event, self.from_facade, self.from_state, self.from_beans]


@fault("RES-05")
class BeanBeatsFacade(Engine):
    """Prefers a facade that was deployed as a bean."""

    def sources(self, call):
        return [self.from_event, self.from_state, self.from_beans, self.from_facade]


@fault("RES-06")
class EventBeatsException(Engine):
    """Gives a handler's first parameter the event when that matches."""

    def find(self, workflow, call, parameter):
        event = self.from_event(workflow, parameter)
        return super().find(workflow, call, parameter) if event is MISSING else event


@fault("RES-06")
class StateBeatsException(Engine):
    """Gives a handler's first parameter a matching value from the state."""

    def find(self, workflow, call, parameter):
        value = MISSING
        if call.error is not None and parameter is call.phase.parameters[0]:
            value = self.from_state(workflow, parameter)
        return super().find(workflow, call, parameter) if value is MISSING else value


@fault("RES-07")
class BeanBeatsState(Engine):
    """Prefers a bean to a value in the state."""

    def sources(self, call):
        return [self.from_event, self.from_facade, self.from_beans, self.from_state]


@fault("RES-07")
class BeanBeatsEventAfterTrigger(Engine):
    """Prefers a bean to the event in every phase but the trigger."""

    def find(self, workflow, call, parameter):
        value = super().find(workflow, call, parameter)
        if value is workflow.event and call.phase.kind != "trigger":
            bean = self.from_beans(workflow, parameter)
            return value if bean is MISSING else bean
        return value


@fault("RES-07")
class ReadyBeanOnlyByExactClass(Engine):
    """Does not offer a ready instance by its base classes."""

    def bean_matches(self, bean, parameter):
        if bean.scope == "ready":
            return bean.cls in map(class_of, parameter.types)
        return super().bean_matches(bean, parameter)


@fault("RES-08")
class SecondParameterGetsEarlierValue(Engine):
    """Uses each value in the state once per call, so that two parameters of one type differ."""

    def phase_arguments(self, workflow, call):
        whole, values = workflow.state, []
        try:
            for parameter in call.phase.parameters:
                values.append(self.argument(workflow, call, parameter))
                workflow.state = [one for one in workflow.state if one.value is not values[-1]]
        finally:
            workflow.state = whole
        return values


@fault("RES-08")
class EventOnlyInFirstPlace(Engine):
    """Offers the event only to a step's first parameter."""

    def find(self, workflow, call, parameter):
        value = super().find(workflow, call, parameter)
        is_later = call.phase.kind != "handler" and parameter is not call.phase.parameters[0]
        return MISSING if is_later and value is workflow.event else value


@fault("RES-09")
class NoneBeatsDefault(Engine):
    """Gives None to a `T | None` parameter that has another default."""

    def fallback(self, parameter):
        return None if parameter.nullable else super().fallback(parameter)


@fault("RES-09")
class DefaultBeatsBean(Engine):
    """Looks for no bean when the parameter has a default."""

    def from_beans(self, workflow, parameter):
        if parameter.default is not MISSING:
            return MISSING
        return super().from_beans(workflow, parameter)


@fault("RES-09")
class OptionalNeedsBarSyntax(Engine):
    """Takes `T | None` for optional, and not `Optional[T]`."""

    def fallback(self, parameter):
        if typing.get_origin(parameter.annotation) is typing.Union:
            parameter = dataclasses.replace(parameter, nullable=False)
        return super().fallback(parameter)


@fault("RES-10")
class PassesNoneWithoutSource(Engine):
    """Passes None for a parameter with no source."""

    def unresolved(self, parameter):
        return None


@fault("RES-10")
class SkipsUnresolvedOutcome(Engine):
    """Skips an outcome whose parameter has no source, with no failure."""

    def recover(self, workflow, call, error):
        is_unresolved = call.stage == "arguments" and isinstance(error, self.ResolutionException)
        if call.phase.kind == "outcome" and is_unresolved:
            return True
        return super().recover(workflow, call, error)


@fault("RES-11")
class NoPreferenceForExactBean(Engine):
    """Sees a tie between a bean of the annotated class and one of a subclass."""

    def prefer_exact(self, beans, parameter):
        return beans


@fault("RES-11")
class FirstBeanWinsTie(Engine):
    """Gives a phase the first of several equal beans."""

    def choose_bean(self, candidates, parameter):
        return candidates[0]


@fault("RES-11")
class TieLeavesOptionalEmpty(Engine):
    """Treats a tie as no source when the parameter is optional."""

    def choose_bean(self, candidates, parameter):
        if len(candidates) > 1 and parameter.optional:
            return None
        return super().choose_bean(candidates, parameter)


@fault("RES-12")
class ReadsNamesAtDecoration(Engine):
    """Knows only the names that the module had when the phase was decorated."""

    def mark(self, target, kind, value=None):
        if inspect.isfunction(target):
            target.known_names = dict(super().namespace(None, target))
        return super().mark(target, kind, value)

    def namespace(self, cls, function):
        return getattr(function, "known_names", None) or super().namespace(cls, function)


@fault("RES-12")
class ReadsNamesInAgentsModule(Engine):
    """Reads an inherited method's annotations in the module of the subclass."""

    def namespace(self, cls, function):
        own = [member for member in vars(cls).values() if inspect.isfunction(member)]
        is_inherited = function not in own
        if is_inherited and getattr(function, "__module__", cls.__module__) != cls.__module__:
            return self.field_namespace(cls, None)
        return super().namespace(cls, function)


@fault("RES-12")
class AnnotatedBeanDoesNotResolve(Engine):
    """Does not look inside Annotated when it looks for a bean."""

    def bean_matches(self, bean, parameter):
        return not is_annotated(parameter.annotation) and super().bean_matches(bean, parameter)


@fault("RES-13")
class UnionTriesClassesInTurn(Engine):
    """Tries every source for a union's first class before its second."""

    def find(self, workflow, call, parameter):
        if call.error is not None or len(parameter.types) < 2:
            return super().find(workflow, call, parameter)
        for one in parameter.types:
            value = super().find(workflow, call, dataclasses.replace(parameter, types=(one,)))
            if value is not MISSING:
                return value
        return MISSING


@fault("RES-13", shows_as=TypeError)
class IgnoresKeywordOnlyParameters(Engine):
    """Passes nothing for a phase's keyword-only parameters."""

    def method_parameters(self, cls, name, function):
        parameters = super().method_parameters(cls, name, function)
        return tuple(one for one in parameters if not self.by_keyword(one))


@fault("RES-14")
class AnyListMatches(Engine):
    """Gives a `list[A]` parameter the latest list, whatever its phase declared."""

    def items_fit(self, declared, wanted):
        return True


@fault("RES-14")
class EmptyListMatchesAnything(Engine):
    """Judges a list by its items, and so lets an empty `list[B]` through."""

    def produced_matches(self, produced, parameter):
        if isinstance(produced.value, list) and not produced.value:
            return self.matches(produced.value, parameter)
        return super().produced_matches(produced, parameter)


@fault("RES-15")
class ProtocolMustBeRuntimeCheckable(Engine):
    """Matches no value against a Protocol that isinstance refuses."""

    def is_instance(self, value, annotation):
        try:
            return isinstance(value, class_of(annotation))
        except TypeError:
            return False


@fault("RES-15")
class ProtocolMissesBeanClasses(Engine):
    """Matches no bean class against a Protocol that issubclass refuses."""

    def is_subclass(self, cls, annotation):
        try:
            return issubclass(cls, class_of(annotation))
        except TypeError:
            return False

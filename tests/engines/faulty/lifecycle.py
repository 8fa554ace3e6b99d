import contextvars
import inspect

from ..plain import Engine
from ..plain.records import PHASE_KINDS
from ..plain.workflows import start_thread
from .registry import fault


@fault("FLOW-01")
class OutcomeRunsWhereDeclared(Engine):
    """Runs the outcome at its place among the steps, when those have no explicit order."""

    def plan(self, definition):
        trigger, *rest = super().plan(definition)
        if all(self.rank(step.function) is None for step in definition.steps):
            names = list(self.members(definition.bean.cls, *PHASE_KINDS))
            rest.sort(key=lambda phase: names.index(phase.name))
        return [trigger, *rest]


@fault("FLOW-01")
class NegativeOrderPrecedesTrigger(Engine):
    """Sorts the trigger among the steps, at order 0."""

    def plan(self, definition):
        return [*self.order_steps([definition.trigger, *definition.steps]), *definition.outcomes]


@fault("FLOW-02")
class RequiresStep(Engine):
    """Refuses an agent that has nothing but a trigger."""

    def check_marks(self, cls):
        super().check_marks(cls)
        if len(self.members(cls, *PHASE_KINDS)) == 1:
            raise self.refusal(cls, None, "does nothing")


@fault("FLOW-02")
class RoutesByType(Engine):
    """Skips an action whose parameter nothing in the state matches."""

    def recover(self, workflow, call, error):
        is_unresolved = call.stage == "arguments" and isinstance(error, self.ResolutionException)
        if call.phase.kind == "action" and is_unresolved:
            return True
        return super().recover(workflow, call, error)


@fault("FLOW-02")
class SkipsActionWhoseResultExists(Engine):
    """Skips an action when the state already holds a value of its return type."""

    def accept(self, workflow, call, value):
        super().accept(workflow, call, value)
        held = [type(one.value) for one in workflow.state]
        workflow.pending = [
            one
            for one in workflow.pending
            if one.phase.kind != "action" or one.phase.returns not in held
        ]


@fault("FLOW-03")
class OrdersStepsByName(Engine):
    """Finds the steps in alphabetical order, as dir() does."""

    def order_steps(self, steps):
        return super().order_steps(sorted(steps, key=lambda step: step.name))


@fault("FLOW-03")
class RunsDecisionsBeforeActions(Engine):
    """Runs all decisions before the first action."""

    def order_steps(self, steps):
        return super().order_steps(sorted(steps, key=lambda step: step.kind != "decision"))


@fault("FLOW-04")
class TakesZeroForUnset(Engine):
    """Takes `order=0` for no order."""

    def order_of(self, function):
        return super().order_of(function) or None


@fault("FLOW-04")
class ComparesOrdersAsText(Engine):
    """Sorts orders as strings, so that 10 comes before 2."""

    def order_steps(self, steps):
        return sorted(steps, key=lambda step: str(self.rank(step.function)))


@fault("FLOW-05")
class OrderBeatsPriority(Engine):
    """Prefers `order` to `priority` on the same method."""

    def rank(self, function):
        order = self.order_of(function)
        return super().rank(function) if order is None else order


@fault("FLOW-05")
class PriorityHasOwnScale(Engine):
    """Runs all steps with a priority before those with an order."""

    def order_steps(self, steps):
        ordered = super().order_steps(steps)
        return sorted(ordered, key=lambda step: not self.has_mark(step.function, "priority"))


@fault("FLOW-05")
class ZeroPriorityLosesToOrder(Engine):
    """Falls back on `order` when the priority is 0."""

    def rank(self, function):
        order = self.order_of(function)
        return super().rank(function) if order is None else super().rank(function) or order


@fault("FLOW-06")
class DoesNotWaitForOutcome(Engine):
    """Runs the outcome in the background, and waits only a moment for it."""

    def invoke(self, workflow, call, body):
        if call.phase.kind != "outcome":
            return super().invoke(workflow, call, body)
        thread, future = start_thread(body, contextvars.copy_context())
        thread.join(0.005)
        if future.done() and future.result()[1] is not None:
            raise future.result()[1]
        return None


@fault("FLOW-06")
class RunsEqualOrdersInParallel(Engine):
    """Runs two actions of the same explicit order at the same time."""

    def invoke(self, workflow, call, body):
        if not workflow or not workflow.pending or not self.are_peers(call, workflow.pending[0]):
            return super().invoke(workflow, call, body)
        peer = workflow.pending.pop(0)
        _, future = start_thread(self.prepare(workflow, peer), contextvars.copy_context())
        value = super().invoke(workflow, call, body)
        peers_value, error = future.result()
        if error is not None:
            raise error
        self.accept(workflow, peer, peers_value)
        return value

    def are_peers(self, call, other):
        rank = self.rank(call.phase.function)
        are_actions = call.phase.kind == other.phase.kind == "action"
        return are_actions and rank is not None and rank == self.rank(other.phase.function)


@fault("FLOW-07")
class InheritsOnlyFromAgents(Engine):
    """Ignores the phases of a base class that is not an agent."""

    def members(self, cls, *kinds):
        members = super().members(cls, *kinds)
        if not self.is_agent(cls) or not set(kinds) & set(PHASE_KINDS):
            return members
        own = {name for base in cls.__mro__ if self.is_agent(base) for name in vars(base)}
        return {name: member for name, member in members.items() if name in own}


@fault("FLOW-07")
class InheritsOneLevel(Engine):
    """Looks for phases in the direct bases only."""

    def declaring_classes(self, cls):
        return [*cls.__bases__[::-1], cls]


@fault("FLOW-07")
class SubclassAddsStepsToBase(Engine):
    """Shares the list of steps between an agent and its deployed subclasses."""

    def __init__(self):
        self.steps_by_root = {}

    def define_agent(self, cls):
        definition = super().define_agent(cls)
        root = [base for base in cls.__mro__ if self.is_agent(base)][-1]
        shared = self.steps_by_root.setdefault(root, [])
        if cls is not root or not shared:
            shared[:] = definition.steps
        vars(definition)["steps"] = shared
        return definition


@fault("FLOW-08")
class UndecoratedOverrideStaysPhase(Engine):
    """Keeps running the base's phase when an override has no decorator."""

    def find_member(self, cls, name):
        versions = [vars(base)[name] for base in cls.__mro__ if name in vars(base)]
        return next(filter(self.marks, versions))


@fault("FLOW-08")
class DecoratedOverrideRunsTwice(Engine):
    """Lists a step once for each class that declares it."""

    def plan(self, definition):
        steps = [
            step
            for step in definition.steps
            for base in definition.bean.cls.__mro__
            if self.marks(vars(base).get(step.name))
        ]
        return [definition.trigger, *steps, *definition.outcomes]


@fault("FLOW-09")
class SkipsPrivatePhases(Engine):
    """Overlooks methods whose name starts with an underscore."""

    def members(self, cls, *kinds):
        members = super().members(cls, *kinds)
        return {name: member for name, member in members.items() if not name.startswith("_")}


@fault("FLOW-10")
class BypassesInterceptor(Engine):
    """Calls the innermost function."""

    def bind(self, agent, phase, values):
        method = inspect.unwrap(phase.function).__get__(agent, type(agent))
        return lambda: self.apply(method, phase.parameters, values)


@fault("FLOW-10")
class BypassesOuterInterceptor(Engine):
    """Calls the function that the phase decorator saw, without the wrappers above it."""

    def mark(self, target, kind, value=None):
        if kind in PHASE_KINDS:
            target.decorated = target
        return super().mark(target, kind, value)

    def bind(self, agent, phase, values):
        method = getattr(phase.function, "decorated", phase.function).__get__(agent, type(agent))
        return lambda: self.apply(method, phase.parameters, values)


@fault("FLOW-10")
class ReadsNamesInInterceptorsModule(Engine):
    """Reads string annotations in the wrapper's module."""

    def namespace(self, cls, function):
        return getattr(function, "__globals__", {})


@fault("FLOW-11")
class OwnStepsBeforeInherited(Engine):
    """Runs the subclass's steps first."""

    def declaring_classes(self, cls):
        return cls.__mro__


@fault("FLOW-11")
class OverrideMovesToEnd(Engine):
    """Runs a decorated override at its place in the subclass."""

    def members(self, cls, *kinds):
        names = [name for base in self.declaring_classes(cls) for name in vars(base)]
        places = {name: place for place, name in enumerate(names)}
        return dict(sorted(super().members(cls, *kinds).items(), key=lambda one: places[one[0]]))


@fault("FLOW-11")
class BreaksTiesByName(Engine):
    """Runs steps of equal explicit order alphabetically."""

    def order_steps(self, steps):
        if any(self.rank(step.function) is not None for step in steps):
            steps = sorted(steps, key=lambda step: step.name)
        return super().order_steps(steps)

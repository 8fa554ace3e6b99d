import copy

from ..plain import Engine
from ..plain.records import Call
from .registry import fault


@fault("EXC-01")
class TriggerFailureSkipsHandlers(Engine):
    """Calls no handler for the trigger's exception."""

    def is_dispatched(self, call, error):
        return call.phase.kind != "trigger" and super().is_dispatched(call, error)


@fault("EXC-01")
class HandlerOnlyForExactClass(Engine):
    """Matches a handler to its own exception class only."""

    def matching_handlers(self, workflow, error):
        handlers = workflow.definition.handlers
        return [one for one in handlers if type(error) in self.handled_classes(one)]


@fault("EXC-01")
class HandlerGetsRootCause(Engine):
    """Unwraps an exception that has a cause before it looks for a handler."""

    def recover(self, workflow, call, error):
        is_wrapper = error.__cause__ is not None and not isinstance(error, self.LLMException)
        return super().recover(workflow, call, error.__cause__ if is_wrapper else error)


@fault("EXC-02")
class PicksHandlerByDeclarationOrder(Engine):
    """Picks handlers by declaration order."""

    def distance(self, handler, error):
        return 0


@fault("EXC-02")
class PicksDeepestHandlerClass(Engine):
    """Picks the handler whose class has the most ancestors, which multiple inheritance defeats."""

    def distance(self, handler, error):
        matching = [cls for cls in self.handled_classes(handler) if isinstance(error, cls)]
        return -max(len(cls.__mro__) for cls in matching)


@fault("EXC-02")
class RunsEveryMatchingHandler(Engine):
    """Runs the wider handlers after the closest one."""

    def resume(self, workflow, call, error):
        super().resume(workflow, call, error)
        closest = self.choose_handler(workflow, error)
        wider = [one for one in self.matching_handlers(workflow, error) if one is not closest]
        workflow.pending[:0] = [Call(handler, error) for handler in wider]


@fault("EXC-02")
class CachesHandlerByExceptionName(Engine):
    """Remembers an agent's handler by the name of the exception's class."""

    def choose_handler(self, workflow, error):
        known = vars(workflow.definition).setdefault("handler_by_name", {})
        return known.setdefault(type(error).__name__, super().choose_handler(workflow, error))

    @staticmethod
    def witness(impl):
        ran = []

        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: type):
                raise event

            @impl.handle_exception
            def narrow(self, error: KeyError):
                ran.append("narrow")

            @impl.handle_exception
            def wide(self, error: Exception):
                ran.append("wide")

        with impl.deploy(Sample) as runtime:
            for base in Exception, KeyError:
                runtime.fire(type("Failure", (base,), {}))
        assert ran == ["wide", "narrow"]


@fault("EXC-03")
class JumpsToOutcomeAfterHandler(Engine):
    """Skips the remaining steps once a handler has returned."""

    def resume(self, workflow, call, error):
        super().resume(workflow, call, error)
        workflow.pending = [one for one in workflow.pending if one.phase.kind == "outcome"]


@fault("EXC-03")
class FailedDecisionStops(Engine):
    """Ends the workflow after any handled failure of a decision."""

    def is_undecided(self, call, error):
        return call.phase.kind == "decision"


@fault("EXC-03")
class ViolationFromBodyStops(Engine):
    """Ends the workflow after a violation that a trigger's or decision's body raised."""

    def is_invalid_gate(self, call, error):
        return super().is_invalid_gate(Call(call.phase), error)


@fault("EXC-03")
class HandledExceptionEntersState(Engine):
    """Keeps the exception as the failed phase's result."""

    def accept_handler(self, workflow, call, value):
        self.remember(workflow, call.error)


@fault("EXC-04")
class HandledOutcomeStillRaises(Engine):
    """Raises the outcome's exception after its handler has returned."""

    def resume(self, workflow, call, error):
        super().resume(workflow, call, error)
        workflow.outcome_failed = call.phase.kind == "outcome"

    def accept_handler(self, workflow, call, value):
        if workflow.outcome_failed:
            raise call.error


@fault("EXC-04")
class RunsFailedOutcomeAgain(Engine):
    """Goes on to the outcome once more after its handler has returned."""

    def resume(self, workflow, call, error):
        super().resume(workflow, call, error)
        if call.phase.kind == "outcome" and not hasattr(workflow, "repeated"):
            workflow.repeated = True
            workflow.pending.append(Call(call.phase))


@fault("EXC-05")
class RaisesOriginalInsteadOfHandlers(Engine):
    """Lets the first exception out when the handler raises a new one."""

    def recover(self, workflow, call, error):
        if call.error is not None and call.stage == "body":
            raise call.error
        return super().recover(workflow, call, error)


@fault("EXC-05")
class RunsOutcomeAfterHandlerRaised(Engine):
    """Runs the outcome, as a `finally` would, when a handler raises."""

    def recover(self, workflow, call, error):
        if call.phase.kind == "handler":
            for later in workflow.pending:
                if later.phase.kind == "outcome":
                    self.invoke(workflow, later, self.prepare(workflow, later))
        return super().recover(workflow, call, error)


@fault("EXC-06")
class HandlersFailureGoesToAnother(Engine):
    """Dispatches a handler's own exception once more, to a different handler."""

    def recover(self, workflow, call, error):
        if call.error is None or call.fatal or not self.is_catchable(error):
            return super().recover(workflow, call, error)
        others = [one for one in self.matching_handlers(workflow, error) if one is not call.phase]
        workflow.pending[:0] = [Call(handler, error, fatal=True) for handler in others[:1]]
        return bool(others)


@fault("EXC-06")
class UnresolvedHandlerIsPassedOver(Engine):
    """Lets the first exception out when the handler's parameters fail."""

    def recover(self, workflow, call, error):
        if call.error is not None and call.stage == "arguments":
            raise call.error
        return super().recover(workflow, call, error)


@fault("EXC-07")
class SwallowsUnmatchedException(Engine):
    """Ends the workflow quietly when the agent has handlers and none matches."""

    def recover(self, workflow, call, error):
        if super().recover(workflow, call, error):
            return True
        workflow.pending.clear()
        return bool(workflow.definition.handlers) and self.is_dispatched(call, error)


@fault("EXC-07")
class RaisesCopyOfException(Engine):
    """Lets a copy of an unhandled exception out."""

    def recover(self, workflow, call, error):
        if self.is_dispatched(call, error) and not self.matching_handlers(workflow, error):
            raise copy.copy(error) from None
        return super().recover(workflow, call, error)


@fault("EXC-07")
class RunsOutcomeAfterUnhandledFailure(Engine):
    """Runs the outcome, as a `finally` would, when no handler matches."""

    def recover(self, workflow, call, error):
        if self.is_dispatched(call, error) and not self.matching_handlers(workflow, error):
            for later in workflow.pending:
                if later.phase.kind == "outcome":
                    self.invoke(workflow, later, self.prepare(workflow, later))
        return super().recover(workflow, call, error)


@fault("EXC-08")
class HandlerSeesNoState(Engine):
    """Does not offer the state to a handler."""

    def sources(self, call):
        if call.phase.kind == "handler":
            return [self.from_event, self.from_facade, self.from_beans]
        return super().sources(call)


@fault("EXC-08")
class HandlerKeepsFirstArguments(Engine):
    """Resolves a handler's later parameters once per workflow."""

    def phase_arguments(self, workflow, call):
        values = super().phase_arguments(workflow, call)
        if call.error is None:
            return values
        known = vars(workflow.store).setdefault("handler_arguments", {})
        return [values[0], *known.setdefault(call.phase.name, values[1:])]


@fault("EXC-09")
class HandlerRunsOncePerWorkflow(Engine):
    """Passes over a handler that has already run."""

    def accept_handler(self, workflow, call, value):
        workflow.used = (*getattr(workflow, "used", ()), call.phase)

    def matching_handlers(self, workflow, error):
        used = getattr(workflow, "used", ())
        return [one for one in super().matching_handlers(workflow, error) if one not in used]


@fault("EXC-09")
class ReusesLastHandler(Engine):
    """Keeps to the handler that it chose before, for as long as that one matches."""

    def accept_handler(self, workflow, call, value):
        workflow.last_handler = call.phase

    def choose_handler(self, workflow, error):
        last = getattr(workflow, "last_handler", None)
        if last in self.matching_handlers(workflow, error):
            return last
        return super().choose_handler(workflow, error)


@fault("EXC-10")
class ResolutionFailureSkipsHandlers(Engine):
    """Calls no handler for a ResolutionException."""

    def is_catchable(self, error):
        return super().is_catchable(error) and not isinstance(error, self.ResolutionException)


@fault("EXC-10")
class RefusedQuerySkipsHandlers(Engine):
    """Treats a query's ValueError as a programming error that no handler may see."""

    class RefusedQuery(ValueError):
        pass

    def bad_query(self, reason):
        return self.RefusedQuery(reason)

    def is_catchable(self, error):
        return super().is_catchable(error) and not isinstance(error, self.RefusedQuery)


@fault("EXC-10", shows_as=OSError)
class ModelFailureDispatchedByCause(Engine):
    """Dispatches the model's own exception in place of the LLMException."""

    def recover(self, workflow, call, error):
        is_wrapper = isinstance(error, self.LLMException) and error.__cause__ is not None
        return super().recover(workflow, call, error.__cause__ if is_wrapper else error)


@fault("EXC-11")
class CatchAllHandlerGetsInterrupts(Engine):
    """Uses the handler for Exception as the fallback for everything."""

    def is_catchable(self, error):
        return True

    def matching_handlers(self, workflow, error):
        return super().matching_handlers(workflow, error) or [
            one for one in workflow.definition.handlers if Exception in self.handled_classes(one)
        ]


@fault("EXC-11")
class SwallowsCustomBaseException(Engine):
    """Lets only KeyboardInterrupt and SystemExit through, and ends quietly on their kin."""

    def recover(self, workflow, call, error):
        if isinstance(error, Exception | KeyboardInterrupt | SystemExit):
            return super().recover(workflow, call, error)
        workflow.pending.clear()
        return True


@fault("EXC-12")
class UnionHandlesFirstClassOnly(Engine):
    """Registers a union's handler for its first class."""

    def handled_classes(self, handler):
        return super().handled_classes(handler)[:1]


@fault("EXC-12")
class UnionRanksByWidestClass(Engine):
    """Ranks a union's handler by the most distant of its classes that match."""

    def distance(self, handler, error):
        mro = type(error).__mro__
        return max((mro.index(c) for c in self.handled_classes(handler) if c in mro), default=0)


@fault("EXC-13")
class HandlersResultEntersState(Engine):
    """Keeps what a handler returns."""

    def accept_handler(self, workflow, call, value):
        if value is not None:
            self.remember(workflow, value)


@fault("EXC-13")
class FalseFromHandlerStops(Engine):
    """Stops when a handler returns False."""

    def accept_handler(self, workflow, call, value):
        if value is False:
            self.stop(workflow, call.phase)


@fault("EXC-14")
class UnresolvedDecisionPasses(Engine):
    """Goes on after a decision whose parameters could not be resolved."""

    def is_undecided(self, call, error):
        return call.stage == "result" and super().is_undecided(call, error)


@fault("EXC-14")
class RefusedVerdictPasses(Engine):
    """Goes on after a `-> bool` decision whose result it refused."""

    def is_undecided(self, call, error):
        return call.stage == "arguments" and super().is_undecided(call, error)

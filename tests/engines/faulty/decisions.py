from ..plain import Engine
from ..plain.records import MISSING, Call
from .registry import fault


def is_first_decision(workflow, phase):
    return phase is next(step for step in workflow.definition.steps if step.kind == "decision")


@fault("DEC-01")
class TrueSkipsNextDecision(Engine):
    """Treats consecutive decisions as alternatives, so that True skips the next one."""

    def accept_decision(self, workflow, phase, value):
        super().accept_decision(workflow, phase, value)
        if value is True and workflow.pending and workflow.pending[0].phase.kind == "decision":
            del workflow.pending[0]


@fault("DEC-01")
class TrueNeedsBoolAnnotation(Engine):
    """Stops on True from a decision that is not annotated `-> bool`."""

    def accept_decision(self, workflow, phase, value):
        is_unexpected = value is True and phase.returns is not bool
        super().accept_decision(workflow, phase, None if is_unexpected else value)


@fault("DEC-02")
class OnlyFirstFalseStops(Engine):
    """Heeds False only at the first decision."""

    def accept_decision(self, workflow, phase, value):
        if value is not False or is_first_decision(workflow, phase):
            super().accept_decision(workflow, phase, value)


@fault("DEC-02")
class FalseNeedsBoolAnnotation(Engine):
    """Takes False for an object unless the decision is annotated `-> bool`."""

    def accept_decision(self, workflow, phase, value):
        if value is not False or phase.returns is bool:
            super().accept_decision(workflow, phase, value)


@fault("DEC-03")
class SuccessNeedsDetails(Engine):
    """Stops on a successful Result with no details."""

    def proceeds(self, value):
        return super().proceeds(value) and getattr(value, "details", True) is not None


@fault("DEC-03")
class FalseDetailsStop(Engine):
    """Judges a successful Result's details as if the decision had returned them."""

    def proceeds(self, value):
        has_false_details = isinstance(value, self.Result) and value.details is False
        return super().proceeds(value) and not has_false_details


@fault("DEC-04")
class FailureWithDetailsProceeds(Engine):
    """Proceeds on a failed Result that has details."""

    def proceeds(self, value):
        has_details = isinstance(value, self.Result) and value.details is not None
        return has_details or super().proceeds(value)


@fault("DEC-04")
class ResultNeedsAnnotation(Engine):
    """Takes a failed Result for an object when the decision has no return annotation."""

    def accept_decision(self, workflow, phase, value):
        is_failure = isinstance(value, self.Result) and not value.success
        if not is_failure or phase.returns is not MISSING:
            super().accept_decision(workflow, phase, value)


@fault("DEC-05")
class DropsFalsyDetails(Engine):
    """Keeps only truthy details."""

    def remember_details(self, workflow, result):
        if result.details:
            self.remember(workflow, result.details)


@fault("DEC-05")
class DetailsReachOnlyNextPhase(Engine):
    """Forgets a Result's details once the next phase has had them."""

    def remember_details(self, workflow, result):
        if result.details is not None:
            self.remember(workflow, result.details, self.Result)

    def accept(self, workflow, call, value):
        workflow.state = [one for one in workflow.state if one.declared is not self.Result]
        super().accept(workflow, call, value)


@fault("DEC-06")
class DropsDecisionsObject(Engine):
    """Proceeds on an object and does not keep it."""

    def remember_verdict(self, workflow, phase, value):
        pass


@fault("DEC-06")
class KeepsOnlyFirstDecisionsObject(Engine):
    """Keeps the object of the first decision only."""

    def remember_verdict(self, workflow, phase, value):
        if is_first_decision(workflow, phase):
            super().remember_verdict(workflow, phase, value)


@fault("DEC-07")
class NoneProceeds(Engine):
    """Stops only on False and a failed Result."""

    def accept_decision(self, workflow, phase, value):
        if value is not None:
            super().accept_decision(workflow, phase, value)


@fault("DEC-07", shows_as=TypeError)
class NoneFromBoolDecisionFails(Engine):
    """Raises TypeError for None from a decision annotated `-> bool`."""

    def check_boolean(self, phase, value):
        if phase.returns is bool and not isinstance(value, bool):
            raise TypeError(f"{phase.name} returned no bool")


@fault("DEC-08")
class FalsyObjectStops(Engine):
    """Judges a decision's object by its truth."""

    def proceeds(self, value):
        return super().proceeds(value) and bool(value)


@fault("DEC-08")
class ZeroEqualsFalse(Engine):
    """Compares with False by equality, so that 0 stops."""

    def proceeds(self, value):
        return super().proceeds(value) and value not in (None, False)


@fault("DEC-08")
class LookAlikeIsResult(Engine):
    """Takes anything with a `success` attribute for a Result."""

    def proceeds(self, value):
        return super().proceeds(value) and bool(getattr(value, "success", True))


@fault("DEC-09")
class StopRunsOutcome(Engine):
    """Runs the outcome after a stop."""

    def stop(self, workflow, phase):
        workflow.pending = [Call(outcome) for outcome in workflow.definition.outcomes]


@fault("DEC-09")
class StopSkipsOnlyToNextDecision(Engine):
    """Treats a decision as the guard of the actions up to the next decision."""

    def stop(self, workflow, phase):
        while workflow.pending and workflow.pending[0].phase.kind != "decision":
            del workflow.pending[0]


@fault("DEC-09", shows_as="Stop")
class StopReachesCatchAllHandler(Engine):
    """Signals a stop by an exception, which a handler for Exception receives."""

    class Stop(Exception):
        pass

    def stop(self, workflow, phase):
        super().stop(workflow, phase)
        self.recover(workflow, Call(phase), self.Stop())


@fault("DEC-10")
class FalseFromTriggerStops(Engine):
    """Stops when the trigger returns False."""

    def accept_product(self, workflow, phase, value):
        if phase.kind == "trigger" and value is False:
            self.stop(workflow, phase)
        super().accept_product(workflow, phase, value)


@fault("DEC-10")
class FailedResultFromActionStops(Engine):
    """Stops when an action returns a failed Result."""

    def accept_product(self, workflow, phase, value):
        if phase.kind == "action" and isinstance(value, self.Result) and not value.success:
            self.stop(workflow, phase)
        super().accept_product(workflow, phase, value)


@fault("DEC-11")
class TrueEntersState(Engine):
    """Keeps a decision's True."""

    def accept_decision(self, workflow, phase, value):
        super().accept_decision(workflow, phase, value)
        if value is True:
            self.remember(workflow, value)


@fault("DEC-11")
class UnannotatedTrueEntersState(Engine):
    """Keeps True from a decision that is not annotated `-> bool`."""

    def accept_decision(self, workflow, phase, value):
        super().accept_decision(workflow, phase, value)
        if value is True and phase.returns is not bool:
            self.remember(workflow, value)


@fault("DEC-12")
class BoolDecisionTakesAnything(Engine):
    """Does not hold a decision to its `-> bool`."""

    def check_boolean(self, phase, value):
        pass


@fault("DEC-12")
class BoolDecisionTakesInt(Engine):
    """Lets 0 and 1 pass for a bool."""

    def check_boolean(self, phase, value):
        if not isinstance(value, int):
            super().check_boolean(phase, value)

import copy
import dataclasses
from collections.abc import Mapping

import annotated_types as limits
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from ..plain import Engine
from ..plain.records import Call
from ..plain.signatures import is_annotated
from ..plain.validation import is_record
from .registry import fault


@fault("VAL-01")
class SkipsHandlersConstraints(Engine):
    """Does not validate a handler's arguments."""

    def validate_argument(self, call, parameter, value):
        if call.phase.kind != "handler":
            super().validate_argument(call, parameter, value)


@fault("VAL-01")
class SkipsFalsyArguments(Engine):
    """Does not validate 0, "" or []."""

    def validate_argument(self, call, parameter, value):
        if value:
            super().validate_argument(call, parameter, value)


@fault("VAL-01")
class LtAllowsItsLimit(Engine):
    """Reads Lt as Le."""

    def satisfies(self, constraint, value):
        if isinstance(constraint, limits.Lt):
            return value <= constraint.lt
        return super().satisfies(constraint, value)


@fault("VAL-01")
class ChecksOnlyFirstConstraint(Engine):
    """Looks no further than a parameter's first constraint."""

    def constraints(self, metadata):
        return list(super().constraints(metadata))[:1]


@fault("VAL-01")
class IgnoresFieldOnParameter(Engine):
    """Overlooks a pydantic Field in a parameter's annotation."""

    def validate_argument(self, call, parameter, value):
        annotation = parameter.annotation
        metadata = annotation.__metadata__ if is_annotated(annotation) else ()
        if not any(isinstance(item, FieldInfo) for item in metadata):
            super().validate_argument(call, parameter, value)


@fault("VAL-01")
class IgnoresPattern(Engine):
    """Does not check a Field's pattern."""

    def satisfies(self, constraint, value):
        return hasattr(constraint, "pattern") or super().satisfies(constraint, value)


@fault("VAL-02")
class TrustsPydanticInstances(Engine):
    """Assumes that a pydantic model is still as valid as when it was built."""

    def check_fields(self, path, record):
        if not isinstance(record, BaseModel):
            super().check_fields(path, record)


@fault("VAL-02")
class DoesNotCascadeIntoDicts(Engine):
    """Does not check the records inside a dict."""

    def children(self, value):
        return [] if isinstance(value, Mapping) else super().children(value)


@fault("VAL-02")
class ChecksOnlyFirstListItem(Engine):
    """Checks only the first record of a list."""

    def children(self, value):
        return super().children(value)[: 1 if isinstance(value, list) else None]


@fault("VAL-02")
class ChecksFieldsWithoutValid(Engine):
    """Checks a dataclass's fields even without Valid."""

    def validate_argument(self, call, parameter, value):
        super().validate_argument(call, parameter, value)
        if dataclasses.is_dataclass(value):
            self.cascade(parameter.name, value, set())


@fault("VAL-03")
class PassesValidatedCopy(Engine):
    """Passes a copy of a record that it has validated."""

    def argument(self, workflow, call, parameter):
        value = super().argument(workflow, call, parameter)
        is_validated = is_annotated(parameter.annotation) and is_record(value)
        return copy.copy(value) if is_validated else value


@fault("VAL-03")
class RebuildsConstrainedList(Engine):
    """Passes a new list when the parameter has a constraint."""

    def argument(self, workflow, call, parameter):
        value = super().argument(workflow, call, parameter)
        return list(value) if is_annotated(parameter.annotation) and type(value) is list else value


@fault("VAL-04")
class ViolationInActionStops(Engine):
    """Ends the workflow after a handled violation in an action too."""

    def is_invalid_gate(self, call, error):
        return call.stage == "arguments" and isinstance(error, self.ConstraintViolationException)


@fault("VAL-04")
class DropsInvalidEventQuietly(Engine):
    """Returns normally from a trigger's violation that no handler takes."""

    def recover(self, workflow, call, error):
        if super().recover(workflow, call, error):
            return True
        workflow.pending.clear()
        return call.phase.kind == "trigger" and self.is_invalid_gate(call, error)


@fault("VAL-05")
class InvalidDecisionPasses(Engine):
    """Goes on after a handled violation in a decision's parameters."""

    def is_invalid_gate(self, call, error):
        return call.phase.kind == "trigger" and super().is_invalid_gate(call, error)


@fault("VAL-05")
class InvalidTriggerPasses(Engine):
    """Goes on after a handled violation in the trigger's parameters."""

    def is_invalid_gate(self, call, error):
        return call.phase.kind == "decision" and super().is_invalid_gate(call, error)


@fault("VAL-06")
class ViolationOmitsParameter(Engine):
    """Names only the constraint in a violation."""

    def violation(self, path, constraint):
        return self.ConstraintViolationException(f"{type(constraint).__name__} failed")


@fault("VAL-07")
class RunsOutcomeAfterInvalidGate(Engine):
    """Runs the outcome after a handled violation in a trigger or decision."""

    def end_after_violation(self, workflow):
        workflow.pending = [Call(outcome) for outcome in workflow.definition.outcomes]

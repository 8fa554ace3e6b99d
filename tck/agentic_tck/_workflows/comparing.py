"""Finds the first point at which a run differs from the rules, and the rule to charge."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from agentic_tck._catalogue import SUITE_OF
from agentic_tck._checking.expectations import agrees
from agentic_tck._checking.scene import CheckFailed
from agentic_tck._checking.toolkit import current_scene, describe, impl
from agentic_tck._workflows.cases import (
    EVENTS,
    FACADE,
    Argument,
    Case,
    Expectation,
    Parameter,
    Phase,
    Record,
)
from agentic_tck._workflows.model import expectation_of
from agentic_tck._workflows.rendering import error_variable, render, tools_of
from agentic_tck._workflows.running import Observation, Printed, observe
from agentic_tck._workflows.validity import steps_in_order
from agentic_tck._workflows.world import Undecided

_AGREED_RECORDS_SHOWN = 4


def expect_trace(case: Case, expectation: Expectation, is_async: bool) -> None:
    difference = _difference(case, expectation, is_async)
    if difference is None:
        return
    scene = current_scene()
    shown = scene.subjects
    with suppress(Undecided):
        exposed = _with_tools_printed(case)
        its_trace = expectation_of(exposed)
        earlier = _difference(exposed, its_trace, is_async)
        if earlier and earlier.rule != difference.rule:
            case, expectation, difference, shown = exposed, its_trace, earlier, scene.subjects
        if case.overlap:
            # A phase that gets the wrong event prints into another lane, which looks like sharing.
            in_turn = replace(exposed, overlap=False)
            its_trace = expectation_of(in_turn)
            if plainer := _difference(in_turn, its_trace, is_async):
                case, expectation, difference, shown = in_turn, its_trace, plainer, scene.subjects
    # Where a plainer twin agrees with the rules, what sets the two apart is at fault.
    is_history = (difference.rule or "").startswith("CONV")
    if is_async and not _difference(case, expectation, is_async=False):
        is_shared = case.overlap and not _differs_in_turn(case, is_async)
        difference.rule = "ASY-03" if is_shared else "ASY-02" if is_history else "ASY-01"
    elif case.overlap and not _differs_in_turn(case, is_async):
        difference.rule = "CONV-03" if is_history else "SCO-05"
    if SUITE_OF.get(difference.rule or "") not in scene.settings.suites:
        difference.rule = None
    scene.subjects = shown
    raise difference


def _with_tools_printed(case: Case) -> Case:
    """A phase takes the event, the facade and `Events` unseen, and a wrong one shows too late."""

    def printing(phase: Phase, event: str) -> Phase:
        tools = tuple(Parameter(type) for type in tools_of(phase, event, case).values())
        return replace(phase, parameters=phase.parameters + tools)

    agents = (
        replace(agent, phases=tuple(printing(it, agent.event) for it in agent.phases))
        for agent in case.agents
    )
    return replace(case, agents=tuple(agents))


def _differs_in_turn(case: Case, is_async: bool) -> bool:
    in_turn = replace(case, overlap=False)
    return _difference(in_turn, expectation_of(in_turn), is_async) is not None


def _difference(case: Case, expectation: Expectation, is_async: bool) -> CheckFailed | None:
    seen = observe(case, render(case, is_async))
    if seen.error is not None:
        if expectation.may_be_refused and isinstance(seen.error, impl.DeploymentException):
            return None
        got = f"raises {describe(seen.error)}"
        return CheckFailed("it deploys and closes", got, rule=_rule_of_refusal(expectation))
    comparison = _Comparison(case, seen)
    for (lane, printed), records in zip(seen.lanes.items(), expectation.lanes, strict=False):
        if difference := comparison.of_lane(lane, records, printed):
            return difference
    return None


def _rule_of_refusal(expectation: Expectation) -> str | None:
    """In a shrunk case, the one source that is left is what the implementation would not take."""
    rules = [it.rule for lane in expectation.lanes for record in lane for it in record.arguments]
    return next((rule for rule in rules if rule != "RES-01"), None)


class _Comparison:
    def __init__(self, case: Case, seen: Observation) -> None:
        self._case, self._names = case, seen.names
        self._objects: dict[int, object] = {}

    def of_lane(
        self, lane: str, records: Sequence[Record], printed: list[Printed]
    ) -> CheckFailed | None:
        for place, record in enumerate(records):
            name, *values = printed[place] if place < len(printed) else ("nothing more",)
            if name != record.name:
                rule, remark = self._rule_for_other(record, printed[place:]), ""
            elif fault := next(filter(None, map(self._fault, record.arguments, values)), None):
                rule, remark = fault
            else:
                continue
            agreed = [it.name for it in records[:place]][-_AGREED_RECORDS_SHOWN:]
            about = f"what it prints {'after ' + ', '.join(agreed) if agreed else 'first'}"
            expected = _line(record.name, [_wording(it) for it in record.arguments])
            got = _line(name, [self._described(value) for value in values]) + remark
            return CheckFailed(expected, got, about + (f", for event {lane}" if lane else ""), rule)
        if extra := printed[len(records) :]:
            return CheckFailed("nothing more", extra[0][0], "what it prints last", "FLOW-06")
        return None

    def _rule_for_other(self, record: Record, rest: list[Printed]) -> str:
        name, *values = rest[0] if rest else ("",)
        if name in dict(record.instead):
            return dict(record.instead)[name]
        if record.arguments and values and isinstance(values[0], impl.ResolutionException):
            return record.arguments[-1].rule  # it found no source for a parameter that has one
        coming = [it[0] for it in rest]
        coming = coming[
            : min([coming.index(it) for it in ("returned", "raised") if it in coming], default=0)
        ]
        for agent in self._case.agents:
            steps, ordering = steps_in_order(agent)
            if {name, record.name} <= {step.name for step in steps} and record.name in coming:
                return ordering  # not skipped, but out of turn
        return record.rule

    def _fault(self, expected: Argument, value: object) -> tuple[str, str] | None:
        """The rule that this value breaks, if any, and a remark."""
        if not self._is_alike(expected, value):
            return expected.rule, ""
        if expected.object is None:
            return None
        self._objects.setdefault(expected.object, value)
        if [number for number, it in self._objects.items() if it is value] == [expected.object]:
            return None
        is_new = self._objects[expected.object] is not value
        remark = "another object than before" if is_new else "an object that was used before"
        return expected.identity_rule or expected.rule, f"  ({remark})"

    def _is_alike(self, expected: Argument, value: object) -> bool:
        if expected.type is None:
            return agrees(value, [] if expected.literal == () else expected.literal)
        if expected.type == FACADE:
            is_foreign = value is self._names.get("foreign")
            return hasattr(value, "query") and is_foreign == bool(expected.label)
        if expected.type == EVENTS:
            return hasattr(value, "fire")
        if expected.label is None:  # an agent, or an exception from the implementation
            return isinstance(value, self._class_named(expected.type))
        if expected.identity_rule == "EXC-01":
            return value is self._names[error_variable(expected.label, expected.type)]
        return self._described(value) == _wording(expected)

    def _class_named(self, name: str) -> type:
        cls: type = (
            ValueError if name == "ValueError" else self._names.get(name) or getattr(impl, name)
        )
        return cls

    def _described(self, value: object) -> str:
        if isinstance(value, self._names["Value"]):
            # The implementation may use a subclass of its own for a bean.
            cls = next(c for c in type(value).__mro__ if c.__name__ in self._names)
            return f"{cls.__name__}({describe(getattr(value, 'label', None))})"
        if value is not None and value is self._names.get("foreign"):
            return "foreign"
        return describe(value).replace(f"{self._names['__name__']}.", "")


def _wording(argument: Argument) -> str:
    if argument.type is None:
        return "[]" if argument.literal == () else repr(argument.literal)
    if argument.type == FACADE and argument.label:
        return "foreign"
    return (
        f"<{argument.type}>" if argument.label is None else f"{argument.type}({argument.label!r})"
    )


def _line(name: str, values: list[str]) -> str:
    return f"{name}({', '.join(values)})" if values else name

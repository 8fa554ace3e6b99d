"""Finds the first point at which an observation differs from the rules, and the rule to charge."""

from collections import deque
from dataclasses import replace

from agentic_tck._cases.family import Difference
from agentic_tck._cases.workflows.lives import difference_in_lives
from agentic_tck._cases.workflows.recording import makers_in
from agentic_tck._cases.workflows.trace import (
    CONSTRUCTED,
    FLOATING,
    Argument,
    Expectation,
    Fork,
    Lane,
    Noted,
    Observation,
    Record,
    Seen,
    Trace,
)
from agentic_tck._cases.workflows.wording import line, of_argument, of_seen
from agentic_tck._cases.workflows.world import ENGINE_ERRORS

_AGREED_RECORDS_SHOWN = 4
_NOT_STRAY = {*ENGINE_ERRORS, "DeploymentException", "ValueError"}

Queue = deque[tuple[int, Noted]]
"""Records, each with its place in the observation."""


def compare(expectation: Expectation, seen: Observation) -> Difference | None:
    is_refused = bool(seen.error and "DeploymentException" in (seen.error.types or ()))
    has_run = any(it.name not in FLOATING for it in seen.records)
    if is_refused and not has_run and (expectation.refusal or expectation.may_be_refused):
        return None
    got = f"raises {of_seen(seen.error)}" if seen.error else "it deploys"
    if expectation.refusal and not is_refused:
        wanted = "raises DeploymentException before any event"
        return Difference(expectation.refusal, wanted, got, crash=_stray(seen.error))
    if seen.error and not expectation.refusal:
        rule = _rule_of_refusal(expectation)
        return Difference(rule, "it deploys and closes", got, crash=_stray(seen.error))
    attempts = [_Comparison(expectation, trace, seen) for trace in expectation.traces]
    differences = [it.difference() for it in attempts]
    if None in differences:
        return None
    return max(zip(attempts, differences, strict=True), key=lambda it: len(it[0].agreed))[1]


def _stray(*values: Seen | None) -> str:
    for value in values:
        types = value.types or () if value and not value.label else ()
        if value and "BaseException" in types and not _NOT_STRAY & set(types):
            return value.text.partition("(")[0]
    return ""


def _rule_of_refusal(expectation: Expectation) -> str:
    """In a shrunk case, the one source that is left is what the implementation would not take."""
    records = [it for lane in expectation.traces[0].lanes for it in lane if isinstance(it, Record)]
    arguments = [
        it for r in records for it in (*r.arguments, *(r.instance.holds if r.instance else ()))
    ]
    otherwise = "SCO-06" if "SCO-06" in expectation.rules else "EVT-01"
    return next((it.rule for it in arguments if it.rule != "RES-01"), otherwise)


class _Comparison:
    def __init__(self, expectation: Expectation, trace: Trace, seen: Observation) -> None:
        self._expectation, self._trace, self._seen = expectation, trace, seen
        self._constructed = {
            it.by.serial: it.values for it in seen.records if it.name == CONSTRUCTED and it.by
        }
        self._serials: dict[int, int | None] = {}
        self._numbers: dict[int | None, int] = {}
        self.agreed: list[tuple[int, Record]] = []

    def difference(self) -> Difference | None:
        queues: dict[str, Queue] = {label: deque() for label in self._expectation.labels}
        for place, noted in enumerate(self._seen.records):
            if noted.name not in FLOATING:
                queues.setdefault(noted.lane, deque()).append((place, noted))
        lanes = [*self._trace.lanes, *[()] * (len(queues) - len(self._trace.lanes))]
        for lane, queue in zip(lanes, queues.values(), strict=True):
            if difference := self._of_all(lane, queue, "FLOW-06"):
                return difference
        owners = {self._serials[number]: it for number, it in self._trace.owners.items()}
        return difference_in_lives(self._expectation, self._seen, owners, self.agreed)

    def _of_all(self, lane: Lane, queue: Queue, rule_of_more: str) -> Difference | None:
        start = len(self.agreed)
        for entry in lane:
            if isinstance(entry, Fork):
                difference = self._of_fork(entry, queue)
            else:
                difference = self._of_record(entry, queue, start)
            if difference:
                return difference
        if not queue:
            return None
        extra = queue[0][1]
        got = line(extra.name, map(of_seen, extra.values))
        return Difference(rule_of_more, "nothing more", got, self._about(start, extra.lane))

    def _of_fork(self, fork: Fork, queue: Queue) -> Difference | None:
        queues: list[Queue] = [deque() for _ in fork.branches]
        of_maker = {
            by: q for it, q in zip(fork.branches, queues, strict=True) for by in makers_in(it)
        }
        while queue and (maker := _maker(queue[0][1], of_maker)):
            of_maker[maker].append(queue.popleft())
        for branch, its_queue in zip(fork.branches, queues, strict=True):
            if branch and not its_queue and queue:
                its_queue.append(queue[0])  # to show what came in its place
            if difference := self._of_all(branch, its_queue, "EVT-03"):
                return difference
        return None

    def _of_record(self, record: Record, queue: Queue, start: int) -> Difference | None:
        place, noted = queue[0] if queue else (0, Noted("nothing more"))
        if noted.name in ("raised", "caught") and record.arguments and noted.values:
            noted = replace(noted, values=(_unwrapped(record.arguments[0], noted.values[0]),))
        maker = _agent_of(noted)
        if noted.name != record.name:
            fault = self._rule_for_other(record, queue), ""
        elif maker != record.by.partition(".")[0]:
            fault = record.rule, f"  (in {maker}, not in {record.by})"
        elif found := self._fault_among(record.arguments, noted.values, record.rule) or (
            record.instance and noted.by and self._fault(record.instance, noted.by)
        ):
            fault = found
        else:
            self.agreed.append((place, record))
            queue.popleft()
            return None
        return Difference(
            fault[0],
            line(record.name, map(of_argument, record.arguments)),
            line(noted.name, map(of_seen, noted.values)) + fault[1],
            self._about(start, noted.lane),
            _stray(*noted.values),
        )

    def _about(self, start: int, lane: str) -> str:
        names = [it.name for _, it in self.agreed[start:][-_AGREED_RECORDS_SHOWN:]]
        about = f"what happens {'after ' + ', '.join(names) if names else 'first'}"
        return about + (f", for event {lane}" if lane else "")

    def _rule_for_other(self, record: Record, queue: Queue) -> str:
        other = queue[0][1] if queue else Noted("")
        if other.name in dict(record.instead):
            return dict(record.instead)[other.name]
        types = other.values[0].types or () if other.values else ()
        rules = [it.rule for it in record.arguments]
        if rules and "ResolutionException" in types:
            return rules[-1]  # it found no source for a parameter that has one
        if "ConstraintViolationException" in types and "VAL-01" in self._expectation.rules:
            return "VAL-02" if "VAL-02" in self._expectation.rules else "VAL-01"
        names = [it.name for _, it in queue]
        names = names[
            : min((names.index(it) for it in ("returned", "raised") if it in names), default=0)
        ]
        is_same_agent = _agent_of(other) == record.by.partition(".")[0]
        if record.name in names and record.by and is_same_agent:  # not skipped, but out of turn
            ordering = sorted(self._expectation.rules & {"FLOW-03", "FLOW-04", "FLOW-05"})
            return ordering[-1] if ordering and not record.rule.startswith("EVT") else record.rule
        return record.rule

    def _fault_among(
        self, expected: tuple[Argument, ...], values: tuple[Seen, ...], rule: str
    ) -> tuple[str, str] | None:
        if len(expected) != len(values):
            return rule, ""
        return next(filter(None, map(self._fault, expected, values)), None)

    def _fault(self, expected: Argument, value: Seen) -> tuple[str, str] | None:
        """The rule that this value breaks, if any, and a remark."""
        if not _is_alike(expected, value):
            return expected.rule, ""
        if expected.object is None:
            return None
        serial = self._serials.setdefault(expected.object, value.serial)
        number = self._numbers.setdefault(value.serial, expected.object)
        if (serial, number) != (value.serial, expected.object):
            is_new = serial != value.serial
            remark = "another object than before" if is_new else "an object that was used before"
            return expected.identity_rule or expected.rule, f"  ({of_seen(value)} is {remark})"
        holds = self._constructed.get(serial, ())
        if expected.holds and (fault := self._fault_among(expected.holds, holds, "SCO-06")):
            wanted = line(expected.type or "", map(of_argument, expected.holds))
            got = line(expected.type or "", map(of_seen, holds))
            return fault[0], fault[1] or f"  (the engine made {got}, not {wanted})"
        return None


def _agent_of(noted: Noted) -> str:
    return noted.by.types[0] if noted.by and noted.by.types else ""


def _maker(noted: Noted, makers: dict[str, Queue]) -> str | None:
    agent = _agent_of(noted)
    return next((it for it in (f"{agent}.{noted.name}", agent) if it in makers), None)


def _unwrapped(expected: Argument, raised: Seen) -> Seen:
    """A container may wrap what comes out of `fire`, more than once."""
    while raised.cause and not _is_alike(expected, raised):
        raised = raised.cause
    return raised


def _is_alike(expected: Argument, value: Seen) -> bool:
    if expected.type is None or not value.types:
        same_class = type(value.literal) is type(expected.literal)  # `False` is not `0`
        is_literal = expected.type is None and value.types is None
        return is_literal and same_class and value.literal == expected.literal
    if expected.label is None:  # an agent, the facade, `Events`, or an engine's own exception
        return expected.type in value.types and not value.label
    return (value.types[0], value.label) == (expected.type, expected.label)

"""The model of one workflow: its phases, decisions and handlers."""

from agentic_tck._cases import sizes
from agentic_tck._cases.family import require
from agentic_tck._cases.workflows.constraints import broken_rule
from agentic_tck._cases.workflows.deployment import Member, Plan
from agentic_tck._cases.workflows.effects import Effects
from agentic_tck._cases.workflows.form import FACADE, Ending, Parameter, Phase
from agentic_tck._cases.workflows.readings import return_patterns_of
from agentic_tck._cases.workflows.recording import Raised
from agentic_tck._cases.workflows.sources import Runtime, Sources
from agentic_tck._cases.workflows.world import (
    ERRORS,
    INTERRUPTIONS,
    Resolved,
    Thing,
    literal,
)

_FOREIGN_FACADE = Thing(FACADE, "foreign")
_FROM_THE_STATE = ("RES-02", "RES-03", "DEC-05", "DEC-06")
_NOT_UNDER_AFIRE = ("StopIteration", *INTERRUPTIONS)


def declares_bool(phase: Phase) -> bool:
    """Whether it is annotated exactly `-> bool`."""
    if phase.returns:
        return phase.returns.types == ("bool",) and not phase.returns.optional
    return (
        phase.declares_return
        and bool(phase.endings)
        and all(
            not (it.new or it.returns_event)
            and it.success is None
            and isinstance(it.literal, bool | None)
            for it in phase.endings
        )
    )


class Workflow:
    def __init__(self, runtime: Runtime, plan: Plan, event: Thing) -> None:
        self._runtime, self._plan, self._event = runtime, plan, event
        self._log, self._world, self._terms = runtime.log, runtime.log.world, runtime.log.terms
        self._failures = 0

    def start(self, first: Member) -> None:
        """With the trigger; or with an observer, which is all that runs then."""
        log, agent = self._log, self._plan.agent
        is_observer = first.phase.kind == "observer"
        log.workflows += 1
        number = log.workflows
        self._sources = Sources(self._runtime, self._event, number)
        self._effects = Effects(self._runtime, self._plan, self._sources, self._event)
        log.running.append(
            (f"{agent.name}.{first.phase.name}" if is_observer else agent.name, number)
        )
        try:
            self._observe(first) if is_observer else self._run(first)
        finally:
            log.running.pop()
            log.ended.append(number)
        sizes_kept = max(self._failures, len(self._sources.state)) <= sizes.STEPS
        require(sizes_kept, "too many values or failures")

    def _observe(self, observer: Member) -> None:
        self._log.because = "EVT-05"
        try:
            self._body(observer, [(self._event, "EVT-05")])
        except Raised as raised:
            require(not self._log.has_other_recipients, "which others run is not said")
            require(self._world.is_a(raised.error.type, "Exception"), "no rule speaks of that")
            self._log.instead = {it.phase.name: "EVT-05" for it in self._plan.of_kind("handler")}
            if not self._terms.either("an observer's exception stays inside"):
                raise Raised(raised.error, "EVT-05") from None

    def _run(self, trigger: Member) -> None:
        log, plan = self._log, self._plan
        steps, ordering = plan.ordered
        members = [trigger, *steps, *plan.of_kind("outcome")]
        for place, member in enumerate(members):
            if log.because.startswith("FLOW"):
                log.because = "FLOW-01" if member.phase.kind == "outcome" else ordering
            if self._goes_on_after(member, is_last=member is members[-1]):
                continue
            if log.because.startswith("DEC"):
                skipped = [*members[place + 2 :], *plan.of_kind("handler")]
                log.instead = {it.phase.name: "DEC-09" for it in skipped}
            elif log.because == "EXC-14" and members[place + 1 :]:
                self._terms.needs("EXC-14")
            elif log.because == "EXC-14":
                log.because = "EXC-10"
            elif plan.of_kind("outcome") and self._runs_outcome_after_violation(member.phase):
                self._goes_on_after(members[-1], is_last=True)
            return

    def _runs_outcome_after_violation(self, gate: Phase) -> bool:
        if "VAL-07" in self._terms.assumes:
            return False
        return self._terms.either(f"the outcome follows a violation in a {gate.kind}")

    def _goes_on_after(self, member: Member, *, is_last: bool) -> bool:
        log, phase = self._log, member.phase
        try:
            arguments = self._arguments(member)
        except Raised as raised:
            self._dispatch(raised, phase)
            if raised.rule.startswith("VAL"):
                is_gate = phase.kind in ("trigger", "decision")
                log.because = "VAL-05" if is_gate else "VAL-04"
                return not is_gate
            require(phase.kind != "trigger", "no rule says what follows an unresolved trigger")
            if phase.kind == "decision":
                log.because = "EXC-14"
            return phase.kind != "decision"
        try:
            ending = self._body(member, arguments)
        except Raised as raised:
            self._dispatch(raised, phase)
            if phase.kind in ("trigger", "decision") and not is_last:
                self._terms.ours.add("going on after a failed trigger or decision")
            return True
        value = self._returned(phase, ending)
        if phase.kind == "decision":
            return self._decision(phase, ending, value)
        self._require_as_declared(phase, ending, value)
        self._produce(value, "RES-02" if ending.success is None else None)
        says_no = ending.success is False or ending.literal is False
        log.because = "DEC-10" if says_no else "FLOW-02"
        return True

    # Decisions

    def _decision(self, phase: Phase, ending: Ending, value: Thing | None) -> bool:
        is_bool = ending.success is None and (value is None or value.type == "bool")
        if declares_bool(phase) and not is_bool:
            self._terms.needs("DEC-12")
            self._dispatch(Raised(Thing("TypeError", None, "DEC-12"), "DEC-12"), phase)
            self._log.because = "EXC-14"
            return False
        self._require_as_declared(phase, ending, value)
        if ending.success is not None:
            proceeds, rule = ending.success, "DEC-03" if ending.success else "DEC-04"
            self._produce(value, "DEC-05")
        elif value is None:
            proceeds, rule = False, "DEC-07"
            if return_patterns_of(phase) - {"object"}:
                self._terms.ours.add("null in place of a boolean or a Result stops")
        elif is_bool:
            proceeds, rule = bool(value.literal), "DEC-01" if value.literal else "DEC-02"
            if "DEC-11" not in self._terms.assumes:
                self._produce(value, None)
        else:
            is_deceptive = (
                self._world.is_deceptive(value.type) if value.label else not value.literal
            )
            proceeds, rule = True, "DEC-08" if is_deceptive else "DEC-06"
            self._produce(value, "DEC-06")
        self._log.because = rule
        return proceeds

    def _returned(self, phase: Phase, ending: Ending) -> Thing | None:
        if ending.returns_event:
            return self._event
        if ending.new == FACADE:
            return _FOREIGN_FACADE
        if ending.label:
            return self._log.objects[ending.label]
        if ending.new:
            return Thing(
                ending.new, self._effects.tag(phase), "SCO-04", owner=self._log.running[-1][1]
            )
        return None if ending.literal is None else literal(ending.literal)

    def _require_as_declared(self, phase: Phase, ending: Ending, value: Thing | None) -> None:
        returned = "Result" if ending.success is not None else value and value.type
        if phase.returns and returned:
            require(self._world.is_a(returned, *phase.returns.types), "it is not what it declares")
        elif returned and phase.declares_return:
            require(phase.kind not in ("outcome", "handler"), "it is not what it declares")

    def _produce(self, value: Thing | None, rule: str | None) -> None:
        if value is not None:
            self._sources.state.append((value, rule))

    # Handlers

    def _dispatch(self, raised: Raised, failed: Phase) -> None:
        log, error = self._log, raised.error
        lineage = self._world.lineage(error.type)
        if "Exception" not in lineage:
            raise Raised(error, "EXC-11")
        handlers = {
            cls: it for it in self._plan.of_kind("handler") if it.first for cls in it.first.types
        }
        is_engines = error.label is None
        others = set(handlers) & {*ERRORS[1:]} - {*lineage}
        require(not (is_engines and others), "an engine's exception may have more bases")
        matching = [handlers[cls] for cls in lineage if cls in handlers]
        is_violation = raised.rule.startswith("VAL")
        if not matching:
            raise Raised(error, raised.rule if is_violation else "EXC-07")
        handler = matching[0]
        wider = {it.phase.name: "EXC-02" for it in matching if it is not handler}
        self._failures += 1
        log.because = "EXC-10" if is_engines else "EXC-09" if self._failures > 1 else "EXC-01"
        log.because = "VAL-04" if is_violation else log.because
        log.instead |= wider
        try:
            arguments = self._arguments(handler, error)
        except Raised as again:
            raise Raised(again.error, "EXC-06") from None
        try:
            ending = self._body(handler, arguments, error)
        except Raised as again:
            log.instead = {it.phase.name: "EXC-06" for it in handlers.values()}
            raise Raised(again.error, "EXC-05") from None
        value = self._returned(handler.phase, ending)
        if value or ending.success is not None:
            self._terms.needs("EXC-13")
            self._require_as_declared(handler.phase, ending, value)
        log.because = "EXC-04" if failed.kind == "outcome" else "EXC-03"
        log.instead = wider

    # Resolution

    def _arguments(self, member: Member, error: Thing | None = None) -> list[Resolved]:
        """Those that it records. A failure to resolve or to validate one is raised."""
        phase, first, later, tools = member.phase, member.first, member.later, member.tools
        if not (first or later):
            return []
        is_a, arguments = self._world.is_a, list[Resolved]()
        if first:
            given = error or self._event
            # RES-08 leaves a trigger's later parameters aside, and a handler's are left open.
            require(not any(is_a(given.type, *it.types) for it in later), "it may get the first")
            rivals = [self._event, *(value for value, _ in self._sources.state)] if error else ()
            is_contested = any(is_a(it.type, *first.types) for it in rivals)
            if is_contested:
                self._terms.ours.add("the exception wins over a matching event or value")
            rule = "RES-01" if not error else "RES-06" if is_contested else self._log.because
            arguments.append((given, rule))
        failures: list[Raised] = []
        by_type: dict[str, list[Parameter]] = {}
        for parameter in later:
            earlier = by_type.setdefault(parameter.type, [])
            try:
                arguments.append(self._argument(phase, parameter, earlier, bool(error)))
            except Raised as raised:
                failures.append(raised)
                arguments.append((literal(None), raised.rule))
            earlier.append(parameter)
        declared = (first, *later) if first else later
        for parameter, (value, _) in zip(declared, arguments, strict=True):
            if parameter.constraints and not self._is_fallback(value):
                failures += self._violations(parameter, value, phase)
        if failures:
            require(len({it.error.type for it in failures}) == 1, "which failure comes first")
            self._log.instead |= {phase.name: failures[0].rule, "returned": failures[0].rule}
            raise failures[0]
        recorded = len(arguments) - len(tools)
        self._effects.take(dict(zip(tools, arguments[recorded:], strict=True)))
        return arguments[:recorded]

    def _argument(
        self, phase: Phase, parameter: Parameter, earlier: list[Parameter], in_handler: bool
    ) -> Resolved:
        value, rule = self._sources.resolved(phase.name, parameter)
        self._terms.lean(rule)
        if parameter.constraints and not self._is_fallback(value):
            return value, "VAL-03"
        if parameter.spelling in ("quoted", "annotated"):
            return value, "RES-12"
        if parameter in earlier:
            return value, "RES-08"
        return value, "EXC-08" if in_handler and rule in _FROM_THE_STATE else rule

    @staticmethod
    def _is_fallback(value: Thing) -> bool:
        return value.type == "NoneType" or value.literal == "default"

    def _violations(self, parameter: Parameter, value: Thing, phase: Phase) -> list[Raised]:
        self._terms.lean(*("VAL-02" for it in parameter.constraints if it.kind == "valid"))
        rule = broken_rule(parameter, value, self._world, self._log.objects)
        if not rule:
            return []
        require(not any(it.is_above for it in phase.interceptors), "it may run before the check")
        if phase.interceptors:
            self._terms.ours.add("validation comes before an interceptor")
        return [Raised(Thing("ConstraintViolationException", None, "VAL-04"), rule)]

    # What the case says that a phase does

    def _body(
        self, member: Member, arguments: list[Resolved], error: Thing | None = None
    ) -> Ending:
        log, phase, agent = self._log, member.phase, self._plan.agent
        this = self._sources.instance(agent.name, agent.scope, None, "SCO-01")
        itself = this, this.identity_rule or ""
        for _ in () if self._world.case.overlap else phase.interceptors:
            log.instead.setdefault(phase.name, "FLOW-10")
            log.record("intercepted", (literal(phase.name), "FLOW-10"))
            log.because = "FLOW-10"
        watched = itself if self._world.constructor_of(agent.name) else None
        log.record(phase.name, *arguments, *[itself] * phase.records_self, instance=watched)
        self._effects.of(phase)
        label = self._event.label or ""
        ending = next((it for it in phase.endings if it.when in (None, label)), Ending())
        if ending.raises:
            is_lost = self._world.case.is_async and self._world.is_a(
                ending.raises, *_NOT_UNDER_AFIRE
            )
            require(not is_lost, "asyncio gives that exception a meaning of its own")
            thing = Thing(ending.raises, phase.name, "EXC-01")
            if not ending.is_fresh:
                thing = log.errors.setdefault((phase.name, ending.raises), thing)
            raise Raised(log.objects[ending.label] if ending.label else thing, "")
        if ending.reraises and error is not None:
            raise Raised(error, "")
        return ending

"""An executable model of the MUST rules: from a case to the trace that they demand.

Wherever a SHOULD rule or a point left open would have a say, it raises `Undecided`.
"""

from dataclasses import dataclass, field

from agentic_tck._workflows.cases import (
    EVENTS,
    FACADE,
    Agent,
    Argument,
    Bean,
    Case,
    Effect,
    Ending,
    Expectation,
    Parameter,
    Phase,
    Record,
)
from agentic_tck._workflows.validity import may_be_refused, require_deployable, steps_in_order
from agentic_tck._workflows.world import Thing, World, literal, require

FOREIGN_FACADE = Thing(FACADE, "foreign")
_DEEPEST_NESTING = 3

Resolved = tuple[Thing, str]
"""An argument, and the rule that chose it."""


def expectation_of(case: Case) -> Expectation:
    world = World(case.classes, case.beans)
    require_deployable(case, world)
    runtime = _Runtime(case, world)
    lanes = [runtime.fire_from_outside(Thing(it.type, it.label, "RES-01")) for it in case.events]
    if not case.overlap:
        lanes = [tuple(record for lane in lanes for record in lane)]
    return Expectation(tuple(lanes), may_be_refused(case, world))


@dataclass
class _Raised(Exception):
    error: Thing
    rule: str
    """Why it goes where it goes."""


class _Runtime:
    def __init__(self, case: Case, world: World) -> None:
        self.case, self.world = case, world
        self.shared: dict[object, Thing] = {}
        self.because = "EVT-01"
        self.instead: dict[str, str] = {}
        self.meetings = 0
        self._lane: list[Record] = []
        self._numbers: dict[Thing, int] = {}

    def fire_from_outside(self, event: Thing) -> tuple[Record, ...]:
        self._lane, self.meetings = [], 0
        try:
            self.fire(event, depth=0)
            self.record("returned")
        except _Raised as raised:
            self.because = raised.rule
            self.record("raised", (raised.error, raised.rule))
        require(not self.case.overlap or self.meetings == 1, "a workflow misses the meeting")
        return tuple(self._lane)

    def fire(self, event: Thing, depth: int) -> None:
        require(depth < _DEEPEST_NESTING, "the events may never end")
        agents = [it for it in self.case.agents if self.world.is_a(event.type, it.event)]
        require(len(agents) < 2, "EVT-07 decides which agent goes first")
        self.because = "EVT-04" if depth else "EVT-01" if agents else "EVT-02"
        for agent in agents:
            _Workflow(self, agent, event, depth).run()

    def record(self, name: str, *arguments: Resolved) -> None:
        described = tuple(self._argument(*it) for it in arguments)
        self._lane.append(Record(name, self.because, described, tuple(self.instead.items())))
        self.instead = {}

    def _argument(self, thing: Thing, rule: str) -> Argument:
        if thing.identity_rule:
            number = self._numbers.setdefault(thing, len(self._numbers) + 1)
            return Argument(rule, None, thing.type, thing.label, number, thing.identity_rule)
        if thing.type in (FACADE, EVENTS):
            return Argument(rule, type=thing.type, label=thing.label)
        return Argument(rule, thing.literal)


@dataclass
class _Workflow:
    runtime: _Runtime
    agent: Agent
    event: Thing
    depth: int
    state: list[tuple[Thing, str | None]] = field(default_factory=list)
    """Each value with the rule that put it there, or `None` if it may or may not be there."""
    instances: dict[object, Thing] = field(default_factory=dict)
    history: list[str] | None = field(default_factory=list)
    failures: int = 0

    def run(self) -> None:
        runtime, agent = self.runtime, self.agent
        steps, ordering = steps_in_order(agent)
        phases = [*self._of_kind("trigger"), *steps, *self._of_kind("outcome")]
        if agent.needs:
            needs = [(self._injected(need)[0], "SCO-06") for need in agent.needs]
            runtime.record(f"{agent.name}.__init__", *needs)
        self._callback("post_construct", "SCO-07")
        try:
            for place, phase in enumerate(phases):
                if runtime.because.startswith("FLOW"):
                    runtime.because = "FLOW-01" if phase.kind == "outcome" else ordering
                if not self._goes_on_after(phase):
                    skipped = [*phases[place + 2 :], *self._of_kind("handler")]
                    runtime.instead = {it.name: "DEC-09" for it in skipped}
                    break
        finally:
            self._callback("pre_destroy", "SCO-08")

    def _callback(self, name: str, rule: str) -> None:
        runtime = self.runtime
        if self.agent.has_callbacks:
            # A phase in its place is out of turn for the reason that was in force before.
            because, instead = runtime.because, runtime.instead
            runtime.instead = {it.name: because for it in self.agent.phases} | instead
            if name == "post_construct":
                runtime.instead = {}
            runtime.because = rule
            runtime.record(f"{self.agent.name}.{name}", self._self())
            runtime.because = because

    def _goes_on_after(self, phase: Phase) -> bool:
        try:
            arguments = self._arguments(phase)
        except _Raised as raised:
            self._dispatch(raised.error, phase)
            require(phase.kind != "decision", "EXC-14 decides whether the workflow goes on")
            return True
        try:
            ending = self._body(phase, arguments)
        except _Raised as raised:
            self._dispatch(raised.error, phase)
            return True
        return (
            self._decision(phase, ending)
            if phase.kind == "decision"
            else self._action(phase, ending)
        )

    # Decisions

    def _decision(self, phase: Phase, ending: Ending) -> bool:
        value = self._returned(phase, ending)
        if ending.success is not None:
            proceeds, rule = ending.success, "DEC-03" if ending.success else "DEC-04"
            self._produce(value, "DEC-05")
        elif value is None:
            proceeds, rule = False, "DEC-07"
        elif value.type == "bool":
            proceeds, rule = bool(value.literal), "DEC-01" if value.literal else "DEC-02"
            self._produce(value, None)  # DEC-11
        else:
            proceeds, rule = True, "DEC-08" if self._is_deceptive(value) else "DEC-06"
            self._produce(value, "DEC-06")
        self.runtime.because = rule
        return proceeds

    def _is_deceptive(self, value: Thing) -> bool:
        if value.type in ("int", "str", "list"):
            return not value.literal
        odd = (it for it in self.runtime.case.classes if it.falsy or it.looks_failed)
        return any(self.runtime.world.is_a(value.type, it.name) for it in odd)

    def _action(self, phase: Phase, ending: Ending) -> bool:
        value = self._returned(phase, ending)
        self._produce(value, "RES-02" if ending.success is None else None)
        says_no = ending.success is False or ending.literal is False
        self.runtime.because = "DEC-10" if says_no else "FLOW-02"
        return True

    def _returned(self, phase: Phase, ending: Ending) -> Thing | None:
        if ending.new == FACADE:
            return FOREIGN_FACADE
        if ending.new:
            return Thing(ending.new, self._label(phase), "SCO-04")
        return None if ending.literal is None else literal(ending.literal)

    def _produce(self, value: Thing | None, rule: str | None) -> None:
        if value is not None:
            self.state.append((value, rule))

    # Handlers

    def _dispatch(self, error: Thing, failed: Phase) -> None:
        runtime, lineage = self.runtime, self.runtime.world.lineage(error.type)
        if "Exception" not in lineage:
            runtime.because = "EXC-11"
            raise _Raised(error, "EXC-11")
        handlers = [it for cls in lineage for it in self._of_kind("handler") if it.handles == cls]
        if not handlers:
            runtime.because = "EXC-07"
            raise _Raised(error, "EXC-07")
        handler, wider = handlers[0], {it.name: "EXC-02" for it in handlers[1:]}
        self.failures += 1
        is_engines = error.label is None
        runtime.because = "EXC-10" if is_engines else "EXC-09" if self.failures > 1 else "EXC-01"
        runtime.instead |= wider
        try:
            arguments = self._arguments(handler, error)
        except _Raised as raised:
            runtime.because = "EXC-06"
            raise _Raised(raised.error, "EXC-06") from None
        try:
            self._body(handler, arguments, error)
        except _Raised as raised:
            runtime.because = "EXC-05"
            runtime.instead = {it.name: "EXC-06" for it in self._of_kind("handler")}
            raise _Raised(raised.error, "EXC-05") from None
        runtime.because = "EXC-04" if failed.kind == "outcome" else "EXC-03"
        runtime.instead = wider

    # Resolution

    def _arguments(self, phase: Phase, error: Thing | None = None) -> list[Resolved]:
        is_a, arguments = self.runtime.world.is_a, []
        if phase.kind == "trigger":
            arguments.append((self.event, "RES-01"))
            second_event = any(is_a(self.event.type, it.type) for it in phase.parameters)
            require(not second_event, "RES-08 leaves the trigger's later parameters aside")
        if error is not None:
            is_contested = any(is_a(value.type, phase.handles or "") for value, _ in self.state)
            arguments.append((error, "RES-06" if is_contested else self.runtime.because))
            gets_error = any(is_a(error.type, it.type) for it in phase.parameters)
            require(not gets_error, "a handler's later parameters may get the exception")
        for place, parameter in enumerate(phase.parameters):
            try:
                value, rule = self._resolved(parameter)
            except _Raised as raised:
                self.runtime.instead |= {phase.name: raised.rule, "returned": raised.rule}
                raise
            if parameter.spelling in ("quoted", "annotated"):
                rule = "RES-12"
            elif any(it.type == parameter.type for it in phase.parameters[:place]):
                rule = "RES-08"
            elif error is not None and rule in ("RES-02", "RES-03", "DEC-05", "DEC-06"):
                rule = "EXC-08"
            arguments.append((value, rule))
        return arguments

    def _resolved(self, parameter: Parameter) -> Resolved:
        is_a = self.runtime.world.is_a
        in_state = [entry for entry in self.state if is_a(entry[0].type, parameter.type)]
        if is_a(self.event.type, parameter.type):
            has_bean = self.runtime.world.has_bean(parameter.type)
            return self.event, "RES-04" if in_state else "RES-07" if has_bean else "RES-01"
        if not in_state:
            return self._injected(parameter)
        value, rule = in_state[-1]
        require(rule, "DEC-11, or a point left open, decides whether it is in the state")
        if len(in_state) > 1:
            return value, "RES-03"
        if parameter.type == FACADE:
            return value, "RES-05"
        return value, "RES-07" if self.runtime.world.has_bean(parameter.type) else rule or ""

    def _injected(self, parameter: Parameter) -> Resolved:
        is_optional = parameter.optional or parameter.has_default
        if parameter.type in (FACADE, EVENTS):
            rule = "RES-05" if parameter.type == FACADE else "RES-07"
            return Thing(parameter.type), "RES-09" if is_optional else rule
        beans, rule = self.runtime.world.beans_for(parameter.type)
        if len(beans) == 1:
            return self._instance(beans[0]), "RES-09" if is_optional else rule
        if beans or not is_optional:
            raise _Raised(Thing("ResolutionException", None, "EXC-10"), rule if beans else "RES-10")
        return literal("default" if parameter.has_default else None), "RES-09"

    # Scopes

    def _instance(self, bean: Bean) -> Thing:
        if bean.scope == "workflow":
            return self.instances.setdefault(bean, Thing(bean.type, "", "SCO-03"))
        label, rule = ("bean", "SCO-03") if bean.scope == "instance" else ("", "SCO-02")
        return self.runtime.shared.setdefault(bean, Thing(bean.type, label, rule))

    def _self(self) -> Resolved:
        is_shared = self.agent.scope == "application"
        scope, rule = (self.runtime.shared, "SCO-02") if is_shared else (self.instances, "SCO-01")
        return scope.setdefault(self.agent.name, Thing(self.agent.name, None, rule)), rule

    # What the case says that a phase does

    def _body(self, phase: Phase, arguments: list[Resolved], error: Thing | None = None) -> Ending:
        self.runtime.record(phase.name, *arguments, *[self._self()] * phase.records_self)
        for effect in phase.effects:
            if effect.when in (None, self.event.label):
                self._effect(phase, effect)
        ending = next((it for it in phase.endings if it.when in (None, self.event.label)), Ending())
        if ending.raises:
            thing = Thing(ending.raises, phase.name, "EXC-01")
            raise _Raised(self.runtime.shared.setdefault((phase.name, ending.raises), thing), "")
        if ending.reraises and error is not None:
            raise _Raised(error, "")
        return ending

    def _effect(self, phase: Phase, effect: Effect) -> None:
        runtime = self.runtime
        if effect.do == "meet":
            runtime.meetings += 1
        elif effect.do == "fire":
            label = self.event.label if runtime.case.reads_event(phase) else phase.name
            runtime.fire(Thing(effect.event or "", label, "RES-01"), self.depth + 1)
            runtime.record("fired")
        else:
            require(all(value.type != FACADE for value, _ in self.state), "a foreign facade")
            if effect.do == "miscounted-query" or not runtime.case.has_model:
                require(effect.do == "query" or runtime.case.has_model, "two reasons to raise")
                self.history = None
                error = "LLMException" if effect.do == "query" else "ValueError"
                raise _Raised(Thing(error, None, "EXC-10"), "")
            require(self.history is not None, "CONV-08 decides what a failed query leaves")
            self.history = [*(self.history or ()), self._label(phase)]
            runtime.because = "CONV-01" if len(self.history) > 1 else "CONV-02"
            runtime.record("reply", (literal(", ".join(self.history)), runtime.because))

    def _label(self, phase: Phase) -> str:
        reads_event = self.runtime.case.reads_event(phase)
        return f"{phase.name} {self.event.label}" if reads_event else phase.name

    def _of_kind(self, kind: str) -> list[Phase]:
        return [phase for phase in self.agent.phases if phase.kind == kind]

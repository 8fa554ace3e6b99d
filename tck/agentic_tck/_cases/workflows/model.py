"""An executable model of the rules: from a case to the traces that they allow.

Wherever a point left open has a say, or a SHOULD rule that the case does not assume, it raises
`Undecided`. This module has the runtime, and `running` has one workflow.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from agentic_tck._cases import sizes
from agentic_tck._cases.family import require
from agentic_tck._cases.workflows.deployment import Deployment, Plan
from agentic_tck._cases.workflows.form import Effect, Event, WorkflowCase
from agentic_tck._cases.workflows.readings import readings_of
from agentic_tck._cases.workflows.recording import Raised, Recording
from agentic_tck._cases.workflows.running import Workflow
from agentic_tck._cases.workflows.sources import Runtime
from agentic_tck._cases.workflows.terms import Terms
from agentic_tck._cases.workflows.trace import Expectation, Life, Trace
from agentic_tck._cases.workflows.validity import require_well_formed
from agentic_tck._cases.workflows.world import Thing, World, literal


def expectation_of(case: WorkflowCase) -> Expectation:
    world, terms = World(case), Terms(case.assumes)
    require_well_formed(world, terms)
    runs, untried = [], [dict[str, bool]()]
    while untried:
        chosen = untried.pop()
        terms.choices = dict(chosen)
        runs.append(_Run(world, terms))
        met = [point for point in terms.choices if point not in chosen]
        untried += (
            chosen | dict.fromkeys(met[:at], False) | {it: True} for at, it in enumerate(met)
        )
    first = runs[0]
    return Expectation(
        tuple(run.trace for run in runs),
        frozenset({*terms.rules, *case.assumes}),
        frozenset(terms.ours),
        tuple(event.label for event in case.events) if case.overlap else ("",),
        first.lives,
        first.refusal,
        any(run.may_be_refused for run in runs),
    )


class _Run:
    """The case from start to end, with one answer for each choice that the rules leave."""

    def __init__(self, world: World, terms: Terms) -> None:
        self.world, self.case, self.terms = world, world.case, terms
        self.log = Recording(world, terms)
        self.runtimes: dict[int, Runtime] = {}
        self.lives: dict[str, Life] = {}
        self.refusal: str | None = None
        self._is_refusable = self._has_asked_outside = False
        lanes = []
        for event in self.case.events:
            if event.runtime not in self.runtimes and not self._deploy(event.runtime):
                break
            self._fire_from_outside(event, self.runtimes[event.runtime])
            if self.case.overlap:
                lanes.append(self.log.take_lane())
        self.trace = Trace(tuple(lanes) or (self.log.take_lane(),), self.log.owners)
        self._require_the_rest_valid()

    @property
    def may_be_refused(self) -> bool:
        may = self._is_refusable or any(it.has_idle_tie() for it in self.runtimes.values())
        require(not may or len(self.runtimes) < 2, "which deployment is refused is not said")
        return may

    def _deploy(self, number: int) -> bool:
        deployment = Deployment(self.world, number, self.terms)
        self.refusal = deployment.refusal()
        self.terms.ours |= readings_of(deployment)
        if self.refusal:
            self.terms.lean(self.refusal)
            require(not self.case.overlap, "nothing overlaps")
            return False
        self.terms.lean(*["SCO-11"] * bool(self.runtimes))
        self.runtimes[number] = Runtime(number, deployment, self.log, self._deliver)
        made = [(it.type, it.scope) for it in deployment.beans if it.scope != "instance"]
        for name, scope in (*made, *((it.agent.name, it.agent.scope) for it in deployment.plans)):
            if self.world.constructor_of(name):
                callbacks = tuple(it.name for it in self.world.ancestry(name) if it.has_callbacks)
                self.lives[name] = Life(
                    "workflow" if scope == "workflow" else "application", callbacks
                )
        names = [(it.agent.shown_as or it.agent.name).casefold() for it in deployment.plans]
        self._is_refusable |= len(set(names)) < len(names)
        for plan in deployment.plans:
            self._note_what_it_leans_on(plan)
        return True

    def _note_what_it_leans_on(self, plan: Plan) -> None:
        plan.ordered  # noqa: B018 (an order that no rule fixes makes the case undecided)
        if any(it.owner is not plan.agent for it in plan.members):
            self.terms.lean("FLOW-07")
        if any(it.overridden for it in plan.members):
            self.terms.lean("FLOW-08")
        if plan.agent.scope == "workflow" and plan.of_kind("observer"):
            self.terms.lean("EVT-06")
            self._is_refusable = True

    def _require_the_rest_valid(self) -> None:
        """A decorator may refuse a class that is never deployed, or not, as it likes."""
        if self.refusal:
            return
        deployed = {
            plan.agent.name for it in self.runtimes.values() for plan in it.deployment.plans
        }
        require(all(len(it.declares) < 2 for it in self.world.declared.values()), "two scopes")
        require(not any(it.also for it in self.case.phases), "two phase decorators")
        deployment = next(iter(self.runtimes.values())).deployment
        for agent in self.case.agents:
            if agent.name not in deployed:
                flaws = set(
                    deployment.flaws_of(Plan(replace(agent, is_agent=True), self.world, self.terms))
                )
                whole = set() if agent.is_agent else {"DEP-01", "DEP-02", "DEP-04", "DEP-12"}
                require(flaws <= whole, "a class that is not deployed may be refused")

    def _fire_from_outside(self, event: Event, runtime: Runtime) -> None:
        log = self.log
        log.meetings = 0
        if runtime.is_closed:
            self.terms.needs("SCO-14")
            log.because = "SCO-14"
            log.record("raised", (Thing("Exception"), "SCO-14"))
            return
        thing = literal(event.literal) if event.literal is not None else None
        try:
            self._deliver(runtime, thing or log.made(event.type, event.label, "RES-01"))
            log.record("returned")
        except Raised as raised:
            log.because = raised.rule
            log.record("raised", (raised.error, raised.rule))
        require(not self.case.overlap or log.meetings == 1, "a workflow misses the meeting")
        for effect in event.then:
            self._follow_with(effect, runtime)

    def _follow_with(self, effect: Effect, runtime: Runtime) -> None:
        log = self.log
        if effect.do == "change":
            log.change(effect)
        elif effect.do == "collect":
            self.terms.lean("SCO-10")
        elif effect.do == "close":
            self.terms.lean("SCO-09")
            self.terms.ours.add("a second close does nothing")
            runtime.is_closed = True
        else:
            is_kept = effect.do == "kept-query"
            require(self.case.has_model and not runtime.is_closed, "no model to ask")
            require(not is_kept or log.kept_by is runtime, "no facade of this runtime is kept")
            log.because = "CONV-06" if is_kept else "CONV-05"
            self.terms.ours.update(["no history outside a workflow"] * self._has_asked_outside)
            self._has_asked_outside = True
            if is_kept and self.terms.either("a kept facade raises"):
                log.record("caught", (Thing("Exception"), log.because))
            else:
                log.record("reply", (literal("outside"), log.because))

    def _deliver(self, runtime: Runtime, event: Thing) -> None:
        log, groups = self.log, list(filter(None, self._recipients(runtime, event)))
        require(len(log.running) < sizes.WORKFLOWS, "too many workflows are nested")
        log.because = "EVT-04" if log.running else "EVT-01" if groups else "EVT-02"
        self.terms.lean(log.because)
        if len(groups) > 1:
            log.because = "EVT-07" if "EVT-07" in self.case.assumes else "EVT-03"
        if log.because != "EVT-07":
            groups = [[recipient for group in groups for recipient in group]]
        for group in groups:
            log.in_any_order(group)

    def _recipients(self, runtime: Runtime, event: Thing) -> Iterator[list[Callable[[], None]]]:
        """Those of each agent, in the order of deployment."""
        for plan in runtime.deployment.plans:
            observers = plan.of_kind("observer") if plan.agent.scope == "application" else []
            yield [
                partial(Workflow(runtime, plan, event).start, member)
                for member in (*observers, *plan.of_kind("trigger"))
                if member.first and self.world.is_a(event.type, *member.first.types)
            ]

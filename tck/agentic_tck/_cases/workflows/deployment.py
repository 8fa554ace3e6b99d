"""The model of `deploy`: which phases an agent has, in what order, and what is refused."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from agentic_tck._cases import sizes
from agentic_tck._cases.family import require
from agentic_tck._cases.workflows.form import (
    EVENTS,
    FACADE,
    STEPS,
    UNANNOTATED,
    UNDEFINED,
    Agent,
    Bean,
    Class,
    Parameter,
    Phase,
    WorkflowCase,
)
from agentic_tck._cases.workflows.terms import Terms
from agentic_tck._cases.workflows.world import World


class Member:
    """A phase, with the class that declares it."""

    def __init__(
        self, phase: Phase, owner: Agent, overridden: tuple["Member", ...], case: WorkflowCase
    ) -> None:
        self.phase, self.owner, self.overridden = phase, owner, overridden
        self.first, self.tools = owner.first_of(phase), case.tools_of(owner, phase)
        self.later = (*phase.parameters, *map(Parameter, self.tools.values()))
        """All its parameters but the first."""


class Plan:
    """An agent with all that it inherits."""

    def __init__(self, agent: Agent, world: World, terms: Terms) -> None:
        self.agent, self._world, self._terms = agent, world, terms
        found: dict[str, Member] = {}
        for owner in reversed(world.ancestry(agent.name)):
            for phase in owner.phases if isinstance(owner, Agent) else ():
                assert isinstance(owner, Agent)
                earlier = found.get(phase.method_name)
                overridden = (*earlier.overridden, earlier) if earlier else ()
                if earlier and earlier.phase.kind == "plain":
                    del found[phase.method_name]  # it holds no place
                found[phase.method_name] = Member(phase, owner, overridden, world.case)
        self.members = list(found.values())
        self._by_kind: dict[str, list[Member]] = {}
        for member in self.members:
            self._by_kind.setdefault(member.phase.kind, []).append(member)
        self.steps = [it for it in self.members if it.phase.kind in STEPS]

    def of_kind(self, kind: str) -> list[Member]:
        return self._by_kind.get(kind, [])

    @cached_property
    def ordered(self) -> tuple[list[Member], str]:
        """The steps as they run, and the rule that says so."""
        steps, ranks = self.steps, [it.phase.rank for it in self.steps]
        for rank, count in Counter(ranks).items():
            if count > 1:
                self._require_an_order([it for it in steps if it.phase.rank == rank], rank)
        if None in ranks or not steps:
            return steps, "FLOW-03"
        rule = "FLOW-05" if any(it.phase.priority is not None for it in steps) else "FLOW-04"
        self._terms.lean(rule)
        return sorted(steps, key=lambda it: it.phase.rank or 0), rule

    def _require_an_order(self, steps: list[Member], rank: int | None) -> None:
        owners = {it.owner.name for step in steps for it in (step, *step.overridden)}
        if rank is None and len(owners) == 1:
            return
        self._terms.needs("FLOW-11")
        is_a = self._world.is_a
        in_line = all(is_a(one, other) or is_a(other, one) for one in owners for other in owners)
        require(in_line, "the order between sibling bases is left open")
        for step in steps:
            kinds = {it.phase.kind for it in step.overridden}
            require(kinds <= set(STEPS) or kinds == {"plain"}, "whose place it keeps is not said")


class Deployment:
    def __init__(self, world: World, runtime: int, terms: Terms) -> None:
        self.world, self._terms, case = world, terms, world.case
        self.beans = case.beans_on(runtime)
        self.plans = [Plan(it, world, terms) for it in case.agents if it.is_deployed_on(runtime)]
        if case.given_as == "reversed":
            self.plans.reverse()
        self._best: dict[tuple[str, ...], tuple[list[Bean], str]] = {}
        self._depths: dict[str, int] = {}
        require(len(self.beans) + len(self.plans) <= sizes.CLASSES, "too many classes")
        self._places: dict[str, list[int]] = {}
        for place, bean in enumerate(self.beans):
            for name in world.types_of(bean.type):
                self._places.setdefault(name, []).append(place)

    def beans_matching(self, wanted: tuple[str, ...]) -> list[Bean]:
        if self._places.keys().isdisjoint(wanted):
            return []
        places = {place for name in wanted for place in self._places.get(name, ())}
        return [self.beans[place] for place in sorted(places)]

    def beans_for(self, parameter: Parameter) -> tuple[list[Bean], str]:
        """The best beans, several if they are equal, and the rule that makes them so."""
        wanted = parameter.types
        if wanted not in self._best:
            matching = self.beans_matching(wanted)
            require(len(matching) < 2 or not parameter.also, "which of a union's beans is exact")
            best = [bean for bean in matching if bean.type in wanted] or matching
            types = {bean.type for bean in best}
            related = any(it in types for cls in types for it in self.world.lineage(cls)[1:])
            require(not related, "a bean and one of its subclass may or may not be equal")
            self._best[wanted] = best, "RES-11" if len(matching) > 1 else "RES-07"
        return self._best[wanted]

    def refusal(self) -> str | None:
        """The rule by which it is refused. One that is only a SHOULD rule must be assumed."""
        flaws = [flaw for plan in self.plans for flaw in self.flaws_of(plan)]
        flaws += (flaw for bean in self.beans for flaw in self._flaws_of_bean(bean))
        if "DEP-12" not in self._terms.assumes:
            flaws = [it for it in flaws if it != "DEP-12"]  # EVT-06 says what happens then
        if not flaws:
            return None
        rule = min(flaws)
        if rule > "DEP-11":
            self._terms.needs(rule)
        return rule

    def flaws_of(self, plan: Plan) -> Iterator[str]:
        agent = plan.agent
        if not agent.is_agent:
            require(any(it.phase.kind != "plain" for it in plan.members), "it is just a bean")
            yield "DEP-15"
            return
        if any(it.phase.also for it in plan.members):
            yield "DEP-03"
            return
        yield from ["DEP-01"] * (len(plan.of_kind("trigger")) != 1)
        yield from ["DEP-02"] * (len(plan.of_kind("outcome")) > 1)
        yield from ["DEP-04"] * (len({it.phase.rank is None for it in plan.steps}) > 1)
        yield from ["DEP-12"] * (agent.scope == "workflow" and bool(plan.of_kind("observer")))
        handled = [cls for it in plan.of_kind("handler") if it.first for cls in it.first.types]
        yield from ["DEP-14"] * (len(set(handled)) < len(handled))
        for member in plan.members:
            if member.phase.kind != "plain":
                yield from self._flaws_of_phase(member.phase, member.first)
        yield from self._flaws_of_class(agent, agent.scope)

    def _flaws_of_phase(self, phase: Phase, first: Parameter | None) -> Iterator[str]:
        for parameter in (*phase.parameters, *filter(None, [first])):
            is_bare = parameter.type == UNANNOTATED and not parameter.has_default
            if is_bare or UNDEFINED in parameter.types:
                yield "DEP-11"
                return
        returns = phase.returns.type if phase.returns else None
        if phase.kind == "trigger":
            yield from ["DEP-05"] * (first is None or first.type in (FACADE, EVENTS))
            for parameter in phase.parameters:
                if not self._is_supplied(parameter):
                    self._terms.ours.add("a trigger's later parameter is a bean or is refused")
                    yield "DEP-05"
        elif phase.kind == "handler":
            classes = first.types if first else ("object",)
            yield from ("DEP-07" for it in classes if not self.world.is_a(it, "BaseException"))
        if phase.kind in ("outcome", "handler") and returns not in (None, "None"):
            yield "DEP-06"
        yield from ["DEP-14"] * (phase.kind == "decision" and returns == "None")

    def _flaws_of_bean(self, bean: Bean) -> Iterator[str]:
        if bean.scope != "instance":
            yield from self._flaws_of_class(self.world.declared[bean.type], bean.scope)

    def _flaws_of_class(self, cls: Class | Agent, scope: str) -> Iterator[str]:
        yield from ["DEP-08"] * (len({scope, *cls.declares}) > 1)
        for need in self.needs_of(cls.name):
            beans = self.beans_for(need)[0]
            require(len(beans) < 2 or need.type == FACADE, "a tie in a constructor has two errors")
            yield from ["DEP-09"] * (not self._is_supplied(need))
            yield from (
                "DEP-13" for it in beans if (scope, it.scope) == ("application", "workflow")
            )
        if self._depth(cls.name) > sizes.CLASSES:
            self._terms.ours.add("a cycle of constructors is refused")
            yield "DEP-09"

    def needs_of(self, name: str) -> tuple[Parameter, ...]:
        constructor = self.world.constructor_of(name)
        return constructor.needs if constructor else ()

    def _depth(self, name: str) -> int:
        """How long its chain of constructors is; more than there are classes, for a cycle."""
        if name not in self._depths:
            self._depths[name] = sizes.CLASSES
            needed = (bean for it in self.needs_of(name) for bean in self.beans_for(it)[0])
            depths = [self._depth(it.type) for it in needed if it.scope != "instance"]
            depth = self._depths[name] = 1 + max(depths, default=0)
            require(not sizes.LEVELS < depth <= sizes.CLASSES, "too long a chain")
        return self._depths[name]

    def _is_supplied(self, parameter: Parameter) -> bool:
        is_built_in = parameter.type in (FACADE, EVENTS)
        return is_built_in or parameter.has_fallback or bool(self.beans_for(parameter)[0])

"""The model of resolution and of scopes: where an argument comes from."""

from collections.abc import Callable
from dataclasses import dataclass, field

from agentic_tck._cases.family import require
from agentic_tck._cases.workflows.deployment import Deployment
from agentic_tck._cases.workflows.form import EVENTS, FACADE, Bean, Parameter
from agentic_tck._cases.workflows.recording import Raised, Recording
from agentic_tck._cases.workflows.world import Resolved, Thing, literal


@dataclass(eq=False)
class Runtime:
    number: int
    deployment: Deployment
    log: Recording
    deliver: Callable[["Runtime", Thing], None]
    instances: dict[object, Thing] = field(default_factory=dict)
    served: set[tuple[str, Parameter]] = field(default_factory=set)
    """The parameters, by phase, that got the event or a value, as `deploy` could foresee."""
    is_closed: bool = False

    def has_idle_tie(self) -> bool:
        """A tie of beans may be refused, unless an earlier source is seen to match (RES-11)."""
        deployment = self.deployment
        return len(deployment.beans) > 1 and any(
            len(deployment.beans_for(parameter)[0]) > 1
            and (member.phase.name, parameter) not in self.served
            and not deployment.world.is_a(member.owner.event, *parameter.types)
            for plan in deployment.plans
            for member in plan.members
            for parameter in member.phase.parameters
        )


class Sources:
    """Those of one workflow."""

    def __init__(self, runtime: Runtime, event: Thing, number: int) -> None:
        self._runtime, self._event, self._number = runtime, event, number
        self._deployment, self._terms = runtime.deployment, runtime.log.terms
        self._instances: dict[object, Thing] = {}
        self.state: list[tuple[Thing, str | None]] = []
        """Each value with the rule that put it there, or `None` if it may or may not be there."""

    def resolved(self, phase: str, parameter: Parameter) -> Resolved:
        is_a, wanted = self._deployment.world.is_a, parameter.types
        in_state = [entry for entry in self.state if is_a(entry[0].type, *wanted)]
        is_event = is_a(self._event.type, *wanted)
        if not (is_event or in_state):
            return self.injected(parameter)
        source = self._event if is_event else in_state[-1][0]
        if self._deployment.world.is_plainly_a(source.type, *wanted):
            self._runtime.served.add((phase, parameter))
        has_bean = self._deployment.beans_matching(wanted)
        if is_event:
            return self._event, "RES-04" if in_state else "RES-07" if has_bean else "RES-01"
        value, rule = in_state[-1]
        require(rule, "DEC-11, or a point left open, decides whether it is in the state")
        self._terms.lean(rule or "")
        if parameter.type == FACADE:
            self._terms.ours.add("a second facade")
        if value.type not in wanted and rule == "DEC-05":
            self._terms.ours.add("details match a base of their runtime class")
        if value.type not in wanted and any(it.type != value.type for it, _ in in_state):
            self._terms.ours.add("the latest wins among values of different classes")
        if len(in_state) > 1:
            return value, "RES-03"
        return value, "RES-05" if parameter.type == FACADE else "RES-07" if has_bean else rule or ""

    def injected(self, parameter: Parameter) -> Resolved:
        beans, rule = self._deployment.beans_for(parameter)
        if parameter.type in (FACADE, EVENTS):
            rule = "RES-05" if parameter.type == FACADE else "RES-07"
            return Thing(parameter.type), "RES-09" if parameter.has_fallback else rule
        if len(beans) == 1:
            self._terms.lean(rule)
            return self._bean(beans[0]), "RES-09" if parameter.has_fallback else rule
        if beans or not parameter.has_fallback:
            raise Raised(Thing("ResolutionException", None, "EXC-10"), rule if beans else "RES-10")
        return literal("default" if parameter.has_default else None), "RES-09"

    def instance(self, name: str, scope: str, label: str | None, rule: str) -> Thing:
        is_shared = scope == "application"
        known = self._runtime.instances if is_shared else self._instances
        if name not in known:
            holds = tuple(
                (self.injected(it)[0], "SCO-06") for it in self._deployment.needs_of(name)
            )
            owner = -self._runtime.number if is_shared else self._number
            known[name] = Thing(
                name, label, "SCO-02" if is_shared else rule, owner=owner, holds=holds
            )
        return known[name]

    def _bean(self, bean: Bean) -> Thing:
        if bean.scope != "instance":
            return self.instance(bean.type, bean.scope, "", "SCO-03")
        ready = self._runtime.log.objects.get(bean.label) or Thing(bean.type, bean.label, "SCO-03")
        return self._runtime.instances.setdefault(bean, ready)

"""The signatures of an agent's methods. Python overrides by name, and Java by signature."""

from dataclasses import dataclass

from agentic_tck._cases.workflows.form import EVENTS, Agent, Ending, Parameter, Phase
from agentic_tck._drivers.java.workflows.limits import SAME_JAVA, refuse_if, type_returned
from agentic_tck._drivers.java.workflows.types import Types
from agentic_tck._drivers.java.workflows.words import identifier

VOID, PRIMITIVE = "void", "boolean"
Member = tuple[Agent, Phase]


@dataclass(frozen=True)
class Signature:
    access: str
    returns: str
    parameters: dict[str, Parameter]
    throws: bool
    is_stub: bool
    """No deployed agent has it as a phase, so it takes the signature of one that does."""


def variable_at(place: int) -> str:
    return chr(ord("a") + place) if place < 26 else f"a{place}"


def bean_variable(type: str) -> str:
    return f"the{identifier(type)}"


def reachable_endings(phase: Phase) -> tuple[Ending, ...]:
    """The last of them has no `when`."""
    endings = (*phase.endings, Ending())
    return endings[: next(at for at, it in enumerate(endings) if it.when is None) + 1]


class Signatures:
    def __init__(self, types: Types) -> None:
        self._types, self._world, self._case = types, types.world, types.case
        self._is_respelt = False
        self._bases = {base for it in self._case.agents for base in it.bases}
        self._live = self._phases_of_deployed_agents()
        self.by_name: dict[str, Signature] = {}
        for members in self._overriding_each_other():
            self._agree_on(members)
        is_declared = any(it.declares_return for it in self._case.phases)
        refuse_if(is_declared and not self._is_respelt, SAME_JAVA)

    def _phases_of_deployed_agents(self) -> set[str]:
        live: set[str] = set()
        runtimes = {it.runtime for it in self._case.events}
        for agent in self._case.agents:
            if any(map(agent.is_deployed_on, runtimes)):
                nearest = {it.method_name: it for it in self._inherited_by(agent)}
                live.update(it.name for it in nearest.values() if it.kind != "plain")
        return live

    def _inherited_by(self, agent: Agent) -> list[Phase]:
        """With its own, which come last."""
        owners = reversed(self._world.ancestry(agent.name))
        return [phase for it in owners if isinstance(it, Agent) for phase in it.phases]

    def _overriding_each_other(self) -> list[list[Member]]:
        groups: dict[str, list[Member]] = {}
        for agent in self._case.agents:
            topmost = {it.method_name: it.name for it in reversed(self._inherited_by(agent))}
            for phase in agent.phases:
                groups.setdefault(topmost[phase.method_name], []).append((agent, phase))
        return list(groups.values())

    def _agree_on(self, members: list[Member]) -> None:
        marked = [it for it in members if it[1].kind != "plain"] or members
        whole = [it for it in members if it[1].name in self._live] or marked[:1]
        parameters = {phase.name: self._parameters(agent, phase) for agent, phase in whole}
        shapes = {tuple(it.type for it in each.values()) for each in parameters.values()}
        refuse_if(len(shapes) > 1, "with other parameters it overrides nothing in Java")
        is_checked = any(it.constraints for each in parameters.values() for it in each.values())
        refuse_if(is_checked and len(members) > 1, "an override can't have constraints of its own")
        returns, throws = self._returns(whole), any(self._throws(phase) for _, phase in whole)
        owner, first = members[0]
        # A private method is not inherited, overridden or intercepted.
        is_open = len(members) > 1 or owner.name in self._bases or first.interceptors
        access = "public" if first.method_name[0] != "_" else "protected" if is_open else "private"
        for _, phase in members:
            own = parameters.get(phase.name, parameters[whole[0][1].name])
            is_stub = phase.name not in parameters
            self.by_name[phase.name] = Signature(access, returns, own, throws, is_stub)

    def _parameters(self, agent: Agent, phase: Phase) -> dict[str, Parameter]:
        first, is_handler = agent.first_of(phase), phase.kind == "handler"
        parameters = {"error" if is_handler else "event": first} if first else {}
        for name, type in self._case.tools_of(agent, phase).items():
            if type != EVENTS:
                own = bean_variable(type) if name.startswith("the_") else name
                parameters.setdefault(own, Parameter(type))
        return parameters | {variable_at(at): it for at, it in enumerate(phase.parameters)}

    def _throws(self, phase: Phase) -> bool:
        raised = (it.raises for it in phase.endings if it.raises)
        return (
            any(it.do in ("fire", "meet") or it.via == "thread" for it in phase.effects)
            or any(it.reraises for it in phase.endings)
            or any(map(self._types.is_checked, raised))
        )

    def _returns(self, members: list[Member]) -> str:
        phases = [phase for _, phase in members]
        values = {it for member in members for it in self._returned(*member)}
        types = {it for it in values if it}
        declared = {it.returns.type for it in phases if it.returns}
        refuse_if(len(declared) > 1, "an override can't return another type in Java")
        is_void = any(it.kind in ("outcome", "handler", "observer") for it in phases)
        decides = any(it.kind == "decision" for it in phases)
        if declared == {"None"} or (not declared and (is_void or not (types or decides))):
            refuse_if(types or (decides and not declared), "a void method returns nothing")
            return VOID
        type = next(iter(declared or types or {"object" if values else "bool"}))
        if not all(self._types.fits(it, type) for it in types):
            refuse_if(declared, "it returns another type than it declares")
            type = "object"
        is_boolean = type == "bool" and decides and None not in values
        # What is declared in Python, where it need not be, is declared more widely in Java.
        can_widen = is_boolean or type not in ("bool", "Result", "object")
        if can_widen and not declared and any(it.declares_return for it in phases):
            self._is_respelt = True
            return "Boolean" if is_boolean else "Object"
        refuse_if(
            type == "object" and any(map(_answers_in_a_pattern, phases)),
            "Jakarta does not say whether a decision that is declared Object can stop with a value",
        )
        return PRIMITIVE if is_boolean else self._types.of(type)

    def _returned(self, agent: Agent, phase: Phase) -> list[str | None]:
        """The type for each ending that returns."""
        event = self._parameters(agent, phase).get("event")

        def type(ending: Ending) -> str | None:
            if ending.success is not None:
                return "Result"
            if ending.returns_event:
                return event.type if event else None
            return type_returned(ending, self._world)

        return [type(it) for it in reachable_endings(phase) if not (it.raises or it.reraises)]


def _answers_in_a_pattern(phase: Phase) -> bool:
    """Whether it makes a difference that a Boolean or a Result is not taken for a domain object."""
    return phase.kind == "decision" and any(
        it.literal is False or it.success is not None for it in reachable_endings(phase)
    )

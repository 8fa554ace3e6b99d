"""Which workflow cases are for Java. What only the writing of a part shows is refused there."""

from collections.abc import Iterator

from agentic_tck._cases.family import Undecided
from agentic_tck._cases.workflows.form import (
    EVENTS,
    FACADE,
    Agent,
    Class,
    Ending,
    Parameter,
    Phase,
    WorkflowCase,
)
from agentic_tck._cases.workflows.model import expectation_of
from agentic_tck._cases.workflows.world import World, literal
from agentic_tck._catalogue import RULES
from agentic_tck._drivers.driver import Unstateable

_TRAITS = {"equal", "unhashable"}
_CDI_REFUSES = "CDI itself refuses it, whatever the engine does"
SAME_JAVA = "only Python spells that another way"
_NO_COLLECTION = "Java does not say when an object is collected"


def refuse_if(condition: object, reason: str) -> None:
    if condition:
        raise Unstateable(reason)


def stateable_world(case: WorkflowCase) -> World:
    """Raises `Unstateable`. What only Python says is refused before the slow model is asked."""
    _refuse_python(case)
    try:
        world = World(case)
        expectation = expectation_of(case)
    except Undecided as error:
        raise Unstateable(f"the rules don't decide it: {error}") from None
    for rule in sorted(expectation.rules):
        refuse_if(not RULES[rule].in_java, f"{rule} is not for Java")
    _refuse_what_cdi_decides(world)
    _refuse_bools_as_ints(case)
    refuse_if(expectation.refusal == "DEP-09", "proxies allow a cycle of constructors")
    shared = sum(it.scope == "application" for it in expectation.lives.values())
    refuse_if(shared > 1 and "SCO-12" in expectation.rules, "CDI ends its own scope in any order")
    is_marked = any(it.marks_event for it in case.phases)
    refuse_if(is_marked and expectation.refusal == "DEP-05", _CDI_REFUSES)
    return world


def parameters_in(case: WorkflowCase) -> Iterator[Parameter]:
    """All but the fields of records."""
    for cls in (*case.classes, *case.agents):
        yield from cls.needs
    for phase in case.phases:
        yield from filter(None, (phase.first, *phase.parameters, phase.returns))


def _refuse_python(case: WorkflowCase) -> None:
    refuse_if(case.is_async, "Java has no `afire`")
    refuse_if(case.preamble or case.is_postponed or case.given_as != "classes", SAME_JAVA)
    effects = [it for phase in case.phases for it in phase.effects]
    does = {it.do for it in (*effects, *(it for event in case.events for it in event.then))}
    refuse_if(does & {"collect", "keep-facade", "keep-events", "keep-context"}, _NO_COLLECTION)
    asks = any(it.endswith("query") for it in does)
    refuse_if(asks != case.has_model, "a Java engine always has the model of its settings")
    for cls in (*case.classes, *case.agents):
        is_odd = set(cls.traits) - _TRAITS or (isinstance(cls, Class) and cls.falsy)
        refuse_if(is_odd, "only a Python object can be odd in that way")
    # A later phase may have one that always finds a value: if it finds none, RES-09 has a say.
    required = [it for phase in case.phases if phase.kind == "trigger" for it in phase.parameters]
    required += (it for cls in (*case.classes, *case.agents) for it in cls.needs)
    refuse_if(any(it.has_fallback for it in required), "Java has no optional parameter")
    # A long chain of constructors has a name in quotes, and there is no such case without it.
    quotable = [it for cls in (*case.classes, *case.agents) for it in cls.needs]
    fields = (it.of for cls in case.classes for it in cls.fields)
    for parameter in (*parameters_in(case), *fields):
        refuse_if(parameter.also, "Java has no union")
        is_by_field = any(it.by_field and it.kind != "pattern" for it in parameter.constraints)
        is_plain = parameter.spelling == "plain" or (
            parameter.spelling == "quoted" and parameter in quotable
        )
        refuse_if(parameter.written or is_by_field or not is_plain, SAME_JAVA)
    for phase in case.phases:
        refuse_if(phase.takes_keywords or phase.takes_more or phase.stays_plain, SAME_JAVA)
        refuse_if(phase.order == 0, "Java can't tell the order 0 from none")


def _refuse_what_cdi_decides(world: World) -> None:
    case = world.case
    refuse_if(any(it.type == FACADE for it in case.beans), "a second facade bean is ambiguous")
    for cls in world.declared.values():
        refuse_if(len(cls.declares) > 1, _CDI_REFUSES)
    for agent in case.agents:
        bases = world.ancestry(agent.name)[1:]
        is_shared = any(isinstance(it, Agent) and it.scope == "application" for it in bases)
        has_none = agent.is_agent and agent.scope == "workflow" and not agent.declares
        refuse_if(is_shared and has_none, "in CDI a scope is inherited")
        for phase in agent.phases:
            _refuse_phase(phase, agent.first_of(phase))
    for runtime in {it.runtime for it in case.events}:
        _refuse_deployment(world, runtime)


def _refuse_phase(phase: Phase, first: Parameter | None) -> None:
    parameters = [*filter(None, [first]), *phase.parameters]
    refuse_if(
        any(it.type == EVENTS for it in parameters),
        "Jakarta does not say that a phase can take one of CDI's built-in beans",
    )
    refuse_if(
        first and first.type == "object" and phase.kind != "handler",
        "it would get the container's own events",
    )
    refuse_if(
        phase.interceptors and any(it.constraints for it in parameters),
        "validation may itself be an interceptor, before or after the others",
    )


def _refuse_deployment(world: World, runtime: int) -> None:
    beans = world.case.beans_on(runtime)
    agents = [it for it in world.case.agents if it.is_deployed_on(runtime)]
    offers: dict[str, int] = {}
    for bean in beans:
        ancestry = (it for it in world.ancestry(bean.type) if isinstance(it, Class))
        virtual = [base for it in ancestry for base in it.virtual_bases]
        for name in {*world.lineage(bean.type), *virtual}:
            offers[name] = offers.get(name, 0) + 1
    made = [*(it.name for it in agents), *(it.type for it in beans if it.scope != "instance")]
    for constructor in filter(None, map(world.constructor_of, made)):
        needed = (it.type for it in constructor.needs if it.type not in (FACADE, EVENTS))
        refuse_if(any(offers.get(it) != 1 for it in needed), _CDI_REFUSES)
    for agent in agents:
        _refuse_open_parameters(world, agent, offers)


def _refuse_open_parameters(world: World, agent: Agent, offers: dict[str, int]) -> None:
    """An engine may look at them when it deploys, even if their phase never runs."""
    owners = [it for it in world.ancestry(agent.name) if isinstance(it, Agent)]
    members = {it.method_name: (owner, it) for owner in owners[::-1] for it in owner.phases}
    endings = (it for _, phase in members.values() for it in phase.endings)
    at_hand = {FACADE, *(it.event for it in owners), *(it.type for it in world.case.events)}
    at_hand |= {it.event or FACADE for phase in world.case.phases for it in phase.effects}
    at_hand |= {type_returned(it, world) or FACADE for it in endings}
    for owner, phase in members.values():
        asked = [*(it.type for it in phase.parameters), *world.case.tools_of(owner, phase).values()]
        for type in asked:
            is_tied = offers.get(type, 0) > 1 and not world.is_a(owner.event, type)
            refuse_if(is_tied, "CDI calls two matching beans ambiguous")
            is_found = (
                type in offers or type == EVENTS or any(world.is_a(it, type) for it in at_hand)
            )
            is_open = not is_found and phase.kind not in ("trigger", "plain")
            refuse_if(is_open, "Jakarta says nothing of a parameter that can have no source")


def type_returned(ending: Ending, world: World) -> str | None:
    """That of its value or its details, the event aside."""
    if ending.label and not ending.raises:
        return world.case.objects[world.places[ending.label]].type
    return ending.new or (None if ending.literal is None else literal(ending.literal).type)


def _refuse_bools_as_ints(case: WorkflowCase) -> None:
    asked = {it.type for phase in case.phases for it in phase.parameters}
    literals = [it.literal for it in case.events]
    for phase in case.phases:
        is_silent = phase.kind == "decision" and "DEC-11" not in case.assumes
        literals += (it.literal for it in phase.endings if it.success or not is_silent)
    asked |= {it.event for it in case.agents}
    refuse_if("int" in asked and bool in map(type, literals), "in Java a Boolean is no Integer")

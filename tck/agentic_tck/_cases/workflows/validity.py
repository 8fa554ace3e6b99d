"""What must hold of a case before it runs: it is a program, within the sizes and the binding."""

from collections.abc import Iterable
from itertools import pairwise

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
    Effect,
    Ending,
    Parameter,
    Phase,
)
from agentic_tck._cases.workflows.terms import Terms
from agentic_tck._cases.workflows.trace import FLOATING
from agentic_tck._cases.workflows.world import LITERALS, SHAPES, World, literal

_OUTSIDE = ("query", "kept-query", "change", "collect", "close")
_DECORATORS = {"trigger", *STEPS, "outcome", "handle_exception", "observes", "priority"}
_RESERVED = {*FLOATING, "returned", "raised", "fired", "caught", "reply", "intercepted"}


def require_well_formed(world: World, terms: Terms) -> None:
    """It also notes the rules that the way the case is written leans on."""
    _Validity(world, terms).of_case()


def _differ(items: Iterable[object]) -> bool:
    listed = list(items)
    return len(set(listed)) == len(listed)


class _Validity:
    def __init__(self, world: World, terms: Terms) -> None:
        self.world, self.case, self.terms = world, world.case, terms
        self.objects: dict[str, str] = {}
        self.collects = self.case.follows_with("collect")

    def of_case(self) -> None:
        case, world = self.case, self.world
        require(case.agents and 0 < len(case.events) <= sizes.CLASSES, "too few or too many events")
        for it in case.objects:
            require(it.label not in self.objects, "two objects of one label")
            require(world.record_kind(it.type) or world.can_be_made(it.type), "no such object")
            require({s.field for s in it.slots} == set(world.fields_of(it.type)), "other fields")
            require(all(o in self.objects for s in it.slots for o in s.objects), "a later object")
            require(not (self.collects and world.can_be_raised(it.type)), "it keeps its frames")
            self.objects[it.label] = it.type
        for cls in case.classes:
            self._class(cls)
        for agent in case.agents:
            self._agent(agent)
        for bean in case.beans:
            self._bean(bean)
        require(_differ((it.type, it.label, it.runtimes) for it in case.beans), "a bean twice")
        require(_differ(it.type for it in case.beans if it.scope != "instance"), "a class twice")
        require(_differ(it.name for it in case.phases), "two phases of one name")
        self._events()
        self.terms.lean(*["ASY-01"] * case.is_async, *["RES-12"] * case.is_postponed)
        if case.given_as in ("twice", "module"):
            self.terms.lean("DEP-10")
        if case.given_as == "module":
            self._module()

    def _events(self) -> None:
        case = self.case
        require(_differ(it.label for it in case.events if it.label not in self.objects), "a label")
        for event in case.events:
            if event.literal is None:
                self._makes(event.type, event.label)
            else:
                require(literal(event.literal).type == event.type and not case.overlap, "a literal")
            for effect in event.then:
                require(effect.do in _OUTSIDE and effect.times == 1, "only a phase can do that")
                self._effect(effect)
        if case.overlap:
            self.terms.lean("ASY-03" if case.is_async else "SCO-05")
            require(1 < len(case.events) <= sizes.WORKFLOWS, "too few or too many overlap")
            require(_differ(it.label for it in case.events), "two lanes of one label")
            require(not any(it.then or it.runtime for it in case.events), "not while they overlap")
            require(not case.fires_apart, "not while they overlap")

    def _module(self) -> None:
        case = self.case
        require("EVT-07" not in case.assumes, "a module has no order of deployment")
        places = *(it.runtimes for it in case.agents), *(it.runtimes for it in case.beans)
        require(all(it is None for it in places), "one module")
        require(not any(it.declares or it.scope != "workflow" for it in self._plain_bases()), "too")
        made = {it.type for it in case.beans if it.scope != "instance"}
        require(all(it.name in made for it in case.classes if it.declares), "it is deployed too")

    def _plain_bases(self) -> list[Agent]:
        return [it for it in self.case.agents if not it.is_agent]

    def _makes(self, type: str | None, label: str | None) -> None:
        is_that_object = self.objects.get(label or "", type) == type
        can_be_made = label in self.objects or self.world.can_be_made(type or "")
        require(is_that_object and can_be_made, f"no {type} can be made")

    def _declared(self, cls: Class | Agent) -> None:
        world = self.world
        require(len(world.ancestry(cls.name)) <= sizes.LEVELS, "too deep a hierarchy")
        require(not (self.collects and "slotted" in cls.traits), "no weak reference can watch it")
        require(cls.shown_as.isidentifier() or not cls.shown_as, "no name")
        require(_differ(cls.declares), "a decorator twice")
        for need in cls.needs:
            self._parameter(need)
            is_quoted = need.spelling == "quoted" or world.comes_after(cls.name, *need.types)
            require(
                cls.injection != "init-var" or not is_quoted, "no one reads a string in InitVar"
            )
            require(not need.constraints and need.type != "object", "not said of constructors")
            require(need.type not in (UNANNOTATED, UNDEFINED), "not said of constructors")
        if cls.needs or cls.has_callbacks:
            require(not world.is_a(cls.name, "BaseException"), "an exception with a constructor")
            self.terms.lean(*["SCO-06"] * bool(cls.needs))
            self.terms.lean(*["SCO-07", "SCO-08", "SCO-09"] * cls.has_callbacks)
        makers = [it for it in world.ancestry(cls.name) if it.needs or it.has_callbacks]
        if any(it.injection != "constructor" for it in makers):
            require(len(makers) == 1 and makers[0].needs, "a dataclass would merge their fields")
            require(not world.has_trait(cls.name, "slotted", "frozen"), "it can't hold a field")
        require(not (makers and world.record_kind(cls.name)), "a record with a constructor")

    def _class(self, cls: Class) -> None:
        world = self.world
        self._declared(cls)
        allowed = (it in world.declared or it == "Value" for it in cls.bases)
        is_plain = world.is_a(cls.name, "Value") and all(allowed)
        require(is_plain != world.can_be_raised(cls.name), f"{cls.name} is no value or exception")
        require(not world.is_a(cls.name, "LLMException"), "no rule says that it can be a base")
        require(all(isinstance(it, Class) for it in world.ancestry(cls.name)), "an agent as a base")
        for name in cls.virtual_bases:
            base = world.declared.get(name)
            is_root = isinstance(base, Class) and base.bases == ("Value",) and not base.record
            require(is_plain and is_root and name not in world.lineage(cls.name), "no virtual base")
            require(isinstance(base, Class) and not base.virtual_bases, "a chain of virtual bases")
        kinds = {it.record for it in world.ancestry(cls.name) if isinstance(it, Class)} - {None}
        require(len(kinds) == 1 and is_plain if kinds or cls.fields else True, "no one record")
        require(not (kinds and world.has_trait(cls.name, "frozen", "fleeting")), "an odd record")
        ancestry = (it for it in world.ancestry(cls.name) if isinstance(it, Class))
        is_odd = world.has_trait(cls.name, "iterator") or any(it.looks_failed for it in ancestry)
        require(not (is_odd and "model" in kinds), "a model gives those members a meaning")
        for field in cls.fields:
            self._parameter(field.of)
            is_known = field.of.type in LITERALS or world.record_kind(field.of.type)
            require(field.name.isidentifier() and (is_known or "model" not in kinds), "no field")
            require(not (field.of.has_default or field.of.also), "no field")
            require(field.holder == "itself" or field.of.type not in LITERALS, "no field")
        require(_differ(it.name for it in cls.fields), "a field twice")

    def _bean(self, bean: Bean) -> None:
        cls = self.world.declared.get(bean.type)
        if bean.scope != "instance":
            is_value = self.world.is_a(bean.type, "Value") and self.world.can_be_made(bean.type)
            require(isinstance(cls, Class) and is_value, "a bean of no value class")
            require(cls and (bean.scope in cls.declares or not cls.declares), "another scope")
            require(bean.label == "bean", "the engine's beans have no label")
        elif bean.type != FACADE:
            require(bean.type == "dict" or bean.type not in SHAPES, "it may be taken for more")
            require(not cls or len(cls.declares) < 2, "a decorator may refuse it")
            require(not self.world.has_trait(bean.type, "fleeting"), "it is not of its exact class")
            self._makes(bean.type, bean.label)

    def _agent(self, agent: Agent) -> None:
        self._declared(agent)
        require(all(isinstance(self.world.declared.get(it), Agent) for it in agent.bases), "a base")
        require(agent.scope in agent.declares or not agent.declares, "another scope")
        require(_differ(it.method_name for it in agent.phases), "two methods of one name")
        require(self.world.knows(agent.event), "an event of no class")
        for kinds in (STEPS, ("handler",)):
            require(sum(it.kind in kinds for it in agent.phases) <= sizes.STEPS, "too many phases")
        for phase, following in pairwise(agent.phases):
            hides = phase.method_name in _DECORATORS
            require(not hides or following.method_name in _DECORATORS, "it hides a decorator")
            require(not hides or following.kind == "plain", "it hides a decorator")
        for phase in agent.phases:
            self._phase(phase, agent.first_of(phase))

    def _phase(self, phase: Phase, first: Parameter | None) -> None:
        names = (phase.name, phase.method_name)
        require(all(it.isidentifier() and it[:2] != "__" for it in names), "no method's name")
        require(phase.name not in _RESERVED, "the name of another record")
        require(phase.also not in (phase.kind, "observer", "plain"), "no second phase decorator")
        require(not (phase.also and phase.kind in ("observer", "plain")), "no phase decorator")
        require(phase.rank is None or phase.kind in STEPS, "only a step has an order")
        require(len(phase.parameters) < sizes.STEPS, "too many parameters")
        require(first or not phase.first, "it has no first parameter")
        require(
            not phase.lacks_first or not (phase.parameters or phase.effects), "another is first"
        )
        require(phase.kind != "handler" or not first or first.type in self._handled(first), "open")
        if phase.kind == "observer":
            is_bare = first and not (phase.parameters or phase.interceptors or first.constraints)
            require(is_bare and not phase.takes_more, "no rule says that of an observer")
            require(all(it.do == "fire" and it.via == "field" for it in phase.effects), "left open")
            require(not (self.case.is_async and phase.effects), "a blocking fire on the loop")
        elif phase.takes_keywords and phase.parameters and phase.kind != "plain":
            self.terms.needs("RES-13")
        if first:
            require(not first.has_fallback, "a first parameter with a fallback")
            self._parameter(first, "EXC-12" if phase.kind == "handler" else "RES-13")
        for parameter in phase.parameters:
            self._parameter(parameter)
        if phase.returns:
            require(phase.returns.type == "None" or self.world.knows(phase.returns.type), "open")
        self.terms.lean(*["FLOW-10"] * bool(phase.interceptors), *["DEP-11"] * phase.takes_more)
        self.terms.lean(*["FLOW-09"] * (phase.kind == "plain" or phase.method_name[0] == "_"))
        if self.case.is_async and phase.interceptors:
            self.terms.lean("ASY-05")
        require(self.case.is_async or not any(it.is_async for it in phase.interceptors), "ASY-05")
        for effect in phase.effects:
            require(effect.do not in ("kept-query", "collect", "close"), "not inside a workflow")
            if effect.bean:
                beans = (it for it in self.case.beans if self.world.is_a(it.type, effect.bean))
                is_at_hand = (phase.kind != "trigger" or it.runtimes is None for it in beans)
                require(any(is_at_hand), "no bean to go by, or a trigger that may be refused")
            self._effect(effect)
        for ending in phase.endings:
            self._ending(ending, phase)

    def _handled(self, first: Parameter) -> tuple[str, ...]:
        """A handler for a class outside `Exception` is left open."""
        is_a = self.world.is_a
        is_open = any(is_a(it, "BaseException") and not is_a(it, "Exception") for it in first.types)
        return () if is_open else first.types

    def _parameter(self, parameter: Parameter, rule_of_union: str = "RES-13") -> None:
        for name in parameter.types:
            require(name in (UNANNOTATED, UNDEFINED) or self.world.knows(name), f"no class {name}")
            require(not isinstance(self.world.declared.get(name), Agent), "injecting an agent")
            require(name != "Result", "whether a Result enters the state is left open")
        if parameter.also:
            self.terms.needs(rule_of_union)
            require(_differ(parameter.types) and not {FACADE, EVENTS} & {*parameter.types}, "open")
        if parameter.constraints:
            self.terms.lean("VAL-01")

    def _effect(self, effect: Effect) -> None:
        require(0 < effect.times <= sizes.STEPS, "too many times")
        require((effect.via == "bean") == bool(effect.bean), "no bean to go by")
        require(effect.via != "thread" or not self.case.is_async, "it would block the loop")
        if effect.do == "fire":
            require(effect.via != "thread" and effect.times == 1, "no rule says that of Events")
            require(effect.label is None or not self.case.overlap, "it would leave its lane")
            self._makes(effect.event, effect.label)
        if effect.do.startswith("keep-"):
            require(effect.via in ("parameter", "field", "bean"), "nothing to keep")
        if effect.do == "change":
            require(effect.slot and effect.label in self.objects, "nothing to change")
            fields = self.world.fields_of(self.objects[effect.label or ""])
            require(effect.slot and effect.slot.field in fields, "no such field")
            require(effect.slot and set(effect.slot.objects) <= set(self.objects), "no such object")
            require(not self.case.overlap, "a race")

    def _ending(self, ending: Ending, phase: Phase) -> None:
        does = [ending.raises, ending.reraises, ending.new, ending.returns_event]
        require(sum(map(bool, does)) + (ending.literal is not None) < 2, "it ends in two ways")
        require(not ending.reraises or (phase.kind == "handler" and not phase.lacks_first), "what")
        require(ending.literal != "default", "that text stands for a parameter's default")
        require(ending.raises or not (ending.cause or ending.is_fresh), "no exception")
        require(ending.label is None or ending.label in self.objects, "no such object")
        for error in filter(None, (ending.raises, ending.cause)):
            require(self.world.can_be_raised(error), f"{error} can't be raised")
        if ending.raises:
            require(ending.is_fresh or not self.collects, "a kept exception keeps its frames")
            require(not (ending.is_fresh and ending.label), "both fresh and kept")
        if made := ending.raises or (ending.new != FACADE and ending.new):
            self._makes(made, ending.label)

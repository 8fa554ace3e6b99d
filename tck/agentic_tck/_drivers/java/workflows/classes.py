"""The classes of a case, agents too, as Java source."""

from collections.abc import Iterator
from functools import cached_property

from agentic_tck._cases.workflows.form import EVENTS, FACADE, Agent, Class, Field
from agentic_tck._cases.workflows.world import LITERALS
from agentic_tck._drivers.java.workflows.constraints import Constraints
from agentic_tck._drivers.java.workflows.limits import refuse_if
from agentic_tck._drivers.java.workflows.phases import PhaseWriter
from agentic_tck._drivers.java.workflows.signatures import variable_at
from agentic_tck._drivers.java.workflows.types import Types
from agentic_tck._drivers.java.workflows.words import (
    QUALIFIED,
    block,
    free_name,
    identifier,
    quoted,
    with_word,
)

_ITSELF = "%"
"""Stands for a class's simple name, until the names that it hides are qualified."""
_TOOLS = {FACADE: "llm", EVENTS: "events"}
_HOLDERS = {
    "itself": "{}",
    "list": "List<{}>",
    "map": "Map<String, {}>",
    "lists-in-map": "Map<String, List<{}>>",
}
_MOST_PARAMETERS = 254


class ClassWriter:
    def __init__(self, types: Types, constraints: Constraints, phases: PhaseWriter) -> None:
        self._types, self._world, self._case = types, types.world, types.case
        self._constraints, self._phases = constraints, phases

    def of_class(self, cls: Class) -> list[str]:
        scope = self._types.scopes.get(cls.name)
        members = [line for it in cls.fields for line in self._field(it, cls)]
        members += ["public boolean success() { return false; }"] * cls.looks_failed
        members += ["public Object details() { return null; }"] * cls.looks_failed
        members += ["public List<Object> itself() { return List.of(this); }"] * bool(scope)
        return self._definition(cls, _scoped(*filter(None, [scope])), members)

    def of_agent(self, agent: Agent) -> list[str]:
        scopes = _scoped(*agent.declares or ["application"] * (agent.scope == "application"))
        marks = ["Agent"] * agent.is_agent
        effects = (it for phase in agent.phases for it in phase.effects)
        sends = any(it.do == "fire" and it.via == "parameter" for it in effects)
        members = ["@Inject private Event<Object> sender;"] * sends
        members += (line for phase in agent.phases for line in self._phases.of(phase, agent))
        annotations = [*scopes, *marks] if agent.scope_is_above else [*marks, *scopes]
        return self._definition(agent, annotations, members)

    def _definition(self, cls: Class | Agent, marks: list[str], members: list[str]) -> list[str]:
        kind = "interface" if cls.name in self._types.interfaces else "static class"
        heading = "".join(f"@{it} " for it in marks) + f"public {kind} {_ITSELF}"
        body = [*self._tools(cls), *self._injection(cls), *_callbacks(cls), *_traits(cls)]
        lines = block(heading + self._types.supertypes_of(cls), [*body, *members])
        name, namesake = free_name(cls.name), self._types.namesake_of(cls)
        if namesake:
            hidden = QUALIFIED.get(namesake, f"Case.{namesake}")
            lines = [with_word(it, namesake, hidden) for it in lines]
        named = [_with_own_name(it, namesake or name) for it in lines]
        return block(f"public static class {name}", named) if namesake else named

    def _field(self, field: Field, cls: Class) -> list[str]:
        is_inherited = any(field.name in self._world.fields_of(it) for it in cls.bases)
        refuse_if(is_inherited, "in Java a field hides that of a base, and both are checked")
        name, type = free_name(field.name), self._types.of(field.of.type)
        outer, dot, inner = type.rpartition(".")
        is_itself, valid = field.holder == "itself", "@Valid " * (field.of.type not in LITERALS)
        checked = _HOLDERS[field.holder].format(outer + dot + valid * (not is_itself) + inner)
        own = tuple(it for it in field.of.constraints if it.kind != "valid")
        marks = (
            self._constraints.on(own, field.of.type if is_itself else "list") + valid * is_itself
        )
        if self._world.record_kind(cls.name) != "model":
            return [f"{marks}public {checked} {name};"]
        return [
            f"public {_HOLDERS[field.holder].format(type)} {name};",
            f"{marks}public {checked} get_{name}() {{ return {name}; }}",
        ]

    # Injection

    @cached_property
    def _held_tools(self) -> set[str]:
        effects = (it for phase in self._case.phases for it in phase.effects)
        held = (it for it in effects if it.via in ("field", "bean"))
        return {EVENTS if it.do == "fire" else FACADE for it in held}

    @cached_property
    def _holders(self) -> set[str]:
        """The topmost classes of all that may be asked for a tool."""
        names = [it.name for it in self._case.agents]
        names += (it.name for it in self._case.classes if {*_TOOLS} & {n.type for n in it.needs})
        names += (it.bean for phase in self._case.phases for it in phase.effects if it.bean)
        ancestries = (reversed(self._world.ancestry(it)) for it in names)
        interfaces = self._types.interfaces
        refuse_if(interfaces.intersection(names), "an interface holds nothing")
        return {next(it.name for it in each if it.name not in interfaces) for each in ancestries}

    def _tools(self, cls: Class | Agent) -> Iterator[str]:
        for tool in sorted(self._held_tools):
            if cls.name in self._holders:
                type, name = self._types.of(tool), _TOOLS[tool]
                yield f"protected {type} {name};"
                if isinstance(cls, Class):  # a proxy has no fields
                    yield f"public {type} {name}() {{ return {name}; }}"

    def _injection(self, cls: Class | Agent) -> list[str]:
        """A constructor without parameters notes nothing: it makes proxies and values too."""
        maker = self._world.constructor_of(cls.name)
        if not maker:
            return []
        refuse_if(len(maker.needs) > _MOST_PARAMETERS, "too many parameters for the JVM")
        needs = {variable_at(at): it.type for at, it in enumerate(maker.needs)}
        declared = [f"{self._types.of(type)} {name}" for name, type in needs.items()]
        held = {_TOOLS[type]: name for name, type in needs.items() if type in self._held_tools}
        body = [f"note({', '.join(['this', quoted('constructed'), *needs])});"]
        body += (f"this.{tool} = {name};" for tool, name in held.items())
        if maker.needs and maker.injection == "constructor":
            own = body if maker is cls else [f"super({', '.join(needs)});"]
            lines = [f"public {_ITSELF}() {{}}"]
            lines += block(f"@Inject public {_ITSELF}({', '.join(declared)})", own)
            replaced = filter(None, map(self._world.constructor_of, cls.bases * (maker is cls)))
            return lines + ["public void injected() {}"] * any(not it.needs for it in replaced)
        if maker is not cls:
            return []
        if cls.injection == "init-var":
            return block(f"@Inject public void injected({', '.join(declared)})", body)
        fields = [f"@Inject private {it};" for it in declared]
        return [*fields, *block("@Inject public void injected()", body)]


def _with_own_name(line: str, name: str) -> str:
    """Only a heading has it, and so it comes before any string."""
    heading, quote, rest = line.partition('"')
    return heading.replace(_ITSELF, name) + quote + rest


def _scoped(*scopes: str) -> list[str]:
    return [f"{it.title()}Scoped" for it in scopes]


def _callbacks(cls: Class | Agent) -> Iterator[str]:
    for callback in ("post_construct", "pre_destroy") if cls.has_callbacks else ():
        mark = callback.title().replace("_", "")
        heading = f"@{mark} public void {callback}_of_{identifier(cls.name)}()"
        yield from block(heading, [f"note(this, {quoted(callback)}, {quoted(cls.name)});"])


def _traits(cls: Class | Agent) -> list[str]:
    equals = ["public boolean equals(Object other) { return true; }"] * bool(cls.traits)
    return equals + ["public int hashCode() { return 0; }"] * ("equal" in cls.traits)

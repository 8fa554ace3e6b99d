"""The types of a case as Java has them, and expressions that make objects of them."""

from functools import cached_property

from agentic_tck._cases.workflows.form import EVENTS, FACADE, Agent, Class, Field, Slot
from agentic_tck._cases.workflows.world import ERRORS, INTERRUPTIONS, World, literal
from agentic_tck._drivers.java.workflows.limits import parameters_in, refuse_if
from agentic_tck._drivers.java.workflows.words import (
    KEYWORDS,
    constant,
    free_name,
    identifier,
    quoted,
)

_OWN = {
    "object": "Object",
    "bool": "Boolean",
    "int": "Integer",
    "float": "Double",
    "str": "String",
    "list": "Numbers",
    "BaseException": "Throwable",
    "ValueError": "IllegalArgumentException",
    EVENTS: "Event<Object>",
    **{it: it for it in ("Exception", "LLMException", "ConstraintViolationException")},
    **{it: it for it in ("Result", FACADE)},
}
_UNCHECKED = {"Exception": "RuntimeException", "BaseException": "Error"}
# A stand-in extends the class that a Java engine may catch for the same ends.
_PEERS = {
    "TypeError": "ClassCastException",
    "AttributeError": "NullPointerException",
    "RuntimeError": "IllegalStateException",
    "ArithmeticError": "ArithmeticException",
    "StopIteration": "NoSuchElementException",
}
_STAND_INS = {*ERRORS, *INTERRUPTIONS} - {*_OWN, "ExceptionGroup", "BaseExceptionGroup"}
_ONE_BASE = "a Java class extends only one"


class Types:
    def __init__(self, world: World) -> None:
        self.world, self.case = world, world.case
        self.stand_ins: dict[str, str] = {}
        """The declarations of the built-in classes that have been named so far."""

    def of(self, name: str) -> str:
        if name in _OWN:
            return _OWN[name]
        if cls := self.world.declared.get(name):
            return ".".join(filter(None, [free_name(name), self.namesake_of(cls)]))
        refuse_if(name != "Value" and name not in _STAND_INS, f"Java has no `{name}`")
        if name == "Value":
            self.stand_ins[name] = "public interface Value {}"
        elif name not in self.stand_ins:
            base = _PEERS.get(name) or self.concrete(self.world.lineage(name)[1])
            self.stand_ins[name] = f"public static class {name} extends {base} {{}}"
        return name

    def concrete(self, name: str) -> str:
        """To extend, or to make an object of."""
        return _UNCHECKED.get(name) or self.of(name)

    def namesake_of(self, cls: Class | Agent) -> str:
        """If it has another name at run time, it is nested in a class of the case's name."""
        shown = cls.shown_as and identifier(cls.shown_as) + "_" * (cls.shown_as in KEYWORDS)
        return "" if shown == free_name(cls.name) else shown

    # Inheritance

    def supertypes_of(self, cls: Class | Agent) -> str:
        """As in its heading."""
        bases = [*cls.bases, *(cls.virtual_bases if isinstance(cls, Class) else ())]
        named = [it for it in bases if it != "Value" or self._names_value]
        interfaces = [self.of(it) for it in named if it == "Value" or it in self.interfaces]
        if cls.name in self.interfaces:
            return f" extends {', '.join(interfaces)}" * bool(interfaces)
        classes = [self.concrete(it) for it in named if it != "Value" and it not in self.interfaces]
        refuse_if(len(classes) > 1, _ONE_BASE)
        if isinstance(cls, Class) and cls.is_checked and not any(map(self.is_checked, bases)):
            refuse_if(bases != ["Exception"], "a checked exception has no unchecked base")
            classes = ["Exception"]
        interfaces += ["Proxied"] * (cls.name in self.scopes)
        implemented = f" implements {', '.join(interfaces)}" * bool(interfaces)
        return "".join(f" extends {it}" for it in classes) + implemented

    def is_checked(self, name: str) -> bool:
        return any(isinstance(it, Class) and it.is_checked for it in self.world.ancestry(name))

    @cached_property
    def scopes(self) -> dict[str, str]:
        """Those of the beans that the container makes."""
        return {it.type: it.scope for it in self.case.beans if it.scope != "instance"}

    @cached_property
    def interfaces(self) -> set[str]:
        """The bases that are only types, where a class has several."""
        found: set[str] = set()
        for cls in self.case.classes:
            for base in (*cls.virtual_bases, *cls.bases * (len(cls.bases) > 1)):
                ancestry = self.world.ancestry(base)
                if self.world.is_a(base, "Value") and all(map(self._is_only_a_type, ancestry)):
                    found.update(it.name for it in ancestry)
                refuse_if(base in cls.virtual_bases and base not in found, _ONE_BASE)
        return found

    def _is_only_a_type(self, cls: Class | Agent) -> bool:
        assert isinstance(cls, Class)
        bare = Class(cls.name, cls.bases, virtual_bases=cls.virtual_bases, shown_as=cls.shown_as)
        return cls == bare and cls.name not in self._made

    @cached_property
    def _made(self) -> set[str | None]:
        case = self.case
        made: set[str | None] = {it.type for it in case.objects}
        made |= {it.type for it in case.beans} | {it.type for it in case.events}
        made |= {it.new for phase in case.phases for it in phase.endings}
        return made | {it.event for phase in case.phases for it in phase.effects}

    @cached_property
    def _names_value(self) -> bool:
        case = self.case
        asked = [it.type for it in parameters_in(case)] + [it.event for it in case.agents]
        asked += (it.of.type for cls in case.classes for it in cls.fields)
        return "Value" in (*asked, *(it.handles for it in case.phases), *self._made)

    # Objects

    def variable(self, label: str) -> str:
        """The name of one of the case's `objects`."""
        return f"object{self.world.places[label]}"

    def type_of_object(self, label: str) -> str:
        return self.case.objects[self.world.places[label]].type

    def made(self, type: str, label: str) -> str:
        """A new object. `label` is source."""
        if type == FACADE:
            return 'labelled(new Foreign(), "foreign")'
        message = '"raised"' * (type == "LLMException")
        return f"labelled(new {self.concrete(type)}({message}){' {}' * (type == 'Value')}, {label})"

    def one(self, type: str, label: str | None, otherwise: str = "") -> str:
        """The case's one object of that label, or else a new one."""
        if label in self.world.places:
            return self.variable(label)
        return self.made(type, otherwise if label is None else quoted(label))

    def assignment(self, label: str, slot: Slot) -> str:
        field = self.world.fields_of(self.type_of_object(label))[slot.field]
        return f"{self.variable(label)}.{free_name(field.name)} = {self._held(field, slot)};"

    def _held(self, field: Field, slot: Slot) -> str:
        types = [self.type_of_object(it) for it in slot.objects]
        if slot.literal is not None:
            types.append(literal(slot.literal).type)
        refuse_if(not all(self.fits(it, field.of.type) for it in types), "a field of another type")
        names = ", ".join(map(self.variable, slot.objects))
        return {
            "itself": names.partition(",")[0] or constant(slot.literal),
            "list": f"List.of({names})",
            "map": f"numbered(List.of({names}))",
            "lists-in-map": f'Map.of("all", List.of({names}))',
        }[field.holder]

    def fits(self, type: str, declared: str) -> bool:
        return self.world.is_a(type, declared) and (type, declared) != ("bool", "int")

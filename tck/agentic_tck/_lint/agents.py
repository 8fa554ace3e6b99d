"""An agent as its source shows it: its phases in running order, and what each takes and gives."""

import sys
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from astroid import nodes

from agentic_tck._lint.classes import BOOL, NONE, RESULT, Class, class_of
from agentic_tck._lint.control import falls_off, is_stub, own_nodes
from agentic_tck._lint.names import (
    PHASES,
    Outside,
    decorators_of,
    keyword,
    meaning,
    remembered,
    role_of,
    roles_of,
    value_of,
)
from agentic_tck._lint.sources import Node
from agentic_tck._lint.typing_of import (
    Type,
    annotated,
    callee_of,
    is_named,
    of_class,
    parameters_of,
    type_of,
    union,
)

STEPS = ("decision", "action")


class Parameter(NamedTuple):
    node: Node
    annotation: Node
    has_default: bool

    @property
    def type(self) -> Type | None:
        return annotated(self.annotation)

    @property
    def wanted(self) -> Type | None:
        """What the event or the state could give it."""
        return None if is_named(self.annotation) else self.type and self.type.without(NONE)

    @property
    def is_optional(self) -> bool:
        return self.has_default or bool(self.type and self.type.has(NONE))


@dataclass(eq=False)
class Method:
    node: Node

    @property
    def name(self) -> str:
        return str(self.node.name)

    @property
    def roles(self) -> list[str]:
        return roles_of(self.node)

    @property
    def kind(self) -> str | None:
        return next((it for it in self.roles if it in PHASES), None)

    @cached_property
    def parameters(self) -> list[Parameter]:
        return [Parameter(*it) for it in parameters_of(self.node)][1:]

    def option(self, name: str) -> Node:
        steps = (it for it in decorators_of(self.node) if role_of(it) in STEPS)
        given = keyword(next(steps, None), name)
        return None if isinstance(given, nodes.Const) and given.value is None else given

    @cached_property
    def order(self) -> Node:
        priorities = (it for it in decorators_of(self.node) if role_of(it) == "priority")
        numbers = (number for it in priorities for number in getattr(it, "args", ()))
        return next(numbers, self.option("order"))  # FLOW-05

    @cached_property
    def when(self) -> Type | None:
        return annotated(self.option("when"))

    @cached_property
    def returns(self) -> list[Node]:
        return [it.value for it in own_nodes(self.node, nodes.Return)]

    @cached_property
    def gives(self) -> Type | None:
        """What it may put into the state. `None` is a member if a step may go on with nothing."""
        declared = annotated(self.node.returns)
        if self.kind == "outcome":
            return Type()
        if self.node.returns is None or (declared and declared.has(RESULT)):
            if declared and is_stub(self.node) and self.kind == "decision":
                return None
            types = [self._given_by(it) for it in self.returns]
            declared = union([*types, *[of_class(NONE)] * falls_off(self.node)])
        return declared and declared.without(*(NONE, BOOL) * (self.kind == "decision"))

    def _given_by(self, value: Node, depth: int = 3) -> Type | None:
        if isinstance(value, nodes.Call) and role_of(value) == "Result":
            if any(isinstance(it, nodes.Starred) for it in value.args):
                return None
            value = keyword(value, "details") or next(iter(value.args[1:]), None)
            value = value if self.kind == "decision" else None  # RES-02
        found = of_class(NONE) if value is None else type_of(value)
        if not (found and found.has(RESULT)):
            return found
        call = value.value if isinstance(value, nodes.Await) else value
        helper = callee_of(call) if isinstance(call, nodes.Call) and depth else None
        returns = [it.value for it in own_nodes(helper, nodes.Return)] if helper else []
        return union(self._given_by(it, depth - 1) for it in returns) if returns else None


class Component:
    """A class, with the methods that the engine would see."""

    def __init__(self, node: Node) -> None:
        self.node, self.cls = node, class_of(node)
        self.is_agent = "agent" in roles_of(node)
        self.is_shared = "application_scoped" in roles_of(node)
        self.is_whole = self.cls.is_known
        """Whether the source shows every decorated method."""
        self.dropping: list[Node] = []
        """Undecorated overrides."""
        methods: dict[str, Method] = {}
        for owner in reversed(self.cls.lineage):
            members = (it[-1] for it in owner.node.locals.values()) if owner.node else ()
            for member in (it for it in members if it.lineno):
                self._add(member, methods)
        self.methods = list(methods.values())

    def _add(self, member: Node, methods: dict[str, Method]) -> None:
        name = getattr(member, "name", "")
        self.dropping = [it for it in self.dropping if it.name != name]
        if isinstance(member, nodes.FunctionDef) and roles_of(member):
            methods[name] = Method(member)  # in its base's place (FLOW-11)
            self.is_whole &= member.parent is member.parent.frame()
            return
        if _may_hide_a_phase(member):
            self.is_whole = False
        elif name in methods and isinstance(member, nodes.FunctionDef):
            self.dropping.append(member)
        methods.pop(name, None)  # FLOW-08

    def having(self, *roles: str) -> list[Method]:
        return [it for it in self.methods if set(roles) & set(it.roles)]

    @cached_property
    def steps(self) -> list[Method] | None:
        """`None` if their order is not known."""
        steps = self.having(*STEPS)
        numbers = {it: _number(it.order) for it in steps if it.order is not None}
        if None in numbers.values() or 0 < len(numbers) < len(steps):
            return None
        return sorted(steps, key=lambda it: numbers.get(it) or 0)

    @cached_property
    def phases(self) -> list[Method] | None:
        """The trigger, the steps and the outcome, if all of that is known."""
        triggers = self.having("trigger")
        if not self.is_whole or self.steps is None or len(triggers) != 1:
            return None
        return [*triggers, *self.steps, *self.having("outcome")]

    @property
    def event(self) -> Type | None:
        parameters = (it for method in self.having("trigger")[:1] for it in method.parameters[:1])
        return next((it.wanted for it in parameters), None)

    @cached_property
    def constructor(self) -> list[Parameter]:
        """Nothing, where it is not known."""
        for owner in self.cls.lineage:
            if owner.node is None or owner.is_opaque:
                break
            if isinstance(
                found := owner.node.locals.get("__init__", [None])[-1], nodes.FunctionDef
            ):
                return Method(found).parameters
            if _is_dataclass(owner):
                return _fields_of(owner)
        return []


@remembered
def component_of(node: Node) -> Component:
    return Component(node)


def _may_hide_a_phase(member: Node) -> bool:
    """As does a decorator of the program's own that applies `@action`, or `pay = action(f)`."""
    value = value_of(member)
    if isinstance(value, nodes.Name | nodes.Attribute):
        return isinstance(meaning(value), nodes.FunctionDef)
    if isinstance(value, nodes.Call):
        return any(map(role_of, value.nodes_of_class(nodes.Name)))
    for decorator in decorators_of(member):
        found = meaning(decorator.func if isinstance(decorator, nodes.Call) else decorator)
        if isinstance(found, nodes.FunctionDef):
            if any(map(role_of, found.nodes_of_class((nodes.Name, nodes.Attribute)))):
                return True
        elif not (isinstance(found, Outside) and found.package in sys.stdlib_module_names):
            return getattr(decorator, "attrname", "") not in ("setter", "deleter")
    return False


def _number(node: Node, depth: int = 8) -> int | None:
    if isinstance(node, nodes.UnaryOp) and node.op == "-":
        return None if (number := _number(node.operand, depth)) is None else -number
    if isinstance(node, nodes.Const):
        return node.value if isinstance(node.value, int) else None
    found = node and depth and meaning(node)
    return _number(value_of(found), depth - 1) if isinstance(found, nodes.AssignName) else None


def _is_dataclass(cls: Class) -> bool:
    callees = (getattr(it, "func", it) for it in decorators_of(cls.node))
    return Outside("dataclasses.dataclass") in map(meaning, callees)


def _fields_of(cls: Class) -> list[Parameter]:
    fields = {}
    for owner in (it for it in reversed(cls.lineage) if it.node and _is_dataclass(it)):
        for it in owner.node.body:
            if isinstance(it, nodes.AnnAssign) and isinstance(it.target, nodes.AssignName):
                spelt = it.annotation.as_string()
                has_default = it.value is not None or "ClassVar" in spelt or "KW_ONLY" in spelt
                fields[it.target.name] = Parameter(it.target, it.annotation, has_default)
    return list(fields.values())

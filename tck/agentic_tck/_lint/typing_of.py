"""The types of annotations and of expressions, as far as the source states them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from astroid import nodes

from agentic_tck._lint.classes import (
    BOOL,
    FACADE,
    NONE,
    Class,
    class_meant,
    class_of,
    may_be,
    mirrored,
    of_binding,
)
from agentic_tck._lint.names import (
    Binding,
    Outside,
    decorators_of,
    definitions,
    keyword,
    meaning,
    outside_name,
    remembered,
    value_of,
)
from agentic_tck._lint.sources import Node, expression_in

QUERIES = ("query", "aquery", "stream", "astream")
_WRAPPERS = ("Annotated", "Final", "ClassVar", "InitVar")
_LITERALS = {
    nodes.JoinedStr: str,
    nodes.Tuple: tuple,
    nodes.Compare: bool,
    nodes.List: list,
    nodes.ListComp: list,
    nodes.Dict: dict,
    nodes.DictComp: dict,
    nodes.Set: set,
    nodes.SetComp: set,
}
_RUNTIME = of_binding("Runtime")


class Member(NamedTuple):
    cls: Class
    arguments: "tuple[Type | None, ...]" = ()

    def __str__(self) -> str:
        inside = ", ".join(str(it or "...") for it in self.arguments)
        return f"{self.cls}[{inside}]" if inside else str(self.cls)

    def may_be(self, wanted: "Member") -> bool | None:
        pairs = zip(self.arguments, wanted.arguments, strict=False)
        if self.cls is wanted.cls and any(a and b and a.may_be(b) is False for a, b in pairs):
            return False  # RES-14
        return may_be(self.cls, wanted.cls)


class Type(tuple[Member, ...]):
    """The members of a union."""

    def __str__(self) -> str:
        return " | ".join(map(str, self))

    def without(self, *classes: Class) -> "Type":
        return Type(it for it in self if it.cls not in classes)

    def has(self, cls: Class) -> bool:
        return any(it.cls is cls for it in self)

    def may_be(self, wanted: "Type") -> bool | None:
        answers = {it.may_be(other) for it in self for other in wanted}
        return True in answers or (None if None in answers else False)

    @property
    def only(self) -> Class | None:
        members = self.without(NONE)
        return members[0].cls if len({it.cls for it in members}) == 1 else None


def of_class(cls: Class | None) -> Type | None:
    return None if cls is None else Type([Member(cls)])


def union(types: Iterable[Type | None]) -> Type | None:
    members: dict[Member, None] = {}
    for it in types:
        if it is None:
            return None
        members |= dict.fromkeys(it)
    return Type(members)


def annotated(node: Node) -> Type | None:
    return None if node is None else _annotated(node)


@remembered
def _annotated(node: Node) -> Type | None:
    if isinstance(node, nodes.Const):
        if isinstance(node.value, str):
            return annotated(expression_in(node.value, node))
        return of_class(NONE) if node.value is None else None
    if isinstance(node, nodes.BinOp):
        return union(map(annotated, (node.left, node.right)))
    if isinstance(node, nodes.Subscript):
        return _subscripted(node)
    found = meaning(node)
    if isinstance(found, nodes.AssignName):
        return annotated(value_of(found))
    return of_class(class_meant(found))


def _subscripted(node: Node) -> Type | None:
    origin = meaning(node.value)
    inside = node.slice.elts if isinstance(node.slice, nodes.Tuple) else [node.slice]
    name = origin.name if isinstance(origin, Outside) else None
    if name in _WRAPPERS:
        return annotated(next(iter(inside), None))
    if name in ("Union", "Optional"):
        return union([*map(annotated, inside), *[of_class(NONE)] * (name == "Optional")])
    cls = None if name == "Literal" else class_meant(origin)
    return None if cls is None else Type([Member(cls, tuple(map(annotated, inside)))])


def is_named(annotation: Node, depth: int = 8) -> bool:
    """Whether it has a qualifier, with which only a bean can match it."""
    if annotation is None or not depth:
        return False
    if isinstance(annotation, nodes.Const) and isinstance(annotation.value, str):
        return is_named(expression_in(annotation.value, annotation), depth - 1)
    found = map(meaning, annotation.nodes_of_class((nodes.Name, nodes.Attribute)))
    return any(
        it == Binding("Named")
        or (isinstance(it, nodes.AssignName) and is_named(value_of(it), depth - 1))
        for it in found
    )


@remembered
def type_of(node: Node) -> Type | None:
    match node:
        case nodes.Const():
            return of_class(mirrored(type(node.value)))
        case nodes.UnaryOp(op="not"):
            return of_class(BOOL)
        case nodes.Await() | nodes.NamedExpr():
            return type_of(node.value)
        case nodes.IfExp():
            return union(map(type_of, (node.body, node.orelse)))
        case nodes.BoolOp():
            return union(map(type_of, node.values))
        case nodes.Call():
            return _returned_by(node)
        case nodes.Name():
            found = [it for it in definitions(node) if isinstance(it, nodes.AssignName)]
            return union(map(_of_variable, found)) if found else _of_meaning(node)
        case nodes.Attribute():
            owner = class_of_value(node.expr)
            return _of_field(owner, node.attrname) if owner else _of_meaning(node)
    return of_class(mirrored(_LITERALS[type(node)])) if type(node) in _LITERALS else None


def class_of_value(node: Node) -> Class | None:
    return (type_of(node) or Type()).only


def is_query(call: Node) -> bool:
    callee = call.func
    if isinstance(callee, nodes.Name) and isinstance(found := meaning(callee), nodes.AssignName):
        callee = value_of(found)  # as in `ask = llm.query`
    is_named_so = isinstance(callee, nodes.Attribute) and callee.attrname in QUERIES
    return is_named_so and class_of_value(callee.expr) is FACADE


def callee_of(call: Node) -> Node:
    """The function or method of the given files that is called."""
    callee = call.func
    owner = class_of_value(callee.expr) if isinstance(callee, nodes.Attribute) else None
    found = owner.definition_of(callee.attrname) if owner else meaning(callee)
    return found if isinstance(found, nodes.FunctionDef) else None


def parameters_of(function: Node) -> Iterator[tuple[Node, Node, bool]]:
    """Each one's name, its annotation, and whether it has a default."""
    it = function.args
    names = [*it.posonlyargs, *it.args]
    annotations = [*it.posonlyargs_annotations, *it.annotations]
    for place, pair in enumerate(zip(names, annotations, strict=True)):
        yield *pair, place >= len(names) - len(it.defaults)
    defaults = (default is not None for default in it.kw_defaults)
    yield from zip(it.kwonlyargs, it.kwonlyargs_annotations, defaults, strict=True)


def is_self(variable: Node) -> bool:
    if not isinstance(variable.parent, nodes.Arguments):
        return False
    function = variable.parent.parent
    marks = set(map(outside_name, decorators_of(function)))
    is_method = isinstance(function.parent.frame(), nodes.ClassDef)
    is_first = variable in [*function.args.posonlyargs, *function.args.args][:1]
    return is_method and is_first and not marks & {"builtins.staticmethod", "builtins.classmethod"}


@remembered
def stores_in(node: Node) -> dict[str, list[Node]]:
    """The attributes that a class's own methods assign on `self`."""
    stores: dict[str, list[Node]] = {}
    for store in node.nodes_of_class(nodes.AssignAttr):
        if isinstance(store.expr, nodes.Name) and any(map(is_self, definitions(store.expr))):
            stores.setdefault(store.attrname, []).append(store)
    return stores


def stores_of(cls: Class, name: str) -> list[Node]:
    return [store for it in cls.lineage if it.node for store in stores_in(it.node).get(name, ())]


def _of_meaning(node: Node) -> Type | None:
    found = meaning(node)
    return _of_variable(found) if isinstance(found, nodes.AssignName) else None


@remembered
def _of_variable(variable: Node) -> Type | None:
    parent = variable.parent
    if isinstance(parent, nodes.Arguments):
        if is_self(variable):
            return of_class(class_of(parent.parent.parent.frame()))
        return next(
            (annotated(a) for it, a, _ in parameters_of(parent.parent) if it is variable), None
        )
    if isinstance(parent, nodes.AnnAssign):
        return annotated(parent.annotation)
    if isinstance(parent, nodes.With):
        entered = next(type_of(value) for value, target in parent.items if target is variable)
        return entered if entered and entered.has(_RUNTIME) else None
    if isinstance(parent, nodes.Tuple) and isinstance(values := value_of_pair(parent), nodes.Tuple):
        return type_of(values.elts[parent.elts.index(variable)])
    value = value_of(variable)
    return None if value is None else type_of(value)


def value_of_pair(targets: Node) -> Node:
    """The right side of `a, b = x, y`."""
    values = targets.parent.value if isinstance(targets.parent, nodes.Assign) else None
    parts = [*targets.elts, *getattr(values, "elts", ())]
    is_even = len(parts) == 2 * len(targets.elts)
    return values if is_even and not any(isinstance(it, nodes.Starred) for it in parts) else None


def _of_field(owner: Class, name: str) -> Type | None:
    if owner is _RUNTIME:
        return of_class(FACADE) if name == "llm" else None
    declared = owner.definition_of(name)
    if isinstance(declared, nodes.FunctionDef):
        is_property = any("property" in it.as_string() for it in decorators_of(declared))
        return annotated(declared.returns) if is_property else None
    variables = [declared] if isinstance(declared, nodes.AssignName) else []
    variables += stores_of(owner, name)
    typed = [it for it in variables if isinstance(it.parent, nodes.AnnAssign)]
    return union(map(_of_variable, typed[:1] or variables)) if variables else None


def _returned_by(call: Node) -> Type | None:
    found = meaning(call.func)
    if found == Binding("deploy"):
        return of_class(_RUNTIME)
    if is_query(call):
        asked = keyword(call, "result_type")
        is_text = asked is None and call.func.as_string().endswith("query")
        return of_class(mirrored(str)) if is_text else annotated(asked)
    if function := callee_of(call):
        return annotated(function.returns)
    if getattr(call.func, "attrname", None) == "model_copy":
        return type_of(call.func.expr)
    if found == Outside("dataclasses.replace") and call.args:
        return type_of(call.args[0])
    is_function = (
        isinstance(found, Outside) and found.package != "builtins" and found.name.islower()
    )
    return None if is_function else of_class(class_meant(found))

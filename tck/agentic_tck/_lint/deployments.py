"""The calls of `deploy` that the source shows, and the beans that they give."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from astroid import nodes

from agentic_tck._lint.agents import Component, component_of
from agentic_tck._lint.classes import class_meant
from agentic_tck._lint.names import Outside, meaning, roles_of, value_of
from agentic_tck._lint.sources import Node, source_of
from agentic_tck._lint.typing_of import Type, annotated, of_class, type_of

_YIELDING = (
    "Iterator",
    "Iterable",
    "Generator",
    "AsyncIterator",
    "AsyncIterable",
    "AsyncGenerator",
)
_DEPLOYED_WITH_A_MODULE = {"agent", "workflow_scoped", "application_scoped", "provides"}


@dataclass(frozen=True)
class Bean:
    type: Type
    argument: Node
    maker: Node = None
    """Its class or provider, unless it is a ready instance."""

    @property
    def is_workflow_scoped(self) -> bool:
        return self.maker is not None and "application_scoped" not in roles_of(self.maker)


@dataclass
class Deployment:
    components: dict[Component, Node] = field(default_factory=dict)
    """Each class, with the argument that gives it."""
    beans: list[Bean] = field(default_factory=list)
    is_whole: bool = True
    """Whether every argument is understood."""

    def beans_for(self, wanted: Type) -> list[Bean]:
        return [it for it in self.beans if it.type.may_be(wanted) is not False]

    def may_supply(self, wanted: Type) -> bool:
        return not self.is_whole or bool(self.beans_for(wanted))


def deployment_in(call: Node) -> Deployment:
    deployment = Deployment()
    for argument in _spread(call.args):
        _add(deployment, argument, meaning(argument))
    return deployment


def _spread(arguments: list[Node], depth: int = 8) -> Iterator[Node]:
    for argument in arguments:
        inner = argument.value if isinstance(argument, nodes.Starred) and depth else None
        found = inner and meaning(inner)
        if isinstance(found, nodes.AssignName) and not _may_grow(found):
            inner = value_of(found)
        is_literal = isinstance(inner, nodes.Tuple | nodes.List)
        yield from _spread(inner.elts, depth - 1) if inner and is_literal else [argument]


def _may_grow(variable: Node) -> bool:
    return not isinstance(value_of(variable), nodes.Tuple) and any(
        isinstance(it.func, nodes.Attribute) and meaning(it.func.expr) is variable
        for it in source_of(variable).calls
    )


def _add(deployment: Deployment, argument: Node, found: Node) -> None:
    if isinstance(found, nodes.Module):
        for member in found.body:
            if _DEPLOYED_WITH_A_MODULE & set(roles_of(member)):  # DEP-10
                _add(deployment, argument, member)
        return
    maker, given = found, None
    if isinstance(found, nodes.ClassDef):
        deployment.components[component_of(found)] = argument
        if component_of(found).is_agent:
            return
        given = of_class(class_meant(found))
    elif isinstance(found, nodes.FunctionDef):
        given = provided_by(found)
    elif not isinstance(found, Outside):
        maker, given = None, type_of(argument)
    if given and not any(it.cls.__name__ in ("type", "ModuleType") for it in given):
        deployment.beans.append(Bean(given, argument, maker))
    else:
        deployment.is_whole = False


def provided_by(function: Node) -> Type | None:
    declared = annotated(function.returns)
    if declared and declared[0].cls.__name__ in _YIELDING:
        return next(iter(declared[0].arguments), None)
    return declared

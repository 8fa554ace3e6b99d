"""What a name means, through aliases, imports and attributes. `None` is always "not known"."""

import builtins
import sys
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

from astroid import nodes

from agentic_tck._lint.sources import Node, Source, source_of

Reader = TypeVar("Reader", bound=Callable[..., Any])

PHASES = ("trigger", "decision", "action", "outcome", "handle_exception")
ERRORS = (
    *("LLMException", "DeploymentException", "ResolutionException"),
    *("ConstraintViolationException", "LimitExceeded"),
)
_BINDING = {
    *PHASES,
    *ERRORS,
    *("agent", "workflow_scoped", "application_scoped", "priority", "observes", "on_exception"),
    *("post_construct", "pre_destroy", "provides", "deploy"),
    *("Valid", "Result", "Named", "LargeLanguageModel", "Events", "Runtime"),
}
_TELLING = {"LargeLanguageModel", "handle_exception", "workflow_scoped", "application_scoped"}
_STANDARD = sys.stdlib_module_names | {"pydantic"}
_MAIN = {"agent", "trigger", "decision", "outcome", "deploy"}


class Outside(NamedTuple):
    """Something that the given files don't define."""

    dotted: str

    @property
    def name(self) -> str:
        return self.dotted.rpartition(".")[2]

    @property
    def package(self) -> str:
        return self.dotted.partition(".")[0]


class Binding(NamedTuple):
    """A name of the binding, from any implementation."""

    name: str
    is_binding: bool = True  # so that it equals no `Outside`


def remembered(read: Reader) -> Reader:
    """Caches on the node, and gives `None` where a definition leads back to itself."""

    @wraps(read)
    def once(node: Node, *more: Hashable) -> Any:
        known, key = node.__dict__.setdefault("known", {}), (read, *more)
        if key not in known:
            known[key] = None
            known[key] = read(node, *more)
        return known[key]

    return cast(Reader, once)


@remembered
def meaning(node: Node) -> Any:
    """An `Outside`, a `Binding`, or the module, class, function or variable that is meant."""
    if isinstance(node, nodes.Name):
        found = definitions(node)
        return _one_of(found, node.name) if found else _undefined(node.root(), node.name)
    if isinstance(node, nodes.Attribute):
        found = member(meaning(node.expr), node.attrname, source_of(node))
        return _as_binding(found, node.root())
    return None


@remembered
def definitions(name: Node) -> list[Node]:
    """The statements that may have given the name its value here."""
    holders = [it for it in name.node_ancestors() if name.name in getattr(it, "locals", ())]
    if not holders:
        return []
    only, *others = holders[0].locals[name.name]
    if len(holders) == 1 and not (others or isinstance(holders[0], nodes.ClassDef)):
        return [only]  # the usual case, in a third of the time that a look-up takes
    scope, found = name.lookup(name.name)
    if not hasattr(scope.root(), "source"):  # the built-ins, or nothing so far
        found = name.root().locals.get(name.name, []) if name.frame() is not name.root() else []
    return [it for it in found if not _is_only_declared(it)] or list(found)


def _is_only_declared(node: Node) -> bool:
    return isinstance(node.parent, nodes.AnnAssign) and node.parent.value is None


def _one_of(found: list[Node], name: str) -> Any:
    first, *others = (_defined_by(it, name) for it in found)
    is_alike = isinstance(first, Outside | Binding) and all(
        getattr(it, "name", None) == first.name and type(it) is type(first) for it in others
    )
    return first if is_alike or all(it is first for it in others) else None


@remembered
def _defined_by(node: Node, name: str) -> Any:
    source = source_of(node)
    if isinstance(node, nodes.Import):
        return _module(node.real_name(name), source)
    if isinstance(node, nodes.ImportFrom):
        real = next(it for it, alias in node.names if (alias or it) == name)
        return _as_binding(_from(node, real), node.root())
    value = value_of(node)
    is_alias = isinstance(value, nodes.Name | nodes.Attribute)
    return (is_alias and meaning(value)) or node


def value_of(variable: Node) -> Node:
    """The expression that a plain assignment gives it."""
    statement = variable.parent
    kinds = nodes.Assign, nodes.AnnAssign, nodes.TypeAlias, nodes.NamedExpr
    is_variable = isinstance(variable, nodes.AssignName | nodes.AssignAttr)
    return statement.value if is_variable and isinstance(statement, kinds) else None


def _module(dotted: str, importer: Source) -> Any:
    found = importer.program.imported(dotted, importer)
    return Outside(dotted) if found is None else found.module


def _from(statement: Node, name: str) -> Any:
    source, origin = source_of(statement), "." * (statement.level or 0) + statement.modname
    dotted = f"{origin}{name}" if origin.endswith(".") else f"{origin}.{name}"
    if inner := source.program.imported(dotted, source):
        outer = _module(origin, source)
        is_hidden = isinstance(outer, nodes.Module) and outer is not source.module
        return (is_hidden and member(outer, name, source)) or inner.module
    return member(_module(origin, source), name, source)


def member(owner: Any, name: str, asker: Source) -> Any:
    if isinstance(owner, Outside):
        return _module(f"{owner.dotted}.{name}", asker)
    if isinstance(owner, nodes.Module):
        if name in _BINDING and _is_an_implementation(owner):
            return _binding(name)
        found = [it for it in owner.locals.get(name, ()) if not _is_only_declared(it)]
        if found:
            return _one_of(found, name)
        inner = owner.source.path.stem == "__init__" and _module(f".{name}", owner.source)
        return inner if isinstance(inner, nodes.Module) else _starred(owner, name)
    if isinstance(owner, nodes.ClassDef) and name in owner.locals:
        return _one_of(owner.locals[name], name)
    return None


def _undefined(module: Node, name: str) -> Any:
    is_builtin = hasattr(builtins, name)
    return Outside(f"builtins.{name}") if is_builtin else _starred(module, name)


@remembered
def _starred(module: Node, name: str) -> Any:
    for statement in reversed(module.locals.get("*", ())):
        found = _from(statement, name)
        if isinstance(found, Outside) and name in _BINDING and found.package not in _STANDARD:
            return _binding(name)
        if found is not None and not isinstance(found, Outside):
            return found
    return None


def may_be_starred(module: Node) -> bool:
    """Whether a `*` may bring in names that are not known."""
    return any(it.modname != "agentic_ref" for it in module.locals.get("*", ()))


def _binding(name: str) -> Binding:
    return Binding("handle_exception" if name == "on_exception" else name)


def _as_binding(found: Any, module: Node) -> Any:
    """Other libraries have an `agent` or an `action` too, so one such name alone proves nothing."""
    if not isinstance(found, Outside) or found.name not in _BINDING or found.package in _STANDARD:
        return found
    names = module.source.program.names_from(found.package)
    is_ours = found.package == "agentic_ref" or names & _TELLING or len(names & _MAIN) > 1
    return _binding(found.name) if is_ours or {"agent", "action"} <= names else found


def _is_an_implementation(module: Node) -> bool:
    """Then the engine's own source is among the given files."""
    exports = module.locals.keys()
    return bool({*_MAIN, *_TELLING, *ERRORS[:4]} <= exports)


def role_of(decorator: Node) -> str | None:
    """The name in the binding of a decorator or a callee, with or without arguments."""
    found = meaning(decorator.func if isinstance(decorator, nodes.Call) else decorator)
    return found.name if isinstance(found, Binding) else None


def decorators_of(definition: Node) -> list[Node]:
    decorators = getattr(definition, "decorators", None)
    return list(decorators.nodes) if decorators else []


@remembered
def roles_of(definition: Node) -> list[str]:
    return [role for it in decorators_of(definition) if (role := role_of(it))]


def outside_name(node: Node) -> str | None:
    """Such as `textwrap.dedent`."""
    found = meaning(node)
    return found.dotted if isinstance(found, Outside) else None


def keyword(call: Node, name: str) -> Node:
    keywords = call.keywords if isinstance(call, nodes.Call) else ()
    return next((it.value for it in keywords if it.arg == name), None)

"""Which exceptions may come out of a function."""

import sys

from astroid import nodes

from agentic_tck._lint.application import Application
from agentic_tck._lint.classes import Class, class_meant, mirrored, of_binding
from agentic_tck._lint.control import is_stub, own_nodes
from agentic_tck._lint.names import Outside, definitions, meaning
from agentic_tck._lint.sources import Node
from agentic_tck._lint.typing_of import callee_of, class_of_value, is_query


class _Unseen(Exception):
    """Whatever code raises that the given files don't show."""


UNSEEN = mirrored(_Unseen)
_HARMLESS = (sys.stdlib_module_names - {"urllib", "http", "socket", "subprocess"}) | {"structlog"}


class Raising:
    """The exceptions that may come out of a function, through all that it calls."""

    def __init__(self, application: Application) -> None:
        self._application = application
        self._known: dict[Node, set[Class]] = {}

    def escaping(self, function: Node) -> set[Class]:
        if function not in self._known:
            found = self._known[function] = set()
            for node in own_nodes(function, (nodes.Raise, nodes.Call)):
                found |= {it for it in self._raised_by(node) if not _is_caught(it, node)}
        return self._known[function]

    def _raised_by(self, node: Node) -> set[Class]:
        if isinstance(node, nodes.Raise):
            cls = node.exc and (class_meant(meaning(node.exc)) or class_of_value(node.exc))
            return {cls} if cls else set()
        if is_query(node):
            return {of_binding("LLMException")}
        callee = callee_of(node)
        if callee is None:
            return {UNSEEN} if _is_a_service(node.func) else set()
        bodies = [callee]
        if is_stub(callee):  # as in a protocol
            named = self._application.methods_by_name.get(callee.name, ())
            bodies = [it for it in named if not is_stub(it)]
        return {it for body in bodies for it in self.escaping(body)} if bodies else {UNSEEN}


def _is_a_service(callee: Node) -> bool:
    """Code of another library, or of a class that the given files don't define."""
    found = meaning(callee)
    if isinstance(found, Outside):
        return found.name.islower() and found.package not in _HARMLESS
    owner = class_of_value(callee.expr) if isinstance(callee, nodes.Attribute) else None
    return owner is not None and not owner.is_known and str(owner) != "Logger"


def _is_caught(failure: Class, node: Node) -> bool:
    for outer in node.node_ancestors():
        if isinstance(outer, nodes.FunctionDef):
            break
        if isinstance(outer, nodes.Try) and any(
            it.parent_of(node) or it is node for it in outer.body
        ):
            for handler in outer.handlers:
                if failure is UNSEEN or _catches(handler, failure):
                    return not any(map(_raises_again, handler.nodes_of_class(nodes.Raise)))
    return False


def _raises_again(statement: Node) -> bool:
    found = definitions(statement.exc) if isinstance(statement.exc, nodes.Name) else []
    return statement.exc is None or any(isinstance(it.parent, nodes.ExceptHandler) for it in found)


def _catches(handler: Node, failure: Class) -> bool:
    names = getattr(handler.type, "elts", [handler.type]) if handler.type else []
    classes = [class_meant(meaning(it)) for it in names]
    return not names or any(it is None or issubclass(failure, it) for it in classes)

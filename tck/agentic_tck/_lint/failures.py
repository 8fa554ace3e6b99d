"""A handler that lets a workflow go on after its decision has failed (EXC-03)."""

import sys
from collections.abc import Iterator

from astroid import nodes

from agentic_tck._lint.agents import Component, Method
from agentic_tck._lint.application import Application
from agentic_tck._lint.classes import EXCEPTION, Class, class_meant, mirrored, of_binding
from agentic_tck._lint.control import is_stub, may_return, own_nodes
from agentic_tck._lint.findings import Finding, finding
from agentic_tck._lint.flow import produces
from agentic_tck._lint.names import ERRORS, Outside, definitions, meaning, outside_name
from agentic_tck._lint.sources import Node
from agentic_tck._lint.typing_of import Type, callee_of, class_of_value, is_query


class _Unseen(Exception):
    """Whatever code raises that the given files don't show."""


_UNSEEN = mirrored(_Unseen)
_HARMLESS = (sys.stdlib_module_names - {"urllib", "http", "socket", "subprocess"}) | {"structlog"}


def open_gates(agent: Component, application: Application) -> Iterator[Finding]:
    phases, handlers = agent.phases or [], agent.having("handle_exception")
    table = {it.cls: handler for handler in handlers for it in taken_by(handler)}
    if not any(map(lets_go_on, handlers)):
        return
    raised = {it: _Raising(application).escaping(it.node) for it in phases}
    for handler in filter(lets_go_on, handlers):
        for place, decision in enumerate(phases):
            if decision.kind != "decision" or not _reaches(decision, handler, table, raised):
                continue
            if action := _unguarded(agent, place, handler, application):
                problem = (
                    f"if {decision.name} fails, {handler.name} returns and {action.name} still runs"
                )
                remedy = "Raise from the handler, or catch the error in the decision and stop"
                yield finding(handler.node, "open-gate", problem, "EXC-03", remedy)
                break


def taken_by(handler: Method) -> Type:
    return next((it.type for it in handler.parameters[:1] if it.type), Type())


def lets_go_on(handler: Method) -> bool:
    """One that raises under a condition on more than its error may know where that came from."""
    own = {it.node.name for it in handler.parameters[:1]}
    raises = any(own_nodes(handler.node, nodes.Raise))
    for statement in own_nodes(handler.node, nodes.If) if raises else ():
        names = (it for it in statement.test.nodes_of_class(nodes.Name) if not outside_name(it))
        if any(it.name not in own and not it.name[0].isupper() for it in names):
            return False
        if "isinstance" in statement.test.as_string():
            return False
    return may_return(handler.node)


def _reaches(
    decision: Method, handler: Method, table: dict[Class, Method], raised: dict[Method, set[Class]]
) -> bool:
    for failure in {*raised[decision], _UNSEEN}:  # any code may fail in some way
        if next((table[it] for it in failure.lineage if it in table), None) is handler:  # EXC-02
            return True
    elsewhere = {it for method, found in raised.items() if method is not decision for it in found}
    for cls in (it.cls for it in taken_by(handler) if _UNSEEN in raised[decision]):
        # Unseen code may raise it, unless the handler seems to be there for another phase.
        is_general = cls.node is None and cls.is_known and issubclass(cls, EXCEPTION)
        is_for_another = any(issubclass(it, cls) for it in elsewhere)
        if not (is_for_another or str(cls) in ERRORS) and (is_general or _UNSEEN not in elsewhere):
            return issubclass(cls, EXCEPTION) or not cls.is_known
    return False


def _unguarded(
    agent: Component, place: int, handler: Method, application: Application
) -> Method | None:
    """The first action that runs whether or not the decision at `place` has answered."""
    phases = agent.phases or []
    missing, flags = [phases[place]], _stored_by(phases[place]) | _stored_by(handler)
    for at, step in enumerate(phases[place + 1 :], place + 1):
        wants = [it for it in (step.when, *(it.wanted for it in step.parameters)) if it]
        depends = any(
            not (agent.event and agent.event.may_be(wanted))
            and not application.is_bean(wanted, agent)
            and any(produces(it, wanted) is not False for it in missing)
            and not any(produces(it, wanted) for it in phases[:at] if it not in missing)
            for wanted in wants
        )
        notices = flags & {it.attrname for it in own_nodes(step.node, nodes.Attribute)}
        if step.kind == "decision" and (depends or notices):
            return None
        if step.kind == "action" and not (depends or notices):
            return step
        missing += [step] * bool(depends or notices)
    return None


def _stored_by(method: Method) -> set[str]:
    return {it.attrname for it in own_nodes(method.node, nodes.AssignAttr)}


class _Raising:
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
            return {_UNSEEN} if _is_a_service(node.func) else set()
        bodies = [callee]
        if is_stub(callee):  # as in a protocol
            named = self._application.methods_by_name.get(callee.name, ())
            bodies = [it for it in named if not is_stub(it)]
        return {it for body in bodies for it in self.escaping(body)} if bodies else {_UNSEEN}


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
                if failure is _UNSEEN or _catches(handler, failure):
                    return not any(map(_raises_again, handler.nodes_of_class(nodes.Raise)))
    return False


def _raises_again(statement: Node) -> bool:
    found = definitions(statement.exc) if isinstance(statement.exc, nodes.Name) else []
    return statement.exc is None or any(isinstance(it.parent, nodes.ExceptHandler) for it in found)


def _catches(handler: Node, failure: Class) -> bool:
    names = getattr(handler.type, "elts", [handler.type]) if handler.type else []
    classes = [class_meant(meaning(it)) for it in names]
    return not names or any(it is None or issubclass(failure, it) for it in classes)

"""Results that don't mean what they seem to (DEC)."""

from collections.abc import Iterator

from astroid import nodes

from agentic_tck._lint.agents import Component, Method
from agentic_tck._lint.classes import BOOL, EVENTS, NONE, RESULT, mirrored
from agentic_tck._lint.control import falls_off, is_stub, own_nodes
from agentic_tck._lint.findings import Finding, finding
from agentic_tck._lint.names import meaning, role_of
from agentic_tck._lint.sources import Node
from agentic_tck._lint.typing_of import annotated, callee_of, class_of_value, is_query, of_class

_NEVER_BOOL = [mirrored(it) for it in (str, int, float, list, dict)]
_EMPTY = ("0", "0.0", "''", "[]", "{}", "()")
_USES = nodes.UnaryOp, nodes.Compare, nodes.Attribute


def result_findings(agent: Component) -> Iterator[Finding]:
    for method in (it for it in agent.methods if it.kind):
        if method.kind == "decision":
            yield from _of_decision(method)
        elif method.kind in ("trigger", "action") and _seems_to_decide(method, agent):
            problem = f"`{method.name}` is not a decision, so its result can't stop the workflow"
            yield finding(method.node, "no-stop", problem, "DEC-10", "Make it a @decision")
        declared = annotated(method.node.returns)
        takes_classes = declared and any(str(it.cls) == "type" for it in declared)
        for value in _results_of(method) if declared or not method.node.returns else ():
            if isinstance(meaning(value), nodes.ClassDef) and not takes_classes:
                problem = f"`{method.name}` returns the class {value.as_string()}, not an instance"
                yield finding(value, "class-returned", problem, "RES-02", "Call the class")
        for call in filter(_is_never_awaited, own_nodes(method.node, nodes.Call)):
            problem = f"`{call.func.as_string()}` never runs, since it is not awaited"
            yield finding(call, "not-awaited", problem, "ASY-01", "Put `await` before it")


def _results_of(method: Method) -> list[Node]:
    values = [it for it in method.returns if it is not None]
    for it in values:
        values += (it.body, it.orelse) if isinstance(it, nodes.IfExp) else ()
    return values


def _of_decision(method: Method) -> Iterator[Finding]:
    declared = annotated(method.node.returns)
    is_meant = method.node.returns is not None and (not declared or declared.has(NONE))
    if falls_off(method.node) and not (is_meant or is_stub(method.node)):
        problem = f"`{method.name}` can end without a `return`, which stops the workflow in silence"
        yield finding(method.node, "silent-stop", problem, "DEC-07", "Return True or False")
    for it in _results_of(method):
        cls = class_of_value(it)
        if declared == of_class(BOOL) and cls in _NEVER_BOOL:
            problem = f"`{method.name}` is declared to return a bool, and this is of type {cls}"
            remedy = "Return a bool, as a query does with result_type=bool"
            yield finding(it, "no-stop", problem, "DEC-12", remedy)
        elif it.as_string() in _EMPTY:
            problem = f"{it.as_string()} does not stop the workflow, as only False and None do"
            yield finding(it, "no-stop", problem, "DEC-08", "Return False")
    for call in own_nodes(method.node, nodes.Call):
        if isinstance(call.parent, nodes.Expr) and class_of_value(call) is RESULT:
            problem = "this Result is not returned, so it decides nothing"
            yield finding(call, "no-stop", problem, "DEC-04", "Return it")


def _seems_to_decide(method: Method, agent: Component) -> bool:
    """It gives a `Result`, or a `False` that no phase asks for."""
    declared, values = annotated(method.node.returns), [it for it in method.returns if it]
    if (declared and declared.has(RESULT)) or "Result" in map(role_of, values):
        return True
    says_no = any(isinstance(it, nodes.Const) and it.value is False for it in values)
    if not says_no or agent.phases is None or method is agent.phases[-1]:
        return False
    wants = [it.when for it in agent.methods]
    wants += (parameter.wanted for it in agent.methods for parameter in it.parameters)
    return not any(it and it.has(BOOL) for it in wants)


def _is_never_awaited(call: Node) -> bool:
    """It is dropped or tested. One that is returned, the engine awaits (ASY-05)."""
    parent = call.parent
    is_tested = getattr(parent, "test", None) is call or isinstance(parent, _USES)
    return (is_tested or isinstance(parent, nodes.Expr)) and _gives_a_coroutine(call)


def _gives_a_coroutine(call: Node) -> bool:
    match getattr(call.func, "attrname", None):
        case "aquery" if is_query(call):
            return True
        case "afire" if class_of_value(call.func.expr) is EVENTS:
            return True
    callee = callee_of(call)
    return isinstance(callee, nodes.AsyncFunctionDef) and not callee.decorators

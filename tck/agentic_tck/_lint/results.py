"""Results that don't mean what they seem to (DEC)."""

from collections.abc import Iterator

from astroid import nodes

from agentic_tck._lint.agents import Component, Method
from agentic_tck._lint.classes import BOOL, EVENTS, NONE, RESULT
from agentic_tck._lint.control import falls_off, is_stub, own_nodes
from agentic_tck._lint.findings import Finding, finding
from agentic_tck._lint.names import meaning, role_of
from agentic_tck._lint.sources import Node
from agentic_tck._lint.typing_of import annotated, callee_of, class_of_value, is_query


def result_findings(agent: Component) -> Iterator[Finding]:
    for method in (it for it in agent.methods if it.kind):
        if method.kind == "decision":
            yield from _of_decision(method)
        elif method.kind in ("trigger", "action") and _seems_to_decide(method, agent):
            problem = f"{method.name} is no decision, so its result can't stop the workflow"
            yield finding(method.node, "no-stop", problem, "DEC-10", "Make it a @decision")
        for value in filter(None, method.returns):
            is_class = isinstance(meaning(value), nodes.ClassDef)
            if is_class and method.gives and str(method.gives[0].cls) != "type":
                problem = f"{method.name} returns the class {value.as_string()}, and no instance"
                yield finding(value, "class-returned", problem, "RES-02", "Call the class")
        for call in filter(_gives_a_coroutine, _dropped_calls(method)):
            problem = f"{call.func.as_string()} never runs, since it is not awaited"
            yield finding(call, "not-awaited", problem, "ASY-01", "Put `await` before it")


def _of_decision(method: Method) -> Iterator[Finding]:
    declared = annotated(method.node.returns)
    is_meant = method.node.returns is not None and (not declared or declared.has(NONE))
    if falls_off(method.node) and not (is_meant or is_stub(method.node)):
        problem = f"{method.name} can end without a `return`, which stops the workflow in silence"
        yield finding(method.node, "silent-stop", problem, "DEC-07", "Return True or False")
    for it in method.returns:
        if isinstance(it, nodes.Const) and not (it.value or isinstance(it.value, bool | None)):
            problem = f"{it.as_string()} does not stop the workflow, as only False and None do"
            yield finding(it, "no-stop", problem, "DEC-08", "Return False")
    for call in _dropped_calls(method):
        if class_of_value(call) is RESULT:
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


def _dropped_calls(method: Method) -> list[Node]:
    values = (it.value for it in own_nodes(method.node, nodes.Expr))
    return [it for it in values if isinstance(it, nodes.Call)]


def _gives_a_coroutine(call: Node) -> bool:
    match getattr(call.func, "attrname", None):
        case "aquery" if is_query(call):
            return True
        case "afire" if class_of_value(call.func.expr) is EVENTS:
            return True
    callee = callee_of(call)
    return isinstance(callee, nodes.AsyncFunctionDef) and not callee.decorators

"""How a function may end."""

from collections.abc import Iterator, Sequence
from typing import Any

from astroid import nodes

from agentic_tck._lint.names import outside_name, remembered
from agentic_tck._lint.sources import Node
from agentic_tck._lint.typing_of import callee_of

_INNER = nodes.FunctionDef, nodes.Lambda, nodes.ClassDef
_ENDINGS = ("exit", "_exit", "abort", "assert_never", "fail")


def own_nodes(function: Node, kind: Any) -> Iterator[Node]:
    """Not those of the functions and classes inside it."""
    for statement in function.body:
        if not isinstance(statement, _INNER):
            yield from statement.nodes_of_class(kind, skip_klass=_INNER)


def is_stub(function: Node) -> bool:
    def is_empty(it: Node) -> bool:
        if isinstance(it, nodes.Raise):
            return "NotImplementedError" in it.as_string()
        return isinstance(it, nodes.Pass) or it.as_string() == "..."

    return len(function.body) < 2 and all(map(is_empty, function.body))


@remembered
def falls_off(function: Node) -> bool:
    return not _leaves(function.body)


def may_return(function: Node) -> bool:
    return falls_off(function) is not False or any(own_nodes(function, nodes.Return))


def _leaves(block: Sequence[Node]) -> bool:
    """Whether it never reaches its end. Where that is not plain, it is taken to leave."""
    return any(map(_statement_leaves, block))


def _statement_leaves(it: Node) -> bool:
    match it:
        case nodes.Return() | nodes.Raise():
            return True
        case nodes.Assert():
            return isinstance(it.test, nodes.Const) and not it.test.value
        case nodes.If():
            return _leaves(it.body) and _leaves(it.orelse)
        case nodes.With():
            return _leaves(it.body)
        case nodes.While() | nodes.For():
            is_endless = isinstance(getattr(it, "test", None), nodes.Const)
            return (is_endless or _leaves(it.orelse)) and not any(it.nodes_of_class(nodes.Break))
        case nodes.Try() | nodes.TryStar():
            blocks = [[*it.body, *it.orelse], *(handler.body for handler in it.handlers)]
            return _leaves(it.finalbody) or all(map(_leaves, blocks))
        case nodes.Match():
            return all(_leaves(case.body) for case in it.cases)
        case nodes.Expr():
            call = it.value.value if isinstance(it.value, nodes.Await) else it.value
            return isinstance(call, nodes.Call) and _never_returns(call)
    return False


def _never_returns(call: Node) -> bool:
    if function := callee_of(call):
        is_declared = function.returns and function.returns.as_string().endswith(
            ("NoReturn", "Never")
        )
        return bool(is_declared) or not (is_stub(function) or may_return(function))
    return (outside_name(call.func) or "").rpartition(".")[2] in _ENDINGS

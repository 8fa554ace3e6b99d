"""The texts that a prompt may have, through constants, branches and string operations."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterable
from itertools import islice, product
from typing import Any, NamedTuple

from astroid import nodes

from agentic_tck._lint.names import definitions, meaning, outside_name, remembered, value_of
from agentic_tck._lint.sources import Node
from agentic_tck._lint.typing_of import class_of_value, stores_of

GAP = "\0"
"""Stands in a text for what is not known."""
_MOST_TEXTS, _LONGEST = 16, 1_000_000
_TIDYING: dict[str | None, Callable[[str], str]] = {
    "textwrap.dedent": textwrap.dedent,
    "inspect.cleandoc": inspect.cleandoc,
}
_MORE_PROMPT = re.compile(r"(?i:prompt|template|instruction|preamble)|\b[A-Z_]{2,}\b")
_ESCAPES = {"{{": "{", "}}": "}"}
_SPECIFIER = re.compile(r"%(\(\w+\))?[-#0 +]*\d*(\.\d+)?[a-zA-Z%]")


class Text(NamedTuple):
    text: str
    pasted: tuple[Node, ...] = ()
    """Values that the program has put into it by itself."""


_UNKNOWN = [Text(GAP)]


def texts_of(node: Node) -> list[Text]:
    return (node is not None and _texts_of(node)) or _UNKNOWN


@remembered
def _texts_of(node: Node) -> list[Text] | None:
    match node:
        case nodes.Const():
            return [Text(node.value.replace(GAP, " "))] if isinstance(node.value, str) else None
        case nodes.JoinedStr():
            field = nodes.FormattedValue
            return _joined(_part(it.value if isinstance(it, field) else it) for it in node.values)
        case nodes.BinOp(op="+"):
            return _sum([node.left, node.right])
        case nodes.BinOp(op="%"):
            return _formatted(node.left, _items_of(node.right) or [node.right], _by_percent)
        case nodes.IfExp():
            return texts_of(node.body) + texts_of(node.orelse)
        case nodes.Call():
            return _called(node)
        case nodes.Subscript():
            return _looked_up(node.value, node.slice)
        case nodes.Attribute(attrname="value") if texts_of(node.expr) != _UNKNOWN:
            return texts_of(node.expr)  # of an enum's member
        case nodes.Name() | nodes.Attribute():
            return [text for it in _variables_for(node) for text in _of_variable(it) or _UNKNOWN]
    return None


def _variables_for(node: Node) -> list[Node]:
    if isinstance(node, nodes.Name):
        found = definitions(node)
        here = [it for it in found if it.scope() is node.scope()]
        if found and here == found and all(isinstance(it, nodes.AssignName) for it in found):
            return found
    elif owner := class_of_value(node.expr):
        stores, declared = stores_of(owner, node.attrname), owner.definition_of(node.attrname)
        is_overridden = any(node.attrname in it.node.locals for it in owner.heirs)
        is_field = declared is not None and isinstance(declared.parent, nodes.AnnAssign)
        is_settable = is_field and not node.attrname.isupper()  # as in a dataclass
        variables = stores or [declared] * (declared is not None)
        return variables if len(variables) == 1 and not (is_overridden or is_settable) else []
    found = meaning(node)
    return [found] if isinstance(found, nodes.AssignName) else []


@remembered
def _of_variable(variable: Node) -> list[Text] | None:
    statement = variable.parent
    if not (isinstance(statement, nodes.AugAssign) and statement.op == "+="):
        return texts_of(value_of(variable))
    loops = (it for it in statement.node_ancestors() if isinstance(it, nodes.For | nodes.While))
    if next(loops, None) or not isinstance(variable, nodes.AssignName):
        return _joined([_UNKNOWN, _part(statement.value)])
    earlier = [it for it in definitions(variable) if it.lineno < variable.lineno]
    before = [text for it in earlier for text in _of_variable(it) or _UNKNOWN]
    return _joined([before or _UNKNOWN, _part(statement.value)])


def _part(node: Node) -> list[Text]:
    """One that is not known counts as pasted, unless its name says that it is more prompt."""
    if _is_constant(node):
        return [Text("0")]
    is_prompt = _MORE_PROMPT.search(node.as_string()) or outside_name(node)
    unknown = Text(GAP, () if is_prompt else (node,))
    return [unknown if it == _UNKNOWN[0] else it for it in texts_of(node)]


def _is_constant(node: Node) -> bool:
    """A number, say, which holds no token."""
    variables = _variables_for(node) if isinstance(node, nodes.Name | nodes.Attribute) else []
    values = [value_of(it) for it in variables] or [node]
    return all(isinstance(it, nodes.Const) and not isinstance(it.value, str) for it in values)


def _sum(terms: list[Node]) -> list[Text] | None:
    while isinstance(terms[0], nodes.BinOp) and terms[0].op == "+":  # with no recursion
        terms[:1] = terms[0].left, terms[0].right
    if all(texts_of(it) == _UNKNOWN for it in terms):
        return None
    return _joined(map(_part, terms))


def _joined(parts: Iterable[list[Text]], separator: str = "") -> list[Text]:
    joined = []
    for chosen in islice(product(*parts), _MOST_TEXTS):
        if sum(len(it.text) for it in chosen) > _LONGEST:
            return _UNKNOWN
        pasted = tuple({node: None for it in chosen for node in it.pasted})
        joined.append(Text(separator.join(it.text for it in chosen), pasted))
    return joined


def _called(call: Node) -> list[Text] | None:
    if (tidy := _TIDYING.get(outside_name(call.func))) and call.args:
        return [it._replace(text=tidy(it.text)) for it in texts_of(call.args[0])]
    method, values = getattr(call.func, "attrname", None), [*call.args]
    if method in ("strip", "lstrip", "rstrip") and not values:
        return texts_of(call.func.expr)
    if method in ("format", "format_map"):
        values += (it.value for it in call.keywords)
        return _formatted(call.func.expr, values, _by_format)
    if method == "join" and values and (items := _items_of(values[0])):
        return _joined(map(_part, items), texts_of(call.func.expr)[0].text)
    if method == "get" and len(values) == 2 and (found := _looked_up(call.func.expr, None)):
        return found + texts_of(values[1])
    return None


def _formatted(template: Node, values: list[Node], fill: Callable[[str, str], str]) -> list[Text]:
    """Where a value holds a token, it is not worked out where that lands."""
    (parts, *_) = _joined(map(_part, values))
    value = GAP if GAP in parts.text or "{" in parts.text else "0"
    is_known = texts_of(template) != _UNKNOWN or _MORE_PROMPT.search(template.as_string())
    pasted = parts.pasted if is_known else ()
    return [Text(fill(it.text, value), it.pasted + pasted) for it in texts_of(template)]


def _by_percent(template: str, value: str) -> str:
    return _SPECIFIER.sub(lambda it: "%" if it[0] == "%%" else value, template)


def _by_format(template: str, value: str) -> str:
    return re.sub(r"\{\{|\}\}|\{[^{}]*\}", lambda it: _ESCAPES.get(it[0], value), template)


def _literal(node: Node) -> Any:
    variables = _variables_for(node) if isinstance(node, nodes.Name | nodes.Attribute) else []
    return value_of(variables[0]) if len(variables) == 1 else node


def _items_of(node: Node) -> list[Node]:
    """Of a tuple, or of a list that is written in place, since one with a name may have grown."""
    literal = node if isinstance(node, nodes.List) else _literal(node)
    is_fixed = isinstance(literal, nodes.Tuple) or literal is node
    items = getattr(literal, "elts", []) if is_fixed else []
    return [] if any(isinstance(it, nodes.Starred) for it in items) else list(items)


def _looked_up(table: Node, key: Node) -> list[Text] | None:
    if not isinstance(literal := _literal(table), nodes.Dict):
        return None
    spelt = key.as_string() if key is not None else None
    chosen = [value for it, value in literal.items if it.as_string() == spelt]
    return [text for it in chosen or (it for _, it in literal.items) for text in texts_of(it)]

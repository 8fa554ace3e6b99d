"""The top-level definitions of a module, as text without the kit's bookkeeping."""

import ast
import inspect
import re
import symtable
import sys
from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cache

Function = ast.FunctionDef | ast.AsyncFunctionDef

_BOOKKEEPING = re.compile(r"\s*(show\(|current_scene\(\)\.(last_call =|begin_case\())")
_WIDTH = 100
_SHORT_BLOCK = re.compile(
    r"^(?P<opening>( *)\w[^#\n]*:)\n\2    (?P<statement>\S.*)$(?!\n\2 )", re.MULTILINE
)
_FOR_LINTERS = re.compile(r"  # (type: ignore|noqa).*")


@dataclass(frozen=True)
class Imported:
    module: str
    name: str | None
    """None for `import module`."""


@dataclass(frozen=True, eq=False)
class Module:
    name: str
    lines: list[str]
    imports: dict[str, Imported]
    statements: dict[str, list[ast.stmt]]
    """By name, those that define it or add to it."""


@cache
def module_named(name: str) -> Module:
    source = inspect.getsource(sys.modules[name])
    module = Module(name, source.split("\n"), {}, defaultdict(list))
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import):
            for it in node.names:
                module.imports[it.asname or it.name.partition(".")[0]] = Imported(it.name, None)
        elif isinstance(node, ast.ImportFrom):
            for it in node.names:
                module.imports[it.asname or it.name] = Imported(node.module or "", it.name)
        else:
            for defined in dict.fromkeys(_names_set_by(node)):
                module.statements[defined].append(node)
    return module


def _names_set_by(node: ast.AST) -> Iterator[str]:
    """`a = ...`, `def a`, `a[key] = ...` and `a.register(...)` all have a part in `a`."""
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            yield name
        case ast.Name(id=name):
            yield name
        case ast.Assign(targets=parts) | ast.Tuple(elts=parts):
            for part in parts:
                yield from _names_set_by(part)
        case ast.For(body=statements) | ast.If(body=statements) | ast.With(body=statements):
            for statement in statements:
                yield from _names_set_by(statement)
        case (
            ast.AnnAssign(target=inner)
            | ast.AugAssign(target=inner)
            | ast.Starred(value=inner)
            | ast.Attribute(value=inner)
            | ast.Subscript(value=inner)
            | ast.Expr(value=ast.Call(func=ast.Attribute(value=inner)))
        ):
            yield from _names_set_by(inner)


def is_check_mark(decorator: ast.expr) -> bool:
    return isinstance(decorator, ast.Call) and ast.unparse(decorator.func) == "check"


def _span(node: ast.stmt | ast.expr) -> range:
    first = min(it.lineno for it in (node, *getattr(node, "decorator_list", ())))
    return range(first, (node.end_lineno or first) + 1)


@cache
def text_of(
    module: Module, statement: ast.stmt, without: tuple[ast.stmt, ...], *, is_untyped: bool
) -> str:
    """With no blank line, at which Python's prompt would end the definition.

    Unless `is_untyped`, it keeps the annotations that an engine might read.
    """
    lines = {number: module.lines[number - 1] for number in _span(statement)}
    nodes = list(ast.walk(statement))
    texts = (it for it in nodes if isinstance(it, ast.Constant | ast.JoinedStr))
    quoted = {number for it in texts for number in _span(it)[:-1]}

    def replace(numbers: range, text: str = "") -> None:
        quoted.difference_update(numbers)
        lines.update(dict.fromkeys(numbers, "") | {numbers[0]: text})

    for node in nodes:
        if isinstance(node, Function):
            for mark in filter(is_check_mark, node.decorator_list):
                replace(_span(mark))
            if (is_untyped or node is statement) and node.body[0].lineno > node.lineno:
                below = range(node.lineno, _span(node.body[0])[0])
                header = [it for it in below if not lines[it].lstrip().startswith("#")]
                replace(range(node.lineno, header[-1] + 1), _untyped_header(node))
        elif isinstance(node, ast.AnnAssign) and node.value and is_untyped:
            assignment = f"{ast.unparse(node.target)} = {ast.unparse(node.value)}"
            replace(_span(node), " " * node.col_offset + assignment)
    for block in _blocks_of(nodes):
        idle = [it for it in block if it in without or _BOOKKEEPING.match(lines[it.lineno])]
        for it in idle:
            replace(_span(it), " " * it.col_offset + "pass" if idle == block else "")
    return "\n".join(
        line if number in quoted else _FOR_LINTERS.sub("", line)
        for number, line in lines.items()
        if line or number in quoted
    )


def _blocks_of(nodes: list[ast.AST]) -> Iterator[list[ast.stmt]]:
    parts = (getattr(node, it, None) for node in nodes for it in ("body", "orelse", "finalbody"))
    return (it for it in parts if isinstance(it, list))


def compacted(text: str) -> str:
    """Each block of one short statement moves up to the line that opens it."""

    def joined(block: re.Match[str]) -> str:
        line = f"{block['opening']} {block['statement']}"
        return line if len(line) <= _WIDTH else block[0]

    return _SHORT_BLOCK.sub(joined, text)


def _untyped_header(function: Function) -> str:
    arguments = deepcopy(function.args)
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    keyword = "async def" if isinstance(function, ast.AsyncFunctionDef) else "def"
    return f"{' ' * function.col_offset}{keyword} {function.name}({ast.unparse(arguments)}):"


@cache
def globals_in(text: str) -> tuple[str, ...]:
    """The global names that it may read, those in quoted annotations among them."""
    names = list(_globals_of(symtable.symtable(text, "", "exec")))
    for node in ast.walk(ast.parse(text)):
        hint = getattr(node, "annotation", None) or getattr(node, "returns", None)
        for part in ast.walk(hint) if hint else ():
            if isinstance(part, ast.Constant) and isinstance(part.value, str):
                names += re.findall(r"\w+", part.value)
    return tuple(dict.fromkeys(names))


def _globals_of(table: symtable.SymbolTable) -> Iterator[str]:
    for it in table.get_symbols():
        # A class body reads a global until it has set the name itself.
        if it.is_referenced() and (it.is_global() or isinstance(table, symtable.Class)):
            yield it.get_name()
    for child in table.get_children():
        yield from _globals_of(child)

"""Makes the mutants, with cosmic-ray's operators and one that drops a statement."""

import ast
import copy
import re
import warnings
from dataclasses import dataclass

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.operators.provider import OperatorProvider

RULE_KEEPING_PACKAGES = ("_api", "_llm", "_planning", "_running")

_PROVIDER = OperatorProvider()
# Swaps that nearly always end in a TypeError, and those that must be told a variable's name.
_LEFT_OUT = re.compile(
    r"Operator_Is(Not)?_[LG]tE?$|BinaryOperator_\w+_(Pow|Mod|FloorDiv|[LR]Shift|BitXor)$|^Variable"
)
_OPERATORS = [_PROVIDER[name]() for name in _PROVIDER if not _LEFT_OUT.search(name)]
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True)
class Mutant:
    module: str
    function: str
    line: int
    original: str
    mutated: str
    """The first line that differs. A dropped one stands in a comment."""
    source: str
    statement: range | None
    """The lines of which a check must run one. `None` for code that runs on import."""

    @property
    def where(self):
        return f"{self.module}:{self.function}"


def mutants_of(module, source):
    tree, lines = ast.parse(source), source.splitlines()
    variants = dict.fromkeys([*_replacements(source, tree), *_omissions(lines, tree)])
    for mutated in filter(_is_python, variants):
        line, before, after = next(
            (number, before.strip(), after.strip())
            for number, (before, after) in enumerate(
                zip(lines, mutated.splitlines(), strict=False), 1
            )
            if before != after
        )
        if before.startswith("@") and mutated.count("@") < source.count("@"):
            after = f"# {before}"
        function, statement = _place_of(line, tree)
        yield Mutant(module, function, line, before, after, mutated, statement)


def _is_python(source):
    """cosmic-ray also takes the `/` and `*` of a signature for operators."""
    try:
        with warnings.catch_warnings(action="error"):  # such as `is` with a literal
            compile(source, "<mutant>", "exec")
    except SyntaxError:
        return False
    return True


def _replacements(source, tree):
    for_type_checkers = list(_typing_spans(tree))
    offset = 0
    for node in ast_nodes(get_ast(source)):
        for operator in _OPERATORS:
            for index, (start, _) in enumerate(operator.mutation_positions(node)):
                if not any(first <= start < last for first, last in for_type_checkers):
                    # A copy of this node alone, so that the module is parsed only once.
                    twin = copy.deepcopy(node, {id(node.parent): node.parent})
                    changed = operator.mutate(twin, index)
                    text = changed.get_code() if changed else node.get_first_leaf().prefix + "\n"
                    yield source[:offset] + text + source[offset + len(node.get_code()) :]
        if not hasattr(node, "children"):
            offset += len(node.get_code())


def _typing_spans(tree):
    for node in ast.walk(tree):
        parts = [getattr(node, "annotation", None), getattr(node, "returns", None)]
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            parts.append(node)
        if isinstance(node, _FUNCTIONS) and "overload" in map(ast.unparse, node.decorator_list):
            yield (node.decorator_list[0].lineno, 0), (node.end_lineno + 1, 0)
        for part in filter(None, parts):
            yield (part.lineno, part.col_offset), (part.end_lineno, part.end_col_offset)


def _omissions(lines, tree):
    """cosmic-ray never drops a call, a `raise` or a store, which is how a duty gets forgotten."""
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Constant()):
                pass
            case (
                ast.Expr()
                | ast.Raise()
                | ast.Delete()
                | ast.AugAssign()
                | ast.Assign([ast.Attribute() | ast.Subscript()])
            ):
                first = lines[node.lineno - 1]
                dropped = f"{first[: node.col_offset]}pass  # {first[node.col_offset :]}"
                yield "\n".join([*lines[: node.lineno - 1], dropped, *lines[node.end_lineno :], ""])


def _place_of(line, tree):
    names, statement, in_function = [], None, False
    for node in ast.walk(tree):  # from the outside in
        if isinstance(node, ast.stmt):
            first = min(it.lineno for it in (node, *getattr(node, "decorator_list", ())))
            if first <= line <= node.end_lineno:
                if in_function:
                    statement = range(first, node.end_lineno + 1)
                if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
                    names.append(node.name)
                in_function |= isinstance(node, _FUNCTIONS)
    return ".".join(names) or "<module>", statement

"""The values of a check's axes, as source."""

import ast
import sys
from collections.abc import Iterator

from agentic_tck._checking.registry import Check
from agentic_tck._checking.standalone.reading import (
    Function,
    Module,
    globals_in,
    is_check_mark,
)

Needs = list[tuple[str, str]]
"""The modules and names of the globals that some source uses."""


class OutOfReach(Exception):
    """Why a check has no program."""


def literal(value: object) -> str | None:
    """None unless it is made of constants alone."""
    needs: Needs = []
    try:
        source = _source_of(value, {}, needs)
    except OutOfReach:
        return None
    return None if needs else source


def arguments_of(check: Check, home: Module) -> Iterator[tuple[str, str, Needs]]:
    for axis, value in check.case.items():
        needs: Needs = []
        try:
            source = _source_of(value, vars(sys.modules[home.name]), needs)
        except OutOfReach:
            source = _as_written(check, home, axis)
            needs = [(home.name, it) for it in globals_in(source)]
        yield axis, source, needs


def _source_of(value: object, names: dict[str, object], needs: Needs) -> str:
    def each(items: object) -> str:
        return ", ".join(_source_of(it, names, needs) for it in items)  # type: ignore[attr-defined]

    cls = type(value)
    if isinstance(value, str) and "\n" in value.strip():
        block = f'"""{value}"""'
        if (
            "\\" not in value
            and '"""' not in f'{value}""'
            and value.replace("\n", "").isprintable()
        ):
            return block
    if value is None or cls in (str, bytes, bool, int):
        return repr(value)
    if cls is list:
        return f"[{each(value)}]"
    if isinstance(value, tuple) and cls is tuple:
        return f"({each(value)}{',' * (len(value) == 1)})"
    if isinstance(value, dict) and cls is dict:
        return f"{{{', '.join(f'{each([key])}: {each([it])}' for key, it in value.items())}}}"
    if isinstance(value, tuple) and cls.__module__.startswith("agentic_tck.suites."):
        needs.append((cls.__module__, cls.__name__))
        return f"{cls.__name__}({each(value)})"
    for name, it in names.items():
        if it is value:
            needs.append((str(names["__name__"]), name))
            return name
    raise OutOfReach("a value of an axis has no source")


def _as_written(check: Check, home: Module, axis: str) -> str:
    """The expression in the `@check`, found by its label."""
    labels = check.id.partition("[")[2].removesuffix("]").split(",")
    label = labels[list(check.case).index(axis)]
    function = home.statements[check.body.__name__][0]
    for mark in function.decorator_list if isinstance(function, Function) else ():
        if is_check_mark(mark) and isinstance(mark, ast.Call) and _is_of(mark, check.rule):
            for values in (it.value for it in mark.keywords if it.arg == axis):
                if label not in eval(ast.unparse(values), vars(sys.modules[home.name])):
                    continue
                if isinstance(values, ast.Dict):
                    for key, value in zip(values.keys, values.values, strict=True):
                        if isinstance(key, ast.Constant) and key.value == label:
                            return ast.unparse(value)
                return ast.unparse(ast.Subscript(values, ast.Constant(label), ast.Load()))
    raise OutOfReach("a value of an axis has no source")


def _is_of(mark: ast.Call, rule: str) -> bool:
    return ast.unparse(mark.args[0]) == repr(rule)

"""Calls into the implementation that also note what a failure should show."""

import __future__

import itertools
import linecache
import sys
import textwrap
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any

from agentic_tck import _impl as impl
from agentic_tck._checking import samples
from agentic_tck._checking.expectations import describe, shortened
from agentic_tck._checking.frames import PROGRAM_PREFIX
from agentic_tck._checking.scene import current_scene, show

_program_numbers = itertools.count()


def deployed(*components: object, model: object = None) -> AbstractContextManager[Any]:
    """A runtime, closed afterwards. It calls `close()`, since a bare facade has no `with`."""
    subjects = current_scene().subjects
    subjects += [cls for cls in components if isinstance(cls, type) and cls not in subjects]
    return closing(impl.deploy(*components, model=model))


def fire(*components: object, event: object = None, model: object = None) -> None:
    """Deploy, fire one event (a `Ping` unless given) and close."""
    fired = samples.Ping() if event is None else event
    wording = shortened(describe(fired))
    current_scene().last_call = lambda: f"runtime.fire({wording})"
    with deployed(*components, model=model) as runtime:
        runtime.fire(fired)


@contextmanager
def program(source: str, /, **names: object) -> Iterator[ModuleType]:
    """Run `source` as a real module, for agents that vary in more than their values.

    It sees `impl`, the sample classes and `names`. A failure shows it in place of earlier ones.
    """
    source = textwrap.dedent(source).strip("\n") + "\n"
    show(source)
    classes = {name: cls for name, cls in vars(samples).items() if isinstance(cls, type)}
    with blank_module(**{**classes, "impl": impl, **names}) as module:
        run_in(module, source)
        yield module


@contextmanager
def blank_module(**names: object) -> Iterator[ModuleType]:
    module = ModuleType(f"{PROGRAM_PREFIX}{next(_program_numbers)}")
    vars(module).update(names, __file__=f"{module.__name__}.py")
    # An implementation may look up a class's module, or read a method's source.
    sys.modules[module.__name__] = module
    try:
        yield module
    finally:
        del sys.modules[module.__name__]
        linecache.cache.pop(f"{module.__name__}.py", None)


def run_in(module: ModuleType, source: str, head: str = "") -> None:
    """`head` is whole statements with which many sources begin, and which are compiled once."""
    path = f"{module.__name__}.py"
    linecache.cache[path] = (len(source), None, source.splitlines(keepends=True), path)
    first = _filed_under(path, _compiled(head))
    flags = first.co_flags & __future__.annotations.compiler_flag
    below = "\n" * head.count("\n") + source.removeprefix(head)
    for code in (first, compile(below, path, "exec", flags, dont_inherit=True)):
        exec(code, vars(module))


@lru_cache(1024)
def _compiled(source: str) -> CodeType:
    return compile(source, "", "exec", dont_inherit=True)


def _filed_under(path: str, code: CodeType) -> CodeType:
    inner = [_filed_under(path, it) if isinstance(it, CodeType) else it for it in code.co_consts]
    return code.replace(co_filename=path, co_consts=tuple(inner))

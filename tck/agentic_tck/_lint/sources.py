"""Finds and parses the given files, and tells which of them an import means."""

import ast
import os
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from astroid import MANAGER
from astroid.builder import AstroidBuilder
from astroid.rebuilder import TreeRebuilder

Node = Any
"""One of astroid's."""
Parts = tuple[str, ...]

MAX_FILE_BYTES = 5_000_000
_NOT_SOURCE = ("__pycache__", "node_modules", "site-packages")


@dataclass(eq=False)
class Source:
    path: Path
    """As it was given."""
    folder: Parts
    lines: list[str]
    program: "Program"
    module: Node = None
    calls: list[Node] = field(default_factory=list)
    classes: list[Node] = field(default_factory=list)


@dataclass(frozen=True)
class Unreadable:
    path: Path
    line: int
    column: int
    reason: str


class Program:
    def __init__(self, paths: Iterable[Path]) -> None:
        AstroidBuilder(MANAGER)  # which makes the built-ins known
        self.sources: list[Source] = []
        self.unreadable: list[Unreadable] = []
        self._by_place: dict[Parts, Source] = {}
        self._by_name: dict[str, dict[Parts, Source]] = defaultdict(dict)
        """For an absolute import, the file that it means from each folder."""
        self._names: dict[str, set[str]] = defaultdict(set)
        for path in _files_in(paths):
            try:
                self._add(path)
            except SyntaxError as error:
                where = error.lineno or 1, error.offset or 1
                self.unreadable.append(Unreadable(path, *where, error.msg))
            except (OSError, ValueError, RecursionError, MemoryError) as error:
                self.unreadable.append(Unreadable(path, 1, 1, str(error) or type(error).__name__))

    def _add(self, path: Path) -> None:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"it is past the limit of {MAX_FILE_BYTES:,} bytes")
        text, place = decode_source(path.read_bytes()), path.resolve().with_suffix("")
        source = Source(path, place.parent.parts, text.split("\n"), self)
        place = place.parent if place.name == "__init__" else place  # as an import spells it
        with warnings.catch_warnings(action="ignore"):
            source.module = _Builder(source).visit_module(ast.parse(text), "given", "", False)
        source.module.source = source
        self.sources.append(source)
        self._by_place[place.parts] = source
        for depth, root in enumerate(reversed(place.parents), 1):
            if not (root / "__init__.py").exists():
                self._by_name[".".join(place.parts[depth:])][root.parts] = source

    def names_from(self, package: str) -> set[str]:
        """All that the program takes from a package, by import or as an attribute."""
        return self._names[package]

    def imported(self, name: str, importer: Source) -> Source | None:
        """`name` has a leading dot for each level of a relative import."""
        folder = importer.folder
        if level := len(name) - len(name.lstrip(".")):
            names = filter(None, name.split("."))
            return self._by_place.get((*folder[: max(0, len(folder) + 1 - level)], *names))
        if not (roots := self._by_name.get(name)):
            return None
        nearest_first = (roots.get(folder[:depth]) for depth in range(len(folder), 0, -1))
        if near := next((it for it in nearest_first if it and it is not importer), None):
            return near
        only, *others = roots.values()
        return None if others or only is importer or name in sys.stdlib_module_names else only


def source_of(node: Node) -> Source:
    source: Source = node.root().source
    return source


def expression_in(text: str, place: Node) -> Node:
    """A string annotation, as if it stood in that place. `None` if it is no expression."""
    try:
        tree = ast.increment_lineno(ast.parse(f"({text})", mode="eval"), place.lineno - 1)
    except (SyntaxError, ValueError):
        return None
    return TreeRebuilder(MANAGER).visit(tree.body, place.parent)


class _Builder(TreeRebuilder):  # type: ignore[misc]
    """astroid's own builder would go on to load the modules that a file imports."""

    def __init__(self, source: Source) -> None:
        super().__init__(MANAGER)
        self._source = source
        self._packages: dict[str, str] = {}

    def visit_importfrom(self, node: ast.ImportFrom, parent: Node) -> Node:
        made = super().visit_importfrom(node, parent)
        for name, alias in made.names:
            parent.set_local(alias or name, made)
        package = "" if made.level else made.modname.partition(".")[0]
        self._source.program.names_from(package).update(name for name, _ in made.names)
        self._packages.update({alias or name: package for name, alias in made.names})
        return made

    def visit_import(self, node: ast.Import, parent: Node) -> Node:
        for alias in node.names:
            package = alias.name.partition(".")[0]
            self._packages[alias.asname or package] = package
        return super().visit_import(node, parent)

    def visit_attribute(self, node: ast.Attribute, parent: Node) -> Node:
        root = node.value
        while isinstance(root, ast.Attribute):
            root = root.value
        if isinstance(root, ast.Name) and root.id in self._packages:
            self._source.program.names_from(self._packages[root.id]).add(node.attr)
        return super().visit_attribute(node, parent)

    def visit_call(self, node: ast.Call, parent: Node) -> Node:
        self._source.calls.append(made := super().visit_call(node, parent))
        return made

    def visit_classdef(self, node: ast.ClassDef, parent: Node, *more: Any, **named: Any) -> Node:
        self._source.classes.append(made := super().visit_classdef(node, parent, *more, **named))
        return made


def _files_in(paths: Iterable[Path]) -> list[Path]:
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise ValueError(f"{path}: there is no such file or folder")
        for file in _below(path) if path.is_dir() else [path]:
            files.setdefault(file.resolve(), file)
    if not files:
        raise ValueError("there is no Python file in the given folders")
    return list(files.values())


def _below(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(it for it in folders if _may_hold_source(Path(parent, it)))
        yield from (Path(parent, it) for it in sorted(names) if it.lower().endswith(".py"))


def _may_hold_source(folder: Path) -> bool:
    is_environment = (folder / "pyvenv.cfg").exists()
    return not (is_environment or folder.name.startswith(".") or folder.name in _NOT_SOURCE)

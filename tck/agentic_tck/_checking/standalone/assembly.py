"""Follows the names that a check uses to their definitions, and puts those in one program."""

import ast
import inspect
import re
import sys
from collections import defaultdict
from collections.abc import Iterator

from agentic_tck._checking import samples
from agentic_tck._checking.registry import Check
from agentic_tck._checking.scene import current_scene
from agentic_tck._checking.standalone import stand_ins
from agentic_tck._checking.standalone.reading import (
    Function,
    Imported,
    Module,
    compacted,
    globals_in,
    module_named,
    text_of,
)
from agentic_tck._checking.standalone.values import OutOfReach, arguments_of, literal

_KIT = "agentic_tck."
_SUITES, _CHECKING = f"{_KIT}suites.", f"{_KIT}_checking."
_COPIED = (
    stand_ins.__name__,
    *(f"{_CHECKING}{it}" for it in ("samples", "models", "echoing", "oddities")),
)
"""The modules whose text a program may hold, beside the suites."""
_LIBRARIES = {*sys.stdlib_module_names, "pydantic", "annotated_types"} - {"__future__"}
_CALLED_BY_THE_ENGINE = re.compile(r"__\w+__|a?complete")
_SAMPLES = [
    name for name, it in vars(samples).items() if getattr(it, "__module__", "") == samples.__name__
]


def program_of(check: Check, target: str) -> str | None:
    """It fails where the check does, under the suites that now apply. None if there is none."""
    try:
        return written_out(check, target)
    except (OutOfReach, OSError):  # the kit may be installed without its source
        return None


def written_out(check: Check, target: str) -> str:
    """Raises `OutOfReach` with the reason."""
    if check.cases or check.is_wide or not check.body.__module__.startswith(_SUITES):
        raise OutOfReach("it is not a hand-written check of a suite")
    draft = _Draft(check, "")
    while not _words_in(text := draft.text(target)) <= _words_in(draft.earlier):
        draft = _Draft(check, text)
    return text


def _words_in(text: str) -> set[str]:
    return set(re.findall(r"\.?\w+", text))


class _Draft:
    """It has those optional methods and sample classes that the `earlier` draft names."""

    def __init__(self, check: Check, earlier: str) -> None:
        self.earlier, self._words = earlier, _words_in(earlier)
        self._meanings: dict[str, object] = {}
        self._imports: dict[str, Imported] = {}
        self._seen: set[ast.stmt] = set()
        self._helpers: list[str] = []
        self._own: list[str] = []
        home, name = module_named(check.body.__module__), check.body.__name__
        arguments = []
        for axis, source, needs in arguments_of(check, home):
            arguments.append(f"{axis}={source}")
            for module, needed in needs:
                self._follow(module_named(module), needed)
        self._follow(home, name)
        self._call = f"{name}({', '.join(arguments)})"
        if inspect.iscoroutinefunction(check.body):
            self._call = f"asyncio.run({self._call})"
            self._import("asyncio", Imported("asyncio", None))
        self._import("faulthandler", Imported("faulthandler", None))

    def text(self, target: str) -> str:
        limit = current_scene().settings.timeout
        lines = [
            *self._import_lines(),
            _binding_of(target),
            "",
            *_spaced("# In place of the kit's helpers", self._helpers),
            *_spaced("# The check", self._own),
            f"faulthandler.dump_traceback_later({limit:g}, exit=True)  # a hang fails too",
            self._call,
            "faulthandler.cancel_dump_traceback_later()",
        ]
        return "\n".join(lines)

    def _follow(self, module: Module, name: str) -> None:
        """Define what `name` means in `module`."""
        if name == "impl":
            return
        if name in module.statements:
            self._claim(name, module)
            for statement in module.statements[name]:
                self._copy(module, name, statement)
        elif name in module.imports:
            self._follow_import(module, name, module.imports[name])
        else:
            self._claim(name, "built in")

    def _follow_import(self, module: Module, name: str, origin: Imported) -> None:
        if not f"{origin.module}.".startswith(_KIT):
            return self._import(name, origin)
        substitutes = module_named(stand_ins.__name__)
        if not origin.module.startswith(_SUITES) and origin.name in substitutes.statements:
            home = substitutes
        elif origin.module.startswith((_SUITES, f"{_CHECKING}toolkit", *_COPIED)):
            home = module_named(origin.module)
        else:
            value = literal(vars(sys.modules[module.name])[name])
            if value is None:
                raise OutOfReach(f"it uses {origin.module}.{origin.name}")
            if self._claim(name, origin):
                self._helpers.append(f"{name} = {value}")
            return None
        if origin.name != name:
            raise OutOfReach(f"it imports {origin.name} under another name")
        return self._follow(home, name)

    def _claim(self, name: str, meaning: object) -> bool:
        """Whether it is new."""
        is_new = name not in self._meanings
        if self._meanings.setdefault(name, meaning) != meaning:
            raise OutOfReach(f"{name} has two meanings in it")
        return is_new

    def _import(self, name: str, origin: Imported) -> None:
        if origin.module.partition(".")[0] not in _LIBRARIES:
            raise OutOfReach(f"it uses {origin.module}")
        self._claim(name, origin)
        self._imports[name] = origin

    def _copy(self, module: Module, name: str, statement: ast.stmt) -> None:
        if statement in self._seen:
            return
        self._seen.add(statement)
        if "annotations" in module.imports:
            raise OutOfReach("its module postpones annotations")
        is_own = module.name.startswith(_SUITES)
        if is_own:
            text = _with_settings(module, text_of(module, statement, (), is_untyped=False))
        elif name == "PATIENCE":
            text = (
                f"PATIENCE = {current_scene().patience:.3g}  # the seconds that one wait may take"
            )
        elif name == "SAMPLES":
            named = (f"{it}={it}" for it in _SAMPLES if it in self._words)
            module, text = module_named(samples.__name__), f"SAMPLES = dict({', '.join(named)})"
        else:
            unused = tuple(self._unused_in(statement))
            is_untyped = module.name != samples.__name__  # an engine reads their constructors
            text = compacted(text_of(module, statement, unused, is_untyped=is_untyped))
        for used in globals_in(text):
            self._follow(module_named(stand_ins.__name__) if used == "PATIENCE" else module, used)
        (self._own if is_own else self._helpers).append(text)

    def _unused_in(self, definition: ast.stmt) -> Iterator[ast.stmt]:
        """Its docstrings, and the methods that nothing calls."""
        if isinstance(definition, ast.ClassDef | Function):
            if ast.get_docstring(definition):
                yield definition.body[0]
            for it in definition.body if isinstance(definition, ast.ClassDef) else ():
                if isinstance(it, Function):
                    is_used = f".{it.name}" in self._words or _CALLED_BY_THE_ENGINE.fullmatch(
                        it.name
                    )
                    yield from self._unused_in(it) if is_used else [it]

    def _import_lines(self) -> Iterator[str]:
        members: dict[str, list[str]] = defaultdict(list)
        for name, it in sorted(self._imports.items()):
            whole = it.name or it.module
            spelled = whole if whole.partition(".")[0] == name else f"{whole} as {name}"
            members[f"from {it.module} " if it.name else ""].append(spelled)
        return (f"{start}import {', '.join(names)}" for start, names in sorted(members.items()))


def _spaced(heading: str, definitions: list[str]) -> Iterator[str]:
    if definitions:
        yield heading
    for it in definitions:
        yield it
        # Python's prompt needs a blank line to end a compound statement.
        if it is definitions[-1] or re.match(r"@|(class|def|async|for|if|with) ", it):
            yield ""


def _with_settings(module: Module, text: str) -> str:
    """Their values, in place of what a check asks of the run and of the kit's sizes."""
    suites = current_scene().settings.suites
    text = text.replace("current_scene().patience", "PATIENCE")
    text = text.replace("current_scene().implementation", "impl")
    text = re.sub(
        r'"(\w+)" in current_scene\(\)\.settings\.suites', lambda it: str(it[1] in suites), text
    )
    text = text.replace("current_scene().settings.suites", repr(suites))
    sizes = vars(sys.modules[module.name]).get("sizes")
    return re.sub(r"\bsizes\.([A-Z_]+)", lambda it: repr(getattr(sizes, it[1])), text)


def _binding_of(target: str) -> str:
    module, _, attribute = target.partition(":")
    if not attribute:
        return f"import {module} as impl"
    if "." in attribute:
        return f"import {module} as impl; impl = impl.{attribute}"
    return f"from {module} import {attribute} as impl"

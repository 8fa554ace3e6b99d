"""An empty class stands in for each one of the program, so that Python itself works out the MRO."""

import asyncio
import builtins
import sys
from functools import cache
from typing import Any, cast

from astroid import nodes

from agentic_tck._lint.names import ERRORS, Binding, Outside, meaning, remembered
from agentic_tck._lint.sources import Node

_PLAIN_BASES = ("BaseModel", "BaseSettings", "RootModel", "SQLModel")
_NO_BASES = ("object", "Generic", "ABC", "Protocol")
_STRUCTURAL_PACKAGES = ("collections", "typing", "typing_extensions", "numbers")
_SAME = {"IOError": "OSError", "List": "list", "Dict": "dict", "Set": "set", "Tuple": "tuple"}
_mirrors: dict[type, "Class"] = {}


class Class(type):
    node: Node
    """`None` outside the given files."""
    is_opaque: bool
    """Whether it may have bases and members that the source does not show."""
    is_foreign: bool
    is_structural: bool
    """Whether a class may match it without inheriting from it."""

    def __str__(cls) -> str:
        return cls.__name__

    @property
    def lineage(cls) -> "list[Class]":
        return [it for it in cls.__mro__ if isinstance(it, Class)]

    @property
    def heirs(cls) -> "list[Class]":
        heirs: list[Class] = cast(Any, type).__subclasses__(cls)
        return [*heirs, *(it for heir in heirs for it in heir.heirs)]

    @property
    def may_be_ours(cls) -> bool:
        """Opaque, yet of the program: one of its bases is computed, or its file is not given."""
        return cls.is_opaque and not cls.is_foreign

    @property
    def is_known(cls) -> bool:
        return not any(it.is_opaque for it in cls.lineage)

    def definition_of(cls, name: str) -> Node:
        owners = (it.node for it in cls.lineage if it.node and name in it.node.locals)
        return next((it.locals[name][-1] for it in owners), None)


def _made(name: str, bases: list[Class], node: Node = None, **flags: bool) -> Class:
    fields = {"node": node, "is_opaque": False, "is_foreign": False, "is_structural": False} | flags
    try:
        return Class(name, tuple(bases), fields)
    except TypeError:  # these bases have no order
        return Class(name, (), fields | {"is_opaque": True})


def mirrored(real: type) -> Class:
    if real not in _mirrors:
        bases = [mirrored(it) for it in real.__bases__ if it is not object]
        _mirrors[real] = _made(real.__name__, bases)
    return _mirrors[real]


@cache
def of_binding(name: str) -> Class:
    return _made(name, [mirrored(Exception)] if name in ERRORS else [])


NONE, BOOL, EXCEPTION = mirrored(type(None)), mirrored(bool), mirrored(Exception)
FACADE, RESULT, EVENTS = map(of_binding, ("LargeLanguageModel", "Result", "Events"))


def class_meant(found: Any) -> Class | None:
    if isinstance(found, Binding):
        return of_binding(found.name) if found.name[0].isupper() else None
    if isinstance(found, Outside):
        return _outside(found)
    return class_of(found) if isinstance(found, nodes.ClassDef) else None


def _outside(found: Outside) -> Class | None:
    name, is_standard = _SAME.get(found.name, found.name), found.package in sys.stdlib_module_names
    if found.package == "asyncio" and name in ("CancelledError", "TimeoutError"):
        return mirrored(getattr(asyncio, name))
    if found.package in ("builtins", "typing") and hasattr(builtins, name):
        real = getattr(builtins, name)
        return mirrored(real) if isinstance(real, type) and real is not object else None
    if name in ("Any", "Self", "TypedDict"):
        return None
    is_plain = name in _PLAIN_BASES or (is_standard and not name.endswith(("Error", "Exception")))
    return _named(name, not is_plain, bool(found.package), found.package in _STRUCTURAL_PACKAGES)


@cache
def _named(name: str, is_opaque: bool, is_foreign: bool, is_structural: bool) -> Class:
    """By the name alone, since a class may be imported along several paths."""
    return _made(name, [], is_opaque=is_opaque, is_foreign=is_foreign, is_structural=is_structural)


@remembered
def class_of(node: Node) -> Class:
    meant = [meaning(it.value if isinstance(it, nodes.Subscript) else it) for it in node.bases]
    marks = {it.name for it in meant if isinstance(it, Outside)}
    bases = [
        class_meant(it) for it in meant if not (isinstance(it, Outside) and it.name in _NO_BASES)
    ]
    known = [it for it in bases if it is not None]
    is_structural = bool(marks & {"Protocol", "TypedDict"})
    return _made(
        node.name, known, node, is_opaque=len(known) < len(bases), is_structural=is_structural
    )


def is_subclass(cls: Class, base: Class) -> bool | None:
    if base in cls.lineage:
        return True
    if base.is_structural:  # which a class of the program matches only if it has these members
        methods = (it.name for it in base.node.mymethods()) if base.node else ()
        lacks_one = cls.is_known and any(cls.definition_of(it) is None for it in methods)
        return False if lacks_one else None
    # Another library's class derives from none of the program's.
    is_seen = cls.is_known or (base.node and not any(it.may_be_ours for it in cls.lineage))
    return False if is_seen and not cls.is_structural else None


def may_be(declared: Class, wanted: Class) -> bool | None:
    """Whether a value that is declared so is a `wanted`. It may also be of a subclass."""
    if is_subclass(declared, wanted):
        return True
    is_apart = is_subclass(declared, wanted) is False and is_subclass(wanted, declared) is False
    return False if is_apart else None

"""The `check` decorator, and the list of all checks."""

import importlib
import inspect
import itertools
import pkgutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from agentic_tck import suites
from agentic_tck._catalogue import RULES, SUITE_OF

Body = TypeVar("Body", bound=Callable[..., object])


@dataclass(frozen=True)
class Check:
    id: str
    rule: str
    body: Callable[..., object]
    case: Mapping[str, object]
    needs: str | None
    cases: Callable[[], Sequence[Any]] | None = None
    """Makes its cases, unless it is hand-written."""
    is_wide: bool = False
    """It varies or generates cases, and so may charge a failure to another rule than its own."""
    is_advice: bool = False
    """None of its cases decides the profile."""


_FOLDERS = {"async": "asynchronous"}  # a keyword can't name a package
_registered: dict[str, Check] = {}
_module_of: dict[str, str] = {}
"""By check id, the module of a suite whose import registered it."""


def check(
    rule: str,
    /,
    *,
    needs: str | None = None,
    only: Callable[..., bool] | None = None,
    **axes: Mapping[str, object] | Iterable[object],
) -> Callable[[Body], Body]:
    """Register one check of `rule` for each combination of `axes` that `only` accepts.

    An axis is a mapping from labels to values, or values whose `str` is their label. A clause
    that leans on another suite names it in `needs`, and is left out where that one doesn't apply.
    """

    def register(body: Body) -> Body:
        for check_id, values in combinations(rule, body.__name__, axes, only):
            add(Check(check_id, rule, body, values, needs))
        return body

    return register


def add(new: Check) -> None:
    if new.id in _registered:
        raise ValueError(f"two checks are named {new.id}")
    module = _suite_module_being_imported()
    if new.cases and module and not module.startswith(f"{_package_of(SUITE_OF[new.rule])}."):
        raise ValueError(f"{new.id} belongs in the folder of its rule's suite, not in {module}")
    _registered[new.id], _module_of[new.id] = new, module


def _suite_module_being_imported() -> str:
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        name = str(frame.f_globals.get("__name__"))
        if frame.f_code.co_name == "<module>" and name.startswith(f"{suites.__name__}."):
            return name
    return ""


def combinations(
    rule: str, name: str, axes: Mapping[str, Any], only: Callable[..., object] | None
) -> Iterator[tuple[str, dict[str, Any]]]:
    """The id and the values of each check that the axes give."""
    for combination in itertools.product(*map(_labelled, axes.values())):
        values = {axis: value for axis, (_, value) in zip(axes, combination, strict=True)}
        if only is None or only(**values):
            labels = ",".join(label for label, _ in combination)
            yield f"{RULES[rule].id}/{name}" + (f"[{labels}]" if axes else ""), values


def _labelled(axis: Mapping[str, Any] | Iterable[Any]) -> list[tuple[str, Any]]:
    if isinstance(axis, Mapping):
        return list(axis.items())
    return [(str(value), value) for value in axis]


def checks_named(ids: Collection[str], suite_names: Collection[str]) -> list[Check]:
    """Those of the suites that the ids begin with, which is quick. None, unless all are there."""
    own = {SUITE_OF.get(it.partition("/")[0]) for it in ids}
    found = checks_of(suite_names, [name for name in suite_names if name in own])
    return found if {it.id for it in found}.issuperset(ids) else []


def checks_of(suite_names: Collection[str], folders_of: Iterable[str] | None = None) -> list[Check]:
    """The checks that apply when these suites do, in the catalogue's order.

    What else was imported, and in which order, plays no part: a check counts only where the
    suite whose folder holds it applies too.
    """
    searched = list(suite_names if folders_of is None else folders_of)
    for name in searched:
        _import_suite(name)
    place = {rule: index for index, rule in enumerate(RULES)}
    folders = tuple(f"{_package_of(name)}." for name in searched)
    applicable = (
        found
        for found in _registered.values()
        if SUITE_OF[found.rule] in suite_names
        and found.needs in (None, *suite_names)
        and _module_of[found.id].startswith(folders)
    )

    def order(found: Check) -> tuple[int, bool, str]:
        # `RULE/varied` comes from whichever module stored a case first.
        return place[found.rule], found.is_wide, found.id if found.is_wide else _module_of[found.id]

    return sorted(applicable, key=order)


def _package_of(suite: str) -> str:
    return f"{suites.__name__}.{_FOLDERS.get(suite, suite)}"


@cache
def _import_suite(name: str) -> None:
    folder = importlib.import_module(_package_of(name))
    for module in pkgutil.iter_modules(folder.__path__, f"{folder.__name__}."):
        importlib.import_module(module.name)

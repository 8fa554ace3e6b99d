"""The simpler variants of a case. Working on the data, it reaches a few lines in few steps."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import MISSING, fields, is_dataclass, replace
from typing import Any

from agentic_tck._workflows.cases import Case, Class
from agentic_tck._workflows.model import expectation_of
from agentic_tck._workflows.world import Undecided


def simpler_cases(case: Case) -> Iterator[Case]:
    for variant in (*_halved(case), *_without_a_class(case), *_simpler(case)):
        with suppress(Undecided):
            expectation_of(variant)
            yield variant


def _halved(case: Case) -> Iterator[Case]:
    """Big steps first."""
    if len(case.events) > 1:
        yield from (replace(case, events=(event,), overlap=False) for event in case.events)


def _simpler(data: Any) -> Iterator[Any]:
    """With one item less or one field at its default, the shallow changes first."""
    if isinstance(data, tuple):
        yield from (data[:place] + data[place + 1 :] for place in range(len(data)))
        for place, item in enumerate(data):
            yield from ((*data[:place], it, *data[place + 1 :]) for it in _simpler(item))
    elif is_dataclass(data) and not isinstance(data, type):
        own = [it for it in fields(data) if it.name != "bases"]
        for field in own:
            if field.default is not MISSING and getattr(data, field.name) != field.default:
                yield replace(data, **{field.name: field.default})
        for field in own:
            values = _simpler(getattr(data, field.name))
            yield from (replace(data, **{field.name: value}) for value in values)


def _without_a_class(case: Case) -> Iterator[Case]:
    """With the base in every place of one class."""
    for cls in reversed(case.classes):
        others = tuple(it for it in case.classes if it is not cls)
        yield _renamed(replace(case, classes=others), cls)


def _renamed(data: Any, cls: Class) -> Any:
    if isinstance(data, tuple):
        return tuple(_renamed(item, cls) for item in data)
    if is_dataclass(data) and not isinstance(data, type):
        return type(data)(*(_renamed(getattr(data, it.name), cls) for it in fields(data)))
    return cls.bases[0] if data == cls.name else data

"""The variants of any frozen data that are one step smaller."""

from collections.abc import Iterator
from dataclasses import MISSING, fields, is_dataclass, replace
from typing import Any


def smaller(data: Any) -> Iterator[Any]:
    """With items left out or a field at its default, the big and shallow changes first."""
    if isinstance(data, tuple):
        yield from _shorter(data)
        for place, item in enumerate(data):
            yield from ((*data[:place], it, *data[place + 1 :]) for it in smaller(item))
    elif is_dataclass(data) and not isinstance(data, type):
        for field in fields(data):
            if field.default is not MISSING and _differs(getattr(data, field.name), field.default):
                yield replace(data, **{field.name: field.default})
        for field in fields(data):
            values = smaller(getattr(data, field.name))
            yield from (replace(data, **{field.name: value}) for value in values)


def _differs(value: object, default: object) -> bool:
    return type(value) is not type(default) or value != default


def _shorter(items: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    lengths = [len(items) // 2, len(items) // 4] if len(items) > 7 else []
    for length in (*lengths, 1):
        yield from (items[:at] + items[at + length :] for at in range(0, len(items), length))

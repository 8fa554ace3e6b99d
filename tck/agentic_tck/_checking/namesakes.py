"""Names for classes that their own names would not tell apart."""

import builtins
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice

from agentic_tck._checking.frames import is_the_kits

_TWICE_IN_THE_LIBRARY = ("CancelledError", "InvalidStateError", "BrokenBarrierError")
_DEEPEST, _MOST_PARTS = 6, 2000


def parts_of(value: object) -> list[object]:
    """It and what its `repr` shows of its items and arguments, in that order."""
    return list(islice(_parts_of(value, _DEEPEST), _MOST_PARTS))


def _parts_of(value: object, depth: int) -> Iterator[object]:
    yield value
    cls = type(value)
    inner: Iterable[object] = ()
    if cls is dict:
        inner = chain.from_iterable(dict.copy(value).items())  # type: ignore[arg-type]
    elif cls is list or cls is tuple:
        inner = value  # type: ignore[assignment]
    elif issubclass(cls, BaseException):
        inner = vars(BaseException)["args"].__get__(value)
    for part in inner if depth else ():
        yield from _parts_of(part, depth - 1)


def fuller_names(classes: Iterable[type]) -> dict[int, str]:
    """By `id`, for those that have a namesake among them or in the standard library.

    Those that no module tells apart are numbered in the order given: `Note#1` and `Note#2`.
    """
    by_name: dict[str, dict[int, type]] = defaultdict(dict)
    for cls in classes:
        by_name[cls.__name__][id(cls)] = cls
    names = {}
    for name, namesakes in by_name.items():
        if len(namesakes) > 1 or name in _TWICE_IN_THE_LIBRARY or _hides_a_builtin(name, namesakes):
            full = {key: _full_name(cls) for key, cls in namesakes.items()}
            for key, text in full.items():
                alike = [it for it in full if full[it] == text]
                names[key] = f"{text}#{alike.index(key) + 1}" if len(alike) > 1 else text
    return names


def _hides_a_builtin(name: str, namesakes: dict[int, type]) -> bool:
    return name in vars(builtins) and id(vars(builtins)[name]) not in namesakes


def _full_name(cls: type) -> str:
    """Under the outermost package that exports it. The kit's own modules mean nothing to a user."""
    module, name = str(getattr(cls, "__module__", "")), cls.__name__
    if is_the_kits(module):
        return name
    packages = accumulate(module.split("."), "{}.{}".format)
    exporters = (
        it for it in packages if getattr(sys.modules.get(it), "__dict__", {}).get(name) is cls
    )
    return f"{next(exporters, module)}.{name}"

"""The type arguments that a class gives to each of its bases, and that an instance states."""

import sys
from collections import abc
from dataclasses import replace
from functools import lru_cache
from typing import Any, get_origin

from agentic_ref._planning.hints import ANY, REST, Hint, Hints, say_nothing
from agentic_ref._planning.reading import Place, bind, parameters_of, read

CLASSES_REMEMBERED = 1024

Ancestry = dict[type, tuple[Hints, ...]]


def stated_type(value: object) -> Any:
    """`Box[int]` for what `Box[int](...)` made, if Python could note that on it; else its class."""
    try:
        return object.__getattribute__(value, "__orig_class__")  # past any `__getattr__`
    except AttributeError:
        return value.__class__


def hint_of(stated: Any) -> Hint:
    """For a class, or for what `stated_type` gave."""
    if type(stated) is type:
        return Hint(stated)
    return read(stated, Place({}).in_module((get_origin(stated) or stated).__module__))[0]


def places_in(hint: Hint) -> dict[type, Place]:
    """For the class and each base, where the annotations in its body stand."""
    ancestry = _ancestry(hint, unstated=None)
    return {
        cls: replace(_place(cls, ancestry.get(cls, ()), unstated=None), self_type=hint)
        for cls in hint.cls.__mro__[:-1]
    }


def arguments_as(hint: Hint, base: type) -> tuple[Hints, ...]:
    """The `A` of the `base[A]` that this type is. Empty if nothing states it."""
    if hint.cls is base:
        return hint.arguments
    ancestry = _stated_ancestry(hint)
    if ancestry.get(base) or not _is_standard(base):
        return ancestry.get(base, ())
    for cls, arguments in ancestry.items():
        if arguments and _is_standard(cls) and issubclass(cls, base):
            return _as_standard_base(cls, arguments, base)
    return ()


def _is_standard(cls: type) -> bool:
    is_library = cls.__module__.partition(".")[0] in sys.stdlib_module_names
    return is_library and not parameters_of(cls)


def _as_standard_base(cls: type, arguments: tuple[Hints, ...], base: type) -> tuple[Hints, ...]:
    """The standard collections record no bases, but nearly all pass their arguments on in order."""
    if cls is tuple:
        return (tuple(hint for it in arguments if it != REST for hint in it),)
    if cls is abc.ItemsView:
        return ((Hint(tuple, arguments),),)
    return arguments[-1:] if base is abc.Awaitable else arguments


@lru_cache(CLASSES_REMEMBERED)
def _stated_ancestry(hint: Hint) -> Ancestry:
    return _ancestry(hint, unstated=ANY)


def _ancestry(hint: Hint, unstated: Hints | None) -> Ancestry:
    ancestry = {hint.cls: hint.arguments}
    for cls in hint.cls.__mro__[:-1]:  # each comes before its bases
        place = _place(cls, ancestry.get(cls, ()), unstated)
        for written in vars(cls).get("__orig_bases__", cls.__bases__):
            for base in read(written, place):
                if say_nothing(ancestry.get(base.cls, ())):  # in a diamond, one path may be bare
                    ancestry[base.cls] = base.arguments
    return ancestry


def _place(cls: type, arguments: tuple[Hints, ...], unstated: Hints | None) -> Place:
    """With no `unstated`, a variable that has no argument stands for its default or its bound."""
    parameters = parameters_of(cls)
    bindings = dict.fromkeys(parameters, unstated) if unstated else {}
    return Place({}, bindings=bindings | bind(parameters, arguments)).at_definition_of(cls)

"""How two types compare: strictly where a value states its type, leniently where a phase does."""

import io
import typing
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from agentic_ref._planning.generics import arguments_as
from agentic_ref._planning.hints import ANY, REST, Form, Hint, Hints, argument_at
from agentic_ref._planning.reading import parameters_of

FILE_CLASSES: dict[type, tuple[type, ...]] = {
    typing.IO: (io.IOBase,),
    typing.TextIO: (io.TextIOBase,),
    typing.BinaryIO: (io.RawIOBase, io.BufferedIOBase),
}
"""Real files do not inherit from the classes that `typing` has for them."""

_NARROWER_NUMBERS: dict[type, tuple[type, ...]] = {float: (int,), complex: (int, float)}
_OBJECT: Hints = (Hint(object),)


def is_protocol(cls: type) -> bool:
    return getattr(cls, "_is_protocol", False)


def looks_at_instances(cls: type) -> bool:
    return is_protocol(cls) and getattr(cls, "_is_runtime_protocol", False)


def is_subclass(cls: type, base: type) -> bool:
    if base in cls.__mro__ or (is_protocol(base) and not looks_at_instances(base)):
        return base in cls.__mro__  # RES-15
    try:
        return issubclass(cls, FILE_CLASSES.get(base, base))
    except TypeError:  # a protocol with data, which only an instance can answer for
        return False


def fits(offered: Hints, asked: Hints) -> bool:
    """Whether one type argument may stand for another."""
    return all(any(_member_fits(one, other) for other in asked) for one in offered)


def arguments_fit(offered: Hint, asked: Hint) -> bool:
    """Whether a type of the right class has the right arguments, as far as it states any."""
    if (verdict := _keys_fit(offered, asked)) is not None:
        return verdict
    stated = arguments_as(offered, asked.cls)
    if asked.form is Form.MODEL:  # a bare `Model` is no instance of the class `Model[A]`
        stated = tuple(_OBJECT if it == ANY else it for it in stated or (ANY, REST))
    if _differ_in_length(stated, asked):
        return False
    return all(
        fits(other, one) if _is_contravariant(asked.cls, place) else fits(one, other)
        for place, (one, other) in enumerate(_pairs(stated, asked.arguments))
    )


def heirs_asked_for(asked: Hint) -> type | None:
    """The `A` of `Repo[A]`, if nothing fits there but a subclass of it."""
    match asked.arguments:
        case [[Hint(cls, form=Form.CLASS | Form.MODEL)], *_]:
            is_wider = cls in _NARROWER_NUMBERS or is_protocol(cls)
            return None if is_wider or _is_contravariant(asked.cls, 0) else cls
    return None


def hold_other_things(offered: Hint, asked: Hint) -> bool:
    """Whether some argument of one is no kin of the other's (RES-14)."""
    if (verdict := _keys_fit(offered, asked)) is not None:
        return not verdict
    if stated := arguments_as(offered, asked.cls):
        pairs = _pairs(stated, asked.arguments)
    elif stated := arguments_as(asked, offered.cls):
        pairs = _pairs(offered.arguments, stated)
    elif len(offered.arguments) == len(asked.arguments):
        pairs = _pairs(offered.arguments, asked.arguments)
    else:
        return False
    return any(
        left and right and not any(_are_kin(one, other) for one in left for other in right)
        for left, right in pairs
    )


def may_overlap(offered: Hint, asked: Hint) -> bool:
    """Whether a value that is declared as one may be the other."""
    is_near = _may_implement(offered.cls, asked.cls) or _may_implement(asked.cls, offered.cls)
    return (
        is_near and not _are_other_values(offered, asked) and not hold_other_things(offered, asked)
    )


def _member_fits(offered: Hint, asked: Hint) -> bool:
    if asked.read_again and not offered.is_unknown:  # as deep as the offered type goes
        return fits((offered,), asked.read_again())
    if offered.is_unknown or asked.is_unknown:
        return True
    if asked.form is Form.PARAMETERS:
        return _are_kin(offered, asked)
    if asked.form is Form.LITERAL:
        return offered == asked
    if issubclass(offered.cls, _NARROWER_NUMBERS.get(asked.cls, ())):
        return True
    return _may_implement(offered.cls, asked.cls) and arguments_fit(offered, asked)


def _are_kin(offered: Hint, asked: Hint) -> bool:
    one, other = offered.cls, asked.cls
    is_near = is_subclass(one, other) or is_subclass(other, one) or is_protocol(other)
    return (
        is_near and not _are_other_values(offered, asked) and not hold_other_things(offered, asked)
    )


def _is_contravariant(cls: type, place: int) -> bool:
    parameter = parameters_of(cls)[place : place + 1]
    return any(getattr(it, "__contravariant__", False) for it in parameter)


def _are_other_values(one: Hint, other: Hint) -> bool:
    return one.form is other.form is Form.LITERAL and one != other


def _may_implement(cls: type, base: type) -> bool:
    """With no instance to look at, a class that has a protocol's methods may have the rest."""
    if not is_protocol(base) or base in cls.__mro__:
        return is_subclass(cls, base)
    from typing_extensions import get_protocol_members

    methods = (it for it in get_protocol_members(base) if callable(getattr(base, it, None)))
    return all(hasattr(cls, it) for it in methods)


def _pairs(left: tuple[Hints, ...], right: tuple[Hints, ...]) -> Iterator[tuple[Hints, Hints]]:
    for place in range(max(len(left), len(right))):
        one, other = argument_at(left, place), argument_at(right, place)
        if one is not None and other is not None:
            yield one, other


def _differ_in_length(stated: tuple[Hints, ...], asked: Hint) -> bool:
    """Other standard classes may leave arguments out, as `Generator[A]` does."""
    if not (stated and asked.arguments) or REST in (*stated, *asked.arguments):
        return False
    is_counted = asked.cls is tuple or bool(parameters_of(asked.cls))
    return is_counted and len(stated) != len(asked.arguments)


def _keys_fit(offered: Hint, asked: Hint) -> bool | None:
    """The verdict if one is a `TypedDict`, and the other is not the same one."""
    if Form.TYPED_DICT not in (offered.form, asked.form) or offered.detail is asked.detail:
        return None
    if offered.form is not asked.form:
        return True
    return _required_keys(asked.detail) <= _required_keys(offered.detail)


def _required_keys(typed_dict: Any) -> set[str]:
    """`__required_keys__` alone overlooks a `Required` or `NotRequired` that is in a string."""
    from typing_extensions import get_type_hints
    from typing_inspection.introspection import AnnotationSource, inspect_annotation

    keys = set(typed_dict.__required_keys__)
    with suppress(NameError, TypeError):
        for key, annotation in get_type_hints(typed_dict, include_extras=True).items():
            found = inspect_annotation(annotation, annotation_source=AnnotationSource.ANY)
            if "required" in found.qualifiers:
                keys.add(key)
            elif "not_required" in found.qualifiers:
                keys.discard(key)
    return keys

"""The parameters and return types of phases, constructors and providers (RES-12, DEP-11)."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import MethodType
from typing import Any

from agentic_ref._api.errors import refusal
from agentic_ref._api.markers import Named
from agentic_ref._planning.generics import hint_of, places_in, stated_type
from agentic_ref._planning.hints import NONE, Hints, fault_in
from agentic_ref._planning.reading import Place, read

EMPTY: Any = inspect.Parameter.empty


@dataclass(frozen=True)
class Declared:
    """A parameter as its author wrote it, with the annotation read."""

    name: str
    where: str
    kind: inspect._ParameterKind
    hints: Hints
    default: object

    @property
    def is_optional(self) -> bool:
        return self.default is not EMPTY or NONE[0] in self.hints


def qualifier_in(hints: Hints) -> Named | None:
    return next((it for hint in hints for it in hint.metadata if isinstance(it, Named)), None)


def place_of(function: Callable[..., Any], around: Place | None = None) -> Place:
    """Where a function's annotations stand. `around` is the body of its class."""
    plain = inspect.unwrap(function)
    place = around or _around_bound_method(function) or Place({})
    return replace(place, module=getattr(plain, "__globals__", {})).within(plain)


def method_parameters(method: Callable[..., Any], place: Place, where: str) -> list[Declared]:
    """The parameters after `self`."""
    parameters = list(_signature(method).parameters.values())
    if not parameters or parameters[0].kind is inspect.Parameter.KEYWORD_ONLY:
        raise refusal(where, "it takes no `self`", "DEP-11", "Make it an ordinary method")
    return _declare(parameters[1:], where, lambda _: place, "DEP-11")


def declared_type(annotation: object, place: Place, where: str) -> Declared:
    hints = _read_or_refuse(annotation, place, where, "DEP-11")
    return Declared("it", where, inspect.Parameter.KEYWORD_ONLY, hints, EMPTY)


def function_parameters(function: Callable[..., Any]) -> list[Declared]:
    parameters, place = list(_signature(function).parameters.values()), place_of(function)
    return _declare(parameters, function.__name__, lambda _: place, "DEP-09")


def constructor_parameters(cls: type[Any]) -> list[Declared]:
    places = places_in(hint_of(cls))
    owner = next(it for it in places if {"__init__", "__new__"} & vars(it).keys())
    constructor = owner.__init__ if "__init__" in vars(owner) else owner.__new__  # type: ignore[misc]

    def place(parameter: inspect.Parameter) -> Place:
        # A generated constructor holds fields that bases in other modules may have declared.
        field = getattr(cls, "__dataclass_fields__", {}).get(parameter.name)
        if field is not None and field.type == parameter.annotation:
            return places[owner_of_field(cls, parameter.name)]
        if hasattr(cls, "__attrs_attrs__"):
            for base in places:
                if inspect.get_annotations(base).get(parameter.name) == parameter.annotation:
                    return places[base]
        return place_of(constructor, places[owner])

    try:
        parameters = list(_signature(cls).parameters.values())
    except ValueError:  # the constructor of a built-in base, such as dict
        return []
    return _declare(parameters, f"{cls.__name__}.__init__", place, "DEP-09")


def return_type(function: Callable[..., Any], place: Place) -> Hints | None:
    """`None` when there is no annotation, or it names something undefined (left open)."""
    annotation = _signature(function).return_annotation
    hints = read(annotation, place)
    return None if annotation is EMPTY or fault_in(hints) is not None else hints


def owner_of_field(cls: type, name: str) -> type:
    """The class that declares a field of a dataclass."""
    field = cls.__dataclass_fields__[name]  # type: ignore[attr-defined]
    return next(
        c for c in cls.__mro__[::-1] if vars(c).get("__dataclass_fields__", {}).get(name) is field
    )


def _around_bound_method(function: object) -> Place | None:
    if not isinstance(function, MethodType):
        return None
    holder = function.__self__
    places = places_in(hint_of(holder if isinstance(holder, type) else stated_type(holder)))
    return next((place for cls, place in places.items() if function.__name__ in vars(cls)), None)


def _declare(
    parameters: list[inspect.Parameter],
    method: str,
    place: Callable[[inspect.Parameter], Place],
    rule: str,
) -> list[Declared]:
    declared = []
    for parameter in parameters:
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        where = f"{method}, parameter {parameter.name!r}"
        hints: Hints = ()
        if parameter.annotation is not EMPTY:
            hints = _read_or_refuse(parameter.annotation, place(parameter), where, rule)
        elif parameter.default is EMPTY:
            raise refusal(where, "it has no annotation", rule, "Annotate it, or give a default")
        declared.append(Declared(parameter.name, where, parameter.kind, hints, parameter.default))
    return declared


def _read_or_refuse(annotation: object, place: Place, where: str, rule: str) -> Hints:
    hints = read(annotation, place)
    if (fault := fault_in(hints)) is not None:
        remedy = "Define or import the name at the top level of the module, at run time"
        raise refusal(where, f"its annotation fails: {fault}", rule, remedy)
    return hints


def _signature(target: Callable[..., Any]) -> inspect.Signature:
    if sys.version_info >= (3, 14):  # lazy annotations would raise here, for any one of them
        from annotationlib import Format

        return inspect.signature(target, annotation_format=Format.FORWARDREF)
    return inspect.signature(target)

"""The one reader of annotations: from any spelling to `Hints` (RES-12).

`typing_inspection` and `typing_extensions` are imported when a spelling first needs them.
"""

import sys
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from types import NoneType
from typing import Any, ParamSpec, TypeVar, TypeVarTuple, get_args, get_origin

from agentic_ref._planning.hints import ANY, NONE, REST, Form, Hint, Hints


@dataclass(frozen=True)
class Place:
    """Where an annotation stands, which decides what its names and type variables mean."""

    module: dict[str, Any]
    names: Mapping[str, object] = field(default_factory=dict)
    """Those that the module lacks, such as the `T` of `class Box[T]`."""
    bindings: Mapping[object, Hints] = field(default_factory=dict)
    self_type: Hint | None = None
    inside: tuple[object, ...] = ()
    """The aliases that are being read."""

    def within(self, definition: object) -> "Place":
        """With the type parameters of a class, function or alias."""
        declared = getattr(definition, "__type_params__", ())
        if not (isinstance(declared, tuple) and declared):
            return self
        return replace(self, names={**self.names, **{it.__name__: it for it in declared}})

    def in_module(self, name: str | None) -> "Place":
        module = None if name in (None, "typing") else sys.modules.get(str(name))
        return self if module is None else replace(self, module=vars(module))

    def at_definition_of(self, named: Any) -> "Place":
        """A class or an alias may name itself, even if it is not at the top of its module."""
        place = self.in_module(named.__module__)
        names = {} if named.__name__ in place.module else {named.__name__: named}
        return replace(place, names=names).within(named)


def read(annotation: object, place: Place) -> Hints:
    """Never raises: what can't be evaluated is `UNDEFINED`, which matters only in some places."""
    if type(annotation) is type:  # the usual case, which needs no work
        return (Hint(annotation),)
    try:
        return _without_wrappings(annotation, place)
    except Exception as error:
        return (Hint(object, form=Form.UNDEFINED, detail=str(error)),)


def with_metadata(hints: Hints, metadata: Iterable[object]) -> Hints:
    return tuple(replace(it, metadata=(*it.metadata, *metadata)) for it in hints)


def parameters_of(cls: type) -> tuple[Any, ...]:
    """The type variables that the arguments of `cls[...]` stand for."""
    own = vars(cls)
    if model := own.get("__pydantic_generic_metadata__"):
        return tuple(model["parameters"])
    if isinstance(declared := own.get("__parameters__"), tuple):
        return declared
    bases = (it for it in own.get("__orig_bases__", ()) if get_origin(it))  # `class A(list[T])`
    return tuple(dict.fromkeys(it for base in bases for it in getattr(base, "__parameters__", ())))


def bind(parameters: tuple[Any, ...], arguments: tuple[Hints, ...]) -> dict[object, Hints]:
    """A `*Ts` is bound to a tuple of the arguments that the others leave."""
    for start, parameter in enumerate(parameters):
        if isinstance(parameter, TypeVarTuple) and arguments:
            end = len(arguments) - (len(parameters) - start - 1)
            packed = (Hint(tuple, arguments[start:end]),)
            arguments = (*arguments[:start], packed, *arguments[end:])
    return dict(zip(parameters, arguments, strict=False))


def _without_wrappings(annotation: Any, place: Place) -> Hints:
    """Takes off `Annotated`, and qualifiers such as `Final`, `InitVar` and `NotRequired`."""
    from typing_inspection.introspection import UNKNOWN, AnnotationSource, inspect_annotation

    found = inspect_annotation(annotation, annotation_source=AnnotationSource.ANY)
    hints = _no_class(annotation) if found.type is UNKNOWN else _stood_for(found.type, place)
    return with_metadata(hints, found.metadata) if found.metadata else hints


def _stood_for(annotation: Any, place: Place) -> Hints:
    """The spellings that are a name for another annotation."""
    from typing_inspection import typing_objects as forms

    if isinstance(annotation, str):
        return _text(annotation, place)
    if forms.is_forwardref(annotation):
        return _text(annotation.__forward_arg__, place.in_module(annotation.__forward_module__))
    if forms.is_typealiastype(alias := get_origin(annotation) or annotation):
        return _alias(alias, _arguments(get_args(annotation), place), place)
    if forms.is_newtype(annotation):
        return read(annotation.__supertype__, place.in_module(annotation.__module__))
    if isinstance(annotation, TypeVar | TypeVarTuple | ParamSpec):
        return _variable(annotation, place)
    if forms.is_self(annotation) and place.self_type:
        return (place.self_type,)
    return _special_form(annotation, place)


def _special_form(annotation: Any, place: Place) -> Hints:
    from typing_inspection import typing_objects as forms
    from typing_inspection.introspection import get_literal_values, is_union_origin

    origin = get_origin(annotation)
    if annotation is None:
        return NONE
    if forms.is_any(annotation) or annotation is ... or forms.is_concatenate(origin):
        return ANY
    if forms.is_never(annotation) or forms.is_noreturn(annotation):
        return ()
    if forms.is_literalstring(annotation):
        return (Hint(str),)
    if forms.is_typeguard(origin) or forms.is_typeis(origin):
        return (Hint(bool),)
    if is_union_origin(origin):
        return _union(get_args(annotation), place)
    if forms.is_literal(origin):
        return tuple(it for value in get_literal_values(annotation) for it in _literal(value))
    return _class(annotation, place)


def _class(annotation: Any, place: Place) -> Hints:
    from typing_extensions import is_typeddict

    cls = get_origin(annotation) or annotation
    if not isinstance(cls, type):
        return _no_class(annotation)
    arguments = _arguments(get_args(annotation), place, of_tuple=cls is tuple)
    if is_typeddict(cls):
        return (Hint(dict, arguments, Form.TYPED_DICT, cls),)
    if model := vars(cls).get("__pydantic_generic_metadata__"):
        if model["origin"]:
            return (Hint(model["origin"], _arguments(model["args"], place), Form.MODEL),)
        if place.bindings.keys() & model["parameters"]:  # pydantic gives `Model` for `Model[T]`
            arguments = tuple(place.bindings.get(it, ANY) for it in model["parameters"])
    return (Hint(cls, arguments),)


def _arguments(written: Iterable[Any], place: Place, of_tuple: bool = False) -> tuple[Hints, ...]:
    arguments: list[Hints] = []
    for argument in written:
        if REST in arguments:  # what follows `*tuple[A, ...]` has no fixed place
            arguments[-2] = ANY
        elif argument is ... and of_tuple:
            arguments.append(REST)
        elif isinstance(argument, list | tuple):
            arguments.append((Hint(object, _arguments(argument, place), Form.PARAMETERS),))
        elif (packed := _packed(argument, place)) is not None:
            arguments += (len(packed) == 1 and packed[0].arguments) or (ANY, REST)
        else:
            arguments.append(read(argument, place))
    return tuple(arguments)


def _packed(argument: Any, place: Place) -> Hints | None:
    """The tuple in `*Ts`, `*tuple[...]` or `Unpack[...]`."""
    from typing_inspection.typing_objects import is_unpack

    origin = get_origin(argument)
    if is_unpack(origin):
        return read(get_args(argument)[0], place)
    return read(argument, place) if origin and getattr(argument, "__unpacked__", False) else None


def _union(members: Iterable[object], place: Place) -> Hints:
    return tuple(hint for member in members for hint in read(member, place))


def _literal(value: object) -> Hints:
    if value is None or value is NoneType:
        return NONE
    is_value = isinstance(value, Hashable)
    return (Hint(type(value), (), Form.LITERAL, value),) if is_value else _no_class(value)


def _no_class(annotation: object) -> Hints:
    return (Hint(object, form=Form.NO_CLASS, detail=repr(annotation)),)


def _text(text: str, place: Place) -> Hints:
    return _once(text, place, lambda it: read(eval(text, it.module, dict(it.names)), it))


def _alias(alias: Any, arguments: tuple[Hints, ...], place: Place) -> Hints:
    home = replace(place.at_definition_of(alias), bindings=bind(alias.__type_params__, arguments))
    return _once(alias, home, lambda it: read(alias.__value__, it))


def _variable(variable: Any, place: Place) -> Hints:
    """What it is bound to, else its default, its bound or its constraints."""
    if variable in place.bindings:
        return place.bindings[variable]
    if not isinstance(variable, TypeVar):
        return ANY
    written: Any = variable  # only later Pythons, and `typing_extensions`, know of defaults
    if hasattr(written, "has_default") and written.has_default():
        members = (written.__default__,)
    else:
        members = written.__constraints__ or (written.__bound__ or Any,)
    return _once(variable, place.in_module(variable.__module__), lambda it: _union(members, it))


def _once(name: object, place: Place, meaning: Callable[[Place], Hints]) -> Hints:
    """What a name means, cut where it occurs inside itself."""
    if name in place.inside:

        def read_again() -> Hints:
            return _once(name, replace(place, inside=()), meaning)

        return (Hint(object, form=Form.REPEAT, detail=name, read_again=read_again),)
    hints = meaning(replace(place, inside=(*place.inside, name)))
    others = tuple(it for it in hints if not (it.form is Form.REPEAT and it.detail == name))
    if hints and not others:
        raise TypeError(f"{name} stands for nothing but itself")
    return others  # in `type A = int | A`, the second member adds nothing

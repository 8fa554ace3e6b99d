"""Reads signatures and annotations (RES-12, DEP-11). Only `deploy` comes here."""

import dataclasses
import inspect
import sys
import types
import typing
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, get_args, get_origin

from agentic_ref._api.errors import refusal

EMPTY: Any = inspect.Parameter.empty


@dataclass(frozen=True)
class Declared:
    """A parameter as its author wrote it, with the annotation evaluated."""

    name: str
    where: str
    kind: inspect._ParameterKind
    annotation: Any
    default: object

    @property
    def is_optional(self) -> bool:
        return self.default is not EMPTY or types.NoneType in alternatives(self.annotation)


def method_parameters(method: Callable[..., Any], where: str) -> list[Declared]:
    """The parameters after `self`."""
    namespace = _globals_of(method)
    parameters = list(_signature(method).parameters.values())
    if not parameters or parameters[0].kind is inspect.Parameter.KEYWORD_ONLY:
        raise refusal(where, "it takes no `self`", "DEP-11", "Make it an ordinary method")
    return _declare(parameters[1:], where, lambda parameter: namespace, "DEP-11")


def declared_type(annotation: object, method: Callable[..., Any], where: str) -> Declared:
    parameter = inspect.Parameter("it", inspect.Parameter.KEYWORD_ONLY, annotation=annotation)
    (declared,) = _declare([parameter], where, lambda _: _globals_of(method), "DEP-11")
    return dataclasses.replace(declared, where=where)


def function_parameters(function: Callable[..., Any]) -> list[Declared]:
    parameters = list(_signature(function).parameters.values())
    return _declare(parameters, function.__name__, lambda _: _globals_of(function), "DEP-09")


def constructor_parameters(cls: type[Any]) -> list[Declared]:
    def namespace(parameter: inspect.Parameter) -> dict[str, Any]:
        # A dataclass's constructor holds fields that bases in other modules may have declared.
        field = getattr(cls, "__dataclass_fields__", {}).get(parameter.name)
        if field is not None and field.type == parameter.annotation:
            return namespace_of_field(cls, parameter.name)
        return _globals_of(cls.__init__)

    try:
        parameters = list(_signature(cls).parameters.values())
    except ValueError:  # the constructor of a built-in base, such as dict
        return []
    return _declare(parameters, f"{cls.__name__}.__init__", namespace, "DEP-09")


def return_annotation(method: Callable[..., Any]) -> Any:
    """`EMPTY` when there is none, or it names something undefined (left open)."""
    try:
        return evaluate(_signature(method).return_annotation, _globals_of(method))
    except Exception:
        return EMPTY


def namespace_of_field(cls: type, name: str) -> dict[str, Any]:
    field = cls.__dataclass_fields__[name]  # type: ignore[attr-defined]
    owners = (
        c for c in cls.__mro__[::-1] if vars(c).get("__dataclass_fields__", {}).get(name) is field
    )
    owner = next(owners)
    return {owner.__name__: owner, **getattr(sys.modules.get(owner.__module__), "__dict__", {})}


def evaluate(annotation: object, namespace: dict[str, Any]) -> Any:
    if type(annotation) is type:  # the usual case, which needs no work
        return annotation
    holder = types.SimpleNamespace(__annotations__={"it": annotation})
    # Separate locals keep `typing` from reusing what the same text meant in another module.
    hint = typing.get_type_hints(holder, namespace, {}, include_extras=True)["it"]
    return evaluate(hint.type, namespace) if isinstance(hint, dataclasses.InitVar) else hint


def alternatives(annotation: Any) -> Iterator[Any]:
    """The members of a union, or the type itself, without `Annotated` and other wrappings."""
    annotation = dealiased(annotation)
    if get_origin(annotation) is Annotated:
        yield from alternatives(get_args(annotation)[0])
    elif is_union(annotation):
        for member in get_args(annotation):
            yield from alternatives(member)
    else:
        yield annotation


def is_union(annotation: object) -> bool:
    return get_origin(annotation) in (typing.Union, types.UnionType)


def dealiased(annotation: Any) -> Any:
    """What a `type` statement, a `NewType` or a type variable stands for."""
    if type(annotation).__name__ == "TypeAliasType":
        return dealiased(annotation.__value__)
    if isinstance(annotation, typing.NewType):
        return dealiased(annotation.__supertype__)
    if isinstance(annotation, typing.TypeVar):
        return dealiased(annotation.__bound__ or object)
    return object if annotation is Any else annotation


def _declare(
    parameters: list[inspect.Parameter],
    method: str,
    namespace: Callable[[inspect.Parameter], dict[str, Any]],
    rule: str,
) -> list[Declared]:
    declared = []
    for parameter in parameters:
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        where = f"{method}, parameter {parameter.name!r}"
        if parameter.annotation is EMPTY and parameter.default is EMPTY:
            raise refusal(where, "it has no annotation", rule, "Annotate it, or give a default")
        try:
            annotation = evaluate(parameter.annotation, namespace(parameter))
        except Exception as error:
            remedy = "Define or import the name at the top level of the module, at run time"
            raise refusal(where, f"its annotation fails: {error}", rule, remedy) from error
        declared.append(
            Declared(parameter.name, where, parameter.kind, annotation, parameter.default)
        )
    return declared


def _signature(target: Callable[..., Any]) -> inspect.Signature:
    if sys.version_info >= (3, 14):  # lazy annotations would raise here, for any one of them
        from annotationlib import Format

        return inspect.signature(target, annotation_format=Format.FORWARDREF)
    return inspect.signature(target)


def _globals_of(function: Callable[..., Any]) -> dict[str, Any]:
    return getattr(inspect.unwrap(function), "__globals__", {})

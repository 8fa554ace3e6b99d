"""Reading parameters and annotations."""

import dataclasses
import inspect
import sys
import typing
from types import NoneType, SimpleNamespace, UnionType

from .records import MISSING, Parameter


def is_annotated(annotation):
    return typing.get_origin(annotation) is typing.Annotated


def is_union(annotation):
    return typing.get_origin(annotation) in (typing.Union, UnionType)


def alternatives(annotation):
    if annotation is MISSING:
        return ()
    if is_annotated(annotation):
        return alternatives(annotation.__origin__)
    if is_union(annotation):
        return tuple(one for member in annotation.__args__ for one in alternatives(member))
    if isinstance(annotation, typing.NewType):
        return alternatives(annotation.__supertype__)
    return (object if annotation is typing.Any else annotation,)


def class_of(annotation):
    return typing.get_origin(annotation) or annotation


class Signatures:
    def evaluate(self, annotation, namespace):
        if annotation is inspect.Parameter.empty:
            return MISSING
        holder = SimpleNamespace(__annotations__={"it": annotation})
        # Separate locals keep typing from reusing what a name meant in another module.
        return typing.get_type_hints(holder, namespace, {}, include_extras=True)["it"]

    def namespace(self, cls, function):
        return getattr(inspect.unwrap(function), "__globals__", {})

    def field_namespace(self, cls, name):
        owner = next((base for base in cls.__mro__ if name in inspect.get_annotations(base)), cls)
        return getattr(sys.modules.get(owner.__module__), "__dict__", {})

    def signature(self, function):
        return inspect.signature(function)

    def declared_parameters(self, function):
        after_self = list(self.signature(function).parameters.values())[1:]
        return [one for one in after_self if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]

    def method_parameters(self, cls, name, function):
        namespace = self.namespace(cls, function)
        return tuple(
            self.read_parameter(cls, name, declared, namespace)
            for declared in self.declared_parameters(function)
        )

    def constructor_parameters(self, cls):
        return tuple(
            self.read_parameter(cls, "__init__", one, self.constructor_namespace(cls, one.name))
            for one in self.declared_parameters(cls.__init__)
        )

    def constructor_namespace(self, cls, name):
        code = getattr(cls.__init__, "__code__", None)
        # A generated constructor holds fields that bases declared in other modules.
        if dataclasses.is_dataclass(cls) and code and code.co_filename.startswith("<"):
            return self.namespace(cls, cls.__init__) | self.field_namespace(cls, name)
        return self.namespace(cls, cls.__init__)

    def read_parameter(self, cls, method, declared, namespace):
        try:
            annotation = self.evaluate(declared.annotation, namespace)
        except Exception as error:
            annotation = self.undefined_annotation(cls, method, declared, error)
        if isinstance(annotation, dataclasses.InitVar):
            annotation = annotation.type
        if annotation is MISSING and declared.default is declared.empty:
            annotation = self.missing_annotation(cls, method, declared)
        every = alternatives(annotation)
        return Parameter(
            name=declared.name,
            kind=declared.kind,
            annotation=annotation,
            types=tuple(one for one in every if one is not NoneType),
            nullable=NoneType in every,
            default=MISSING if declared.default is declared.empty else declared.default,
        )

    def undefined_annotation(self, cls, method, declared, error):
        raise self.refusal(cls, method, f"the annotation of {declared.name} fails: {error}")

    def missing_annotation(self, cls, method, declared):
        raise self.refusal(cls, method, f"{declared.name} has no annotation")

    def return_annotation(self, cls, name, function):
        annotation = self.signature(function).return_annotation
        try:
            return self.evaluate(annotation, self.namespace(cls, function))
        except Exception as error:
            return self.undefined_return(cls, name, error)

    def undefined_return(self, cls, name, error):
        return MISSING

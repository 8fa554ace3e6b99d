"""Checking arguments against constraints, without converting or copying them."""

import dataclasses
import re
import typing
from collections.abc import Mapping
from fractions import Fraction

import annotated_types as limits
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from .records import MISSING
from .signatures import alternatives, is_annotated, is_union

COLLECTIONS = (list, tuple, set, frozenset)


def is_record(value):
    return isinstance(value, BaseModel) or (
        dataclasses.is_dataclass(value) and not isinstance(value, type)
    )


class Validation:
    def validate_argument(self, call, parameter, value):
        self.check_value(parameter.name, value, parameter.annotation)

    def violation(self, path, constraint):
        return self.error(self.ConstraintViolationException, f"{path} breaks {constraint}")

    def check_value(self, path, value, annotation):
        if value is None:
            return
        if is_annotated(annotation):
            self.check_metadata(path, value, annotation.__metadata__)
            self.check_value(path, value, annotation.__origin__)
        elif is_union(annotation):
            self.check_union(path, value, annotation)
        else:
            self.check_items(path, value, typing.get_args(annotation))

    def check_metadata(self, path, value, metadata):
        for constraint in self.constraints(metadata):
            if not self.holds(constraint, value):
                raise self.violation(path, constraint)
        if self.asks_for_fields(metadata):
            self.cascade(path, value, set())

    def asks_for_fields(self, metadata):
        return any(item is self.Valid for item in metadata)

    def check_union(self, path, value, annotation):
        for member in annotation.__args__:
            if any(self.is_instance(value, one) for one in alternatives(member)):
                self.check_value(path, value, member)
                return
        # An int in a `float | None` field is an instance of neither.
        self.check_value(path, value, annotation.__args__[0])

    def check_items(self, path, value, item_types):
        if isinstance(value, Mapping) and len(item_types) == 2:
            for key, item in value.items():
                self.check_value(path, key, item_types[0])
                self.check_value(f"{path}[{key!r}]", item, item_types[1])
        elif isinstance(value, COLLECTIONS) and item_types:
            if len(item_types) == 1 or item_types[-1] is Ellipsis:
                item_types = item_types[:1] * len(value)
            for index, (item, item_type) in enumerate(zip(value, item_types, strict=False)):
                self.check_value(f"{path}[{index}]", item, item_type)

    def constraints(self, metadata):
        for item in metadata:
            if isinstance(item, FieldInfo):
                yield from self.constraints(item.metadata)
            elif isinstance(item, limits.GroupedMetadata):
                yield from self.constraints(item)
            else:
                yield item

    def holds(self, constraint, value):
        try:
            return self.satisfies(constraint, value)
        except TypeError:
            return False

    def satisfies(self, constraint, value):
        match constraint:
            case limits.Gt():
                return value > constraint.gt
            case limits.Ge():
                return value >= constraint.ge
            case limits.Lt():
                return value < constraint.lt
            case limits.Le():
                return value <= constraint.le
            case limits.MinLen():
                return len(value) >= constraint.min_length
            case limits.MaxLen():
                return len(value) <= constraint.max_length
            case limits.MultipleOf():
                return self.is_multiple(value, constraint.multiple_of)
            case limits.Predicate():
                return bool(constraint.func(value))
            case limits.BaseMetadata() if getattr(constraint, "pattern", None):
                return re.search(constraint.pattern, value) is not None
        return True

    def is_multiple(self, value, step):
        try:  # by their decimal text, so that 0.3 is a multiple of 0.1
            return Fraction(str(value)) % Fraction(str(step)) == 0
        except ValueError:
            return value % step == 0

    def cascade(self, path, value, seen):
        if id(value) in seen:
            return
        seen.add(id(value))
        if is_record(value):
            self.check_fields(path, value)
        for name, child in self.children(value):
            self.cascade(f"{path}.{name}", child, seen)

    def check_fields(self, path, record):
        for name, annotation in self.field_annotations(type(record)).items():
            self.check_value(f"{path}.{name}", getattr(record, name, None), annotation)

    def children(self, value):
        if is_record(value):
            names = self.field_annotations(type(value))
            return [(name, getattr(value, name, None)) for name in names]
        if isinstance(value, Mapping):
            return list(value.items())
        return list(enumerate(value)) if isinstance(value, COLLECTIONS) else []

    def field_annotations(self, cls):
        if "__pydantic_fields__" in vars(cls):
            return {
                name: typing.Annotated[field.annotation, field]
                for name, field in cls.__pydantic_fields__.items()
            }
        return {field.name: self.field_annotation(cls, field) for field in dataclasses.fields(cls)}

    def field_annotation(self, cls, field):
        try:
            annotation = self.evaluate(field.type, self.field_namespace(cls, field.name))
        except NameError:
            return MISSING
        if isinstance(field.default, FieldInfo):
            return typing.Annotated[annotation, field.default]
        return annotation

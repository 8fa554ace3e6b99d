"""The result types of `replies.json`, and their values, in Python."""

from collections.abc import Iterable
from dataclasses import field, make_dataclass
from enum import Enum, IntEnum, StrEnum
from functools import partial
from itertools import product
from types import GenericAlias
from typing import Any, get_args, get_origin

from pydantic import Field, create_model

from agentic_tck._fixtures.replies import (
    SCALARS,
    EnumType,
    ListType,
    MapType,
    RecordType,
    ResultType,
)


class ResultTypes:
    """Python has two kinds of record and two of enum, so one type stands for up to four."""

    def __init__(self, declared: Iterable[RecordType | EnumType]) -> None:
        self._declared = {it.name: it for it in declared}
        self._made: dict[object, type] = {}
        self._members: dict[type, dict[str, Any]] = {}
        self._sources: dict[type, str] = {}

    def variants(self, kind: ResultType) -> list[Any]:
        choices = product((False, True), repeat=2)
        return list(dict.fromkeys(self._variant(kind, *choice) for choice in choices))

    def value(self, data: Any, variant: Any) -> Any:
        """`data` as an instance of `variant`."""
        if get_origin(variant) is list:
            return [self.value(item, get_args(variant)[0]) for item in data]
        if get_origin(variant) is dict:
            return {key: self.value(item, get_args(variant)[1]) for key, item in data.items()}
        if variant in self._members:
            members = self._members[variant].items()
            return variant(**{name: self.value(data[name], it) for name, it in members})
        return variant(data)

    def sources(self, variant: Any) -> list[str]:
        """The definitions that `variant` needs, for a failure to show."""
        parts = (*get_args(variant), *self._members.get(variant, {}).values())
        own = [self._sources[variant]] if variant in self._sources else []
        return list(dict.fromkeys([*(text for it in parts for text in self.sources(it)), *own]))

    def _variant(self, kind: ResultType, is_rich: bool, inner_is_rich: bool) -> Any:
        """A rich record is a pydantic model, and a rich enum derives from `str` or `int`."""
        if isinstance(kind, ListType):
            return GenericAlias(list, self._variant(kind.list, is_rich, inner_is_rich))
        if isinstance(kind, MapType):
            return GenericAlias(dict, (str, self._variant(kind.map, is_rich, inner_is_rich)))
        if kind in SCALARS:
            return SCALARS[kind]
        declared = self._declared[kind]
        fields = declared.fields if isinstance(declared, RecordType) else ()
        members = {it.name: self._variant(it.type, inner_is_rich, inner_is_rich) for it in fields}
        key = (kind, is_rich, *members.values())
        if key not in self._made:
            self._made[key] = (
                self._record(declared, members, is_rich)
                if isinstance(declared, RecordType)
                else self._enum(declared, is_rich)
            )
        return self._made[key]

    def _record(self, record: RecordType, members: dict[str, Any], is_rich: bool) -> type:
        lines = [f"class {record.name}(BaseModel):" if is_rich else f"class {record.name}:"]
        fields: dict[str, Any] = {}
        for it in record.fields:
            member = members[it.name]
            default = self._default(it.default, member)
            fields[it.name] = (member, Field(**default) if is_rich else field(**default))
            shown = "" if it.default is None else f" = {it.default!r}"
            lines.append(f"    {it.name}: {_spelt(member)}{shown}")
        cls: type
        if is_rich:
            cls = create_model(record.name, **fields)
        else:
            lines.insert(0, "@dataclass")
            cls = make_dataclass(record.name, [(n, t, f) for n, (t, f) in fields.items()])
        self._members[cls], self._sources[cls] = members, "\n".join(lines)
        return cls

    def _default(self, data: object, variant: Any) -> dict[str, Any]:
        if isinstance(data, list | dict):
            return {"default_factory": partial(self.value, data, variant)}
        return {} if data is None else {"default": self.value(data, variant)}

    def _enum(self, declared: EnumType, is_rich: bool) -> type:
        values = {it.name: it.value for it in declared.members}
        base: Any = Enum
        if is_rich:
            base = StrEnum if isinstance(declared.members[0].value, str) else IntEnum
        cls: type = base(declared.name, values)
        lines = (f"    {name} = {value!r}" for name, value in values.items())
        self._sources[cls] = "\n".join([f"class {declared.name}({base.__name__}):", *lines])
        return cls


def _spelt(variant: Any) -> str:
    arguments = ", ".join(map(_spelt, get_args(variant)))
    return f"{variant.__name__}[{arguments}]" if arguments else str(variant.__name__)

"""The form of `replies.json`."""

from typing import Literal, Self

from pydantic import Field, JsonValue, model_validator

from agentic_tck._fixtures.loading import Data, Fixture, FixtureFile

SCALARS: dict[str, type] = {"string": str, "integer": int, "number": float, "boolean": bool}


class ListType(Data, frozen=True):
    list: "str | ListType | MapType"


class MapType(Data, frozen=True):
    map: "str | ListType | MapType"


ResultType = str | ListType | MapType


class RecordField(Data, frozen=True):
    name: str
    type: ResultType
    default: JsonValue = None


class RecordType(Data, frozen=True):
    name: str
    fields: tuple[RecordField, ...]


class Member(Data, frozen=True):
    name: str
    value: str | int


class EnumType(Data, frozen=True):
    name: str
    members: tuple[Member, ...]


class ReplyQuery(Data, frozen=True):
    reply: str
    type: ResultType | None = None
    expect: Literal["value", "accepted", "unreadable"]
    value: JsonValue = None

    @model_validator(mode="after")
    def _can_be_compared(self) -> Self:
        if (self.expect == "value") == (self.value is None):
            raise ValueError("`value` and the expectation 'value' need each other")
        if self.type is None and self.expect != "value":
            raise ValueError("a query with no `type` always expects a value")
        return self


class ReplyCase(Fixture, frozen=True):
    queries: tuple[ReplyQuery, ...] = Field(min_length=1)


class Replies(FixtureFile[ReplyCase], frozen=True):
    """What a query makes of the model's text."""

    stem = "replies"

    format: Literal[1]

    types: tuple[RecordType | EnumType, ...] = ()

    @model_validator(mode="after")
    def _types_are_declared(self) -> Self:
        known = set(SCALARS)
        for declared in self.types:
            for field in declared.fields if isinstance(declared, RecordType) else ():
                _require_known(field.type, known, f"the type {declared.name}")
            if declared.name in known:
                raise ValueError(f"two types are named {declared.name!r}")
            known.add(declared.name)
        for case in self.cases:
            for query in case.queries:
                _require_known(query.type or "string", known, f"the case {case.id}")
        return self


def _require_known(kind: ResultType, known: set[str], user: str) -> None:
    while not isinstance(kind, str):
        kind = kind.list if isinstance(kind, ListType) else kind.map
    if kind not in known:
        raise ValueError(f"{user} uses the type {kind!r}, which is not declared before it")

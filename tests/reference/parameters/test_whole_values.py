"""A parameter is sent whole or refused, and is never changed."""

import copy
import dataclasses
import json
from collections import ChainMap, OrderedDict, deque
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field, PlainSerializer, SecretStr, TypeAdapter, WrapSerializer

from agentic_ref._llm.parameters import as_json

Loud = Annotated[str, PlainSerializer(str.upper)]


@dataclasses.dataclass
class Box:
    item: Any


class Sheet(BaseModel):
    item: Any


class Mistyped(BaseModel):
    item: list[float]


class Wrapped(BaseModel):
    item: Annotated[Any, WrapSerializer(lambda it, write: write(it))]

    @pydantic.model_serializer(mode="wrap")
    def whole(self, write):
        return write(self)


@pydantic.dataclasses.dataclass
class Checked:
    item: Any


class Open(BaseModel, extra="allow"):
    pass


class Computed(BaseModel):
    source: Any = Field(exclude=True)

    @pydantic.computed_field
    def item(self) -> Any:
        return self.source


HOLDERS = [
    *(lambda it: {"item": it}, Box, Checked, lambda it: Sheet(item=it), lambda it: Open(item=it)),
    *(lambda it: Wrapped(item=it), lambda it: Computed(source=it)),
]
everywhere = pytest.mark.parametrize(
    "hold", [*HOLDERS, lambda it: Mistyped.model_construct(item=it)]
)


def sent(value):
    return json.loads(as_json(value, 1))


@dataclasses.dataclass
class Declined(Exception):
    message: str
    code: int


@everywhere
def test_other_types_are_written(hold):
    for value, expected in [
        (Fraction(1, 3), "1/3"),
        (deque([ChainMap({"a": range(2)})]), [{"a": [0, 1]}]),
        ({*"dcbea", 10, 9, frozenset("zyx")}, [9, 10, *"abcde", [*"xyz"]]),
        (OSError("full"), {"type": "OSError", "message": "full"}),
        (
            Declined(message="no", code=5),
            {"type": "Declined", "_message": "", "message": "no", "code": 5},
        ),
        (SecretStr("private"), "**********"),
    ]:
        assert sent(hold(value)) == {"item": expected}


@everywhere
def test_a_refusal_names_path_and_type_and_leaves_the_value(hold):
    stream = iter(["private"])
    for value in stream, b"private\xff", {1: "private", "1": 2}, object():
        with pytest.raises(ValueError, match=rf"item.*: a {type(value).__name__} here") as caught:
            sent(hold([value]))
        assert "private" not in str(caught.value)
        assert caught.value.__context__ is None
    assert list(stream) == ["private"]


@pytest.mark.parametrize("hold", HOLDERS)
def test_depth(hold):
    value, expected = 1, 1
    for _ in range(64):
        value, expected = hold(value), {"item": expected}
    assert sent(value) == expected
    for _ in range(1000):
        value = hold(value)
    with pytest.raises(ValueError):
        sent(value)
    ring = []
    ring += [hold(ring)] * 2
    with pytest.raises(ValueError, match="holds itself"):
        sent(ring)


@dataclasses.dataclass
class Line:
    name: Loud
    cost: Annotated[int, Field(exclude=True)] = 3


class Spot(NamedTuple):
    x: float


class Wider(Sheet):
    more: int = 2


class Order(BaseModel, ser_json_bytes="base64", ser_json_timedelta="float"):
    type: float = 0
    raw: bytes = b"\xff"
    wait: timedelta = timedelta(1)
    lines: list[Line] = [Line("a"), Line("b")]
    either: list[int | Loud | None] = [1, "a", None]
    files: dict[Path, Sequence[Path]] = {Path("a"): [Path("b")]}
    queue: deque[Loud] = deque("a")
    ranks: OrderedDict[int, date] = OrderedDict({1: date(2031, 2, 3)})
    spot: Spot = Spot(1.5)
    sheet: Sheet = Wider(item=1)
    root: pydantic.RootModel[list[Loud]] = pydantic.RootModel[list[Loud]](["a"])
    key: SecretStr = SecretStr("private")
    free: pydantic.JsonValue = {"a": [1, 1.5, True]}
    tags: set[str] = {"a", "b"}
    parent: "Order | None" = None

    @pydantic.field_serializer("tags")
    def backwards(self, tags):
        return sorted(tags, reverse=True)

    @pydantic.model_validator(mode="after")
    def accepted(self):
        return self


def test_a_model_keeps_the_form_that_pydantic_gives_it():
    order = Order(parent=Order())
    data = TypeAdapter(Any).dump_python(order, mode="json", polymorphic_serialization=True)
    assert as_json(order, 1) == json.dumps(data, separators=(",", ":"))


def test_typed_fields():
    class Typed(BaseModel):
        tags: set[Loud]
        rows: Iterable[int] | None = None

    assert sent(Typed(tags=set("edcba"))) == {"tags": [*"ABCDE"], "rows": None}
    with pytest.raises(ValueError, match=r"1\.tags: a Typed"):
        sent(Typed.model_construct())
    typed = Typed(tags=set(), rows=[1])
    with pytest.raises(ValueError, match=r"1\.rows"):
        sent(typed)
    assert list(typed.rows) == [1]


def _grown(pairs):
    lists = st.lists(pairs, max_size=3)
    kinds = st.sampled_from([list, tuple, deque])
    return st.builds(
        lambda kind, them: (kind(it for it, _ in them), [it for _, it in them]), kinds, lists
    ) | st.builds(lambda hold, it: (hold(it[0]), {"item": it[1]}), st.sampled_from(HOLDERS), pairs)


LEAVES = (st.integers() | st.text(max_size=3) | st.none()).map(lambda it: (it, it))
SETS = st.sets(st.text(max_size=2), max_size=4).map(lambda it: (it, sorted(it)))


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.recursive(LEAVES | SETS, _grown, max_leaves=10))
def test_writing_drops_nothing_and_changes_nothing(pair):
    value, expected = pair
    before = copy.deepcopy(value)
    assert sent(value) == expected
    assert value == before


@pytest.mark.parametrize(
    "declared", [Sequence[str], deque[float], OrderedDict[Any, float], Path, Spot, Line, Loud | int]
)
def test_a_value_of_another_type_than_its_field_is_whole(declared):
    make = pydantic.create_model("Loose", item=(declared, ...)).model_construct
    assert sent(make(item=set("dcbea"))) == {"item": [*"abcde"]}
    assert sent(make(item=("1", "2", "3"))) == {"item": ["1", "2", "3"]}
    with pytest.raises(ValueError, match=r"1\.item"):
        sent(make(item=OrderedDict({1: 1, "1": 2})))


def test_bare_text_in_a_secret_field_is_not_sent():
    make = pydantic.create_model("Login", key=(SecretStr, ...)).model_construct
    assert sent(make(key=SecretStr("private"))) == {"key": "**********"}
    with pytest.raises(ValueError, match=r"1\.key: a str"):
        sent(make(key="private"))

"""How a parameter is written."""

import math
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from enum import Enum, IntEnum
from typing import ClassVar
from uuid import UUID

from pydantic import BaseModel

from agentic_tck._checking.toolkit import RecordingModel, check, fail, query
from agentic_tck.suites._characters import MANY_CHARACTERS
from agentic_tck.suites._prompts import (
    all_digits,
    any_order,
    expect_context,
    expect_filled,
    iso_8601,
    last_request,
    sent,
    transcript,
)


def expect_written(parameter: object, json: object) -> None:
    expect_filled(sent("Check {} now.", parameter), ["Check ", " now."], [json])


class Label(str): ...


SHARED = ["plum"]


@check(
    "PH-07",
    samples={
        "long": ["plum " * 5000, list(range(1200))],
        "many-characters": [MANY_CHARACTERS, {MANY_CHARACTERS: [MANY_CHARACTERS]}],
        "str-subclass": [Label("plum")],
        "tuple": [("plum", 2), ("plum",), ()],
        "dict-subclass": [OrderedDict(b=1, a=2)],
        "nested": [
            {"a": [{"b": (1, [True, {"c": [[[[["plum"]]]]]}])}]},
            [SHARED, {"again": SHARED}],
        ],
    },
)
def parameter_is_written_as_json(samples: list[object]) -> None:
    for parameter in samples:
        expect_written(parameter, parameter)


@dataclass
class Box:
    item: object


class Sheet(BaseModel):
    item: object


@dataclass
class Fruit:
    kingdom: ClassVar[str] = "plants"
    common_name: str
    ripe: bool = False
    tags: list[str] = field(default_factory=list)


@dataclass
class WeighedFruit(Fruit):
    grams: int = field(default=0, repr=False)

    def __post_init__(self) -> None:
        self.ounces = self.grams / 28


@dataclass(frozen=True, slots=True)
class Point:
    x: int
    y: int


class Order(BaseModel):
    unit: ClassVar[str] = "crate"
    order_id: str
    count: int = 0
    _seen: bool = True


class RushOrder(Order):
    fruit: Fruit


class Size(Enum):
    BIG = "large"
    NONE = 0


class Floor(IntEnum):
    TOP = 9


PLUM = {"common_name": "plum", "ripe": False, "tags": []}
ORDER = {"order_id": "A-17", "count": 0}


@check(
    "PH-08",
    case={
        "dataclass": (Fruit("plum"), PLUM),
        "dataclass-subclass": (WeighedFruit("plum", grams=56), {**PLUM, "grams": 56}),
        "dataclass-with-slots": (Point(1, 2), {"x": 1, "y": 2}),
        "model": (Order(order_id="A-17"), ORDER),
        "dataclass-in-model-subclass": (
            RushOrder(order_id="A-17", fruit=Fruit("plum")),
            {**ORDER, "fruit": PLUM},
        ),
        "model-in-dataclass": (Box(Order(order_id="A-17")), {"item": ORDER}),
        "in-containers": (
            {"all": [Fruit("plum"), (Order(order_id="A-17"),)]},
            {"all": [PLUM, [ORDER]]},
        ),
        "deep": (
            Box([Sheet(item={"a": Box(Sheet(item=Point(1, 2)))})]),
            {"item": [{"item": {"a": {"item": {"item": {"x": 1, "y": 2}}}}}]},
        ),
        "same-object-twice": ([Fruit("plum")] * 2, [PLUM, PLUM]),
    },
)
def object_is_written_as_its_fields(case: tuple[object, object]) -> None:
    expect_written(*case)


@check("PH-08", case={"dataclass": (Fruit("plum"), PLUM), "model": (Order(order_id="A-17"), ORDER)})
def context_is_written_as_its_fields(case: tuple[object, object]) -> None:
    context, json = case
    expect_context(sent("Check this.", context), "Check this.", json)


# Each gives a parameter that holds a value, and that parameter's JSON given the value's.
Holder = Callable[[object, object], tuple[object, object]]
HOLDERS: dict[str, Holder] = {
    "in-list": lambda value, json: ([value], [json]),
    "in-dict": lambda value, json: ({"item": value}, {"item": json}),
    "in-dataclass": lambda value, json: (Box(value), {"item": json}),
    "in-model": lambda value, json: (Sheet(item=value), {"item": json}),
}

DAY = date(2031, 2, 3)
LOCAL_TIME = datetime(2031, 2, 3, 16, 5, 6, 250_000)
ZONED_TIME = datetime(2031, 2, 3, 16, 5, 6, tzinfo=timezone(timedelta(hours=5, minutes=30)))
# More digits than a float holds, or than `decimal` keeps in arithmetic.
LONG_DECIMAL = Decimal("-12345678901234567890.123456789012345")
UUID_TEXT = "0a1b2c3d-4e5f-4a6b-8c7d-9e0f1a2b3c4d"

RICH_VALUES: dict[str, tuple[object, object]] = {
    "date": (DAY, iso_8601(DAY)),
    "datetime": (LOCAL_TIME, iso_8601(LOCAL_TIME)),
    "datetime-with-offset": (ZONED_TIME, iso_8601(ZONED_TIME)),
    "uuid": (UUID(UUID_TEXT), UUID_TEXT),
    "enum": (Size.BIG, "large"),
    "enum-with-falsy-value": (Size.NONE, 0),
    "int-enum": (Floor.TOP, 9),
    "set": ({3, 1, 2}, any_order(1, 2, 3)),
    "empty-set": (set(), []),
    "set-with-no-order": ({1, "plum", Size.BIG, DAY}, any_order(1, "plum", "large", iso_8601(DAY))),
    "decimal": (LONG_DECIMAL, all_digits(LONG_DECIMAL)),
}


@check("PH-08", case=RICH_VALUES)
def rich_value_has_its_json_form(case: tuple[object, object]) -> None:
    expect_written(*case)


@check("PH-08", hold=HOLDERS)
def rich_values_keep_their_form_at_depth(hold: Holder) -> None:
    for value, json in RICH_VALUES.values():
        expect_written(*hold(value, json))


class Payment(BaseModel):
    at: datetime
    sum: Decimal
    id: UUID
    size: Size


@check("PH-08", holder={"dict": dict, "model": Payment})
def serialization_rich_types(holder: Callable[..., object]) -> None:
    at, amount = datetime(2031, 2, 3, tzinfo=UTC), Decimal("7.10")
    expect_written(
        holder(at=at, sum=amount, id=UUID(int=5), size=Size.BIG),
        {
            "at": iso_8601(at),
            "sum": all_digits(amount),
            "id": "00000000-0000-0000-0000-000000000005",
            "size": "large",
        },
    )


def expect_written_or_refused(parameter: object, json: object, *, as_context: bool = False) -> None:
    model = RecordingModel()
    try:
        query(model, "Check this." if as_context else "Check {} now.", parameter)
    except ValueError:
        return
    if as_context:
        expect_context(last_request(model), "Check this.", json)
    else:
        expect_filled(last_request(model), ["Check ", " now."], [json])


@check("PH-12", hold={name: HOLDERS[name] for name in ("in-dataclass", "in-model")})
def none_inside_a_parameter_is_null(hold: Holder) -> None:
    expect_written(*hold(None, None))


@check("PH-13", holder={"in-dataclass": Box, "in-model": Sheet})
def letters_are_written_as_themselves(holder: Callable[..., object]) -> None:
    request = sent("Describe {}", holder(item="crème"))
    if not any("è" in message.content for message in request):
        fail("the letter è as itself", transcript(request), "the request")


NOT_FINITE = {"nan": math.nan, "infinity": math.inf, "minus-infinity": -math.inf}


@check("PH-14", number=NOT_FINITE)
def float_that_is_not_finite_is_null_or_refused(number: float) -> None:
    expect_written(2.5, 2.5)
    expect_written_or_refused(number, None)
    expect_written_or_refused(number, None, as_context=True)


class Reading(BaseModel):
    item: float


@check(
    "PH-14",
    hold={**HOLDERS, "in-float-field": lambda value, json: (Reading(item=value), {"item": json})},
)
def float_that_is_not_finite_is_null_or_refused_at_depth(hold: Holder) -> None:
    expect_written(*hold(2.5, 2.5))
    for number in NOT_FINITE.values():
        expect_written_or_refused(*hold(number, None))

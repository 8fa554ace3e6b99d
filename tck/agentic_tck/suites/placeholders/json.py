"""How a parameter is written."""

import math
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from uuid import UUID

from agentic_tck._cases import sizes
from agentic_tck._cases.queries import odd
from agentic_tck._cases.queries.form import Field, QueryCase, Type, Value
from agentic_tck._cases.queries.samples import (
    FLOOR,
    NULL,
    POINT,
    RIPENESS,
    SHELLS,
    SIZE,
    TYPES,
    ask,
    changing,
    declare,
    default,
    derive,
    held,
    in_batches,
    outside,
    subclassed,
    writing,
)
from agentic_tck._cases.queries.texts import MANY_CHARACTERS, SIGNALS
from agentic_tck._cases.queries.values import member, named, record, value_of
from agentic_tck._checking.cases import Cases, case

HOLDERS = {f"in-{it}": it for it in ("list", "dict", "dataclass", "model")}
RECORDS = {name: HOLDERS[name] for name in ("in-dataclass", "in-model")}
SHARED = named("shared", ["plum"])


def written(*parameters: object, assumes: tuple[str, ...] = ()) -> Cases:
    return in_batches(map(writing, parameters), assumes=assumes)


@case(
    "PH-07",
    samples={
        "long": ["plum " * 5000, list(range(sizes.ITEMS))],
        "many-characters": [MANY_CHARACTERS, {MANY_CHARACTERS: [MANY_CHARACTERS]}],
        "str-subclass": [subclassed("plum")],
        "tuple": [("plum", 2), ("plum",), ()],
        "dict-subclass": [replace(value_of({"b": 1, "a": 2}), variety="library")],
        "nested": [
            {"a": [{"b": (1, [True, {"c": [[[[["plum"]]]]]}])}]},
            [SHARED, {"again": SHARED}],
        ],
        "odd": odd.PLAIN_VALUES,
        "json-in-text": [
            f"{before}{word}{after}"
            for word in ("NaN", "-Infinity", "None", "True", "1.0", "'a'", "")
            for before, after in (("a: ", ", b"), ("[", "]"), ('{"a": ', ",}"), ("(", ",)"))
        ],
        "signals": [dict(zip(SIGNALS, SIGNALS, strict=True)), *SIGNALS],
    },
)
def parameter_is_written_as_json(samples: Iterable[object]) -> Cases:
    return written(*samples)


def one_after_another(groups: Iterable[tuple[object, ...]]) -> Cases:
    """Each alone, in both orders, and then all in one query and in one parameter."""
    return [
        outside(*map(writing, (*it, *it[::-1], it)), ask("{} " * len(it), *it)) for it in groups
    ]


@case("PH-07")
def equal_parameters_are_each_written_as_they_are() -> Cases:
    return one_after_another(odd.PLAIN_TWINS)


@case("PH-08")
def equal_objects_are_each_written_as_they_are() -> Cases:
    return one_after_another(odd.RICH_TWINS)


@case("PH-07")
def parameter_is_written_as_it_is_now() -> Cases:
    changes = (changing(it, shell, 1, 2) for it in ("list", "dict") for shell in ("", "tuple"))
    return [outside(*map(writing, it)) for it in changes]


@case("PH-08")
def object_is_written_as_it_is_now() -> Cases:
    holders, shells = (*HOLDERS.values(), "set"), ("", *SHELLS)
    return [outside(*map(writing, changing(it, shell, 1, 2))) for it in holders for shell in shells]


FRUIT = declare(
    "Fruit",
    Field("common_name", "string"),
    default("ripe", "boolean", False),
    default("tags", "string[]", []),
    traits=("cluttered",),
)
WEIGHED = derive("Weighed", FRUIT, default("grams", "integer", 0))
ORDER = declare(
    "Order",
    Field("order_id", "string"),
    default("count", "integer", 0),
    style="model",
    traits=("cluttered",),
)
RUSH = derive("Rush", ORDER, Field("fruit", "Fruit"))
PLUM, A_17 = record(FRUIT, common_name="plum"), record(ORDER, order_id="A-17")


@case(
    "PH-08",
    value={
        "dataclass": PLUM,
        "dataclass-subclass": record(WEIGHED, common_name="plum", grams=56),
        "dataclass-with-slots": record(POINT, x=1, y=2),
        "model": A_17,
        "dataclass-in-model-subclass": record(RUSH, order_id="A-17", fruit=PLUM),
        "model-in-dataclass": held("dataclass", A_17),
        "in-containers": {"all": [PLUM, (A_17,)]},
        "deep": held("dataclass", [held("model", {"a": held("dataclass", held("model", PLUM))})]),
        "same-object-twice": [named("plum", PLUM)] * 2,
    },
)
def object_is_written_as_its_fields(value: object) -> Cases:
    return written(value)


@case("PH-08", style=["dataclass", "model"])
def odd_record_is_written_as_its_fields(style: str) -> Cases:
    types = odd.odd_types(style, Field("value"), default("tags", "any", []))
    types += [replace(types[-1], fields=(it,)) for it in (Field("value"), types[-1].fields[-1])]
    values = [record(it, **{it.fields[0].name: "b"}) for it in types]
    return [
        outside(writing(value), ask("Check this.", [value]), types={"Odd": type})
        for type, value in zip(types, values, strict=True)
    ]


@case("PH-08")
def odd_objects_have_their_json_form() -> Cases:
    return written(*odd.RICH_VALUES, *(held(it, odd.RICH_VALUES) for it in RECORDS.values()))


@case("PH-08", context={"dataclass": PLUM, "model": A_17})
def context_is_written_as_its_fields(context: Value) -> QueryCase:
    return outside(ask("Check this.", context))


DAY, BIG = date(2031, 2, 3), member(SIZE, "BIG")
RICH_VALUES: dict[str, object] = {
    "date": DAY,
    "datetime": datetime(2031, 2, 3, 16, 5, 6, 250_000),
    "datetime-with-offset": datetime(2031, 2, 3, 16, 5, 6, tzinfo=timezone(timedelta(hours=5.5))),
    "uuid": UUID("0a1b2c3d-4e5f-4a6b-8c7d-9e0f1a2b3c4d"),
    "enum": BIG,
    "enum-with-falsy-value": member(SIZE, "NONE"),
    "int-enum": member(FLOOR, "TOP"),
    "set": {3, 1, 2},
    "empty-set": set(),
    "set-with-no-order": {1, "plum", BIG, DAY},
    # More digits than a float holds, or than `decimal` keeps in arithmetic.
    "decimal": Decimal("-12345678901234567890.123456789012345"),
}


@case("PH-08", value=RICH_VALUES)
def rich_value_has_its_json_form(value: object) -> Cases:
    return written(value)


@case("PH-08")
def member_that_is_called_as_its_value_is_written() -> Cases:
    green = member(RIPENESS, "GREEN")
    return written(green, *(held(it, green) for it in HOLDERS.values()))


@case("PH-08", holder=HOLDERS)
def rich_values_keep_their_form_at_depth(holder: str) -> Cases:
    return written(*(held(holder, it) for it in RICH_VALUES.values()))


@case("PH-08", holder=["dict", "model"])
def serialization_rich_types(holder: str) -> QueryCase:
    types = {"at": "datetime", "sum": "decimal", "id": "uuid", "size": "Size"}
    payment = Type("Payment", tuple(Field(*it) for it in types.items()), "model")
    values = datetime(2031, 2, 3, tzinfo=UTC), Decimal("7.10"), UUID(int=5), BIG
    fields = dict(zip(types, values, strict=True))
    value = record(payment, **fields) if holder == "model" else fields
    return outside(writing(value), types=TYPES | {"Payment": payment})


@case("PH-12", holder=RECORDS)
def none_inside_a_parameter_is_null(holder: str) -> Cases:
    fields = default("note", "string?", NULL), default("limit", "integer?", 7)
    note = replace(TYPES[held(holder, 1).type], name="Note", fields=fields)
    queries = map(writing, (held(holder, None), record(note), record(note, limit=None)))
    return outside(*queries, types=TYPES | {"Note": note}, assumes=("PH-12",))


@case("PH-13", holder=RECORDS)
def letters_are_written_as_themselves(holder: str) -> Cases:
    return written(held(holder, "crème"), assumes=("PH-13",))


NOT_FINITE = {"nan": math.nan, "infinity": math.inf, "minus-infinity": -math.inf}
READING = declare("Reading", Field("item", "number"), style="model")


@case("PH-14", number=NOT_FINITE)
def float_that_is_not_finite_is_null_or_refused(number: float) -> QueryCase:
    return outside(writing(2.5), writing(number), ask("Check this.", number), assumes=("PH-14",))


@case("PH-14", holder={**HOLDERS, "in-float-field": ""})
def float_that_is_not_finite_is_null_or_refused_at_depth(holder: str) -> Cases:
    numbers = (2.5, *NOT_FINITE.values())
    values = (held(holder, it) if holder else record(READING, item=it) for it in numbers)
    return written(*values, assumes=("PH-14",))

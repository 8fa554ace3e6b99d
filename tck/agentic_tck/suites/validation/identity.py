"""A valid argument arrives as the very object."""

import enum
from collections.abc import Callable

from agentic_tck._cases import sizes
from agentic_tck._cases.workflows.form import Kind, WorkflowCase
from agentic_tck._cases.workflows.parts import KINDS, workflow
from agentic_tck._checking.cases import case
from agentic_tck._checking.oddities import ODD_TRAITS, odd
from agentic_tck._checking.samples import Note
from agentic_tck._checking.toolkit import check, expect, expect_same
from agentic_tck.suites.validation._guards import (
    HEADERS,
    NOT_BAD,
    RECORDS,
    VALID_ORDER,
    constrained,
    good_and_bad,
    guarded,
    guarding,
    record,
    with_orders,
)


class Size(enum.IntEnum):
    BIG = 3


class Code(str): ...


class Basket(list[int]): ...


@case("VAL-03", kind=KINDS)
def in_every_kind_of_phase(kind: Kind) -> WorkflowCase:
    # A list is what a validating library copies.
    return workflow(*guarded(kind, constrained("list", NOT_BAD)), event="list")


@case("VAL-03", kind=RECORDS)
def a_valid_record(kind: str) -> WorkflowCase:
    return with_orders(guarded("action", VALID_ORDER), record(kind), objects=good_and_bad()[:1])


@check(
    "VAL-03",
    argument={
        "dict": ("dict", "Field(min_length=1)", lambda size: dict.fromkeys(range(size))),
        "list-subclass": ("list", "MinLen(1)", lambda size: Basket(range(size))),
        "str-subclass": ("str", 'Field(pattern="^A+$")', lambda size: Code("A" * size)),
        "int-enum": ("int", "Gt(0)", lambda size: Size.BIG),
        "plain-class": ("Note", "Predicate(lambda it: True)", lambda size: Note("a")),
    },
)
def under_a_constraint(argument: tuple[str, str, Callable[[int], object]]) -> None:
    cls, constraint, make = argument
    odd_ones = [object.__new__(odd(Note, it)) for it in ODD_TRAITS if cls == "Note"]
    for it in odd_ones:
        vars(it).update(label="odd")
    with guarding(cls, f"Annotated[{cls}, {constraint}]") as guard:
        for event in (make(1), make(1), make(sizes.ITEMS), *odd_ones):
            guard.expect_arrives_itself(event)


@check("VAL-03", header=HEADERS, cls={"own-class": "Order", "subclass": "RushOrder"})
def under_valid(header: str, cls: str) -> None:
    line = header.format("Line") + "\n    amount: Annotated[int, Gt(0)]\n"
    order = header.format("Order") + "\n    lines: list[Line]\nclass RushOrder(Order): ..."
    with guarding("Order", "Annotated[Order, impl.Valid]", line + order) as guard:
        for _ in range(2):  # the second is equal to the first
            event = getattr(guard.module, cls)(lines=[guard.module.Line(amount=1)])
            lines, first = event.lines, event.lines[0]
            guard.expect_arrives_itself(event)
            expect_same(event.lines, lines, about="value.lines")
            expect_same(event.lines[0], first, about="value.lines[0]")


@check("VAL-03")
def fields_are_not_converted_in_place() -> None:
    order = "class Order(BaseModel, str_to_upper=True):\n    code: Annotated[str, MinLen(1)]"
    with guarding("Order", "Annotated[Order, impl.Valid]", order) as guard:
        event = guard.module.Order.model_construct(code="a1")
        guard.expect_arrives_itself(event)
        expect(event.code, "a1", about="value.code")

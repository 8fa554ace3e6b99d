"""A valid argument arrives as the very object."""

import enum
from collections.abc import Callable

from agentic_tck._checking.samples import Note
from agentic_tck._checking.toolkit import check, expect, expect_same
from agentic_tck.suites._one_phase import PHASES
from agentic_tck.suites._validation import guarding


class Size(enum.IntEnum):
    BIG = 3


class Code(str): ...


class Basket(list[int]): ...


@check(
    "VAL-03",
    argument={
        "dict": ("dict", "Field(max_length=1)", lambda: {"a": 1}),
        "list-subclass": ("list", "MinLen(1)", lambda: Basket([1])),
        "str-subclass": ("str", 'Field(pattern="^A1$")', lambda: Code("A1")),
        "int-enum": ("int", "Gt(0)", lambda: Size.BIG),
        "plain-class": ("Note", "Predicate(bool)", lambda: Note("a")),
    },
)
def under_a_constraint(argument: tuple[str, str, Callable[[], object]]) -> None:
    cls, constraint, make = argument
    with guarding(cls, f"Annotated[{cls}, {constraint}]") as guard:
        guard.expect_arrives_itself(make())


@check("VAL-03", phase=PHASES)
def in_every_kind_of_phase(phase: str) -> None:
    with guarding("list", "Annotated[list, MinLen(1)]", phase=phase) as guard:
        guard.expect_arrives_itself([1])


@check(
    "VAL-03",
    header={"model": "class {}(BaseModel):", "dataclass": "@dataclass\nclass {}:"},
    cls={"own-class": "Order", "subclass": "RushOrder"},
)
def under_valid(header: str, cls: str) -> None:
    line = header.format("Line") + "\n    amount: Annotated[int, Gt(0)]"
    order = header.format("Order") + "\n    lines: list[Line]\nclass RushOrder(Order): ..."
    with guarding("Order", "Annotated[Order, impl.Valid]", line, order) as guard:
        event = getattr(guard.module, cls)(lines=[guard.module.Line(amount=1)])
        lines, first = event.lines, event.lines[0]
        guard.expect_arrives_itself(event)
        expect_same(event.lines, lines, about="value.lines")
        expect_same(event.lines[0], first, about="value.lines[0]")


@check("VAL-03")
def fields_are_not_converted_in_place() -> None:
    order = """
        class Order(BaseModel, str_to_upper=True):
            code: Annotated[str, MinLen(1)]
    """
    with guarding("Order", "Annotated[Order, impl.Valid]", order) as guard:
        event = guard.module.Order.model_construct(code="a1")
        guard.expect_arrives_itself(event)
        expect(event.code, "a1", about="value.code")

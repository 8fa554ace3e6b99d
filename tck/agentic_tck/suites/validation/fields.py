"""`Valid`, which checks the fields of a pydantic model or dataclass."""

from collections.abc import Callable
from typing import Any

from agentic_tck._checking.samples import Note
from agentic_tck._checking.toolkit import call, check, fire
from agentic_tck.suites._one_phase import PHASES, POSTPONED, joined
from agentic_tck.suites._validation import (
    ANNOTATED_TYPES,
    FIELDS,
    ORDER,
    Boundary,
    guarding,
    running,
)

MODEL, DATACLASS = "class {}(BaseModel):", "@dataclass\nclass {}:"
HEADERS = {"model": MODEL, "dataclass": DATACLASS}

VALID_ORDER = "Annotated[Order, impl.Valid]"
AMOUNT = "amount: Annotated[int, Gt(0)]"


def declared(header: str, name: str, *fields: str) -> str:
    return "\n    ".join([header.format(name), *fields])


def unchecked(cls: Any, **fields: object) -> Any:
    """An instance that its class has had no chance to refuse."""
    return getattr(cls, "model_construct", cls)(**fields)


def is_covered(header: str, boundary: Boundary) -> bool:
    """Every constraint in its usual home, and the two least alike in the other one as well."""
    usual = FIELDS if header == MODEL else ANNOTATED_TYPES
    kinds = ("Gt", "Predicate", "Field(gt", "Field(pattern")
    return boundary in usual.values() or boundary.constraint.startswith(kinds)


@check("VAL-02", header=HEADERS, boundary=ANNOTATED_TYPES | FIELDS, only=is_covered)
def both_sides_of_a_constraint(header: str, boundary: Boundary) -> None:
    # A model's `Field` is written as most people write it, in the place of a default.
    as_default = header == MODEL and boundary in FIELDS.values()
    field = f"{boundary.cls} = {boundary.constraint}" if as_default else boundary.annotation
    with guarding("Order", VALID_ORDER, declared(header, "Order", f"item: {field}")) as guard:
        order = guard.module.Order
        guard.expect_arrives(*(unchecked(order, item=item) for item in boundary.valid))
        guard.expect_violation(*(unchecked(order, item=item) for item in boundary.invalid))


@check("VAL-02", phase=PHASES)
def in_every_kind_of_phase(phase: str) -> None:
    with guarding("Order", VALID_ORDER, ORDER, phase=phase) as guard:
        guard.expect_arrives(guard.module.Order(amount=1))
        guard.expect_violation(guard.module.Order(amount=0))


@check(
    "VAL-02",
    header=HEADERS
    | {
        "slotted-dataclass": "@dataclass(slots=True)\nclass {}:",
        "pydantic-dataclass": "import pydantic\n@pydantic.dataclasses.dataclass\nclass {}:",
        "postponed-dataclass": POSTPONED + DATACLASS,
    },
)
def current_values_count(header: str) -> None:
    order = declared(header, "Order", "before: int", AMOUNT, "after: int")
    with guarding("Order", VALID_ORDER, order) as guard:
        event = guard.module.Order(before=0, amount=1, after=0)
        guard.expect_arrives(event)
        object.__setattr__(event, "amount", 0)
        guard.expect_violation(event)
        object.__setattr__(event, "amount", 2)
        guard.expect_arrives(event)


@check("VAL-02", header=HEADERS)
def a_change_by_an_earlier_phase_counts(header: str) -> None:
    agent = """
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, order: Annotated[Order, impl.Valid]) -> None: order.amount -= 1
            @impl.action
            def subject(self, order: Annotated[Order, impl.Valid]) -> None: trace()
    """
    with running(joined(declared(header, "Order", AMOUNT), agent)) as guard:
        guard.expect_arrives(guard.module.Order(amount=2))
        guard.expect_violation(guard.module.Order(amount=1))


@check("VAL-02", header=HEADERS)
def a_field_left_at_its_default_counts(header: str) -> None:
    with guarding("Order", VALID_ORDER, declared(header, "Order", f"{AMOUNT} = 0")) as guard:
        guard.expect_arrives(guard.module.Order(amount=1))
        guard.expect_violation(guard.module.Order())


@check("VAL-02", header=HEADERS, broken=("inherited", "own"))
def the_fields_of_a_subclass(header: str, broken: str) -> None:
    base = declared(header, "Order", "inherited: Annotated[int, Gt(0)]")
    subheader = "class {}:" if header == MODEL else header
    subclass = declared(subheader, "RushOrder(Order)", "own: Annotated[int, Gt(0)]")
    with guarding("Order", VALID_ORDER, base, subclass) as guard:
        fields = {"inherited": 1, "own": 1}
        guard.expect_arrives(unchecked(guard.module.RushOrder, **fields))
        guard.expect_violation(unchecked(guard.module.RushOrder, **fields | {broken: 0}))


@check(
    "VAL-02",
    header=HEADERS,
    field={"outside": "Annotated[int, Gt(0)] | None", "inside": "Annotated[int | None, Gt(0)]"},
)
def an_optional_field(header: str, field: str) -> None:
    with guarding("Order", VALID_ORDER, declared(header, "Order", f"amount: {field}")) as guard:
        order = guard.module.Order
        guard.expect_arrives(unchecked(order, amount=1), unchecked(order, amount=None))
        guard.expect_violation(unchecked(order, amount=0))


@check("VAL-02")
def beside_a_field_of_a_plain_class() -> None:
    order = declared(DATACLASS, "Order", "note: Note", AMOUNT)
    with guarding("Order", VALID_ORDER, order) as guard:
        guard.expect_arrives(guard.module.Order(Note(), amount=1))
        guard.expect_violation(guard.module.Order(Note(), amount=0))


Nesting = tuple[str, Callable[[Any, Any], object]]
"""A field's annotation, and how its value holds a valid line and the line under test."""

NESTINGS: dict[str, Nesting] = {
    "directly": ("Line", lambda good, line: line),
    "in-a-list": ("list[Line]", lambda good, line: [good, line, good]),
    "in-a-dict": ("dict[str, Line]", lambda good, line: {"a": good, "b": line, "c": good}),
}


def expect_nested_checked(outer: str, inner: str, nesting: Nesting) -> None:
    annotation, holding = nesting
    classes = declared(inner, "Line", AMOUNT), declared(outer, "Order", f"held: {annotation}")
    with guarding("Order", VALID_ORDER, *classes) as guard:
        good, also_good, bad = (unchecked(guard.module.Line, amount=n) for n in (1, 2, 0))
        guard.expect_arrives(unchecked(guard.module.Order, held=holding(good, also_good)))
        guard.expect_violation(unchecked(guard.module.Order, held=holding(good, bad)))


@check("VAL-02", outer=HEADERS, inner=HEADERS, nesting=NESTINGS)
def nested(outer: str, inner: str, nesting: Nesting) -> None:
    expect_nested_checked(outer, inner, nesting)


@check(
    "VAL-02",
    header=HEADERS,
    nesting={
        "optional": ("Line | None", lambda good, line: line),
        "lists-in-a-dict": ("dict[str, list[Line]]", lambda good, line: {"a": [good, line]}),
    },
)
def nested_less_plainly(header: str, nesting: Nesting) -> None:
    expect_nested_checked(header, header, nesting)


@check("VAL-02", header=HEADERS)
def nested_in_its_own_class(header: str) -> None:
    order = declared(header, "Order", AMOUNT, 'parts: "list[Order]"')
    with guarding("Order", VALID_ORDER, order) as guard:

        def four_deep(amount: int) -> object:
            event = unchecked(guard.module.Order, amount=amount, parts=[])
            for _ in range(3):
                event = unchecked(guard.module.Order, amount=1, parts=[event])
            return event

        guard.expect_arrives(four_deep(1))
        guard.expect_violation(four_deep(0))


@check("VAL-02", header=HEADERS)
def a_constraint_on_a_list_field(header: str) -> None:
    line = declared(header, "Line", AMOUNT)
    order = declared(header, "Order", "lines: Annotated[list[Line], MinLen(1)]")
    with guarding("Order", VALID_ORDER, line, order) as guard:
        good, bad = (unchecked(guard.module.Line, amount=amount) for amount in (1, 0))
        guard.expect_arrives(unchecked(guard.module.Order, lines=[good]))
        guard.expect_violation(*(unchecked(guard.module.Order, lines=x) for x in ([], [bad])))


@check(
    "VAL-02",
    annotation={
        "or-none-outside": f"{VALID_ORDER} | None",
        "or-none-inside": "Annotated[Order | None, impl.Valid]",
    },
)
def however_valid_is_spelled(annotation: str) -> None:
    with guarding("Order", annotation, ORDER) as guard:
        guard.expect_arrives(guard.module.Order(amount=1))
        guard.expect_violation(guard.module.Order(amount=0))


@check("VAL-02")
def valid_beside_a_constraint() -> None:
    annotation = "Annotated[Order, impl.Valid, Predicate(lambda order: order.amount < 5)]"
    with guarding("Order", annotation, ORDER) as guard:
        guard.expect_arrives(guard.module.Order(amount=1))
        guard.expect_violation(guard.module.Order(amount=0), guard.module.Order(amount=5))


@check("VAL-02")
def a_default_is_not_checked() -> None:
    with guarding("Ping", f"{VALID_ORDER} = Order(amount=0)", ORDER) as guard:
        fire(guard.module.Sample)
        guard.trace.expect(call("subject", value=guard.module.Order(amount=0)))


@check(
    "VAL-02",
    header=HEADERS,
    annotation={
        "bare": "Order",
        "a-constraint": "Annotated[Order, Predicate(bool)]",
    },
)
def not_checked_without_valid(header: str, annotation: str) -> None:
    with guarding("Order", annotation, declared(header, "Order", AMOUNT)) as guard:
        guard.expect_arrives(unchecked(guard.module.Order, amount=0))

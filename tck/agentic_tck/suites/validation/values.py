"""Values, defaults and classes that only Python can spell."""

from collections.abc import Callable
from decimal import Decimal
from typing import Annotated

from annotated_types import MaxLen

from agentic_tck._cases import sizes
from agentic_tck._checking.samples import Ping
from agentic_tck._checking.toolkit import Trace, check, expect, expect_same, fire, impl, raises
from agentic_tck.suites.validation._guards import HEADERS, guarding

VALID_ORDER = "Annotated[Order, impl.Valid]"
AMOUNT = "\n    amount: Annotated[int, Gt(0)]"


@check(
    "VAL-01",
    sides={
        "nan": ("Ge(0)", 0.0, float("nan")),
        "decimal": ('Le(Decimal("7.1"))', Decimal("7.10"), Decimal("7.11")),
        "truthy-predicate": ("Predicate(len), Predicate(str.isascii)", "ab", "", "é"),
    },
)
def on_other_types(sides: tuple[object, ...]) -> None:
    constraint, valid, *invalid = sides
    cls = type(valid).__name__
    with guarding(cls, f"Annotated[{cls}, {constraint}]") as guard:
        guard.expect_only_the_first_arrives(valid, *invalid)


@check("VAL-01", default={"equal-to-its-default": 0})
def however_it_is_spelled(default: int) -> None:
    with guarding("int", f"Annotated[int, Gt(0)] = {default}") as guard:
        guard.expect_only_the_first_arrives(1, default)


@check("VAL-01", default={"default-none": None})
def a_fallback_is_not_checked(default: None) -> None:
    with guarding("Ping", f"Annotated[str, MinLen(1)] = {default}") as guard:
        expect(guard.given(Ping()), default, about="value")


@check("VAL-01")
def afresh_at_each_phase() -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, text: Annotated[bytearray, MaxLen(2)]) -> None: ...

        @impl.action
        def grow(self, text: Annotated[bytearray, MaxLen(2)]) -> None:
            trace()
            text.extend(b"!")

        @impl.action
        def use(self, text: Annotated[bytearray, MaxLen(2)]) -> None:
            trace()

    fire(Sample, event=bytearray(b"a"))
    with raises(impl.ConstraintViolationException):
        fire(Sample, event=bytearray(b"ab"))
    trace.expect("grow", "use", "grow")


@check("VAL-02")
def a_default_is_not_checked() -> None:
    order = HEADERS["dataclass"].format("Order") + AMOUNT + "\ndefault = Order(amount=0)"
    with guarding("Ping", f"{VALID_ORDER} = default", order) as guard:
        expect_same(guard.given(Ping()), guard.module.default, about="value")


@check("VAL-02", header=HEADERS)
def a_field_left_at_its_default_counts(header: str) -> None:
    with guarding("Order", VALID_ORDER, f"{header.format('Order')}{AMOUNT} = 0") as guard:
        guard.expect_only_the_first_arrives(guard.module.Order(amount=1), guard.module.Order())


def expect_current_amount_counts(field: str) -> None:
    with guarding(
        "Order", VALID_ORDER, f"@pydantic.dataclasses.dataclass\nclass Order:{field}"
    ) as guard:
        event = guard.module.Order(amount=1)
        guard.given(event)
        event.amount = 0
        guard.expect_violation(event)
        event.amount = 2
        guard.given(event)


@check("VAL-02", field={"pydantic-dataclass": AMOUNT})
def current_values_count(field: str) -> None:
    expect_current_amount_counts(field)


@check("VAL-02")
def a_field_of_a_pydantic_dataclass() -> None:
    expect_current_amount_counts("\n    amount: int = Field(gt=0)")


@check(
    "VAL-02",
    field={
        "list": ("list[Positive]", list),
        "dict-value": ("dict[str, Positive]", lambda items: {str(it): it for it in items}),
        "dict-key": ("dict[Positive, int]", lambda items: dict.fromkeys(items, 0)),
        "pair": ("tuple[int, Positive]", lambda items: (0, min(items))),
        "tuple": ("tuple[Positive, ...]", tuple),
    },
)
def a_constraint_on_the_items_of_a_field(field: tuple[str, Callable[[list[int]], object]]) -> None:
    annotation, holder = field
    order = f"""
        Positive = Annotated[int, Gt(0)]

        @dataclass
        class Order:
            sizes: {annotation}
    """
    with guarding("Order", VALID_ORDER, order) as guard:
        for count in (2, sizes.ITEMS - 1):
            valid = list(range(1, count + 1))
            invalid = ([*valid[:at], 0, *valid[at + 1 :]] for at in (0, count // 2, count - 1))
            events = (guard.module.Order(holder(it)) for it in (valid, *invalid))
            guard.expect_only_the_first_arrives(*events)


@check("VAL-02")
def an_object_that_holds_itself() -> None:
    order = f'@dataclass(eq=False, repr=False)\nclass Order:{AMOUNT}\n    next: "Order | None"'
    with guarding("Order", VALID_ORDER, order) as guard:
        event = guard.module.Order(1, None)
        event.next = event
        guard.given(event)


@check("RES-13", needs="validation")
def a_constraint_binds_only_its_own_member_of_a_union() -> None:
    with guarding("str", "Annotated[int, Gt(0)] | str") as guard:
        guard.given("text")

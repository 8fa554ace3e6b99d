"""`Valid`, which checks the fields of a pydantic model or dataclass."""

from dataclasses import replace
from typing import Any

from agentic_tck._cases.workflows.form import (
    Class,
    Constant,
    Constraint,
    Effect,
    Event,
    Field,
    Kind,
    Object,
    Parameter,
    Slot,
    WorkflowCase,
)
from agentic_tck._cases.workflows.parts import KINDS, action, optional, trigger, workflow
from agentic_tck._checking.cases import case
from agentic_tck.suites.validation._guards import (
    ANNOTATED_TYPES,
    FIELDS,
    NOT_BAD,
    POSITIVE,
    RECORDS,
    VALID,
    VALID_ORDER,
    Boundary,
    constrained,
    good_and_bad,
    guarded,
    record,
    with_orders,
)

CHECKING = guarded("action", VALID_ORDER)
AMOUNT, LINE = Field("amount", POSITIVE), Parameter("Line")
NONE_INSIDE = {"outside": "plain", "inside": "none-inside"}


def orders(*amounts: Constant, beside: tuple[Slot, ...] = ()) -> tuple[Object, ...]:
    slots = ((Slot("amount", it), *beside) for it in amounts)
    return tuple(Object("Order", f"order {at}", it) for at, it in enumerate(slots))


def holding(outer: str, inner: str, field: Field, *contents: str) -> WorkflowCase:
    """An order for each of the contents, which name its good and bad lines."""
    slots = (Slot(field.name, objects=tuple(it.split())) for it in contents)
    held = (Object("Order", f"order {at}", (it,)) for at, it in enumerate(slots))
    classes = record(inner, "Line"), record(outer, "Order", field)
    return with_orders(CHECKING, *classes, objects=(*good_and_bad("Line"), *held))


def setting(amount: int, label: str = "good") -> Effect:
    return Effect("change", label=label, slot=Slot("amount", amount))


def is_covered(kind: str, it: Boundary) -> bool:
    """Every constraint in its usual home, and the two least alike in the other one as well."""
    limit = it.of.constraints[0]
    return limit.by_field == (kind == "model") or limit.kind in ("gt", "differs", "pattern")


@case("VAL-02", kind=RECORDS, it=ANNOTATED_TYPES | FIELDS, only=is_covered)
def both_sides_of_a_constraint(kind: str, it: Boundary) -> list[WorkflowCase]:
    limit, spellings = it.of.constraints[0], [it.of]
    if kind == "model" and limit.by_field:  # as most people write it, in the place of a default
        written = f"{it.of.type} = Field({limit.kind}={limit.limit!r})"
        spellings.append(replace(it.of, written=written))
    classes = (record(kind, "Order", Field("amount", each)) for each in spellings)
    return [with_orders(CHECKING, cls, objects=orders(*it.values)) for cls in classes]


@case("VAL-02", kind=KINDS)
def in_every_kind_of_phase(kind: Kind) -> WorkflowCase:
    return with_orders(guarded(kind, VALID_ORDER), record("dataclass"))


@case("VAL-02", style=[*RECORDS, "slotted-dataclass", "postponed-dataclass"])
def current_values_count(style: str) -> WorkflowCase:
    before, after = (Field(name, Parameter("int")) for name in ("before", "after"))
    traits = ("slotted",) * style.startswith("slotted")
    return workflow(
        *CHECKING,
        record(style.rpartition("-")[2], "Order", before, AMOUNT, after, traits=traits),
        *(Event("Order", "order 0", then=(setting(it, "order 0"),)) for it in (0, 2, 1)),
        event="Order",
        objects=orders(1, beside=(Slot("before", 0), Slot("after", 0))),
        is_postponed=style.startswith("postponed"),
    )


@case("VAL-02", kind=RECORDS)
def a_change_by_an_earlier_phase_counts(kind: str) -> list[WorkflowCase]:
    flows = ([trigger(setting(it), first=VALID_ORDER), action(VALID_ORDER)] for it in (2, 0))
    return [with_orders(it, record(kind), objects=good_and_bad()[:1]) for it in flows]


@case("VAL-02", kind=RECORDS, broken={"inherited": (0, 1), "own": (1, 0)})
def the_fields_of_a_subclass(kind: str, broken: tuple[int, int]) -> WorkflowCase:
    subclass = Class("RushOrder", ("Order",), fields=(Field("own", POSITIVE),))
    objects = tuple(
        Object("RushOrder", label, (Slot("amount", inherited), Slot("own", own)))
        for label, (inherited, own) in (("good", (1, 1)), ("bad", broken))
    )
    return with_orders(CHECKING, record(kind), subclass, objects=objects)


@case("VAL-02", kind=RECORDS, spelling=NONE_INSIDE)
def an_optional_field(kind: str, spelling: Any) -> WorkflowCase:
    amount = Field("amount", replace(POSITIVE, optional=True, spelling=spelling))
    return with_orders(CHECKING, record(kind, "Order", amount), objects=orders(1, None, 0))


@case("VAL-02")
def beside_a_field_of_a_plain_class() -> WorkflowCase:
    order = record("dataclass", "Order", Field("note", Parameter("Note")), AMOUNT)
    objects = Object("Note", "note"), *orders(1, 0, beside=(Slot("note", objects=("note",)),))
    return with_orders(CHECKING, order, objects=objects)


@case(
    "VAL-02",
    outer=RECORDS,
    inner=RECORDS,
    holder={"directly": "itself", "in-a-list": "list", "in-a-dict": "map"},
)
def nested(outer: str, inner: str, holder: Any) -> WorkflowCase:
    contents = ("good", "bad") if holder == "itself" else ("good good good", "good bad good")
    return holding(outer, inner, Field("held", LINE, holder), *contents)


@case("VAL-02", kind=RECORDS, nesting=["optional", "lists-in-a-dict"])
def nested_less_plainly(kind: str, nesting: str) -> WorkflowCase:
    if nesting == "optional":
        return holding(kind, kind, Field("held", optional("Line")), "good", "", "bad")
    return holding(kind, kind, Field("held", LINE, "lists-in-map"), "good good", "good bad")


@case("VAL-02")
def an_object_met_twice_hides_no_other() -> WorkflowCase:
    contents = "good good", "good good bad", "bad good good"
    return holding("dataclass", "dataclass", Field("held", LINE, "list"), *contents)


@case("VAL-02", kind=RECORDS)
def a_constraint_on_a_list_field(kind: str) -> WorkflowCase:
    lines = Field("lines", constrained("Line", Constraint("min_length", 1)), "list")
    return holding(kind, kind, lines, "good", "", "bad")


@case("VAL-02", kind=RECORDS)
def nested_in_its_own_class(kind: str) -> WorkflowCase:
    objects = tuple(
        Object(
            "Order",
            f"{name} {level}",
            (
                Slot("amount", 1 if level else amount),
                Slot("parts", objects=(f"{name} {level - 1}",) * bool(level)),
            ),
        )
        for name, amount in (("good", 1), ("bad", 0))
        for level in range(4)
    )
    order = record(kind, "Order", AMOUNT, Field("parts", Parameter("Order"), "list"))
    events = Event("Order", "good 3"), Event("Order", "bad 3")
    return workflow(*CHECKING, order, *events, event="Order", objects=objects)


@case("VAL-02", spelling={f"or-none-{place}": it for place, it in NONE_INSIDE.items()})
def however_valid_is_spelled(spelling: Any) -> WorkflowCase:
    parameter = replace(VALID_ORDER, optional=True, spelling=spelling)
    return with_orders(guarded("action", parameter), record("dataclass"))


@case("VAL-02")
def valid_beside_a_constraint() -> WorkflowCase:
    objects = *orders(1, 0), Object("Order", "bad", (Slot("amount", 1),))
    phases = guarded("action", constrained("Order", VALID, NOT_BAD))
    return with_orders(phases, record("dataclass"), objects=objects)


@case(
    "VAL-02",
    kind=RECORDS,
    parameter={"bare": Parameter("Order"), "a-constraint": constrained("Order", NOT_BAD)},
)
def not_checked_without_valid(kind: str, parameter: Parameter) -> WorkflowCase:
    return with_orders(guarded("action", parameter), record(kind), objects=orders(0))

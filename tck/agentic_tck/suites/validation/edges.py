"""The edge values of each constraint, and the places where a record can hide a broken one."""

from datetime import date
from decimal import Decimal
from math import inf, nan
from typing import Any

from agentic_tck._checking.toolkit import check
from agentic_tck.suites.validation._guards import HEADERS, guarding

VALID_ORDER = "Annotated[Order, impl.Valid]"
IMPORTS = """
import collections, re, typing
from dataclasses import InitVar, field
from datetime import date
from annotated_types import Lt, MaxLen, MultipleOf
"""
# Constraints, a value that keeps them, and values that don't.
EDGES: dict[str, tuple[Any, ...]] = {
    "predicate-gives-none": ('Predicate(re.compile("[0-9]+").fullmatch)', "12", "ab"),
    "predicate-gives-its-value": ("Predicate(lambda it: it[0])", ["no"], [0], [""], [[]], [None]),
    "equal-values": ("Predicate(lambda it: it is not True)", 1, True),
    "false": ("Gt(0)", 1, False),
    "beyond-floats": ("Le(2**53)", 2**53, 2**53 + 1, 10**400),
    "large-multiple": ("MultipleOf(10)", 10**30, 10**30 + 1, 2**53 + 1),
    "nearly-a-multiple": ("MultipleOf(1.0)", 1e6, 1e6 + 0.5, 1.001),
    "decimal-multiple": ('MultipleOf(Decimal("0.05"))', Decimal("0.15"), Decimal("0.151")),
    "nearly-zero": ("Gt(0)", 5e-324, -0.0, nan, -inf),
    "nearly-one": ("Le(1)", -inf, 1 + 2**-52, nan, inf),
    "below": ("Lt(1)", 1 - 2**-53, 1.0, nan),
    "date": ("Gt(date(2020, 1, 1))", date(2020, 1, 2), date(2020, 1, 1)),
    "characters": ("MaxLen(2)", "é😀", "ab ", "e\u0301e"),
    "blanks": ("MinLen(2)", "  ", "😀"),
    "bytes": ("MaxLen(1)", b"a", "é".encode()),
    "dict": ("MaxLen(1)", {1: [1, 2]}, {1: None, 2: None}),
    "tuple": ("MaxLen(1)", ((1, 2),), (None, None)),
    "set": ("MinLen(1)", {0}, set()),
    "stricter-first": ("Gt(5), Gt(0), Field(le=7), Field(le=9)", 6, 5, 8),
    "stricter-last": ("Gt(0), Gt(5), Field(le=9), Field(le=7)", 6, 5, 8),
    "unanchored-pattern": ('Field(pattern="b[0-9]")', "ab1c", "aB1c", ""),
    "anchored-pattern": ('Field(pattern="^a.b$")', "a b", "x\na b", " a b", "a\nb"),
    "pattern-beyond-ascii": (r'Field(pattern=r"^\w+$")', "é1", "é-"),
    "pattern-with-a-choice": ('Field(pattern="^a|b$")', "xb", "xa", "bx"),
    "nothing-at-all": ("MaxLen(0)", "", " "),
    "negative-multiple": ("MultipleOf(3)", -3, -1, -4),
    "text-in-order": ('Gt("10")', "9", "10", "011"),
    "pattern-and-length": ('Field(pattern="^a", max_length=2)', "ab", "abc", "b"),
}
IN_A_FIELD_TOO = ("predicate", "false", "stricter", "nearly-zero", "unanchored", "blanks")


@check("VAL-01", edge=EDGES)
def at_the_edge(edge: tuple[Any, ...]) -> None:
    constraints, *values = edge
    cls = type(values[0]).__name__
    with guarding(cls, f"Annotated[{cls}, {constraints}]", IMPORTS) as guard:
        guard.expect_only_the_first_arrives(*values)


@check("VAL-02", edge={it: EDGES[it] for it in EDGES if it.startswith(IN_A_FIELD_TOO)})
def at_the_edge_in_a_field(edge: tuple[Any, ...]) -> None:
    constraints, *values = edge
    field = f"Annotated[{type(values[0]).__name__}, {constraints}]"
    with guarding("Order", VALID_ORDER, f"{IMPORTS}@dataclass\nclass Order: it: {field}") as guard:
        guard.expect_only_the_first_arrives(*map(guard.module.Order, values))


RECORDS = """
Positive, Long = Annotated[int, Gt(0)], Annotated[list, MinLen(1)]
{line}
    amount: Positive
    {in_line}
{order}
    {fields}

def make(cls, **values):
    if issubclass(cls, BaseModel): return cls.model_construct(**values)
    record = object.__new__(cls)
    vars(record).update(values)
    return record

def line(amount): return make(Line, amount=amount)

def order(n):  # valid for 1, and not for 0
    shared, ring = [1] * n, []
    ring.append(it := make(Order, {values}))
    return it
"""
# The fields of `Order`, their values, and perhaps one more member of `Line`.
HIDDEN = {
    "shared-list": ("a: list; b: Long; c: list", "a=shared, b=shared, c=shared"),
    "shared-item": ("a: list[list]; b: list[Long]", "a=(both := [shared]), b=both"),
    "shared-number": ("a: int; b: Annotated[int, Ge(0)]; c: Positive", "a=n, b=n, c=n"),
    "after-a-cycle": ("a: list; b: Line", "a=ring, b=line(n)"),
    "after-none": ("a: None | Positive; b: Positive", "a=None, b=n"),
    "after-none-in-a-list": ("a: list[Line | None]", "a=[None, line(n)]"),
    "after-an-empty-list": ("a: list[list[Line]]", "a=[[], [line(n)]]"),
    "dicts-in-a-list": ("a: list[dict[int, Line]] | None", "a=[{}, {0: line(n)}]"),
    "dict-subclass": ("a: dict[str, Line]", "a=collections.OrderedDict(_a=line(n))"),
    "list-subclass": ("a: list[Line]", 'a=type("Lines", (list,), {})([line(n)])'),
    "record-subclass": ("a: Line", 'a=make(type("Special", (Line,), {}), amount=n)'),
    "union": ("a: str | Line", "a=line(n)"),
    "equal-records": (
        "a: list[Line]",
        "a=[line(1), line(n), line(1)]",
        "__eq__, __hash__ = lambda self, other: True, lambda self: 0",
    ),
    "falsy-record": ("a: Line", "a=line(n)", "def __len__(self): return 0"),
}
PLACES = (1, 1), (0, 0), (0, 1), (0, 2)  # the amount of a line, and its place among three items
IN_BOTH = ("shared-list", "after-a-cycle", "after-none", "equal-records", "falsy-record")
HIDDEN_IN: dict[str, dict[str, tuple[str, ...]]] = {
    "dataclass": {
        "iterable-record": ("a: Line", "a=line(n)", "def __iter__(self): return iter(())"),
        "private": ("_a: Positive", "_a=n"),
        "not-shown": ("a: Positive = field(repr=False, compare=False)", "a=n"),
        "not-in-the-constructor": ("a: Positive = field(init=False)", "a=n"),
        "no-fields": (
            "a: Positive; b: InitVar[Positive] = 0; c: typing.ClassVar[Positive] = 0",
            "a=n",
        ),
        "quoted": ('a: list["Line"]; b: "Positive"', "a=[line(1)], b=n"),
    },
    "model": {
        "alias": ('a: Positive = Field(alias="other")', "other=n"),
        "excluded": ("a: Line = Field(exclude=True, repr=False)", "a=line(n)"),
        "frozen": ('model_config = {"frozen": True}; a: Positive', "a=n"),
    },
}


@check("VAL-02", kind=["dataclass"], place=HIDDEN | HIDDEN_IN["dataclass"])
@check("VAL-02", kind=["model"], place=HIDDEN_IN["model"] | {it: HIDDEN[it] for it in IN_BOTH})
def wherever_it_is_hidden(kind: str, place: tuple[str, ...]) -> None:
    fields, values, in_line = (*place, "")[:3]
    line, order = map(HEADERS[kind].format, ("Line", "Order"))
    source = RECORDS.format(line=line, order=order, fields=fields, values=values, in_line=in_line)
    with guarding("Order", VALID_ORDER, IMPORTS + source) as guard:
        guard.expect_only_the_first_arrives(*map(guard.module.order, (1, 0)))


@check("VAL-02", header=HEADERS)
def among_items_of_other_kinds(header: str) -> None:
    """No item, and no key, tells what the others are."""
    item = "Line | Base | str | float | int | list[int] | dict[str, int] | None"
    source = "\n".join([IMPORTS, header.format("Base"), "    amount: int"]) + RECORDS.format(
        line="@dataclass\n" * ("@" in header) + "class Line(Base):",
        order=header.format("Order"),
        fields=f"a: list[{item}]; b: dict[str | int, {item}]",
        values="",
        in_line="",
    )
    with guarding("Order", VALID_ORDER, source) as guard:
        it = guard.module
        for other in ("text", "", 0, 1.5, None, [1], {"amount": 0}, it.Base(amount=0)):
            rows = [[other] * at + [it.line(n)] + [other] * (2 - at) for n, at in PLACES]
            keyed = (dict(zip((0, "", "amount"), row, strict=True)) for row in rows)
            guard.expect_only_the_first_arrives(*(it.make(it.Order, a=a, b={}) for a in rows))
            guard.expect_only_the_first_arrives(*(it.make(it.Order, a=[], b=b) for b in keyed))


@check("VAL-02", header=HEADERS)
def a_subclass_may_declare_a_field_anew(header: str) -> None:
    source = header.format("Order") + "\n    amount: Annotated[int, Gt(5)] = 6\n"
    source += "@dataclass\n" * ("@" in header)
    source += "class Small(Order):\n    amount: Annotated[int, Le(5)] = 1"
    with guarding("Order", VALID_ORDER, source) as guard:
        broken = guard.module.Small()
        broken.amount = 6
        guard.given(guard.module.Order())
        guard.expect_only_the_first_arrives(guard.module.Small(), broken)


@check("VAL-01")
def a_predicate_is_asked_each_time() -> None:
    with guarding("object", "Annotated[object, Predicate(allowed.count)]", "allowed = []") as guard:
        for value in "ann", 7, ("ann",), ["ann"]:
            for _ in range(2):
                guard.module.allowed.append(value)
                guard.given(value)
                guard.module.allowed.clear()
                guard.expect_violation(value)

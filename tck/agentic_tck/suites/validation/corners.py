"""Constraints in less usual places."""

from agentic_tck._checking.toolkit import check
from agentic_tck.suites._validation import ORDER, guarding

VALID_BATCH = "Annotated[Batch, impl.Valid]"


@check("VAL-02")
def an_object_met_twice_hides_no_other() -> None:
    batch = """
        @dataclass
        class Batch:
            orders: list[Order]
    """
    with guarding("Batch", VALID_BATCH, ORDER, batch) as guard:
        batch_of, good, bad = guard.module.Batch, guard.module.Order(1), guard.module.Order(0)
        guard.expect_arrives(batch_of([good, good]))
        guard.expect_violation(batch_of([good, good, bad]), batch_of([bad, good, good]))


@check(
    "VAL-02",
    field={
        "list": ("list[Positive]", [1, 2], [1, 0]),
        "dict-value": ("dict[str, Positive]", {"a": 1}, {"a": 1, "b": 0}),
        "dict-key": ("dict[Positive, int]", {1: 0}, {0: 1}),
        "pair": ("tuple[int, Positive]", (0, 1), (1, 0)),
        "tuple": ("tuple[Positive, ...]", (1, 2, 3), (1, 2, 0)),
    },
)
def a_constraint_on_the_items_of_a_field(field: tuple[str, object, object]) -> None:
    annotation, valid, invalid = field
    batch = f"""
        Positive = Annotated[int, Gt(0)]

        @dataclass
        class Batch:
            sizes: {annotation}
    """
    with guarding("Batch", VALID_BATCH, batch) as guard:
        guard.expect_arrives(guard.module.Batch(valid))
        guard.expect_violation(guard.module.Batch(invalid))


@check("VAL-02")
def a_field_of_a_pydantic_dataclass() -> None:
    batch = """
        import pydantic

        @pydantic.dataclasses.dataclass
        class Batch:
            size: int = Field(gt=0)
    """
    with guarding("Batch", VALID_BATCH, batch) as guard:
        event = guard.module.Batch(size=1)
        guard.expect_arrives(event)
        event.size = 0
        guard.expect_violation(event)


@check("VAL-02")
def an_object_that_holds_itself() -> None:
    batch = """
        @dataclass(eq=False, repr=False)
        class Batch:
            size: Annotated[int, Gt(0)]
            next: "Batch | None" = None
    """
    with guarding("Batch", VALID_BATCH, batch) as guard:
        event = guard.module.Batch(1)
        event.next = event
        guard.expect_arrives(event)


@check("RES-13")
def a_constraint_binds_only_its_own_member_of_a_union() -> None:
    with guarding("str", "Annotated[int, Gt(0)] | str") as guard:
        guard.expect_arrives("text")

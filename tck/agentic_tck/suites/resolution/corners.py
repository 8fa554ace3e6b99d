"""Signatures and annotations that an engine's short cuts get wrong."""

from typing import Literal, Protocol, TypedDict, Union, runtime_checkable

from agentic_tck._checking.samples import Note, Receipt
from agentic_tck._checking.toolkit import InstanceOf, check, expect
from agentic_tck.suites._scopes import APPLICATION, WORKFLOW, expect_exact_bean_to_win
from agentic_tck.suites._sketches import Sketch, asking, producing


class Row(TypedDict):
    count: int


@check("RES-02")
def a_typed_dict_is_a_dict() -> None:
    row = Row(count=6)
    phases = asking("action", "value: dict", producing("trigger", "row", "Row"))
    Sketch(*phases, row=row, Row=Row).fire().expect_given(value=row)


@check("RES-07", base={"dict": dict, "list": list})
def a_bean_class_may_derive_from_a_built_in(base: type) -> None:
    shelf = type("Shelf", (base,), {})
    sketch = Sketch(*asking("action", "value: Shelf"), Shelf=shelf).fire(shelf)
    expect(sketch.trace.only("ask", "value"), InstanceOf(shelf), "what ask() gets for `value`")


class EqualToAll:
    def __eq__(self, other: object) -> bool:
        return True

    def __hash__(self) -> int:
        return 0


@check("RES-09", parameter={"annotated": "value: Note = default", "bare": "value=default"})
def a_default_may_equal_everything(parameter: str) -> None:
    default = EqualToAll()
    Sketch(*asking("action", parameter), default=default).fire().expect_given(value=default)


@check("RES-13")
def a_keyword_only_parameter_after_args() -> None:
    note = Note()
    phases = asking("action", "*args, value: Note", producing("trigger", "note"))
    Sketch(*phases, note=note).fire().expect_given(value=note)


@check("RES-13")
def a_union_of_many_classes() -> None:
    note = Note()
    wide = Union[*(type(f"Other{number}", (), {}) for number in range(300)), Note]  # type: ignore[valid-type]
    phases = asking("action", "value: Wide", producing("trigger", "note"))
    Sketch(*phases, note=note, Wide=wide).fire().expect_given(value=note)


@check(
    "RES-14",
    types={
        "from-a-bare-list": ("list[str]", "list"),
        "to-a-bare-list": ("list", "list[str]"),
        "literal-items": ("list[Literal['a']]", "list[Literal['a']]"),
    },
)
def only_unrelated_classes_keep_a_list_away(types: tuple[str, str]) -> None:
    (asked, declared), letters = types, ["a"]
    phases = asking("action", f"value: {asked}", producing("trigger", "letters", declared))
    Sketch(*phases, letters=letters, Literal=Literal).fire().expect_given(value=letters)


@runtime_checkable
class Weighed(Protocol):
    """`issubclass` refuses a protocol with a data member."""

    grams: int


class Parcel(Weighed):
    grams = 5


class Bystander: ...


@check("RES-15")
def a_protocol_with_a_data_member_picks_its_bean_class() -> None:
    phases = asking("action", "value: Weighed")
    sketch = Sketch(*phases, Weighed=Weighed).fire(Bystander, Parcel, Receipt())
    expect(sketch.trace.only("ask", "value"), InstanceOf(Parcel), "what ask() gets for `value`")


@check("RES-11", needs="scopes", scope={"application": APPLICATION, "workflow": WORKFLOW})
def exact_bean_wins_in_either_scope(scope: str) -> None:
    expect_exact_bean_to_win(scope)

"""A reply is validated once, by the type's own rules, whatever else the type or the cache holds."""

import json
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum, IntEnum
from types import SimpleNamespace
from typing import Annotated, Any, Literal, NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    RootModel,
    StrictBool,
    TypeAdapter,
    create_model,
)
from typing_extensions import TypedDict

from agentic_ref import LargeLanguageModel, LLMException

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
Rank = IntEnum("Rank", {"FIRST": 1})
Level = Enum("Level", {"LOW": "low"})
Approve, Reject = (create_model(name, why=str) for name in ("Approve", "Reject"))
Verdict = create_model("Verdict", fraud=(bool, Field(False, alias="isFraud")))
Open = create_model("Open", fraud=(bool, False), __config__={"extra": "allow"})
Cat, Dog = (create_model(it, kind=Literal[it]) for it in ("cat", "dog"))
Counted = create_model("Counted", a=int, n=int, k=str)
Flagged = create_model("Flagged", a=bool, n=int, k=str)


class Exact(BaseModel, strict=True):
    due: date = date.min
    pair: tuple[int, Decimal] = (0, Decimal(0))
    level: Level = Level.LOW
    floor: Level = Level.LOW
    names: dict[int, str] = {}


@dataclass
class Options:
    size: int = 0


class Partial(TypedDict, total=False):
    size: int


class Point(NamedTuple):
    x: int


class And(BaseModel):
    terms: "list[And | Or | str]"


class Or(BaseModel):
    terms: "list[And | Or | str]"


def read(reply, result_type):
    model = SimpleNamespace(complete=lambda messages, schema: reply)
    return LargeLanguageModel(model).query("Count", result_type=result_type)


def outcome(reply, result_type, part=lambda value: value):
    try:
        return repr(part(read(reply, result_type)))
    except LLMException:
        return "refused"


CASES = [
    (float, '"1.5"', 1.5, ['"NaN"', '"-inf"', '"1e999"', "true"]),
    (Decimal, "7.10", Decimal("7.10"), ['"NaN"', '"1e999999"', "true", '"x"']),
    (complex, '"1+2j"', 1 + 2j, ['"nan"', '"infj"', "true"]),
    (int, "6.0", 6, ["true", "1.00000000000000000001", "9007199254740993.0"]),
    (int | None, "6", 6, ["true"]),
    (Rank, "1", Rank.FIRST, ["true"]),
    (Literal[1], "1", 1, ["true"]),
    (Literal[True], "true", True, ["false"]),
    (StrictBool, "true", True, ['"y"']),
    (Level, '"Low"', Level.LOW, ['"lo"']),
    (Literal["ab", "AB", "c"], '"C"', "c", ['"Ab"']),
    (Literal["a"] | str, '"A"', "A", ["1"]),
    (Decimal | str, "0.12345678901234567890", Decimal("0.12345678901234567890"), ["true"]),
    (Annotated[Decimal, BeforeValidator(lambda it: it)], "7.10", Decimal("7.10"), ["true"]),
    (dict[float, int], '{"1.5": 1}', {1.5: 1}, ['{"nan": 1}']),
    (dict[Decimal, Level], '{"1.50": "LOW"}', {Decimal("1.50"): Level.LOW}, ['{"nan": "low"}']),
    (Point, "[6]", Point(6), ["[true]"]),
    (Verdict, '{"isFraud": true, "x": 1}', Verdict(isFraud=True), ['{"fraud": true}']),
    (Verdict, "{}", Verdict(), ['{"properties": {"isFraud": true}}']),
    (Open, '{"x": 1}', Open(x=1), ["1"]),
    (Options, '{"size": 1}', Options(1), ['{"error": "no"}', '{"size": true}']),
    (Partial, '{"size": 1}', {"size": 1}, ['{"error": "no"}', '{"size": true}']),
    (Annotated[Cat | Dog, Field(discriminator="kind")], '{"kind": "Dog"}', Dog(kind="dog"), ["{}"]),
    (Counted | Flagged, '{"a": true, "n": "6", "k": "z"}', Flagged(a=True, n=6, k="z"), ["{}"]),
    (
        Exact,
        '{"due": "2031-02-03", "pair": [1, 2.50], "level": "low", "names": {"1": "a"}}',
        Exact(due=date(2031, 2, 3), pair=(1, Decimal("2.50")), names={1: "a"}),
        ['{"level": "LOW"}', '{"pair": ["1", 2]}', '{"pair": [1.0, 2]}', '{"x": 1}'],
    ),
]
PLACES = [
    (lambda it: it, "%s", lambda value: value),
    (lambda it: dict[str, list[it]], '{"a": [%s]}', lambda value: value["a"][0]),
    (lambda it: create_model("Box", a=RootModel[it]), '{"a": %s}', lambda value: value.a.root),
]


@pytest.mark.parametrize(("wrap", "template", "part"), PLACES)
@pytest.mark.parametrize(("inner", "right", "value", "wrongs"), CASES)
def test_a_value_reads_alike_at_any_depth(wrap, template, part, inner, right, value, wrongs):
    result_type = wrap(inner)
    assert repr(part(read(template % right, result_type))) == repr(value)
    assert {outcome(template % wrong, result_type) for wrong in wrongs} == {"refused"}


@seeded
@given(
    st.sampled_from([case[0] for case in CASES] + [Any, float | Decimal]),
    st.sampled_from([text for case in CASES for text in (case[1], *case[3])]),
    st.sampled_from([(Decimal, "7.1"), (bool, "true"), (int, '"6"'), (Level, '"LOW"')]),
)
def test_an_unrelated_field_changes_nothing(inner, text, other):
    alone = outcome(f'{{"a": {text}}}', create_model("Box", a=inner), lambda it: it.a)
    wider = create_model("Box", b=other[0], a=inner)
    assert outcome(f'{{"b": {other[1]}, "a": {text}}}', wider, lambda it: it.a) == alone


@seeded
@given(st.lists(st.permutations([Approve, Reject]), min_size=2, max_size=4), st.booleans())
def test_earlier_queries_change_nothing(orders, nested):
    for first, second in orders:
        reply = json.dumps([{"why": "x"}] if nested else {"why": "x"})
        result_type = list[first | second] if nested else first | second
        assert read(reply, result_type) == TypeAdapter(result_type).validate_json(reply)


def test_metadata_need_not_be_hashable():
    assert read("6", Annotated[int, {"doc": 1}]) == 6
    assert read("[6]", list[Annotated[int, {"doc": 1}]]) == [6]


def test_equal_literals_are_told_apart():
    assert (
        repr([read("[1]", list[Literal[1]]), read("[true]", list[Literal[True]])])
        == "[[1], [True]]"
    )


def test_a_validator_runs_once():
    seen = []
    noted = Annotated[bool, AfterValidator(lambda it: seen.append(it) or it)]
    read('{"a": true, "b": 1.5}', create_model("Box", a=(noted, False), b=(Decimal, 0)))
    assert seen == [True]


def test_a_recursive_union_is_refused_before_it_explodes():
    assert read('{"terms": [' * 10 + '"a"' + "]}" * 10, And | Or).terms
    for leaf in ('"a"', "1"):
        with pytest.raises(LLMException, match="give the union a discriminator"):
            read('{"terms": [' * 40 + leaf + "]}" * 40, And | Or)


def test_many_digits_are_read():
    reply = '{"n": 1.' + "0" * 300_000 + ', "d": 2.5}'
    assert read(reply, create_model("Box", n=int, d=Decimal)).n == 1


@pytest.mark.parametrize(
    "reply",
    [
        "I found no orders in the ledger [2].",
        "None were found [2, 3].",
        "None: [2][3]",
        "- [ ] none",
        "See: [2](https://example.org)",
        "None.\n\n[2]: https://example.org",
        "None.\n[2] The ledger",
        "It is [1] or [2]",
    ],
)
def test_a_footnote_checkbox_or_link_is_no_answer(reply):
    with pytest.raises(LLMException):
        read(reply, list[int])


@pytest.mark.parametrize(
    "reply",
    ["[2]", "Orders [1]: [2]", "See [1].\r\n[2]\r\nDone", "```json\n[2]\n```", "It is [2]."],
)
def test_an_array_that_is_set_apart_is_an_answer(reply):
    assert read(reply, list[int]) == [2]


def test_a_footnote_beside_an_object_is_skipped():
    assert read('As noted [1]:\n```json\n{"size": 6}\n```\nSource: [1]', Options) == Options(6)

"""What `models()` says: good replies convert, bad ones do not, and the edges are reached."""

import json
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import IntEnum
from typing import Annotated, Any, Literal
from uuid import UUID

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings
from pydantic import UUID4, BaseModel, Field, HttpUrl

from agentic_ref import LargeLanguageModel, LLMException
from agentic_tck.strategies import models

BAD = ["failure", "empty", "prose", "cut", "mistyped", "incomplete", "out_of_bounds"]
ORDER = {"order_id": "A-17", "cents": 4321}


class Floor(IntEnum):
    GROUND = 0
    FIRST = 1


class Limited(BaseModel):
    score: float = Field(gt=0, le=1)
    step: int = Field(ge=-7, lt=40, multiple_of=5)
    code: str = Field(pattern=r"^[A-Z]{2}-\d{3}$")
    name: str = Field(min_length=2, max_length=5, alias="Name")
    tags: set[Literal["a", "b", "c"]] = Field(min_length=2)


class Formats(BaseModel):
    when: tuple[date, datetime, time, timedelta]
    ids: tuple[UUID, UUID4]
    link: HttpUrl
    price: Decimal = Field(gt=0, le=500)
    tip: Annotated[Decimal, Field(ge=1)] | None
    total: Decimal


class Leaf(BaseModel):
    kind: Literal["leaf"] = "leaf"
    floor: Floor


class Pair(BaseModel):
    kind: Literal["pair"] = "pair"
    left: Annotated["Pair | Leaf", Field(discriminator="kind")]
    right: "Pair | Leaf"
    others: list["Pair"] = []


@dataclass
class Refund:
    order_id: str
    cents: int
    level: Literal["low", "medium", "high"]
    percent: Annotated[int, Field(gt=0, le=100)]
    notes: list[str]
    urgent: bool | None = None


TYPES = [Limited, Formats, Pair, Refund, Floor, bool, float, list[int], str | None]
TYPES += [dict[str, Any], dict[Literal["a", "b"], list[Leaf]], int | list[bool]]


def runs(strategy, ask, size=100):
    finished = []

    @seed(0)
    @settings(
        max_examples=size,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=[HealthCheck.too_slow],
    )
    @given(strategy)
    def run(model):
        ask(model)
        finished.append(model)

    run()
    return finished


def query(model, result_type):
    return LargeLanguageModel(model).query("Judge {}", ORDER, result_type=result_type)


@pytest.mark.parametrize("result_type", TYPES, ids=str)
def test_a_readable_reply_converts(result_type):
    found = runs(models(kinds=["valid", "fenced"]), lambda it: query(it, result_type), 60)
    assert {it.exchanges[0].kind for it in found} == {"valid", "fenced"}


@pytest.mark.parametrize("kind", BAD)
@pytest.mark.parametrize("result_type", [Limited, Formats, Pair, Refund])
def test_a_bad_reply_does_not_convert(result_type, kind):
    def ask(model):
        with pytest.raises(LLMException):
            query(model, result_type)
        assert [it.kind for it in model.exchanges] == [kind]
        assert model.values() == []

    runs(models(kinds=[kind]), ask, 12)


def test_a_kind_that_the_schema_lacks_gives_way_to_a_valid_reply():
    found = runs(models(kinds=["incomplete"]), lambda it: query(it, int), 5)
    assert {it.exchanges[0].kind for it in found} == {"valid"}


def test_values_reach_their_edges_and_echo_the_request():
    found = runs(models(kinds=["valid"]), lambda it: [query(it, Refund) for _ in range(3)])
    values = [value for it in found for value in it.values("Refund")]
    assert values == [value for it in found for value in it.values(Refund)]
    assert {it["cents"] for it in values} >= {0, -1, 4320, 4321, 4322}
    assert max(it["cents"] for it in values) >= 2**31
    assert {it["percent"] for it in values} >= {1, 2, 50, 99, 100}
    assert {it["order_id"] for it in values} >= {"", "A-17", "a-17"}
    assert {it.get("urgent", "absent") for it in values} == {True, False, None, "absent"}
    assert min(Counter(it["level"] for it in values).values()) > len(values) / 5
    assert any(len(set(it["notes"])) < len(it["notes"]) for it in values)
    assert {len(it["notes"]) for it in values} >= {0, 1, 12}


def test_text_replies_are_odd_or_taken_from_the_prompt():
    found = runs(models(), lambda it: [attempt(it, str) for _ in range(6)])
    assert {text for it in found for text in it.values("str")} >= {"", "{}", "yes", "No", "A-17"}


def attempt(model, result_type):
    with suppress(LLMException):
        query(model, result_type)


def test_runs_with_no_bad_reply_and_with_one_are_both_common():
    found = runs(models(), lambda it: [attempt(it, Refund) for _ in range(4)], 200)
    bad = Counter(4 - len(it.values()) for it in found)
    assert bad[0] > 80 and bad[1] > 25 and bad[2] + bad[3] + bad[4] > 5
    assert {one.kind for it in found for one in it.exchanges} == {"valid", "fenced", *BAD}


@pytest.mark.parametrize(
    ("prompt", "is_typed"),
    [("Mail?\n\nUse this JSON Schema:\n```json\n%s\n```", True), ("Describe %s", False)],
)
def test_a_schema_is_found_at_the_end_of_the_last_message(prompt, is_typed):
    schema = {"type": "string", "format": "email"}
    messages = [{"role": "user", "content": prompt % json.dumps(schema)}]
    for model in runs(models(kinds=["valid"]), lambda it: it.complete(messages), 10):
        assert model.exchanges[0].schema == (schema if is_typed else None)
        assert ("@" in model.values()[0]) == is_typed


def test_a_schema_that_nothing_fits_fails_the_test_even_if_the_program_goes_on():
    runs(models(kinds=["valid"]), lambda it: attempt(it, Annotated[int, Field(gt=1, lt=3)]), 2)
    with pytest.raises(ValueError, match="can't answer the schema"):
        runs(models(kinds=["valid"]), lambda it: attempt(it, Annotated[int, Field(gt=1, lt=2)]), 2)


@pytest.mark.parametrize("kinds", [[], ["valid", "rude"], "valid"])
def test_unknown_kinds_are_refused(kinds):
    with pytest.raises(ValueError, match="some of valid, fenced"):
        models(kinds=kinds)

"""Finding and converting the JSON value in a reply."""

import json
import pickle
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, field_validator

from agentic_ref import LargeLanguageModel, LLMException, action, agent, deploy, trigger


@dataclass
class Crate:
    count: int


class Invoice(BaseModel, strict=True):
    total: Decimal
    rate: float
    due: date


class Picky(BaseModel):
    name: str

    @field_validator("name")
    @classmethod
    def known(cls, name):
        return {"a": "a"}[name]


def read(reply, result_type):
    model = SimpleNamespace(complete=lambda messages, schema: reply)
    return LargeLanguageModel(model).query("Count", result_type=result_type)


@pytest.mark.parametrize(
    "reply",
    [
        pytest.param('<thinking>maybe {"count": 1}?</thinking>{"count": 6}', id="think-tags"),
        pytest.param('first guess {"count": 1}</think>\n{"count": 6}', id="think-tags-unopened"),
        pytest.param('Counted them [twice]: {"count": 6} Anything else?', id="prose-around-json"),
        '<THINK>an open { and a "quote</THINK>\r\n```json\r\n{"count": 6}\r\n```',
        '\ufeff{"count": 6}',
        'Here:\n~~~\n{"count": 6, "note": "</think> ``` ]"}\n~~~\nUse {braces} freely.',
        '```{"count": 6}```',
        '{"count": 6, "flag": true}',
    ],
)
def test_the_one_value_is_found(reply):
    assert read(reply, Crate) == Crate(6)


@pytest.mark.parametrize(
    "reply",
    ["12", " 12\n", "```12```", "It is:\n```json\n12\n```\nDone.", "7</think>12"],
)
def test_a_number_counts_when_it_stands_alone(reply):
    assert read(reply, int) == 12


@pytest.mark.parametrize(
    ("reply", "result_type", "reason"),
    [
        ('{"count": 1} or {"count": 6}', Crate, "more than one"),
        ("```\n1\n```\n```\n2\n```", int, "more than one"),
        ('{"count": 1, "count": 6}', Crate, "one field twice"),
        ('{"count": 1} or rather {"count": 6', Crate, "cut off"),
        ('{"all": [{"count": 6}], "more": ', Crate, "cut off"),
        ('"see [1, 2]', list[int], "cut off"),
        ('{"count": 1,} {"count": 6}', Crate, "malformed"),
        ("{'inner': {\"count\": 6}}", Crate, "no JSON value"),
        ('<think>{"count": 1}', Crate, "never ends"),
        ("That is not true", bool, "no JSON value"),
        ("```12\n```", int, "no JSON value"),  # in Markdown, that 12 is a language tag
        ("", int, "no JSON value"),
        ("NaN", float, "not JSON"),
        ("1e999999999", Decimal, "out of range"),
        ("9" * 5000, int, "digits"),
        ('{"count": true}', Crate, "count: Input should be a valid integer"),
        ('{"name": "b"}', Picky, "'b'"),
        pytest.param("[" * 101 + "]" * 101, list, "deeper than 100", id="too-deep"),
        pytest.param("1" + " " * 4_000_000, int, "limit is 4,000,000", id="too-long"),
    ],
)
def test_nothing_is_repaired_or_guessed(reply, result_type, reason):
    with pytest.raises(LLMException, match=reason) as caught:
        read(reply, result_type)
    assert (caught.value.kind, caught.value.raw) == ("conversion", reply)


def test_the_limits_themselves_are_allowed():
    assert read("1" + " " * 3_999_999, int) == 1
    assert json.dumps(read("[" * 100 + "]" * 100, list)) == "[" * 100 + "]" * 100


@pytest.mark.parametrize("piece", ["{", "`", "```\n", "[x]", '["', "</think>", "<think>", "~~~ a"])
def test_a_megabyte_of_one_piece_is_refused(piece):
    """A search that is quadratic would not end; `make bench` measures the growth."""
    with pytest.raises(LLMException):
        read(piece * (1_000_000 // len(piece)), Crate)


def test_a_decimal_keeps_its_digits():
    reply = '{"total": 12345678901234567890.123456789010, "rate": 0.5, "due": "2031-02-03"}'
    invoice = read(reply, Invoice)
    assert (str(invoice.total), invoice.rate) == ("12345678901234567890.123456789010", 0.5)
    assert [str(it) for it in read("[7.10, 7.1]", list[Decimal])] == ["7.10", "7.1"]


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.dictionaries(st.text(), st.lists(st.text()), max_size=3), st.booleans())
def test_any_object_is_read_whole_and_refused_at_every_cut(value, fenced):
    text = json.dumps(value, ensure_ascii=False)
    start, end = ("Sure:\n```json\n", "\n```") if fenced else ("", "")
    assert read(start + text + end, dict[str, list[str]]) == value
    for length in range(len(text)):
        with pytest.raises(LLMException):
            read(start + text[:length], dict[str, list[str]])


class Queue:
    def __init__(self, *replies):
        self.replies, self.requests = list(replies), []

    def complete(self, messages, *, schema=None):
        self.requests.append([message["content"] for message in messages])
        return self.replies.pop(0)


def test_asking_again_sends_the_reason_and_leaves_one_exchange():
    @agent
    class Counter:
        @trigger
        def count(self, event: list, llm: LargeLanguageModel):
            event.append(llm.query("Count", result_type=Crate, reask=1))

        @action
        def thank(self, llm: LargeLanguageModel):
            llm.query("Thanks")

    model = Queue('{"count": "several"}', '{"count": 6}', "ok")
    deploy(Counter, model=model).fire(got := [])
    assert got == [Crate(6)]
    assert model.requests[1][1] == '{"count": "several"}'
    assert "count: Input should be a valid integer" in model.requests[1][2]
    assert model.requests[2] == [model.requests[0][0], '{"count": 6}', "Thanks"]


@pytest.mark.parametrize("reask", [0, 2])
def test_asking_again_has_an_end(reask):
    model = Queue(*["no"] * 5)
    with pytest.raises(LLMException):
        LargeLanguageModel(model).query("Count", result_type=Crate, reask=reask)
    assert len(model.requests) == 1 + reask


def test_a_type_with_no_json_form_never_reaches_the_model():
    with pytest.raises(ValueError, match="has no JSON form"):
        LargeLanguageModel(model := Queue()).query("Count", result_type=Queue)
    assert model.requests == []


def test_the_exception_survives_pickling():
    copy = pickle.loads(pickle.dumps(LLMException("busy", kind="status", retryable=True)))
    assert (str(copy), copy.kind, copy.retryable) == ("busy", "status", True)

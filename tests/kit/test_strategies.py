"""The public strategies yield each kind of case that they name, and keep their promises."""

import json
import re
from dataclasses import dataclass, is_dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from functools import cache
from uuid import UUID

import pytest
from hypothesis import HealthCheck, Phase, find, given, seed, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from agentic_ref import LargeLanguageModel, LLMException, ScriptedModel
from agentic_tck.strategies import parameters, prompts, replies, texts

QUIET = settings(database=None, deadline=None, suppress_health_check=list(HealthCheck))


def sample(strategy, size=300):
    drawn = []

    @seed(0)
    @settings(QUIET, max_examples=size, phases=[Phase.generate])
    @given(strategy)
    def keep(case):
        drawn.append(case)

    keep()
    return drawn


@cache
def some_prompts():
    return sample(prompts())


@cache
def some_parameters():
    return sample(parameters(), 500)


def parts(value):
    if isinstance(value, BaseModel) or is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return list(value.values())
    return list(value) if isinstance(value, list | tuple) else []


def inner(value):
    return [deep for part in parts(value) for deep in (part, *inner(part))]


PROMPT_KINDS = {
    "no token": r"\A(?!.*\{\})",
    "touching tokens": r"\{\}\{\}",
    "token at the start": r"\A\{\}",
    "token at the end": r"\{\}\Z",
    "dozens of tokens": r"\A(?>.*?\{\}){24}",
    "token in braces": r"\{\{\}\}",
    "token after a backslash": r"\\\{\}",
    "near miss": r"\{(0|name)\}",
    "JSON sample": r'\{"a": 1\}',
    "group reference": r"\\(1|g<0>)",
}


@pytest.mark.parametrize("kind", PROMPT_KINDS)
def test_prompts_of_each_kind(kind):
    assert any(re.search(PROMPT_KINDS[kind], case.prompt, re.S) for case in some_prompts())


def test_texts_reach_every_plane_and_can_be_encoded():
    text = "".join(sample(texts(), 1000)).encode().decode()
    assert {ord(character) >> 16 for character in text} == set(range(17))


@pytest.mark.parametrize(
    "cls", [str, int, float, bool, list, tuple, dict, set, date, datetime, Decimal, UUID]
)
def test_parameters_of_each_type_alone_and_nested(cls):
    assert cls in map(type, some_parameters())
    assert cls in {type(part) for value in some_parameters() for part in inner(value)}


def test_parameters_hold_records_tokens_and_shared_references():
    nested = [part for value in some_parameters() for part in inner(value)]
    assert any(map(is_dataclass, nested))
    assert any(isinstance(part, BaseModel) for part in nested)
    assert any(isinstance(part, Enum) for part in nested)
    assert any(isinstance(part, str) and "{}" in part for part in nested)
    holders = [[id(part) for part in parts(value) if parts(part)] for value in some_parameters()]
    assert any(len(set(ids)) < len(ids) for ids in holders)
    assert not any(part is None for part in [*some_parameters(), *nested])


def test_a_case_knows_its_own_request_from_a_wrong_one():
    for case in some_prompts():
        assert case.prompt.count("{}") == len(case.parameters) == len(case.pieces) - 1
        model = ScriptedModel("ok")
        LargeLanguageModel(model).query(case.prompt, *case.parameters)
        (message,) = model.requests[0]["messages"]
        longer = {"role": "user", "content": message["content"] + " Be brief."}
        assert case.was_sent([message])
        assert case.was_sent([longer], typed=True)
        assert not case.was_sent([longer])
        assert not case.was_sent([{**message, "role": "system"}], typed=True)
        assert not case.was_sent([])


def test_a_template_is_kept_and_other_parameters_are_noticed():
    for case in sample(prompts("Add {} to {{}}."), 30):
        assert (case.prompt, len(case.parameters)) == ("Add {} to {{}}.", 2)
        assert not case.was_sent([{"role": "user", "content": "Add null to {null}."}])


@dataclass
class Line:
    count: int
    note: str = ""


class Order(BaseModel):
    order_id: int = Field(alias="orderId")
    lines: list[Line]


ORDERS = st.builds(Order, orderId=st.integers(), lines=st.lists(st.builds(Line, note=texts())))
SPOILED = {"valid", "fenced", "cut", "mistyped"}


@pytest.mark.parametrize(
    ("result_type", "values", "kinds"),
    [
        (Order, ORDERS, {*SPOILED, "incomplete"}),
        (list[Line], st.lists(st.builds(Line, note=texts())), {*SPOILED, "incomplete"}),
        (float, None, SPOILED),
        (dict[str, bool], None, SPOILED),
    ],
)
def test_a_reply_is_read_or_refused_as_it_says(result_type, values, kinds):
    cases = sample(replies(result_type, values), 100)
    assert {case.kind for case in cases} == kinds
    for case in cases:
        llm = LargeLanguageModel(ScriptedModel(lambda messages, text=case.text: text))
        assert case.text.lstrip().startswith("```") == (case.kind == "fenced")
        if case.is_readable:
            assert llm.query("Go.", result_type=result_type) == case.value
        else:
            with pytest.raises(LLMException):
                llm.query("Go.", result_type=result_type)


def test_a_reply_is_cut_at_every_length():
    cuts = {case.text for case in sample(replies(list[int], st.just([10, 2]), kinds=["cut"]))}
    assert {"[10, 2]"[:length] for length in range(7)} <= cuts
    assert not any(cut.endswith("]") for cut in cuts)


def test_a_field_is_spoiled_at_depth_and_a_default_is_never_missed():
    lines = st.just([Line(1, "a")])
    mistyped, incomplete = (
        [json.loads(case.text) for case in sample(replies(list[Line], lines, kinds=[kind]))]
        for kind in ("mistyped", "incomplete")
    )
    assert [{"count": "several", "note": "a"}] in mistyped
    assert {json.dumps(data) for data in incomplete} == {'[{"note": "a"}]'}


@pytest.mark.parametrize(
    ("make", "error", "cause"),
    [
        (lambda: replies(str), ValueError, "texts"),
        (lambda: replies(int, kinds=[]), ValueError, "kinds"),
        (lambda: replies(int, kinds="cut"), ValueError, "kinds"),
        (lambda: replies(int, kinds=["short"]), ValueError, "short"),
        (lambda: prompts(b"{}"), TypeError, "bytes"),
    ],
)
def test_bad_arguments_are_refused_at_once(make, error, cause):
    with pytest.raises(error, match=cause):
        make()


def test_a_text_shrinks_to_its_token():
    assert (
        find(texts(), lambda text: "{}" in text, settings=settings(QUIET, derandomize=True)) == "{}"
    )

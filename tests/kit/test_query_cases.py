"""Query cases: the model of the rules, the comparison, the variations, shrinking and format 1."""

import json
import re
from dataclasses import fields
from importlib.resources import files
from random import Random
from typing import get_args

import pytest
from pydantic import TypeAdapter

import agentic_ref
from agentic_tck._cases.family import Undecided
from agentic_tck._cases.queries import form
from agentic_tck._cases.queries.comparing import compare
from agentic_tck._cases.queries.family import FAMILY
from agentic_tck._cases.queries.form import Field, Query, QueryCase, Session, Type, Value
from agentic_tck._cases.queries.model import expectation_of
from agentic_tck._cases.queries.samples import (
    CRATE,
    OPAQUE,
    ask,
    case_of,
    default,
    holding_itself,
    outside,
    reading,
    workflow,
    writing,
)
from agentic_tck._cases.queries.values import python_of, record
from agentic_tck._cases.trials import Sampler, Step
from agentic_tck._catalogue import RULES
from agentic_tck._checking.registry import Check, checks_of
from agentic_tck._checking.runner import run_check
from agentic_tck._checking.scene import Settings
from agentic_tck._drivers.python.queries import observe
from agentic_tck._fixtures.migration import from_prompts, from_replies
from agentic_tck._fixtures.prompts import Prompts
from agentic_tck._fixtures.replies import Replies
from engines.faulty import FAULTS
from engines.plain import Engine

CHECKS = {it.id: it for it in checks_of(["placeholders", "replies", "conversation"])}
FAULTY = {fault.name: fault.engine for fault in FAULTS}
SAMPLER = Sampler(FAMILY, frozenset(RULES))
PROMPTS, REPLIES = Prompts.shipped(), Replies.shipped()


def observed(case):
    seen = []
    check = Check("PH-01/observed", "PH-01", lambda: seen.append(observe(case)), {}, None)
    assert not run_check(check, agentic_ref, Settings())
    return seen[0]


@pytest.mark.parametrize(
    ("query", "outcome", "rule"),
    [
        (ask("Rate {}.", 7), "returns", "RPL-01"),
        (ask("Rate {}."), "refused", "PH-04"),
        (ask("Rate these.", 7, 8), "refused", "PH-06"),
        (ask(None), "refused", "PH-10"),
        (writing([OPAQUE]), "refused", "PH-10"),
        (writing(holding_itself("dict")), "refused", "PH-10"),
        (reading("null", "null"), "refused", "RPL-06"),
        (reading('{"count": 6}', "Crate"), "returns", "RPL-02"),
        (reading('{"count": 6', "Crate"), "fails", "RPL-04"),
        (reading("[{}]", "Crate[]"), "fails", "RPL-04"),
        (reading("6.5", "integer"), "fails", "RPL-04"),
        (ask("Rate it.", failure="ValueError"), "fails", "RPL-05"),
        (Query(unwrap="base"), "unwraps", "RPL-07"),
        (Query(unwrap="namesake"), "refused", "RPL-07"),
    ],
)
def test_the_model_names_the_outcome_and_its_rule(query, outcome, rule):
    (turn,) = expectation_of(outside(query)).turns
    assert (turn.outcome, turn.rule) == (outcome, rule)


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        (reading('"6"', "integer"), "lenient"),
        (reading("6", "integer[]"), "lenient"),
        (reading('Sure: {"count": 6}', "Crate"), "prose"),
        (reading('{"count": 6, "more": 1}', "Crate"), "unknown"),
        (reading('```\n{"count": 6}\n```', "Crate"), "RPL-09"),
        (reading("6", "Nowhere"), "not declared"),
        (writing(None), "PH-12"),
        (writing(Value("bytes", "a")), "left open"),
        (writing(Value("integer", "six")), "no integer"),
        (writing(list(range(1001))), "too many items"),
        (writing("a" * 1_000_001), "too much text"),
        (ask("#", times=201), "too many exchanges"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_the_model_decides_nothing_that_is_left_open_or_malformed(query, reason):
    with pytest.raises(Undecided, match=reason):
        expectation_of(outside(query))


STORY = case_of(
    Session(
        (
            ask("Rate {}.", [True], reply="Ripe.", mark="Ripe"),
            ask("Count these.", {"fruit": "plum"}, reply='{"count": 1}', result="Crate"),
            ask("Rate {}."),
            ask("Why?", failure="Trouble"),
        ),
        is_workflow=True,
    ),
    Session((ask("Name a bird.", is_awaited=True),), is_workflow=True),
)


def turn(*messages, is_awaited=False, **ending):
    request = {"messages": [it.split(": ", 1) for it in messages], "is_awaited": is_awaited}
    return {"requests": [request] if messages else [], **ending}


def raised(name):
    return [{"classes": [name], "text": f"{name}()"}]


def crate(count):
    return {"kind": "record", "type": "Crate", "keys": ["count"], "items": [count]}


FIRST = "user: Rate [true].", "assistant: Ripe."
SECOND = 'user: Count these. {"fruit": "plum"}', 'assistant: {"count": 1}'
ONE, RIPE = {"kind": "integer", "text": "1"}, {"kind": "string", "text": "Ripe."}
BIRD = {"returned": {"kind": "string", "text": "ok"}, "is_awaited": True}
RIGHT = [
    turn(FIRST[0], returned=RIPE),
    turn("system: Answer in JSON.", *FIRST, SECOND[0], returned=crate(ONE)),
    turn(raised=raised("ValueError")),
    turn(*FIRST, *SECOND, "user: Why?", raised=raised("LLMException")),
    turn("user: Name a bird.", **BIRD),
]


def test_a_right_observation_has_no_difference():
    assert compare(expectation_of(STORY), {"turns": RIGHT}) is None
    assert compare(expectation_of(STORY), observed(STORY)) is None


@pytest.mark.parametrize(
    ("place", "wrong", "rule"),
    [
        (0, turn("user: Rate [1].", returned=RIPE), "PH-02"),
        (0, turn("system: Rate [true].", returned=RIPE), "PH-02"),
        (0, turn(returned=RIPE), "PH-02"),
        (0, turn(FIRST[0], returned={"kind": "string", "text": "Ripe"}), "RPL-01"),
        (1, turn(*FIRST, "user: Count these.", returned=crate(ONE)), "RPL-03"),
        (1, turn(SECOND[0], returned=crate(ONE)), "CONV-01"),
        (1, turn(*FIRST, *FIRST, SECOND[0], returned=crate(ONE)), "CONV-01"),
        (1, turn(*FIRST, SECOND[0], returned=crate({"kind": "boolean", "text": "true"})), "RPL-02"),
        (1, turn(*FIRST, SECOND[0], returned=crate(ONE) | {"kind": "map", "type": ""}), "RPL-02"),
        (2, turn(raised=raised("KeyError")), "PH-04"),
        (2, turn("user: Rate {}.", raised=raised("ValueError")), "PH-11"),
        (3, turn(*FIRST, *SECOND, "user: Why?", raised=raised("Trouble")), "RPL-05"),
        (4, turn(*FIRST, "user: Name a bird.", **BIRD), "CONV-02"),
        (4, turn("system: It said \\u0052ipe.", "user: Name a bird.", **BIRD), "CONV-02"),
        (4, turn("user: Name a bird.", **BIRD | {"is_awaited": False}), "ASY-02"),
    ],
)
def test_a_wrong_turn_is_a_difference(place, wrong, rule):
    turns = list(RIGHT)
    turns[place] = wrong
    difference = compare(expectation_of(STORY), {"turns": turns})
    assert difference.rule == rule
    assert difference.about.startswith(f"query {place + 1} of 5")


@pytest.mark.parametrize(
    "observation",
    [
        {"turns": []},
        {"turns": RIGHT[:-1]},
        {"turns": [*RIGHT, RIGHT[-1]]},
        {"turns": RIGHT, "stopped": raised("KeyError")},
    ],
)
def test_a_turn_too_many_or_too_few_is_a_difference(observation):
    assert compare(expectation_of(STORY), observation).about == "the queries that were made"


BASES = (
    outside(ask("Rate {}.", record(CRATE, count=1), reply='{"count": 6}', result="Crate")),
    workflow(ask("Rate it.", failure="Trouble"), ask("Rate this.", 1)),
)


def first_trial(variation, bases):
    for seed, base in enumerate(list(bases) * 3):
        try:
            return SAMPLER.trial(base, Step(variation, seed, variation.size))
        except Undecided:
            continue
    pytest.fail(f"it never applies: {variation.wording}")


def test_there_are_five_kinds_of_variation():
    kinds = {"size", "namesakes", "odd objects", "the second time", "spelling"}
    assert {it.kind for it in FAMILY.variations} == kinds


@pytest.mark.parametrize(
    "variation", [it for it in FAMILY.variations if not it.size], ids=lambda it: it.wording
)
def test_a_small_variation_applies_and_a_right_engine_passes_it(variation):
    trial = first_trial(variation, BASES)
    assert compare(trial.expectation, observed(trial.case)) is None


@pytest.mark.parametrize(
    "variation", [it for it in FAMILY.variations if it.size], ids=lambda it: it.wording
)
def test_a_variation_of_size_applies_at_full_size_to_the_rule_that_it_names(variation):
    stored = (it for it in CHECKS.values() if it.cases and it.rule.startswith(variation.suits[0]))
    bases = [case for it in stored for case in it.cases() if isinstance(case, QueryCase)]
    assert first_trial(variation, Random(0).sample(bases, 3)).case not in bases


def test_shrinking_names_the_least_size():
    (found,) = run_check(CHECKS["CONV-01/varied"], FAULTY["KeepsAFewDozenExchanges"](), Settings())
    # The request of the 66th query is the first that lacks an exchange.
    assert found.rule == "CONV-01"
    assert "with 66 or more exchanges" in re.search(r"^only .*", found.message, re.M)[0]


def test_a_facade_that_gives_up_after_many_failures_is_caught():
    class GivesUp(Engine):
        def ask(self, runtime, *arguments):
            failures = vars(runtime).setdefault("failures", [])
            if len(failures) >= 50:
                raise self.LLMException("the model has failed too often")
            try:
                return super().ask(runtime, *arguments)
            except Exception as error:
                failures.append(error)
                raise

    (found,) = run_check(CHECKS["RPL-05/varied"], GivesUp(), Settings())
    assert "queries, most of which raise" in found.message


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("StripsFilledPrompt", "PH-02"),
        ("BackslashEscapesToken", "PH-03"),
        ("QuotesWithoutEscaping", "PH-07"),
        ("OmitsUnsetFields", "PH-08"),
        ("FillsTokenByToken", "PH-09"),
    ],
)
def test_a_generated_failure_is_a_short_query_under_its_own_rule(name, rule):
    checks = CHECKS["PH-02/generated_prompts"], CHECKS["PH-07/generated_parameters"]
    found = next(it for check in checks for it in run_check(check, FAULTY[name](), Settings()))
    assert found.rule == rule
    assert len(re.search(r"llm\.query\(.*", found.message)[0]) < 70


def test_format_1_prompts_migrate_whole():
    for stored in PROMPTS.cases:
        (case,) = CHECKS[f"{stored.rule}/fixture[{stored.id}]"].cases()
        got = [(it.prompt, [*map(python_of, it.parameters)], it.is_read) for it in case.queries]
        assert repr(got) == repr([(it.prompt, [*it.parameters], it.typed) for it in stored.queries])


def test_format_1_replies_migrate_whole():
    for stored in REPLIES.cases:
        for case in CHECKS[f"{stored.rule}/fixture[{stored.id}]"].cases():
            got = [(it.reply, bool(it.result)) for it in case.queries]
            assert got == [(it.reply, bool(it.type)) for it in stored.queries]


def test_a_nested_record_runs_in_every_mix_of_dataclass_and_model():
    stored = next(it for it in REPLIES.cases if {q.type for q in it.queries} == {"Depot"})
    styles = [
        {it.name: it.style for it in case.types} for case in from_replies(stored, REPLIES.types)
    ]
    assert len({(it.pop("Depot"), *it.values()) for it in styles}) == 4


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (Prompts, '"refused"', '"accepted"'),
        (Prompts, '"accepted"', '"refused"'),
        (Prompts, '"unchanged"', '"refused"'),
        (Prompts, '"letters": "', '"letters": "§'),
        (Replies, '"value": "Six crates."', '"value": "Six"'),
        (Replies, '"value": {"count": 6}', '"value": {"count": 7}'),
        (Replies, '"accepted"', '"unreadable"'),
        (Replies, '"unreadable"', '"accepted"'),
    ],
)
def test_a_wrong_expectation_in_format_1_is_refused_by_name(file, old, new):
    text = (files("agentic_fixtures") / f"{file.stem}.json").read_text("utf-8")
    altered = file.model_validate_json(text.replace(old, new, 1))
    (stored,) = [it for it in altered.cases if it not in PROMPTS.cases + REPLIES.cases]
    with pytest.raises(Undecided, match=f"the case {stored.id}: query"):
        from_prompts(stored) if file is Prompts else from_replies(stored, REPLIES.types)


def test_the_page_names_every_field_and_keyword(root):
    page = (root / "docs/implementers/queries.md").read_text("utf-8")
    classes = QueryCase, Session, Query, Value, form.Type, form.Field
    keywords = form.Kind, form.Trait, form.Phase, form.Facade, form.Target
    words = {it.name for cls in classes for it in fields(cls)}.union(*map(get_args, keywords))
    assert {it for it in words if f"`{it}`" not in page} == set()


def test_the_pages_observation_is_right_for_its_case(root):
    page = (root / "docs/implementers/queries.md").read_text("utf-8")
    case, observation = re.findall(r"```json\n(.*?)```", page, re.S)
    expectation = expectation_of(TypeAdapter(QueryCase).validate_json(case))
    assert compare(expectation, json.loads(observation)) is None


def test_null_is_no_default_and_only_a_model_requires_a_nullable_field():
    def outcome(reply, field, style="dataclass"):
        types = {"Spare": Type("Spare", (field,), style)}
        return expectation_of(outside(reading(reply, "Spare"), types=types)).turns[0].outcome

    assert outcome('{"a": null}', default("a", "integer", 7)) == "fails"
    assert outcome('{"a": null}', default("a", "integer?", 7)) == "returns"
    assert outcome("{}", Field("a", "integer?"), "model") == "fails"
    with pytest.raises(Undecided, match="optional"):
        outcome("{}", Field("a", "integer?"))

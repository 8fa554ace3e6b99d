"""Query cases as Java: which ones it can state, what Jakarta asks of them, and that they run."""

import math
import os
import subprocess
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal
from types import SimpleNamespace
from uuid import UUID

import pytest

from agentic_tck._cases.queries.comparing import compare
from agentic_tck._cases.queries.easing import PROBES, eased
from agentic_tck._cases.queries.form import PHASES, Field, Query, Session, Type, Value
from agentic_tck._cases.queries.model import expectation_of
from agentic_tck._cases.queries.narrowing import narrowed
from agentic_tck._cases.queries.samples import (
    COLOUR,
    CRATE,
    OPAQUE,
    POINT,
    RIPENESS,
    SIZE,
    TYPES,
    ask,
    case_of,
    changing,
    default,
    held,
    holding_itself,
    outside,
    reading,
    subclassed,
    workflow,
    writing,
)
from agentic_tck._cases.queries.texts import MANY_CHARACTERS
from agentic_tck._cases.queries.values import member, record, value_of
from agentic_tck._checking import reaching
from agentic_tck._checking.standing import standings_of
from agentic_tck._drivers.driver import Skipped, Unstateable
from agentic_tck._drivers.java.engine import JavaEngine
from agentic_tck._drivers.java.queries import render, source_of
from agentic_tck._drivers.java.queries.literals import text_source
from agentic_tck._drivers.java.toolchain import QUICK_START

SIX = '{"count": 6}'


def with_own(*types, queries):
    return outside(*queries, types=TYPES | {it.name: it for it in types})


def reading_of(type, reply="{}"):
    return with_own(type, queries=[reading(reply, type.name)])


REFUSED = {
    "aquery": outside(ask("Go.", is_awaited=True)),
    "one model": outside(ask("Go."), models=("absent",)),
    "comes through HTTP": outside(ask("Go.", failure="Trouble"), assumes=("RPL-08",)),
    "fails with a status": outside(ask("Go.", failure="KeyError")),
    "drop its classes": case_of(Session((ask("Go."),), drops_classes=True)),
    "class of the model": outside(Query(unwrap="own")),
    "does not compile": outside(ask(7)),
    "no subclasses": outside(writing([subclassed("plum")])),
    "map's values": outside(reading("[]", "integer{}[]")),
    "is its name": outside(writing(member(SIZE, "BIG"))),
    "frozen": outside(writing(record(POINT, x=1, y=2))),
    "can't name a field": reading_of(Type("Odd", (default("final", "integer", 1),))),
    "can't name a class": reading_of(Type("String")),
    "with and without an offset": reading_of(
        Type("Odd", (Field("at", "datetime[]"),)),
        '{"at": ["2031-02-03T16:05:06", "2031-02-03T16:05:06+01:00"]}',
    ),
    "so many values": outside(ask("{}{}{}", *[list(range(1000))] * 3)),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_what_java_cannot_say_is_refused_with_its_reason(reason):
    expectation_of(REFUSED[reason])
    with pytest.raises(Unstateable, match=reason):
        render(REFUSED[reason])
    with pytest.raises(Unstateable, match=reason):
        source_of(REFUSED[reason], "HandleException", JavaEngine())


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("", '""'),
        ('\\u0022"', r'"\\u0022\""'),
        ("a\r\n\x00é🍐", r'"a\r\n\u0000\u00e9\ud83c\udf50"'),
        ("ab" * 500, '"ab".repeat(500)'),
    ],
)
def test_text_stays_text(text, source):
    assert text_source(text) == source


@pytest.mark.parametrize(
    ("query", "call"),
    [
        (ask("Go."), 'query("Go.")'),
        (ask(None), "query(null)"),
        (ask("Go {}."), 'query("Go {}.", new Object[] {})'),
        (ask("Go {}.", (1,)), 'query("Go {}.", new Object[] {new Object[] {1}})'),
        (ask("Go {}.", [(1,)]), 'query("Go {}.", new Object[] {list((Object) new Object[] {1})})'),
        (ask("Go.", result="null"), 'query("Go.", (Class<?>) null)'),
        (ask("Go.", reply="[]", result="Crate[]"), 'query("Go.", Crate[].class)'),
        (ask("Go.", reply=str(2**31), result="integer"), 'query("Go.", Long.class)'),
    ],
)
def test_each_query_takes_the_overload_that_it_means(query, call):
    assert f"() -> llm.{call});" in render(outside(query))


def test_a_shown_program(snapshot):
    first = ask("Count {}.", record(CRATE, count=1), reply=SIX, result="Pallet")
    case = workflow(first, ask("Why?", phase="handler", facade="constructor"))
    engine = JavaEngine(extensions=("acme.Agents",), settings={"acme.url": "{model}/v1"})
    assert source_of(case, "OnException", engine) == snapshot


def test_every_probe_can_be_said():
    assert all(render(it) for probes in PROBES.values() for it in probes)


def turn(*messages, **ending):
    ending = ending or {"returned": {"kind": "string", "text": "ok"}}
    return {"requests": [{"messages": messages}] * bool(messages), **ending}


def test_a_skipped_probe_eases_nothing(monkeypatch):
    case = outside(writing("plum"), ask("Why?"))

    def observe(asked):
        if asked != case:
            raise Skipped("no")
        return {"turns": [turn(("user", "Check plum now.")), turn(("user", "Why?"))]}

    monkeypatch.setattr(reaching, "_observe", observe)
    monkeypatch.setattr(reaching, "current_scene", SimpleNamespace)
    assert "Check plum" in reaching.difference_in(case, expectation_of(case), "PH-02").got


def test_an_engine_that_writes_with_to_string_fails_only_the_rules_of_writing():
    def observe(probe):
        text = "[plum]" if probe == PROBES["PH-07"][1] else "plum"
        return {"turns": [turn(("user", f"Check {text} now."))]}

    expectation = expectation_of(outside(writing({"a": [True, 1]}), writing((2.5,))))
    texts = "Check {a=[true, 1]} now.", "Check [Ljava.lang.Object;@1 now."
    seen = {"turns": [turn(("user", it)) for it in texts]}
    assert compare(eased(expectation, "PH-02", observe), seen) is None
    assert compare(eased(expectation, "PH-07", observe), seen)


REFUSAL = {"raised": [{"classes": ["ValueError"], "text": "no"}]}
SEVEN = {"returned": {"kind": "integer", "text": "7"}}
TWO = workflow(ask("Rate it.", reply="ok"), ask("Why?"))
TYPED = outside(ask("{} plums?", 6, reply="7", result="integer"))
FIRST = turn(("user", "Rate it."))


@pytest.mark.parametrize(
    ("case", "free", "wrong"),
    [
        (TYPED, [turn(("user", "In JSON: 6 plums?"), **SEVEN)], [turn(("user", "6"), **SEVEN)]),
        (outside(ask("Rate it.", 7)), [FIRST], [turn(**REFUSAL)]),
        (outside(ask("Rate it.", 7, 8)), [turn(("user", "Rate it."), **REFUSAL)], [FIRST]),
        (
            TWO,
            [FIRST, turn(("user", "Q: Rate it.\nA: ok\nQ: Why?"))],
            [FIRST, turn(("user", "Why?"))],
        ),
    ],
    ids=["instructions-first", "context-dropped", "late-refusal", "transcript"],
)
def test_jakarta_leaves_the_shape_of_a_request_free(case, free, wrong):
    standings = standings_of(case, "PH-01")
    assert compare(standings["advice"], {"turns": free})
    assert compare(standings["decides"], {"turns": free}) is None
    assert compare(standings["decides"], {"turns": wrong})


HEAVY = Type("Heavy", (*CRATE.fields, default("tonnes", "number", 2.5)), bases=("Crate",))
DOCK = Type("Dock", (Field("crates", "Crate[]"),))


@pytest.mark.parametrize(
    ("demanded", "not_demanded"),
    [
        (writing(2**53 - 1), writing(2**53 + 1)),
        (writing(date(2031, 2, 3)), writing(UUID(int=5))),
        (writing(member(RIPENESS, "RIPE")), writing(member(COLOUR, "RED"))),
        (writing(OPAQUE), writing(holding_itself("list"))),
        (writing(OPAQUE), ask("Rate it.", OPAQUE)),
        (
            writing(record(DOCK, crates=[record(CRATE, count=1)])),
            writing(record(DOCK, crates=[record(HEAVY, count=1)])),
        ),
        (ask("a"), ask(" ")),
        (reading("a"), reading("")),
        (reading('{"count": [6', "Crate"), reading('[{"count": 6}', "Crate")),
        (reading("I cannot say.", "Crate"), reading("I cannot say.", "boolean")),
    ],
)
def test_only_what_every_provider_of_json_binding_does_can_decide(demanded, not_demanded):
    def standings(query):
        return standings_of(with_own(HEAVY, DOCK, queries=[query]), "PH-01")

    assert "decides" in standings(demanded)
    assert list(standings(not_demanded)) == ["advice"]


NOON = datetime(2031, 2, 3, 12, tzinfo=UTC)
RICH = Type(
    "Rich",
    (
        Field("at", "datetime"),
        Field("URL", "uuid"),
        Field("größe", "decimal"),
        default("counts", "integer[]{}", {"a": [2**40]}),
        default("colour", "Colour", member(COLOUR, "RED")),
    ),
    style="model",
    traits=("wordy", "equal", "cluttered"),
)
RICH_REPLY = f'{{"at": "{NOON.isoformat()}", "URL": "{UUID(int=5)}", "größe": 2.5}}'
NAMESAKE = Type("Crate2", (Field("inner", "Crate"),), called="Crate", traits=("dumping",))
IRREGULAR = "".join(chr(0x4E00 + n * n % 20_011) for n in range(30_000))
NESTED = value_of(7)
for _holder in ("list", "dict", "tuple", "model") * 16:
    NESTED = held(_holder, NESTED)
WAYS = "parameter", "constructor", "workflow-bean", "application-bean", "runtime", "kept"
SAMPLES = {
    "scalars": outside(
        writing([True, -(2**31), 2**31, -(2**63), 10**30, 5e-324, -1e22, "a", Decimal("7.10")]),
        writing([date(1, 1, 1), NOON, datetime(2031, 2, 3), UUID(int=5), member(COLOUR, "RED")]),
        *(reading(*it) for it in (("-7", "integer"), ("1e-7", "number"), ("true", "boolean"))),
    ),
    "holders": outside(
        *map(writing, ([None], (None,), [(1, 2)], {(1, 2)}, {}, {"a": None}, [[math.pi]])),
        *(writing(replace(value_of(it), variety="library")) for it in ({"b": 1, "a": 2}, (1,))),
        assumes=("PH-12",),
    ),
    "text": outside(
        ask(MANY_CHARACTERS + '\\u000a \\\\u0022 """ list( */', reply=MANY_CHARACTERS),
        writing({MANY_CHARACTERS: IRREGULAR}),
    ),
    "classes": with_own(
        RICH,
        HEAVY,
        NAMESAKE,
        queries=[
            writing(record(RICH, at=NOON, URL=UUID(int=5), größe=Decimal("2.50"))),
            writing([record(HEAVY, count=1), record(NAMESAKE, inner=record(CRATE, count=1))]),
            reading(RICH_REPLY, "Rich"),
            reading(f'{{"inner": {SIX}}}', "Crate2"),
            reading(f"[[{SIX}], []]", "Heavy[][]"),
            reading('"RED"', "Colour"),
        ],
    ),
    "refusals": outside(
        *(ask(None), ask(None, 1), ask("Go.", 1, 2), writing([OPAQUE]), reading("6", "null")),
        *(Query(unwrap=it) for it in ("unrelated", "builtin")),
        writing(holding_itself("list", "dataclass")),
        ask("Go.", failure="Trouble"),
        reading("I cannot say.", "Crate"),
    ),
    "the second time": outside(
        *(
            writing(it)
            for holder in ("list", "set", "dict", "model")
            for it in changing(holder, "tuple", 1, 2)
        ),
        *[ask("Go {}.", Value("list", name="box"), reply=SIX, result="Crate", scribbles=True)] * 2,
        ask("Count #.", reply="#", result="integer", times=3),
    ),
    "sizes": outside(
        writing({f"key {n}": 10**30 + n for n in range(1000)}),
        writing(NESTED),
        ask("Ripe plums. " * 80_000, reply="é" * 400_000),
    ),
    "phases": workflow(*(ask(f"In the {it}.", phase=it, reply=it) for it in PHASES)),
}


@pytest.mark.java
@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_runs_as_the_rules_say(payara, name):
    """Of these rules, Payara differs in PH-07 only."""
    case = SAMPLES[name]
    expectation = eased(expectation_of(case), "PH-01", payara.observation_of)
    assert compare(expectation, payara.observe(case)) is None


@pytest.mark.java
@pytest.mark.parametrize("scope", ["workflow", "application"])
def test_every_way_to_the_facade_reaches_the_model(payara, scope):
    queries = [ask(it, reply=it, facade=it, phase="action") for it in (*WAYS, "earlier-parameter")]
    sessions = Session((ask("First.", reply="first"),), True), Session(tuple(queries), True)
    observation = payara.observe(case_of(*sessions, scope=scope))
    replies = [it["returned"]["text"] for it in observation["turns"]]
    assert replies == ["first", *(it.reply for it in queries)]


@pytest.mark.java
def test_bare_strings_fail_their_own_rule_alone(payara):
    case = workflow(ask("Rate {}.", "plum"), ask("Count {}.", "figs", reply="6", result="integer"))
    expectation, observation = narrowed(expectation_of(case)), payara.observe(case)
    rules = ("PH-02", "PH-07", "RPL-03", "CONV-01")
    failed = [
        it for it in rules if compare(eased(expectation, it, payara.observation_of), observation)
    ]
    assert failed == ["PH-07"]


@pytest.mark.java
@pytest.mark.parametrize("make", [outside, workflow])
def test_a_shown_program_runs_with_only_the_engines_class_path(payara, jdk, tmp_path, make):
    case = make(
        ask("Count {}.", [1], reply=SIX, result="Crate", scribbles=True),
        ask("Go.", failure="Trouble", phase="handler", facade="workflow-bean"),
    )
    (tmp_path / "Case.java").write_text(payara.source_of(case), "ascii")
    class_path = os.pathsep.join(map(str, payara.class_path))
    command = [jdk.tool("java"), *QUICK_START, "-cp", class_path, "Case.java"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=180)
    assert done.returncode == 0, done.stderr
    asked, returned, _, raised = done.stdout.splitlines()
    assert asked.startswith("request ")
    assert "Count [1]." in asked
    assert returned == 'returned [{"count":6}]'
    assert raised.startswith("raised jakarta.ai.agent.LLMException")

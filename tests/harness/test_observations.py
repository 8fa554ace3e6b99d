"""No observation that the kit accepts crashes a comparison, or passes by what it leaves out."""

import copy
import json
from random import Random

import pytest
from examples.harness.harness import observed

import agentic_ref
from agentic_tck._cases.family import family_named
from agentic_tck._cases.queries.samples import ask, outside
from agentic_tck._cases.sizes import LEVELS
from agentic_tck._cases.workflows.trace import CALLBACKS, CONSTRUCTED
from agentic_tck._catalogue import SUITES
from agentic_tck._checking.registry import checks_of
from agentic_tck._drivers.harness.messages import run_message
from agentic_tck._drivers.harness.observations import observation_in
from agentic_tck._drivers.harness.wire import Violation, line_of, object_in

CHECKS = [check for check in checks_of(SUITES) if check.cases]
FIRSTS = list({check.rule: check for check in reversed(CHECKS)}.values())
ODDS = (None, True, 0, -1, 1.5, "", "x", "sNaN", "\ud800", [], [[]], [{}], {}, {"kind": "map"})
QUERY = outside(ask("Rate it."))
WORKFLOW = next(it for it in FIRSTS if it.rule == "DEC-07").cases()[0]


def as_sent(case):
    """What the reference engine's harness answers."""
    request = json.loads(line_of(run_message(1, case, None)))
    return json.loads(json.dumps(observed(request, agentic_ref)))


def passes(case, expectation, data):
    try:
        observation = observation_in(data, case)
    except Violation:
        return False
    return family_named(case.family).compare(expectation, observation) is None


def each_case(checks):
    for check in checks:
        case = check.cases()[0]
        yield check.id, case, family_named(case.family).expectation_of(case), as_sent(case)


def places_in(data):
    for key, part in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(part, dict | list):
            yield from places_in(part)


def damaged(data, random):
    data = copy.deepcopy(data)
    for _ in range(random.randint(1, 3)):
        if not (places := list(places_in(data))):
            break
        (holder, key), (other, its_key) = random.choice(places), random.choice(places)
        how = random.choice(("drop", "odd", "borrow", "move", "repeat"))
        if how == "drop":
            del holder[key]
        elif how == "odd":
            holder[key] = copy.deepcopy(random.choice(ODDS))
        elif isinstance(holder, dict) or how == "borrow":
            alike = [it[name] for it, name in places if name == key]
            holder[key] = copy.deepcopy(random.choice([*alike, other[its_key]]))
        else:
            item = holder.pop(key) if how == "move" else copy.deepcopy(holder[key])
            holder.insert(random.randint(0, len(holder)), item)
    return data


@pytest.mark.parametrize(
    ("checks", "tries"),
    [(FIRSTS, 15), pytest.param(CHECKS[::4], 40, marks=pytest.mark.sweep)],
    ids=["sample", "wide"],
)
def test_a_damaged_observation_is_refused_or_judged(checks, tries):
    random, results = Random(0), []
    for name, case, expectation, data in each_case(checks):
        assert passes(case, expectation, data), name
        results += (passes(case, expectation, damaged(data, random)) for _ in range(tries))
    assert results.count(False) > len(results) / 2


def test_records_of_lives_in_any_order_are_judged():
    random, results = Random(0), []
    for _, case, expectation, data in each_case(it for it in FIRSTS if it.rule.startswith("SCO")):
        for record in data["records"]:
            others = [it for it in data["records"] if it is not record]
            for place in (0, random.randint(0, len(others)), len(others)):
                records = [*others[:place], record, *others[place:]]
                results.append(passes(case, expectation, {"records": records}))
    assert set(results) == {True, False}


def test_no_kind_of_record_can_be_left_out():
    left_out = set()
    for name, case, expectation, data in each_case(FIRSTS):
        if case.family == "queries" or "error" in data:
            continue
        names = {it["name"] for it in data["records"]}
        # Without callbacks, an instance's construction matters only for what it holds.
        kinds = [{it} for it in names - {CONSTRUCTED}]
        kinds += [{CONSTRUCTED, *CALLBACKS}] * bool(names & {*CALLBACKS})
        for kind in kinds:
            records = [it for it in data["records"] if it["name"] not in kind]
            assert not passes(case, expectation, {"records": records}), (name, kind)
            left_out |= kind
    assert left_out >= {CONSTRUCTED, *CALLBACKS, "closing", "closed", "alive", "returned", "raised"}


def record(**fields):
    return {"records": [{"name": "start", **fields}]}


def turn(**fields):
    return {"turns": [{"requests": [], **fields}]}


OBJECT = {"types": ["Sample"], "serial": 1}
ERROR = {"classes": ["ValueError"], "text": "ValueError()"}


@pytest.mark.parametrize(
    ("case", "data", "problem"),
    [
        (WORKFLOW, None, "malformed observation: Input should be"),
        (WORKFLOW, {}, "records: Field required"),
        (WORKFLOW, {"turns": []}, "records: Field required"),
        (WORKFLOW, {"records": []}, "lacks `closing` and `closed`"),
        (WORKFLOW, {"records": [], "eror": OBJECT}, "eror: Extra inputs"),
        (WORKFLOW, {"records": [], "error": {}}, "`error` needs `types`"),
        (WORKFLOW, record(values=[{"types": ["Ping"]}]), "records.0.values.0: .* needs a `serial`"),
        (WORKFLOW, record(values=[{**OBJECT, "literal": 1}]), "not both"),
        (WORKFLOW, record(values=[{"label": "first"}]), "needs `types`"),
        (WORKFLOW, record(values=[{**OBJECT, "serial": "1"}]), "serial: .* valid integer"),
        (WORKFLOW, record(by={"literal": 1}), "`by` needs `types`"),
        (WORKFLOW, record(name="constructed"), "needs `by`"),
        (WORKFLOW, record(name="pre_destroy", by=OBJECT), "the name of a class"),
        (WORKFLOW, record(name="closing", by=OBJECT), "by no instance"),
        (WORKFLOW, record(name="closed", values=[{"literal": False}]), "number of a runtime"),
        (QUERY, {}, "turns: Field required"),
        (QUERY, {"turns": [], "stopped": []}, "stopped: .* at least 1"),
        (QUERY, {"turns": [{"raised": [ERROR]}]}, "requests: Field required"),
        (QUERY, turn(), "either `returned` or `raised`"),
        (QUERY, turn(returned={"kind": "null"}, raised=[ERROR]), "either `returned` or `raised`"),
        (QUERY, turn(raised=[]), "raised: .* at least 1"),
        (QUERY, turn(raised=[{**ERROR, "classes": "ValueError"}]), "classes: .* valid list"),
        (QUERY, turn(raised=[{**ERROR, "is_the_models": "no"}]), "valid boolean"),
        (QUERY, turn(raised=[ERROR], requests=[{}]), "messages: Field required"),
        (QUERY, turn(raised=[ERROR], requests=[{"messages": [["user"]]}]), "at least 2"),
        (QUERY, turn(returned={"kind": "integer", "text": "six"}), "no integer"),
        (QUERY, turn(returned={"kind": "decimal", "text": "sNaN"}), "no decimal"),
        (QUERY, turn(returned={"kind": "boolean", "text": "True"}), "no boolean"),
        (QUERY, turn(returned={"kind": "map", "keys": ["a"]}), "one of `keys` for each"),
        (QUERY, turn(returned={"kind": "list", "keys": ["a"]}), "only a map or a record"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_malformed_observation_is_refused_with_its_place(case, data, problem):
    with pytest.raises(Violation, match=problem):
        observation_in(data, case)


def test_literals_keep_their_types():
    literals = [None, False, 0, 0.0, "", "\ud800", [0]]
    data = {**record(values=[{"literal": it} for it in literals]), "error": OBJECT}
    values = observation_in(data, WORKFLOW).records[0].values
    assert ascii([it.literal for it in values]) == ascii([*literals[:-1], (0,)])


def test_the_deepest_value_of_the_rules_is_read():
    value = {"kind": "null"}
    for _ in range(LEVELS):
        value = {"kind": "list", "items": [value]}
    answer = object_in(json.dumps({"observation": turn(returned=value)}).encode())
    assert observation_in(answer["observation"], QUERY) == turn(returned=value)


def test_text_that_is_only_shown_is_bounded_and_printable():
    wild = "\x1b[2J\ud800\r" + "x" * 100_000
    data = turn(raised=[{**ERROR, "text": wild, "stray": wild, "origin": wild}])
    (error,) = observation_in(data, QUERY)["turns"][0]["raised"]
    seen = observation_in({"records": [], "error": {**OBJECT, "text": wild}}, WORKFLOW).error
    for text in (error["text"], error["stray"], error["origin"], seen.text):
        assert text.startswith(r"\x1b[2J\ud800\rxx") and len(text) < 5_000

"""The files of cases keep to their schemas, their pages and the model of the rules."""

import json
import re
from dataclasses import replace
from importlib.resources import files

import jsonschema
import pytest

from agentic_tck._cases.workflows.model import expectation_of
from agentic_tck._cases.workflows.trace import FLOATING
from agentic_tck._catalogue import RULES, SUITES
from agentic_tck._checking.registry import checks_of
from agentic_tck._fixtures.__main__ import files as fresh_files
from agentic_tck._fixtures.cases import Cases
from agentic_tck._fixtures.prompts import Prompts
from agentic_tck._fixtures.replies import Replies
from agentic_tck._fixtures.workflows import Workflows

FOLDER = files("agentic_fixtures")
FORMAT_1 = (Prompts, Replies, Workflows)
PATHS = {**{form: f"{form.stem}.json" for form in FORMAT_1}, Cases: "cases/events.json"}
CASES = [case for form in FORMAT_1 for case in form.shipped().cases]

each_form = pytest.mark.parametrize("form", PATHS, ids=lambda form: form.stem)


def text_of(form):
    return (FOLDER / PATHS[form]).read_text("utf-8")


def schema_of(form):
    return json.loads((FOLDER / f"{form.stem}.schema.json").read_bytes())


@pytest.mark.sweep
def test_the_files_of_format_2_are_up_to_date_and_open():
    """`make docs` rewrites them."""
    fresh, rules = fresh_files(), set()
    assert [it for it in fresh if (FOLDER / it).read_text("utf-8") != fresh[it]] == []
    for path in (FOLDER / "cases").iterdir():
        assert f"cases/{path.name}" in fresh
        rules |= {case.rule for case in Cases.read(path).cases}
    assert len(rules) >= 105


def test_a_case_of_format_2_opens_as_it_was_written():
    stored = {it.id: it for it in Cases.read(FOLDER / PATHS[Cases]).cases}
    for check in (it for it in checks_of(SUITES) if it.id in stored):
        parts = stored.pop(check.id).workflows
        assert [it.given for it in parts] == list(check.cases())
        assert [it.expected for it in parts] == [*map(expectation_of, check.cases())]
    assert stored == {}


@each_form
def test_the_schema_takes_the_file_and_no_unknown_field(form):
    schema, data = schema_of(form), json.loads(text_of(form))
    jsonschema.validate({**data, "cases": data["cases"][::4]}, schema)
    with pytest.raises(jsonschema.ValidationError, match="surplus"):
        jsonschema.validate({**data, "cases": [{**data["cases"][0], "surplus": 1}]}, schema)


@each_form
def test_a_bom_and_crlf_change_nothing(form, tmp_path):
    path = tmp_path / "saved.json"
    path.write_text(text_of(form), "utf-8-sig", newline="\r\n")
    assert form.read(path) == form.read(FOLDER / PATHS[form])


@pytest.mark.parametrize(
    ("form", "old", "new", "message"),
    [
        (Prompts, '"format": 1', '"new": 1, "format": 3', "has format 3.*up to format 2; upgrade"),
        (Replies, '"format": 1,', "", "format: Field required"),
        (Prompts, '"format": 1,', '"format": 1', "delimiter: line 3"),
        (Workflows, '"RES-01"', '"RES-1"', r"case \S+, field rule: unknown rule 'RES-1'.*RES-01"),
        (Prompts, '"prompt-empty"', '"prompt-plain"', "2 cases have the id 'prompt-plain'"),
        (Prompts, '"Name a fruit."', '"Name {}."', "one parameter for each token"),
        (Prompts, '"filled"', '"context"', "one parameter and no token"),
        (Prompts, '"filled"', '"letters"', "need each other"),
        (Replies, '"type": "Size"', '"type": "Depot"', "Truck uses the type 'Depot'"),
        (Replies, '"name": "Floor"', '"name": "Size"', "two types are named 'Size'"),
        (Replies, '"accepted"', '"value"', "need each other"),
        (Workflows, '"kind"', '"sort": 1, "kind"', "phases/0/sort"),
        (Workflows, '"lanes": [', '"lanes": [[],', "one lane"),
        (Workflows, '"name": "pack"', '"name": "start"', "two phases have one name"),
        (Cases, '"kind":"trigger"', '"kind":"gate"', r"case EVT-\S+, field workflows/.*/kind: "),
        (Cases, '"event":"Ping"', '"event":"Pang"', r"case EVT-\S+, field workflows/0: .*no class"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, form, old, new, message):
    assert old in text_of(form)
    (path := tmp_path / "mine.json").write_text(text_of(form).replace(old, new, 1), "utf-8")
    with pytest.raises(ValueError, match=f"^mine.json.*{message}"):
        form.read(path)


def test_every_case_of_format_1_is_a_check():
    checks = [check.id for check in checks_of(SUITES) if "/fixture[" in check.id]
    assert sorted(checks) == sorted(f"{case.rule}/fixture[{case.id}]" for case in CASES)


def test_a_field_case_that_a_fixture_covers_has_one_of_its_name(root):
    rows = (root / "tests/project/field-cases.tsv").read_text("utf-8")
    covered = set(re.findall(r"^(\S+)\t.*\b([A-Z]+-\d+)/fixture\b", rows, re.M))
    assert covered
    assert covered <= {(case.id, case.rule) for case in CASES}


@pytest.mark.parametrize("case", Workflows.shipped().cases, ids=lambda case: case.id)
def test_a_stored_trace_of_format_1_is_the_models(case):
    def outline(lanes):
        """Without the records of an agent's life, which format 2 judges apart."""
        numbers = {None: None}

        def value(it):  # as text, since `False == 0`
            return repr(it.literal), it.type, it.label, numbers.setdefault(it.object, len(numbers))

        return [
            [(it.name, [*map(value, it.arguments)]) for it in lane if "." not in it.name]
            for lane in lanes
        ]

    expectation = expectation_of(replace(case.given))
    assert not FLOATING & {it.name for lane in case.lanes for it in lane}
    assert [outline(it.lanes) for it in expectation.traces] == [outline(case.lanes)]
    assert expectation.may_be_refused == case.may_be_refused


@each_form
def test_the_pages_name_every_field_and_keyword(form, root):
    names = ("fixtures", "workflows", "queries")
    pages = "".join((root / f"docs/implementers/{it}.md").read_text("utf-8") for it in names)
    schema, words = schema_of(form), set()
    for definition in (schema, *schema["$defs"].values()):
        for name, field in definition.get("properties", {}).items():
            words |= {name, *field.get("enum", ()), *field.get("items", {}).get("enum", ())}
    assert {word for word in words if not re.search(f'`{word}`|`{{"{word}"', pages)} == set()


def test_the_pages_examples_are_shipped_cases(root):
    page = (root / "docs/implementers/fixtures.md").read_text("utf-8")
    examples = re.findall(r"^```json\n(.*?)^```$", page, re.M | re.S)
    for form, example in zip(FORMAT_1, examples, strict=True):
        assert json.loads(example) in json.loads(text_of(form))["cases"]


def test_the_page_lists_the_should_rules_of_format_1(root):
    page = (root / "docs/implementers/fixtures.md").read_text("utf-8")
    listed = re.search(r"In these files,(.*?)are SHOULD rules", page, re.S)[1]
    shoulds = {case.rule for case in CASES if RULES[case.rule].level == "SHOULD"}
    assert set(re.findall(r"[A-Z]+-\d+", listed)) == shoulds

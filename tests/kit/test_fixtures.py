"""The fixture files keep to their schemas, their page and the model of the rules."""

import json
import re
import subprocess
import sys
from importlib.resources import files

import jsonschema
import pytest
from agentic_tck._fixtures.result_types import ResultTypes
from agentic_tck._workflows.model import expectation_of

import agentic_ref
from agentic_tck._catalogue import PROFILES, RULES, SUITE_OF, SUITES
from agentic_tck._checking.registry import Check, checks_of
from agentic_tck._checking.runner import run_check
from agentic_tck._checking.scene import Settings
from agentic_tck._fixtures.__main__ import write_schemas
from agentic_tck._fixtures.prompts import Prompts
from agentic_tck._fixtures.replies import Replies
from agentic_tck._fixtures.workflows import TraceValue, Workflows
from agentic_tck.suites import _fixture_prompts, _fixture_workflows
from agentic_tck.suites.replies import fixtures as replies_fixtures

FOLDER = files("agentic_fixtures")
FORMS = {Prompts: _fixture_prompts, Replies: replies_fixtures, Workflows: _fixture_workflows}
WORKFLOWS = Workflows.shipped().cases
CASES = [case for form in FORMS for case in form.shipped().cases]

each_form = pytest.mark.parametrize("form", FORMS, ids=lambda form: form.stem)


def text_of(form, suffix=".json"):
    return (FOLDER / f"{form.stem}{suffix}").read_text("utf-8")


@pytest.fixture
def page(root):
    return (root / "docs/fixtures.md").read_text("utf-8")


@pytest.fixture
def read_altered(tmp_path):
    def read(form, old, new):
        assert old in text_of(form)
        path = tmp_path / "mine.json"
        path.write_text(text_of(form).replace(old, new, 1), "utf-8")
        return form.read(path)

    return read


@each_form
def test_the_schema_is_up_to_date(form, tmp_path):
    """A change here is a change of format: see `agentic_tck._fixtures` before rewriting it."""
    write_schemas(tmp_path)
    fresh = (tmp_path / f"{form.stem}.schema.json").read_text("utf-8")
    assert text_of(form, ".schema.json") == fresh


@each_form
def test_the_schema_takes_the_file_and_no_unknown_field(form):
    schema, data = json.loads(text_of(form, ".schema.json")), json.loads(text_of(form))
    jsonschema.validate(data, schema)
    with pytest.raises(jsonschema.ValidationError, match="surplus"):
        jsonschema.validate({**data, "cases": [{**data["cases"][0], "surplus": 1}]}, schema)


@each_form
def test_a_bom_and_crlf_change_nothing(form, tmp_path):
    path = tmp_path / "saved.json"
    path.write_text(text_of(form), "utf-8-sig", newline="\r\n")
    assert form.read(path) == form.shipped()


@pytest.mark.parametrize(
    ("form", "old", "new", "message"),
    [
        (Prompts, '"format": 1', '"new": 1, "format": 2', "has format 2.*up to format 1; upgrade"),
        (Replies, '"format": 1,', "", "format: Field required"),
        (Prompts, '"format": 1,', '"format": 1', "delimiter: line 3"),
        (Workflows, '"RES-01"', '"RES-1"', "cases/0/rule: unknown rule 'RES-1'.*RES-01"),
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
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read_altered, form, old, new, message):
    with pytest.raises(ValueError, match=f"^mine.json.*{message}"):
        read_altered(form, old, new)


@pytest.mark.parametrize(
    ("form", "old", "new"),
    [
        (Prompts, '"refused"', '"accepted"'),
        (Prompts, '"accepted"', '"refused"'),
        (Prompts, '"unchanged"', '"refused"'),
        (Prompts, '"letters": "', '"letters": "§'),
        (Replies, '"value": "Six crates."', '"value": "Six"'),
        (Replies, '"value": {"count": 6}', '"value": {"count": 7}'),
        (Replies, '"accepted"', '"unreadable"'),
        (Replies, '"unreadable"', '"accepted"'),
        (Workflows, '"object": 1', '"object": 9'),
        (Workflows, '"label": "revise"', '"label": "start"'),
        (Workflows, '{"name": "returned"}', '{"name": "raised"}'),
    ],
)
def test_a_wrong_expectation_fails_the_cases_own_rule(read_altered, form, old, new):
    pairs = zip(read_altered(form, old, new).cases, form.shipped().cases, strict=True)
    (case,) = [altered for altered, shipped in pairs if altered != shipped]
    check = Check(case.id, case.rule, FORMS[form].fixture, {"case": case}, None)
    assert [it.rule for it in run_check(check, agentic_ref, Settings(timeout=6))] == [case.rule]


def test_every_case_is_a_check():
    checks = [check.id for check in checks_of(SUITES) if "/fixture[" in check.id]
    assert sorted(checks) == sorted(f"{case.rule}/fixture[{case.id}]" for case in CASES)


def test_a_field_case_that_a_fixture_covers_has_one_of_its_name(root):
    rows = (root / "tests/project/field-cases.tsv").read_text("utf-8")
    covered = set(re.findall(r"^(\S+)\t.*\b([A-Z]+-\d+)/fixture\b", rows, re.M))
    assert covered
    assert covered <= {(case.id, case.rule) for case in CASES}


def test_a_nested_record_runs_in_every_mix_of_dataclass_and_model():
    types = ResultTypes(Replies.shipped().types)
    mixes = [
        tuple("BaseModel" in source for source in types.sources(variant))
        for variant in types.variants("Depot")
    ]
    assert sorted(mixes) == [(False, False), (False, True), (True, False), (True, True)]


def test_the_facade_profile_loads_no_workflows():
    program = f"""if True:
        import sys
        from agentic_tck._checking.registry import checks_of
        checks_of({PROFILES["facade"]})
        print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "agentic_tck._fixtures.prompts" in loaded
    assert "agentic_tck._fixtures.workflows" not in loaded


@pytest.mark.parametrize("case", WORKFLOWS, ids=lambda case: case.id)
def test_a_stored_trace_is_the_models(case):
    def trace(expectation):
        return expectation.may_be_refused, [
            [(record.name, [stored(it) for it in record.arguments]) for record in lane]
            for lane in expectation.lanes
        ]

    def stored(argument):
        # As text, since `False == 0`.
        return [repr(getattr(argument, name)) for name in TraceValue.model_fields]

    assert trace(case.expectation()) == trace(expectation_of(case.given))


def test_every_rule_that_the_form_can_express_has_a_workflow():
    suites = {SUITE_OF[case.rule] for case in WORKFLOWS}
    musts = {it.id for name in suites for it in SUITES[name].rules if it.level == "MUST"}
    beyond_the_form = """SCO-09 SCO-10 SCO-11 FLOW-07 FLOW-08 FLOW-09 FLOW-10 EVT-03 EVT-05 EVT-06
        CONV-04 CONV-05 CONV-06 CONV-07"""
    assert len(suites) == 7
    assert {case.rule for case in WORKFLOWS} == musts - set(beyond_the_form.split())


def test_a_core_workflow_needs_nothing_outside_the_core_profile():
    for case in (it for it in WORKFLOWS if SUITE_OF[it.rule] in PROFILES["core"]):
        for phase in (phase for agent in case.given.agents for phase in agent.phases):
            does = {effect.do for effect in phase.effects}
            assert (phase.order, phase.priority) == (None, None), case.id
            assert "fire" not in does, case.id
            assert not ("query" in does and case.given.has_model), case.id


@each_form
def test_the_page_names_every_field_and_keyword(form, page):
    schema = json.loads(text_of(form, ".schema.json"))
    words = set()
    for definition in (schema, *schema["$defs"].values()):
        for name, field in definition.get("properties", {}).items():
            words |= {name, *field.get("enum", ())}
    assert {word for word in words if not re.search(f'`{word}`|`{{"{word}"', page)} == set()


def test_the_pages_examples_are_shipped_cases(page):
    examples = re.findall(r"^```json\n(.*?)^```$", page, re.M | re.S)
    for form, example in zip(FORMS, examples, strict=True):
        assert json.loads(example) in json.loads(text_of(form))["cases"]


def test_the_page_lists_the_should_rules(page):
    listed = re.search(r"breaks\.(.*?)are SHOULD rules", page, re.S)[1]
    shoulds = {case.rule for case in CASES if RULES[case.rule].level == "SHOULD"}
    assert set(re.findall(r"[A-Z]+-\d+", listed)) == shoulds

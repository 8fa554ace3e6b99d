"""The protocol's page and its schema say what the kit and the example harness do."""

import json
import re
import subprocess
import sys
import tomllib
from importlib.resources import files

import jsonschema
import pytest

from agentic_tck._cases.family import family_named
from agentic_tck._drivers.harness.messages import AnyMessage
from agentic_tck._drivers.harness.observations import observation_in
from agentic_tck._drivers.harness.wire import line_of
from agentic_tck._fixtures.__main__ import schema_of

SCHEMA = json.loads((files("agentic_fixtures") / "protocol.schema.json").read_bytes())
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)


@pytest.fixture(scope="module")
def page(root):
    return (root / "docs/implementers/protocol.md").read_text("utf-8")


@pytest.fixture(scope="module")
def conversation(page):
    """The requests, and the answers."""
    lines = re.findall(r"^([<>]) (.*(?:\n .*)*)", page, re.M)
    return [[json.loads(text) for mark, text in lines if mark == side] for side in "><"]


def test_the_schema_is_up_to_date():
    """`make docs` rewrites it."""
    assert json.loads(schema_of(AnyMessage)) == SCHEMA


def test_the_example_holds_the_pages_conversation(conversation, page, root):
    requests, answers = conversation
    folder = root / "examples/harness"
    described = tomllib.loads((folder / "engine.toml").read_text("utf-8"))
    assert f"command = {json.dumps(described['command'])}" in page
    output = subprocess.check_output(
        [sys.executable, *described["command"][1:]],
        cwd=folder,
        input="".join(f"{json.dumps(it)}\n" for it in requests).encode(),
        timeout=120,
    )
    assert list(map(json.loads, output.splitlines())) == answers


def test_the_pages_requests_are_the_kits_and_its_answers_pass(conversation):
    requests, answers = conversation
    messages = [AnyMessage.model_validate_json(json.dumps(it)).root for it in requests]
    assert [json.loads(line_of(it)) for it in messages] == requests
    for run, answer in zip(messages[1:-1], answers[1:], strict=True):
        family, observation = (
            family_named(run.family),
            observation_in(answer["observation"], run.case),
        )
        assert family.compare(family.expectation_of(run.case), observation) is None


def test_the_schema_takes_real_messages_and_no_unknown_field(conversation, recording):
    messages = [*conversation[0], *conversation[1], {"number": 1, "skipped": "why"}]
    for case, answer in list(recording.answers.items())[::4]:
        run = {"command": "run", "number": 1, "family": "queries", "case": json.loads(case)}
        messages += run, {"number": 1, **json.loads(json.dumps(answer))}
    for message in messages:
        VALIDATOR.validate(message)
        assert not VALIDATOR.is_valid({**message, "surplus": 1})


def test_the_pages_name_every_field_of_the_protocol(page, root):
    pages = page + "".join(
        (root / f"docs/implementers/{it}.md").read_text("utf-8") for it in ("workflows", "queries")
    )
    fields = {name for it in SCHEMA["$defs"].values() for name in it.get("properties", ())}
    assert {name for name in fields if f"`{name}`" not in pages} == set()

"""What a release offers keeps working, and what it stored keeps opening. Only add to this."""

import importlib
import json
import re
from pathlib import Path

import pytest

from agentic_tck._catalogue import SUITES
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.retired import REPLACED, retired_ids
from agentic_tck._fixtures.prompts import Prompts
from agentic_tck._fixtures.replies import Replies
from agentic_tck._fixtures.workflows import Workflows
from agentic_tck._plugin.known_failures import read_known_failures
from agentic_tck._report.files import read_report

STORED = Path(__file__).with_name("format-1")
NAMES = {
    "agentic_ref": """
        AsyncModel CloseTimeout ConstraintViolationException DeploymentException DeploymentWarning
        Events LLMException LargeLanguageModel LimitExceeded Limits Model ModelCall Named
        PhaseRecord Pool ProviderModel QueueFull Reply ResolutionException Result Runtime
        ScriptedModel StreamingModel Valid Window WorkflowRecord action agent anthropic_model
        application_scoped decision deploy fallback_model handle_exception langchain_model
        model_from_env observes on_exception openai_model outcome post_construct pre_destroy
        priority provides record_of trigger workflow_scoped
    """,
    "agentic_ref.otel": "Metrics Tracing",
    "agentic_tck.binding": "AsyncBinding CoreBinding FacadeBinding FullBinding OpenAIBinding",
    "agentic_tck.strategies": """
        FuzzedModel PromptCase ReplyCase models parameters prompts replies texts
    """,
}
FLAGS = "impl profile suite rule check report known-failures strict examples seed timeout"


@pytest.mark.parametrize("name", NAMES)
def test_the_public_names_are_the_promised_ones(name):
    module = importlib.import_module(name)
    assert sorted(module.__all__) == NAMES[name].split()
    assert [it for it in module.__all__ if not hasattr(module, it)] == []


def test_the_flags_are_the_promised_ones(kit):
    listed = re.findall(r"^  --tck-([\w-]+)", kit("--help").stdout.str(), re.MULTILINE)
    assert listed == FLAGS.split()


def test_a_stored_report_opens_whole():
    stored = json.loads((STORED / "report.json").read_bytes())
    assert read_report(STORED).model_dump(mode="json", exclude_none=True) == stored


def test_each_released_check_id_is_a_check_or_is_retired():
    """When this fails, list the ids in retired.toml."""
    released = set((STORED / "check-ids.txt").read_text("utf-8").split())
    current = {check.id for check in checks_of(SUITES)}
    assert len(released) == 2187
    assert released - current == set(retired_ids())
    assert set(REPLACED.values()) <= current


def test_a_stored_known_failures_file_opens_whole():
    assert list(read_known_failures(STORED / "known-failures.toml")) == [
        "RPL-09",
        "PH-03/fixture[template-lone-brace]",
    ]


@pytest.mark.parametrize("kind", [Prompts, Replies, Workflows])
def test_a_stored_fixture_file_opens_whole(kind):
    path = STORED / f"{kind.stem}.json"
    opened = kind.read(path).model_dump(mode="json", by_alias=True)
    assert leaves(json.loads(path.read_bytes())) - leaves(opened) == set()


def leaves(value, path=()):
    """Each value with its place, so that defaults filled in on reading make no difference."""
    if not value or not isinstance(value, dict | list):
        return {(path, json.dumps(value))}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {leaf for key, item in items for leaf in leaves(item, (*path, key))}

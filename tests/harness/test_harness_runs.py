"""Verdicts, reports and the command, for whole runs through a harness."""

import os
import sys
from pathlib import Path

import pytest

from agentic_tck._command.main import main

PROFILE = "--tck-profile=jakarta-facade"
DECIDING, ADVICE = "PH-01/fixture[prompt-plain]", "RPL-09/fixture[fenced-json]"
SILENT = {"turns": [{"requests": [], "returned": {"kind": "string", "text": "<script>"}}]}


def summary(run):
    return run.status, run.verdict, run.is_green, run.verifies


@pytest.fixture
def knowing(pytester):
    def option(entry):
        pytester.makefile(".toml", known=f'[known-failures]\n"{entry}" = "we know"')
        return "--tck-known-failures=known.toml"

    return option


@pytest.fixture
def example(root, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    return root / "examples/harness/engine.toml"


def test_the_example_is_conformant(judge, example):
    run = judge(PROFILE, impl=example)
    assert summary(run) == (0, "conformant", True, True)
    described = run.report["implementation"]
    assert (described["name"], described["language"]) == ("agentic_ref", "python")
    assert "CPython" in run.files["report.html"]


@pytest.mark.sweep
def test_the_example_is_conformant_with_all_checks_and_variations(judge, example, monkeypatch):
    monkeypatch.delenv("PYTEST_PLUGINS")
    run = judge(PROFILE, impl=example)
    assert summary(run) == (0, "conformant", True, True)
    assert "PH-07/varied" in [it["id"] for it in run.rules["PH-07"]["checks"]]


def test_a_known_failure_verifies_and_is_the_same_with_two_workers(fake, judge, knowing):
    fake.answer(DECIDING, observation=SILENT)
    fake.command()
    alone = judge(PROFILE, knowing("PH-01"))
    assert summary(alone) == (0, "not-conformant", False, True)
    assert alone.rules["PH-01"]["status"] == "known-failure"
    shared = judge(PROFILE, knowing("PH-01"), "-n", "2", out="shared")
    assert (shared.status, shared.files) == (0, alone.files)
    assert fake.history.count("stopped") == fake.history.count("started") == 4


def test_a_failure_shows_its_case_and_compare_shows_it_fixed(fake, judge, knowing, capsys):
    fake.command()
    fixed = judge(PROFILE, knowing("PH-01"), out="fixed")
    assert (fixed.status, fixed.verifies) == (1, False)
    assert "remove them: PH-01" in fixed.output
    fake.answer(DECIDING, observation=SILENT)
    fake.command()
    broken = judge(PROFILE, out="broken")
    assert summary(broken) == (1, "not-conformant", False, False)
    assert '"sessions": [' in broken.output and "<script>" not in broken.files["report.html"]
    assert main(["compare", "broken", "fixed"]) == 0
    table = capsys.readouterr().out
    assert "fake" in table and "PH-01" in table


@pytest.mark.parametrize("entry", ["PH-01", DECIDING])
def test_a_skip_of_a_deciding_case_wins_nothing(fake, judge, knowing, entry):
    fake.answer(DECIDING, skipped="too hard")
    fake.command()
    run = judge(PROFILE, knowing(entry))
    assert summary(run) == (1, "incomplete", False, False)
    assert run.rules["PH-01"]["status"] == "not-judged"
    assert "not judged: PH-01" in run.output


def test_a_skip_of_advice_costs_nothing_and_passes_nothing(fake, judge):
    fake.answer(ADVICE, skipped="not our way")
    fake.command()
    run = judge(PROFILE)
    assert summary(run) == (0, "conformant", True, True)
    assert run.rules["RPL-09"]["status"] == "not-judged"


def test_a_rule_with_no_case_is_not_judged(judge, example):
    run = judge("--tck-profile=full", impl=example)
    assert summary(run) == (1, "incomplete", False, False)
    assert (run.rules["API-01"]["status"], run.rules["API-01"]["checks"]) == ("not-judged", [])
    assert run.rules["PH-01"]["status"] == "passed"

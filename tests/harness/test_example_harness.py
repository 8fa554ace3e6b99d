"""Through the example harness, an engine gets the same result on each case as in process."""

import os
import sys
from contextlib import closing
from functools import cache
from importlib import import_module
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import pytest

import agentic_ref
from agentic_tck._cases.family import family_named
from agentic_tck._catalogue import SUITE_OF, SUITES
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.scene import Scene, Settings, enter_scene
from agentic_tck._checking.symptoms import TIME_OUT
from agentic_tck._drivers.harness.driver import HarnessDriver
from engines.faulty import FAULTS

CHECKS = [check for check in checks_of(SUITES) if check.cases]
RULES = list(dict.fromkeys(check.rule for check in CHECKS))
PROMPT_FAULTS = [it for it in FAULTS if it.rule in RULES and it.shows_as != TIME_OUT]

pytestmark = pytest.mark.filterwarnings("ignore")  # faulty engines leave coroutines


@cache
def cases_of(rule, most):
    cases = ((check.id, case) for check in CHECKS if check.rule == rule for case in check.cases())
    return [(*it, family_named(it[1].family).expectation_of(it[1])) for it in islice(cases, most)]


def result(case, expectation, observation):
    found = family_named(case.family).compare(expectation, observation)
    return found and (found.rule, found.expected, found.about, found.crash)


def in_process(engine, case):
    enter_scene(Scene(engine, Settings()))
    return import_module(f"agentic_tck._drivers.python.{case.family}").observe(case)


@pytest.fixture(scope="module")
def reference(root):
    command = [sys.executable, "harness.py", "agentic_ref"]
    with closing(HarnessDriver(command, root / "examples/harness")) as driver:
        yield driver


@pytest.fixture(scope="module")
def through_harness(root):
    """One process serves all the faulty engines."""
    chosen = SimpleNamespace(number=0)
    driver = HarnessDriver(
        [sys.executable, "-W", "ignore", "any_engine.py"],
        Path(__file__).parent,
        environment=os.environ | {"PYTHONPATH": os.pathsep.join([str(root), str(root / "tests")])},
        render=lambda case: str(chosen.number),
    )

    def observe(fault, case):
        chosen.number = FAULTS.index(fault)
        return driver.observe(case)

    with closing(driver):
        yield observe


@pytest.mark.parametrize(
    "most", [1, pytest.param(None, marks=pytest.mark.sweep)], ids=["sample", "all"]
)
def test_the_reference_engine_passes_both_ways(reference, most):
    for name, case, expectation in (it for rule in RULES for it in cases_of(rule, most)):
        assert result(case, expectation, reference.observe(case)) is None, name
        assert result(case, expectation, in_process(agentic_ref, case)) is None, name


def failures_both_ways(through_harness, faults, most=None):
    failures = 0
    for fault in faults:
        for name, case, expectation in cases_of(fault.rule, most):
            found = result(case, expectation, in_process(fault.engine(), case))
            assert result(case, expectation, through_harness(fault, case)) == found, (fault, name)
            failures += found is not None
    return failures


def test_a_faulty_engine_of_each_rule_gets_the_same_results(through_harness):
    faults = {it.rule: it for it in reversed(PROMPT_FAULTS)}.values()
    assert failures_both_ways(through_harness, faults, most=1) > 0


@pytest.mark.sweep
@pytest.mark.parametrize("suite", list(dict.fromkeys(SUITE_OF[it] for it in RULES)))
def test_every_faulty_engine_gets_the_same_results(through_harness, suite):
    faults = [it for it in PROMPT_FAULTS if SUITE_OF[it.rule] == suite]
    assert failures_both_ways(through_harness, faults) > 0

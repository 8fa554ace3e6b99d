"""Through the example harness, an engine gets the same result on each case as in process."""

import gc
import json
import os
import sys
from contextlib import closing
from functools import cache
from importlib import import_module
from itertools import islice
from math import ceil
from pathlib import Path
from types import SimpleNamespace

import pytest
from examples.harness.harness import OBSERVATION

import agentic_ref
from agentic_tck._cases.family import family_named
from agentic_tck._catalogue import SUITE_OF, SUITES
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.scene import Scene, Settings, enter_scene
from agentic_tck._checking.symptoms import TIME_OUT
from agentic_tck._drivers.harness.driver import HarnessDriver
from agentic_tck._drivers.harness.observations import observation_in
from agentic_tck._drivers.harness.wire import object_in
from engines.faulty import FAULTS

CHECKS = [check for check in checks_of(SUITES) if check.cases]
RULES = list(dict.fromkeys(check.rule for check in CHECKS))
PROMPT_FAULTS = [it for it in FAULTS if it.rule in RULES and it.shows_as != TIME_OUT]
LARGEST_SHARE = 16

pytestmark = pytest.mark.filterwarnings("ignore")  # faulty engines leave coroutines


@cache
def cases_of(rule, most):
    cases = ((check.id, case) for check in CHECKS if check.rule == rule for case in check.cases())
    return [(*it, family_named(it[1].family).expectation_of(it[1])) for it in islice(cases, most)]


def result(case, expectation, observation):
    found = family_named(case.family).compare(expectation, observation)
    return found and (found.rule, found.expected, found.about, found.crash)


@pytest.fixture(autouse=True)
def thawing():
    yield
    gc.unfreeze()


def in_process(engine, case):
    gc.freeze()  # some cases collect garbage, and need not walk what earlier ones have left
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


def fails_both_ways(through_harness, fault, name, case, expectation):
    near, far = in_process(fault.engine(), case), through_harness(fault, case)
    if case.family == "workflows" and case.overlap and not case.is_async:
        # A faulty engine's threads race, so two runs may differ. One run can still cross the wire.
        sent = json.dumps(OBSERVATION.dump_python(near, exclude_defaults=True))
        far = observation_in(object_in(sent.encode()), case)
    found = result(case, expectation, near)
    assert result(case, expectation, far) == found, (fault.name, name)
    return found is not None


def test_a_faulty_engine_of_each_rule_gets_the_same_result(through_harness):
    faults = {it.rule: it for it in reversed(PROMPT_FAULTS)}.values()
    failures = [fails_both_ways(through_harness, it, *cases_of(it.rule, 1)[0]) for it in faults]
    assert set(failures) == {True, False}


@pytest.mark.sweep
@pytest.mark.parametrize("suite", list(dict.fromkeys(SUITE_OF[it] for it in RULES)))
def test_every_faulty_engine_gets_the_same_results(through_harness, suite):
    """Of a rule with many cases each engine takes a share, unless AGENTIC_TCK_ALL_CASES is set."""
    failures = []
    for number, fault in enumerate(it for it in PROMPT_FAULTS if SUITE_OF[it.rule] == suite):
        cases = cases_of(fault.rule, None)
        step = 1 if "AGENTIC_TCK_ALL_CASES" in os.environ else ceil(len(cases) / LARGEST_SHARE)
        share = cases[number % step :: step]
        failures += (fails_both_ways(through_harness, fault, *it) for it in share)
    assert set(failures) == {True, False}

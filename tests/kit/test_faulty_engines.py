"""The kit never passes a wrong engine."""

import pytest

import agentic_ref
from agentic_tck._catalogue import RULES, SUITE_OF, SUITES
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.runner import run_check
from agentic_tck._checking.scene import Settings
from agentic_tck._checking.symptoms import TIME_OUT
from engines import plain
from engines.faulty import FAULTS

CHECKS = checks_of(SUITES)
ONE_FOR_EACH_SUITE = {SUITE_OF[it.rule]: it for it in reversed(FAULTS) if it.shows_as != TIME_OUT}

pytestmark = pytest.mark.filterwarnings("ignore")  # faulty engines leave coroutines and sockets


def for_each(faults):
    return pytest.mark.parametrize("fault", list(faults), ids=lambda it: f"{it.rule}-{it.name}")


def assert_caught(fault):
    # A failure counts as a time-out after a third of this, which a busy machine must not reach.
    settings = Settings(timeout=6 if fault.shows_as == TIME_OUT else 18)
    others = []
    for check in CHECKS:
        for found in run_check(check, fault.engine(), settings) if check.rule == fault.rule else ():
            if (found.rule, found.symptom) == (fault.rule, fault.shows_as):
                return
            others.append(f"{check.id} finds {found.symptom}:\n{found.message}")
    wanted = f"{fault.engine.__doc__}\nNo check of {fault.rule} finds {fault.shows_as}."
    pytest.fail("\n\n".join([wanted, *others[:3]]), pytrace=False)


def test_every_rule_has_a_faulty_engine():
    assert {fault.rule for fault in FAULTS} == RULES.keys()


@for_each(ONE_FOR_EACH_SUITE.values())
def test_each_suite_catches_a_faulty_engine(fault):
    assert_caught(fault)


@pytest.mark.sweep
@for_each(FAULTS)
def test_a_rules_own_checks_catch_its_faulty_engine(fault):
    assert_caught(fault)


@pytest.mark.sweep
@for_each(fault for fault in FAULTS if fault.witness)
def test_a_witness_tells_its_faulty_engine_from_right_ones(fault):
    fault.witness(plain.binding)
    fault.witness(agentic_ref)
    with pytest.raises(Exception):  # noqa: B017
        fault.witness(fault.engine())

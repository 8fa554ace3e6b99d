"""The kit never passes a wrong engine."""

import pytest

from agentic_tck._catalogue import RULES, SUITES
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.runner import run_check
from agentic_tck._checking.scene import Settings
from engines.faulty import FAULTS

CHECKS = checks_of(SUITES)

pytestmark = pytest.mark.filterwarnings("ignore")  # faulty engines leave coroutines and sockets


def test_every_rule_has_a_faulty_engine():
    assert {fault.rule for fault in FAULTS} == RULES.keys()


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault.rule}-{fault.name}")
def test_a_rules_own_checks_catch_its_faulty_engine(fault):
    own = (check for check in CHECKS if check.rule == fault.rule)
    findings = (
        found for check in own for found in run_check(check, fault.engine(), Settings(timeout=6))
    )
    assert any(found.rule == fault.rule for found in findings), fault.engine.__doc__

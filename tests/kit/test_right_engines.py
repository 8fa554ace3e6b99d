"""The kit never fails a right engine that is built differently from ours."""

import re

import pytest

from agentic_tck._catalogue import RULES
from engines.minimal import BROKEN

pytestmark = pytest.mark.sweep


@pytest.mark.parametrize("engine", ["plain", "contrary"])
def test_an_engine_that_keeps_every_rule_is_strictly_conformant(kit, engine):
    result = kit(f"--impl=engines.{engine}:binding", "--tck-strict", "--tck-seed=1", "-q")
    assert result.ret == 0
    result.stdout.fnmatch_lines(["conformant: 115/115 MUST and 32/32 SHOULD rules passed"])


@pytest.mark.parametrize("profile", ["facade", "core"])
def test_a_right_engine_passes_each_smaller_profile(kit, profile):
    result = kit("--impl=engines.contrary:binding", f"--tck-profile={profile}", "--tck-strict")
    assert result.ret == 0
    result.stdout.fnmatch_lines(["conformant: *"])


def test_no_must_check_leans_on_a_should_rule(kit):
    result = kit("--impl=engines.minimal:binding", "--tck-seed=2", "--tck-timeout=6", "-q")
    table = result.stdout.str().rpartition("= agentic-tck:")[2]
    assert set(re.findall(r"[A-Z]+-\d\d", table)) == BROKEN
    assert {rule.id for rule in RULES.values() if rule.level == "SHOULD"} == BROKEN
    assert "\nconformant: 115/115 MUST" in table
    assert result.ret == 0

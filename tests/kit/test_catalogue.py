import json
import re
import subprocess
import sys

import pytest

from agentic_tck._catalogue import CATALOGUE, PROFILES, RULES, SUITES
from agentic_tck._checking.registry import Check, checks_of
from agentic_tck._rules_page import rules_page


def test_the_rules_page_is_made_from_the_catalogue(root):
    """When this fails, run `make docs`."""
    assert (root / "docs/rules.md").read_text(encoding="utf-8") == rules_page() + "\n"


def test_ids_are_unique_and_have_no_gaps():
    assert len(RULES) == 147
    for suite in CATALOGUE.suites:
        prefix = suite.rules[0].id.partition("-")[0]
        numbered = [f"{prefix}-{number:02}" for number in range(1, len(suite.rules) + 1)]
        assert [rule.id for rule in suite.rules] == numbered


def test_a_rules_source_fits_its_citation_and_its_own_part():
    citation = re.compile(r'Specification \d(\.\d+)+, "[^"]+"|Javadoc of [A-Z]\w+(\.\w+\(.*\))?')
    for rule in RULES.values():
        assert bool(rule.ours) == (rule.source == "J+P"), rule.id
        if rule.cites:
            assert citation.fullmatch(rule.cites), rule.id
            assert (rule.in_java, rule.level) == (True, "MUST"), rule.id
            assert rule.source != "P", rule.id


def test_every_rule_has_a_check():
    assert {check.rule for check in checks_of(SUITES)} == RULES.keys()


def test_check_ids_are_safe_in_node_ids_and_toml_keys():
    ids = [check.id for check in checks_of(SUITES)]
    assert [
        it for it in ids if not it.isascii() or any(s in it for s in (" ", "::", '"', "\\"))
    ] == []


def ids_in_a_new_process(profile, first=""):
    program = f"""
import importlib, json, pkgutil
from agentic_tck import suites
from agentic_tck._checking.registry import checks_of
modules = [it.name for it in pkgutil.walk_packages(suites.__path__, "agentic_tck.suites.")]
{first}
print(json.dumps([check.id for check in checks_of({PROFILES[profile]})]))
"""
    return json.loads(subprocess.check_output([sys.executable, "-c", program], timeout=120))


def test_the_same_checks_apply_in_the_same_order_whatever_was_imported():
    here = {name: [it.id for it in checks_of(PROFILES[name])] for name in ("core", "full")}
    assert ids_in_a_new_process("core") == here["core"]
    backwards = "for name in reversed(modules): importlib.import_module(name)"
    assert ids_in_a_new_process("full", backwards) == here["full"]


def test_a_case_cannot_be_stored_from_another_suites_folder():
    foreign = Check("RES-01/foreign", "RES-01", print, {}, None, cases=list)
    module = {"__name__": "agentic_tck.suites.scopes.it", "foreign": foreign}
    with pytest.raises(ValueError, match="belongs in the folder of its rule's suite"):
        exec("from agentic_tck._checking.registry import add; add(foreign)", module)

"""The map from Jakarta's assertions to the rules is whole, and leads to checks."""

import re

import pytest

from agentic_tck._catalogue import RULES, SUITES
from agentic_tck._checking.registry import checks_of

SERIES = {
    "CDI-BHV": "001 002 003 004 005 006 007 009 010 011",
    "CONCURRENCY": "001 002",
    "CTX": "001 002 003 004",
    "DATA": "002 003 004 005 006 007",
    "DEPLOY-ERR": "001 002 003A 003B 003C 004",
    "EVENT-OBS": "001 002 003",
    "FLEX": "003 004",
    "INHERIT": "001 002",
    "LLM-BHV": "001 002 003 004 005 006 007 008",
    "ONEXCEPTION-BHV": "001 002 003 004 005 006 007 008 009 010 011 012",
    "ORCHESTRATION-BHV": "001 002 003 004 005 006",
    "ORDER": "002 003 004 005 006",
    "SIG": "001",
    "SMOKE": "002",
    "TERM": "004 005 006",
    "TERMINATION-BHV": "001 002 003 004",
    "VALIDATION-BHV": "001 002 003 004 005",
    "VOID": "002 003",
}
ASSERTIONS = [f"{name}-{number}" for name, numbers in SERIES.items() for number in numbers.split()]


@pytest.fixture
def page(root):
    return (root / "docs/agent-authors/jakarta.md").read_text("utf-8")


def rows_of(page):
    """Each assertion with its subject, rules and difference."""
    table = page.partition("| Assertion |")[2].splitlines()[2:]
    return [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table if line]


def rules_in(text):
    """Whatever looks like a rule's id, so that a misspelt one is not passed over."""
    return set(re.findall(r"\b[A-Z]+-\d+\b", re.sub(r"`.*?`", "", text)))


def test_every_assertion_has_one_row(page):
    assert sorted(row[0] for row in rows_of(page)) == sorted(ASSERTIONS)


def test_every_rule_on_the_page_has_a_check(page):
    named = rules_in(page)
    assert named
    assert named - {check.rule for check in checks_of(SUITES)} == set()


def test_every_row_has_a_rule_that_decides_conformance_or_says_that_it_has_none(page):
    musts = {rule.id for rule in RULES.values() if rule.level == "MUST"}
    uncovered = [
        assertion
        for assertion, _, rules, difference in rows_of(page)
        if not rules_in(rules) & musts and "No counterpart" not in difference
    ]
    assert uncovered == []


def test_the_counts_of_rules_are_the_catalogues(page):
    cited = sum(bool(rule.cites) for rule in RULES.values())
    left_out = sum(not rule.in_java for rule in RULES.values())
    advice = len(RULES) - cited - left_out
    assert f"{len(RULES)} rules, {cited} cite that text, {advice} are advice and {left_out}" in page


def test_each_rule_of_jakartas_that_decides_nothing_has_its_reason(page):
    table = page.partition("| Why they are only advice |")[2].partition("\n\n")[0]
    advice = (rule for rule in RULES.values() if rule.in_java and not rule.cites)
    assert rules_in(table) == {rule.id for rule in advice if rule.source != "P"}

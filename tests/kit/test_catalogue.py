from agentic_tck._catalogue import CATALOGUE, RULES, SUITES
from agentic_tck._checking.registry import checks_of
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


def test_every_rule_has_a_check():
    assert {check.rule for check in checks_of(SUITES)} == RULES.keys()


def test_check_ids_are_safe_in_node_ids_and_toml_keys():
    ids = [check.id for check in checks_of(SUITES)]
    assert [
        it for it in ids if not it.isascii() or any(s in it for s in (" ", "::", '"', "\\"))
    ] == []

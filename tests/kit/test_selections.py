"""A selection finds again what the wide checks of other rules charge to its own."""

import pytest

from agentic_tck._checking.registry import Check
from agentic_tck._plugin.selection import borrowed_for

WIDE = "PH-02/wide"
PLUGIN = """
from agentic_tck._checking.registry import Check
from agentic_tck._checking.scene import CheckFailed, current_scene
from agentic_tck._plugin import activation, known_failures

def wide():
    import os
    scene = current_scene()
    with open("ran", "a") as log:
        print(*sorted(scene.settings.selected or ["all"]), file=log)
    {statement}
    for rule in {charged}:
        scene.failures.append(scene.failure_from(CheckFailed("this", "that", rule=rule)))

others = activation.checks_of
added = Check("{id}", "PH-02", wide, {{}}, None, is_wide=True)
activation.checks_of = known_failures.checks_of = lambda suites: [*others(suites), added]
"""


@pytest.fixture
def select(facade, judge, small_kit, pytester, monkeypatch):
    """Runs the small kit with one wide check, of PH-02, which charges the rules given."""
    facade()
    monkeypatch.setenv("PYTEST_PLUGINS", "small_kit,charging")

    def run(*arguments, charged=(), known=(), statement=""):
        pytester.makepyfile(charging=PLUGIN.format(id=WIDE, charged=charged, statement=statement))
        pytester.maketxtfile(known="[known-failures]" + "".join(f'\n"{it}" = "so"' for it in known))
        log = pytester.path / "ran"
        log.write_text("")
        done = judge("--tck-known-failures=known.txt", *arguments)
        done.selections = log.read_text().splitlines()
        done.results = {
            rule["id"]: it["status"]
            for rule in done.report["rules"]
            for it in rule["checks"]
            if it["id"] == WIDE
        }
        return done

    return run


def test_the_rerun_line_of_a_whole_run_names_the_check(select):
    run = select(charged=["RPL-06"])
    assert (run.rules_that("failed"), run.selections) == (["RPL-06"], ["all"])
    run.result.stdout.fnmatch_lines(["rerun     pytest * --tck-check=*"])
    assert "wide_checks_of_other_rules" not in run.result.stdout.str()


@pytest.mark.parametrize(
    "selection", ["--tck-rule=RPL-06", "--tck-suite=replies", "--tck-rule=RPL-06 -n 2"]
)
def test_a_failure_is_found_again_under_the_id_of_its_check(select, selection):
    run = select(*selection.split(), charged=["RPL-06", "PH-02", "PH-03"])
    assert (run.status, run.verdict, run.rules_that("failed")) == (1, "not-conformant", ["RPL-06"])
    assert run.results == {"PH-02": "not-run", "RPL-06": "failed"}
    run.result.stdout.fnmatch_lines(["got       that", "FAILED *wide_checks_of_other_rules*"])


def test_a_borrowed_check_that_passes_has_not_run_for_its_own_rule(select):
    run = select("--tck-rule=RPL-06", known=[WIDE, "PH-02"])
    assert (run.status, run.verdict, run.selections) == (0, "incomplete", ["RPL-06"])
    assert (run.results, run.rules_that("passed")) == ({"PH-02": "not-run"}, ["RPL-06"])


@pytest.mark.parametrize("entry", ["RPL-06", WIDE])
def test_a_known_failure_that_only_a_borrowed_check_finds_is_not_stale(select, entry):
    run = select("--tck-rule=RPL-06", charged=["RPL-06"], known=[entry])
    assert (run.status, run.rules_that("known-failure")) == (0, ["RPL-06"])


def test_nothing_is_borrowed_once_each_selected_rule_has_failed(select, facade):
    facade("return ''")
    alone = select("--tck-rule=RPL-06", charged=["RPL-06"])
    assert (alone.status, alone.selections, alone.report["finished"]) == (1, [], True)
    assert select("--tck-rule=RPL-06", "-n", "2", charged=["RPL-06"]).report == alone.report
    assert select("--tck-rule=RPL-06", "--tck-rule=RPL-01").selections == ["RPL-01 RPL-06"]


def test_the_borrowing_can_be_deselected(select):
    run = select("--tck-rule=RPL-06", "--deselect=agentic-tck/selection", charged=["RPL-06"])
    assert (run.status, run.selections) == (0, [])


def test_a_crash_in_a_borrowed_check_leaves_the_run_unfinished(select):
    run = select("--tck-rule=RPL-06", "-n", "1", statement="os._exit(0)")
    assert (run.status, run.report["finished"]) == (1, False)


@pytest.mark.parametrize(
    ("rule", "lenders"),
    [
        ("API-01", ""),
        ("OAI-01", ""),
        ("PH-01", "RPL-01"),
        ("RES-02", "RES-01 CONV-01"),
        ("ASY-01", "PH-01 RPL-01 CONV-01 RES-01"),
        ("CONV-02", "CONV-01 PH-01 RPL-01 RES-01"),
    ],
)
def test_only_what_can_charge_the_rule_is_borrowed(rule, lenders):
    checks = [
        Check(f"{it}/{is_wide}", it, print, {}, None, is_wide=is_wide)
        for it in ("PH-01", "RPL-01", "CONV-01", "RES-01")
        for is_wide in (False, True)
    ]
    assert [check.rule for check in borrowed_for({rule}, checks)] == lenders.split()

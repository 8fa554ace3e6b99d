"""The terminal shows one failure for each rule or cause, and says where to start."""

import re

import pytest

TWO_RULES = (
    "--impl=mypkg",
    "--tck-profile=facade",
    "--tck-rule=RPL-06",
    "--tck-rule=RPL-01",
    "-k",
    "not wide and not varied",
)


def headings_in(result):
    return re.findall(r"^(\w+-\d+) \((?:MUST|SHOULD)\)", result.stdout.str(), re.MULTILINE)


@pytest.mark.parametrize("workers", [(), ("-n", "2")])
def test_one_failure_of_each_rule_is_shown_and_the_others_are_counted(facade, kit, workers):
    facade("return 'wrong'", "True")
    result = kit(*TWO_RULES, *workers)
    failed = result.parseoutcomes()["failed"]
    assert sorted(headings_in(result)) == ["RPL-01", "RPL-06"]
    assert failed > 3
    lines = [f"=* {failed - 2} more failures; -v shows all =*", "RPL-01: * checks"]
    result.stdout.fnmatch_lines([*lines, "Start here: RPL-01 fails", "  pytest * --tck-check=*"])


def test_verbose_shows_every_failure(facade, kit):
    facade("return 'wrong'", "True")
    result = kit(*TWO_RULES, "-v")
    assert len(headings_in(result)) == result.parseoutcomes()["failed"] > 3


def test_the_failures_of_one_line_of_the_engine_are_one_message(facade, kit):
    facade("raise KeyError(prompt)", "True")
    result = kit(*TWO_RULES)
    assert len(headings_in(result)) == 1
    result.stdout.fnmatch_lines(
        ["* checks of RPL-01 RPL-06: KeyError in mypkg.Facade.query, line *"]
    )


def test_a_failure_of_the_projects_own_is_still_shown(facade, kit, pytester):
    facade("return 'wrong'", "True")
    pytester.makepyfile(test_own="def test_mine(): assert 'mine' == 'yours'")
    kit(*TWO_RULES, "test_own.py").stdout.fnmatch_lines(["FAILED test_own.py::test_mine*"])


@pytest.mark.parametrize("profile", ["facade", pytest.param("full", marks=pytest.mark.sweep)])
def test_the_starters_first_run_is_short_and_says_what_to_build(kit, command, profile):
    command("init", f"--profile={profile}")
    result = kit("--impl=tck_adapter", f"--tck-profile={profile}")
    assert len(result.outlines + result.errlines) < 200
    assert result.outlines[-3].startswith("Start here: NotImplementedError in tck_adapter.deploy")
    result.stdout.fnmatch_lines(["* checks of *: the implementation does not export `*"])

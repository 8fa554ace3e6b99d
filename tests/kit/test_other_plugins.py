"""Plugins that retry tests or limit their time don't change the verdict."""

import pytest

ONCE = "only_rpl_06 and not os.path.exists('done') and not open('done', 'w').close()"


@pytest.fixture(autouse=True)
def other_plugins(kit, monkeypatch):
    monkeypatch.delenv("PYTEST_ADDOPTS")


def test_a_failure_is_not_retried_away(facade, judge):
    facade("return ''", ONCE)
    run = judge("--reruns=2")
    assert (run.status, run.verdict, run.rules_that("failed")) == (1, "not-conformant", ["RPL-06"])
    run.result.stdout.fnmatch_lines(["expected  raises ValueError", "FAILED *RPL-06*"])


def test_a_crash_is_not_retried_away(facade, judge):
    facade("os._exit(0)", ONCE)
    run = judge("--reruns=2", "-n", "1")
    assert (run.status, run.verdict, run.rules_that("failed")) == (1, "not-conformant", ["RPL-06"])


def test_a_limit_for_the_projects_tests_is_not_one_for_checks(facade, judge):
    facade("threading.Event().wait(0.5)", ONCE)
    run = judge("--timeout=0.1")
    assert (run.status, run.verdict) == (0, "conformant")

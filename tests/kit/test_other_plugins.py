"""Plugins that retry tests or limit their time don't change the verdict."""

import pytest

ONCE = "only_rpl_06 and not os.path.exists('done') and not open('done', 'w').close()"


@pytest.fixture(autouse=True)
def other_plugins(kit, small_kit, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:langsmith_plugin")  # slow, and no part of this


def test_a_failure_is_not_retried_away(facade, judge):
    facade("return ''", ONCE)
    run = judge("--reruns=2", fresh=True)
    assert (run.status, run.verdict, run.rules_that("failed")) == (1, "not-conformant", ["RPL-06"])
    run.result.stdout.fnmatch_lines(["expected  raises ValueError", "FAILED *RPL-06*"])


def test_a_crash_is_not_retried_away(facade, judge):
    facade("os._exit(0)", ONCE)
    run = judge("--reruns=2", "-n", "1", fresh=True)
    assert (run.status, run.verdict, run.rules_that("failed")) == (1, "not-conformant", ["RPL-06"])


def test_a_limit_for_the_projects_tests_is_not_one_for_checks(facade, judge):
    facade("threading.Event().wait(0.5)", ONCE)
    run = judge("--timeout=0.1", fresh=True)
    assert (run.status, run.verdict) == (0, "conformant")


def test_a_projects_hooks_may_take_a_check_for_a_test_function(facade, judge, pytester):
    facade()
    pytester.makeconftest(
        """
        def pytest_collection_modifyitems(items):
            for it in items:
                "db" in it.fixturenames, it.function.__name__, it.module.__name__, it.cls
        """
    )
    pytester.makepyfile(test_own="def test_mine(): pass")
    run = judge("test_own.py")
    assert (run.status, run.verdict) == (0, "conformant")


def test_a_ban_on_sockets_is_not_one_for_checks(kit):
    rules = "--tck-rule=ASY-02", "--tck-rule=OAI-01", "-k", "not wide"
    assert kit("--impl=agentic_ref", "--disable-socket", *rules, fresh=True).ret == 0

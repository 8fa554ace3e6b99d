"""The kit inside a project that has a pytest set-up of its own."""

import pytest

QUICK = ("--impl=reference_impl", "--tck-profile=facade")

pytestmark = pytest.mark.usefixtures("small_kit")


@pytest.fixture
def project(pytester):
    pytester.makeini("""
        [pytest]
        testpaths = checks
        python_files = check_*.py
        filterwarnings = error
        addopts = --strict-markers
    """)
    pytester.makeconftest("""
        import pathlib, pytest
        pathlib.Path("conftest-ran").touch()

        @pytest.fixture(autouse=True)
        def sabotage(monkeypatch):
            monkeypatch.delattr("agentic_ref.deploy")

        @pytest.fixture
        def impl():
            return "their own"
    """)
    pytester.makepyfile(**{"checks/check_it": "def test_it(impl): assert impl == 'their own'"})
    return pytester


@pytest.mark.parametrize("size", ["small", pytest.param("whole", marks=pytest.mark.sweep)])
@pytest.mark.parametrize("workers", [(), ("-n", "2")], ids=["one process", "xdist"])
def test_the_kit_runs_and_nothing_of_the_project(kit, small_kit, project, workers, size):
    if size == "whole":
        small_kit(".")
    result = kit("--impl=reference_impl", "--tck-strict", *workers, fresh=size == "whole")
    assert result.ret == 0
    result.stdout.fnmatch_lines(["conformant: *"])
    assert result.parseoutcomes().keys() == {"passed"}
    assert not (project.path / "conftest-ran").exists()


def test_without_the_option_the_projects_run_is_unchanged(kit, project, monkeypatch):
    monkeypatch.delenv("PYTEST_PLUGINS")
    with_plugin, without = kit("-qq", fresh=True), kit("-qq", "-p", "no:agentic_tck", fresh=True)
    assert (with_plugin.ret, with_plugin.outlines) == (0, without.outlines)


def test_without_the_option_nothing_heavy_is_imported(kit, pytester, monkeypatch):
    monkeypatch.delenv("PYTEST_PLUGINS")
    pytester.makepyfile("""
        import sys
        def test_it():
            ours = {name for name in sys.modules if name.startswith("agentic_")}
            assert ours == {"agentic_tck", "agentic_tck.plugin"}
            assert "pydantic" not in sys.modules
    """)
    kit(fresh=True).assert_outcomes(passed=1)


def test_with_a_path_the_projects_fixtures_still_miss_the_checks(kit, project):
    result = kit(*QUICK, "checks", "-v")
    assert result.ret == 0
    result.stdout.fnmatch_lines(["checks/check_it.py::test_it PASSED*", "conformant: *"])


def test_a_users_failing_test_fails_the_run_but_not_the_verdict(kit, pytester):
    path = pytester.makepyfile("def test_it(impl): assert impl.__name__ == 'another'")
    result = kit(*QUICK, path)
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*assert 'agentic_ref' == 'another'", "conformant: *"])


def test_the_impl_fixture_skips_without_the_option(kit, pytester):
    pytester.makepyfile("def test_it(impl): assert impl")
    kit().assert_outcomes(skipped=1)


def test_a_broken_conftest_is_not_loaded(kit, pytester):
    pytester.makeconftest("raise RuntimeError('broken')")
    assert kit(*QUICK).ret == 0


def test_warnings_of_the_implementation_are_no_errors(kit, project):
    project.makepyfile(
        noisy="""
        import warnings, agentic_ref
        from agentic_ref import LLMException
        warnings.warn("at import", DeprecationWarning)

        def deploy(model):
            warnings.warn("in a check", DeprecationWarning)
            return agentic_ref.deploy(model=model)
    """
    )
    assert kit("--impl=noisy", "--tck-profile=facade").ret == 0


def test_an_option_from_a_conftest_in_addopts_still_parses(kit, pytester):
    pytester.makeini("[pytest]\naddopts = --slow")
    pytester.makeconftest("""
        def pytest_addoption(parser):
            parser.addoption("--slow", action="store_true")

        def pytest_collection_modifyitems(items):
            items.clear()
    """)
    kit(*QUICK).stdout.fnmatch_lines(["conformant: *"])


@pytest.mark.parametrize("owner", ["conftest", "tests/conftest", "their_plugin"])
def test_another_owner_keeps_the_short_option(kit, pytester, owner):
    pytester.makepyfile(
        **{
            owner: "def pytest_addoption(parser): parser.addoption('--impl')",
            "tests/test_it": "def test_it(pytestconfig): assert pytestconfig.option.impl == 'x'",
        }
    )
    plugin = ["-p", owner] if owner == "their_plugin" else []
    kit(*plugin, "--impl=x").assert_outcomes(passed=1)
    ours = kit(*plugin, "--tck-impl=agentic_ref", "--tck-profile=facade")
    ours.stdout.fnmatch_lines(["conformant: *"])


def test_a_leak_found_at_the_end_is_no_error(kit, project, facade):
    facade("cycle = [open(__file__)]; cycle.append(cycle); kept.append(cycle)", top="kept = []")
    project.makepyfile(release="def pytest_unconfigure(): __import__('mypkg').kept.clear()")
    assert kit("--impl=mypkg", "--tck-rule=RPL-06", "-p", "release", fresh=True).ret == 0


def test_the_warnings_plugin_may_be_off(kit, project):
    assert kit(*QUICK, "-p", "no:warnings", "checks").ret == 0


@pytest.mark.parametrize(
    "strictness",
    ["filterwarnings = error", "addopts = --strict-config", "strict = true", "addopts = -Werror"],
)
@pytest.mark.parametrize("workers", [(), ("-n", "1")], ids=["one process", "xdist"])
def test_a_setting_of_a_conftest_is_no_error(kit, pytester, strictness, workers):
    pytester.makeini(f"[pytest]\ndatabase = here\n{strictness}")
    pytester.makeconftest("def pytest_addoption(parser): parser.addini('database', 'where')")
    assert kit(*QUICK, "--tck-rule=RPL-06", *workers).ret == 0


def test_a_marker_of_a_conftest_is_no_error(kit, pytester):
    pytester.makeini('[pytest]\naddopts = --strict-markers -m "not slow"')
    pytester.makeconftest(
        "def pytest_configure(config): config.addinivalue_line('markers', 'slow')"
    )
    kit(*QUICK).stdout.fnmatch_lines(["conformant: *"])


def test_with_a_path_the_project_stays_strict(kit, project):
    project.makepyfile(check_typo="import pytest\n@pytest.mark.slwo\ndef test_it(): ...")
    result = kit(*QUICK, "check_typo.py")
    assert result.ret == 2
    result.stdout.fnmatch_lines(["*'slwo' not found in `markers`*"])

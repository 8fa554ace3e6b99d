"""Verdicts, exit statuses, and what a run prints."""

import re
import shutil

import pytest


def printed(result, start):
    """The output from the first line that holds `start`, up to the next rule of `=` or `_`."""
    text = re.sub(r" at 0x[0-9a-f]+>", ">", result.stdout.str())
    return re.split(r"\n(?:=+|_+) ", text[text.index(start) :])[0].split("\n", 1)[1]


@pytest.fixture
def altered_engine(pytester, root):
    """Copies the reference engine to the package `mypkg`, with one piece of its source replaced."""

    def alter(module, old, new):
        copy = shutil.copytree(root / "reference_impl/agentic_ref", pytester.path / "mypkg")
        for path in copy.rglob("*.py"):
            source = path.read_text().replace("agentic_ref", "mypkg")
            if path.stem == module and old in source:
                assert source.count(old) == 1
                source = source.replace(old, new)
            path.write_text(source)

    return alter


@pytest.mark.parametrize("size", ["small", pytest.param("whole", marks=pytest.mark.sweep)])
def test_an_empty_module_is_not_conformant(kit, small_kit, pytester, size):
    if size == "whole":
        small_kit(".")
    pytester.makepyfile(empty="")
    result = kit("--impl=empty", "--tb=no", "-qrN")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["not-conformant: 0/105 MUST and 0/28 SHOULD rules passed"])


@pytest.mark.sweep
def test_a_fire_that_does_nothing_passes_no_workflow_rule(kit, pytester):
    pytester.makepyfile(
        idle="""
        from agentic_ref import *
        Runtime.fire = lambda self, event: None
    """
    )
    result = kit("--impl=idle", "--tck-timeout=1", "--tb=no", "-qrN")
    assert result.ret == 1
    suites = ["resolution", "decisions", "handlers", "scopes", "lifecycle", "events", "validation"]
    result.stdout.re_match_lines([rf"{suite} +0/\d+ +0/" for suite in suites])
    result.stdout.fnmatch_lines(["not-conformant: *"])


def test_a_missing_name_fails_only_the_rules_that_need_it(kit, small_kit, pytester):
    small_kit(r"(DEC|FLOW)-\d+/(?!varied|generated)")
    pytester.makepyfile(partial="from agentic_ref import *\ndel priority")
    result = kit("--impl=partial", "--tck-suite=decisions", "--tck-suite=lifecycle")
    result.stdout.fnmatch_lines(["expected  the implementation exports `priority`"])
    result.stdout.re_match_lines([r"decisions +10/10 +2/2$", r"lifecycle .* failed: .*FLOW-05"])


def test_an_engine_that_fills_with_str_format_fails_on_tokens(kit, altered_engine, snapshot):
    altered_engine(
        "placeholders",
        'return "".join(filled)',
        "return prompt.format(*filled[1::2])",
    )
    result = kit("--impl=mypkg", "--tck-profile=facade")
    assert result.ret == 1
    assert printed(result, "_ PH-04/").partition("\nself = ")[0] == snapshot(name="failure")
    result.stdout.fnmatch_lines([">*return prompt.format(*", "mypkg/_llm/placeholders.py:*"])
    assert printed(result, "= agentic-tck:") == snapshot(name="table")


def test_an_engine_that_picks_handlers_as_declared_fails_on_that(
    kit, small_kit, altered_engine, snapshot, root
):
    small_kit(r"EXC-\d+/(?!varied|generated)")
    altered_engine(
        "handlers",
        "for cls in type(error).__mro__ for",
        "for cls in table for",
    )
    result = kit("--impl=mypkg", "--tck-profile=core")
    assert result.ret == 1
    failure = printed(result, "_ EXC-02/")
    assert failure == snapshot(name="failure")
    assert failure.strip() in (root / "README.md").read_text("utf-8")
    assert printed(result, "= agentic-tck:") == snapshot(name="table")


def test_a_should_failure_is_shown_and_fails_only_a_strict_run(
    kit, small_kit, altered_engine, snapshot
):
    small_kit("PH-13")
    altered_engine("parameters", "ensure_ascii=False", "ensure_ascii=True")
    lenient = kit("--impl=mypkg", "--tck-profile=facade")
    strict = kit("--impl=mypkg", "--tck-profile=facade", "--tck-strict")
    assert (lenient.ret, strict.ret) == (0, 1)
    assert printed(lenient, "(does not fail the run)") == snapshot
    for result in (lenient, strict):
        result.stdout.fnmatch_lines(["conformant: 18/18 MUST and 5/6 SHOULD rules passed"])


def test_a_crash_names_the_implementations_frame_and_none_of_the_kits(kit, pytester, snapshot):
    pytester.makepyfile(crashing="def deploy(model):\n    raise KeyError('\\x1b[31m')")
    result = kit("--impl=crashing", "--tck-rule=RPL-06", "-x")
    assert printed(result, "_ RPL-06/") == snapshot


def test_a_crash_in_a_workflow_names_the_implementations_frame(kit, pytester):
    pytester.makepyfile(crashing="from agentic_ref import *\nRuntime.fire = lambda *_: {}['it']")
    result = kit("--impl=crashing", "--tck-rule=DEC-07", "-x")
    result.stdout.fnmatch_lines(["got       *KeyError('it') in crashing.<lambda>, line 2*"])


def test_a_bare_facade_attaches_in_a_few_lines(kit, small_kit, pytester):
    pytester.makepyfile(
        adapter="""
        from types import SimpleNamespace
        from agentic_ref import LargeLanguageModel, LLMException

        def deploy(model=None):
            return SimpleNamespace(llm=LargeLanguageModel(model), close=lambda: None)
    """
    )
    forgetful = kit("--impl=adapter", "-x")
    forgetful.stdout.fnmatch_lines(["not run: placeholders replies *", "*--tck-profile=facade."])
    forgetful.stdout.no_fnmatch_line("replies *")
    result = kit("--impl=adapter", "--tck-profile=facade", "--tck-strict")
    assert result.ret == 0
    result.stdout.fnmatch_lines(["conformant: 18/18 MUST and 6/6 SHOULD rules passed"])


def test_a_check_that_another_plugin_skips_makes_the_run_incomplete(kit, small_kit, pytester):
    pytester.makepyfile(
        skipper="""
        def pytest_collection_modifyitems(items):
            items[0].add_marker("skip")
    """
    )
    result = kit("-p", "skipper", "--impl=agentic_ref", "--tck-profile=facade")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["incomplete: 17/18 MUST *"])

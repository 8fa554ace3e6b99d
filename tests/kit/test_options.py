"""Finding the implementation, and choosing what to run."""

import pytest

ADAPTER = "from agentic_ref import *\n"

pytestmark = pytest.mark.usefixtures("small_kit")


@pytest.mark.parametrize(
    "arguments",
    [
        ["--impl=reference_impl"],
        ["--impl", "agentic_ref"],
        ["--tck-impl=agentic_ref"],
        ["--impl=uninstalled"],
        ["--impl=uninstalled:binding"],
    ],
    ids=" ".join,
)
def test_every_way_to_name_an_implementation(kit, pytester, arguments):
    """An entry point wins over a folder of its name, and the current folder is searched."""
    pytester.mkdir("reference_impl")
    pytester.makepyfile(uninstalled=f"{ADAPTER}import agentic_ref as binding")
    result = kit(*arguments, "--tck-rule=DEC-01")
    assert result.ret == 0
    result.stdout.fnmatch_lines(["incomplete: 1/* MUST *"])


def test_selections_add_up_in_any_letter_case(kit):
    result = kit("--impl=agentic_ref", "--tck-suite=API", "--tck-rule=dec-01", "--tck-rule=Ph-01")
    assert result.ret == 0
    result.stdout.re_match_lines([r"api +4/4 +1/1$", r"placeholders +1/11", r"decisions +1/10"])


@pytest.mark.parametrize(
    "arguments",
    [
        "--impl=agentic_rfe",
        "--impl=agentic_ref:nothing",
        "--impl=needs_more",
        "--impl=exits",
        "--impl=one_string",
        "--impl=agentic_ref --tck-rule=RES-3",
        "--impl=agentic_ref --tck-suite=handler",
        "--impl=agentic_ref --tck-profile=cor",
        "--impl=agentic_ref --tck-profile=facade --tck-rule=RES-03",
        "--impl=plain --tck-suite=async",
    ],
)
def test_a_mistake_is_one_short_usage_error(kit, pytester, snapshot, arguments):
    pytester.makepyfile(
        needs_more="import not_installed",
        exits="raise SystemExit(0)",
        one_string="__tck_capabilities__ = ('async')",
        plain=ADAPTER,
    )
    result = kit(*arguments.split())
    assert (result.ret, result.stdout.str()) == (4, "")
    assert result.stderr.str().strip() == snapshot


def test_help_mentions_the_short_spelling(kit):
    assert "--impl is short for it" in " ".join(kit("--help").stdout.str().split())

"""Under a Jakarta profile, only what Jakarta's text demands decides, and the rest is advice."""

from dataclasses import replace

import pytest

from agentic_tck._cases.workflows.comparing import compare
from agentic_tck._cases.workflows.model import expectation_of
from agentic_tck._cases.workflows.parts import action, raising, trigger, workflow
from agentic_tck._cases.workflows.trace import Seen
from agentic_tck._catalogue import PROFILES, RULES
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.runner import run_check
from agentic_tck._checking.scene import Scene, Settings, enter_scene
from agentic_tck._checking.standing import for_jakarta
from agentic_tck._drivers.python.workflows import observe
from engines.faulty.conversation import ApplicationFacadeKeepsHistory
from engines.faulty.handlers import JumpsToOutcomeAfterHandler
from engines.faulty.resolution import ExactClassBeatsLaterValue, StateBeatsEvent
from engines.plain import Engine

JAKARTA = "--tck-profile=jakarta-facade"


def findings(engine, *starts):
    chosen = [it for it in checks_of(PROFILES["jakarta"]) if it.id.startswith(starts)]
    settings = Settings(suites=PROFILES["jakarta"], is_jakarta=True)
    return [found for it in for_jakarta(chosen) for found in run_check(it, engine, settings)]


def test_a_deciding_failure_cites_its_section():
    deciding = [it for it in findings(StateBeatsEvent(), "RES-04") if not it.is_advice]
    assert {it.rule for it in deciding} == {"RES-04"}
    assert all(RULES["RES-04"].cites in " ".join(it.message.split()) for it in deciding)


def test_our_part_of_a_rule_is_advice_and_says_why():
    found = findings(ExactClassBeatsLaterValue(), "RES-03")
    assert {it.is_advice for it in found} == {True}
    assert found[0].message.startswith("RES-03 (ADVICE)")
    assert "\nadvice    Jakarta's text does not demand this: " in found[0].message


def test_an_exception_is_found_inside_its_wrappers_and_no_other_passes_for_it():
    case = workflow(trigger(), action(raising("Trouble")))
    enter_scene(Scene(Engine(), Settings()))
    seen = observe(case)
    (place,) = [at for at, it in enumerate(seen.records) if it.name == "raised"]

    def with_wrapped(inner):
        for serial in (101, 102):
            inner = Seen(types=("RuntimeError", "Exception"), serial=serial, cause=inner)
        records = list(seen.records)
        records[place] = replace(records[place], values=(inner,))
        return replace(seen, records=tuple(records))

    (error,) = seen.records[place].values
    assert compare(expectation_of(case), with_wrapped(error)) is None
    assert compare(expectation_of(case), with_wrapped(replace(error, label="other")))
    assert compare(expectation_of(case), with_wrapped(None))


def test_advice_is_reported_and_fails_not_even_a_strict_run(facade, judge, pytester, small_kit):
    small_kit(r"\S+/(?!varied)")
    facade("return 'a guess'", when="len(parameters) == 1 and parameters[0] is None")
    run = judge(JAKARTA, "--tck-strict")
    assert (run.status, run.verdict, run.is_green, run.verifies) == (0, "conformant", True, True)
    assert (run.report["format"], run.rules_that("advice")) == (2, ["PH-12"])
    run.result.stdout.fnmatch_lines(["suite * MUST  ADVICE", "placeholders * advice: PH-12"])
    assert "- **PH-12** (" in (pytester.path / "out/report.md").read_text("utf-8")
    assert '<article class="rule advice ' in (pytester.path / "out/report.html").read_text("utf-8")


def test_a_demand_of_jakartas_decides(facade, judge):
    facade("return None", when="options == {'result_type': None}")
    run = judge(JAKARTA, "--tck-rule=RPL-06", "--deselect=agentic-tck/selection")
    assert (run.status, run.verdict, run.rules_that("failed")) == (1, "not-conformant", ["RPL-06"])


def test_a_run_that_needs_nothing_of_format_2_writes_format_1(green_report):
    assert (green_report / "report.json").read_text("utf-8").startswith('{\n "format": 1,')


@pytest.mark.parametrize("rule", ["RES-09", "DEC-08"])
def test_a_rule_that_only_python_can_break_is_outside_the_profile(kit, rule):
    result = kit("--impl=agentic_ref", "--tck-profile=jakarta", f"--tck-rule={rule}")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines([f"*{rule} is outside the profile jakarta*"])


def test_a_history_that_all_workflows_share_fails_the_rule_on_overlap_too():
    shared = ApplicationFacadeKeepsHistory()
    assert "CONV-02" in {it.rule for it in findings(shared, "CONV-02/the_next")}
    assert {it.rule for it in findings(shared, "CONV-03/history_leak_concurrent")} == {"CONV-03"}


def test_a_failure_that_another_rule_explains_is_charged_there():
    found = findings(JumpsToOutcomeAfterHandler(), "EXC-01", "EXC-08")
    assert {it.rule for it in found if not it.is_advice} == {"EXC-03"}

"""What the generated checks catch with no help from the others, and how they report it."""

import re
import statistics
import subprocess
import sys
import textwrap

import pytest
from agentic_tck._workflows.building import build_case
from agentic_tck._workflows.model import expectation_of

import agentic_ref
from agentic_tck._catalogue import RULES, SUITE_OF, SUITES
from agentic_tck._checking import generating, runner
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.runner import run_check
from agentic_tck._checking.scene import Settings, current_scene
from engines.faulty import FAULTS

pytestmark = pytest.mark.filterwarnings("ignore")

GENERATED = [check for check in checks_of(SUITES) if check.is_generated]
AGENTS = {SUITE_OF[it.rule]: it for it in GENERATED if it.body.__name__ == "generated_agents"}
FAULT_NAMED = {fault.name: fault for fault in FAULTS}


def faults_of(*suites):
    return [it for it in FAULTS if SUITE_OF[it.rule] in suites and RULES[it.rule].level == "MUST"]


def first_finding(fault, **settings):
    suite = SUITE_OF[fault.rule]
    checks = [check for check in GENERATED if SUITE_OF[check.rule] == suite]
    checks += [AGENTS[other] for other in AGENTS if suite in AGENTS and other != suite]
    findings = (it for c in checks for it in run_check(c, fault.engine(), Settings(**settings)))
    return next((it for it in findings if RULES[it.rule].level == "MUST"), None)


def program_in(finding):
    return textwrap.dedent(finding.message.split("\n\n")[1])


@pytest.mark.parametrize("suites", [["placeholders"], ["resolution", "decisions", "handlers"]])
def test_they_catch_nine_faulty_engines_in_ten(suites, monkeypatch):
    monkeypatch.setattr(generating, "_MOST_SHRINKING_STEPS", 0)
    faults = faults_of(*suites)
    missed = [fault.name for fault in faults if not first_finding(fault, timeout=6)]
    assert len(missed) <= len(faults) / 10, missed


def test_a_shrunk_agent_is_short_and_mostly_charged_to_the_broken_rule():
    faults = faults_of("resolution", "decisions", "handlers")[::6]
    found = [(fault.rule, it) for fault in faults if (it := first_finding(fault, timeout=6))]
    assert statistics.median(len(program_in(it).splitlines()) for _, it in found) < 20
    assert sum(rule == it.rule for rule, it in found) >= 0.7 * len(faults)


@pytest.mark.parametrize("name", ["StateBeatsEvent", "OutcomeCannotTakeEvent", "BeanBeatsFacade"])
def test_a_wrong_argument_is_charged_even_where_the_phase_does_not_print_it(name):
    assert first_finding(FAULT_NAMED[name]).rule == FAULT_NAMED[name].rule


@pytest.mark.parametrize("target", ["agentic_ref:", "engines.plain:binding"])
@pytest.mark.parametrize("suite", ["decisions", "async"])
def test_a_shrunk_agent_can_be_pasted_and_run(root, suite, target):
    engine = FAULT_NAMED["StopRunsOutcome"].engine()
    (finding,) = run_check(AGENTS[suite], engine, Settings(target=target))
    assert re.search(r"expected +returned\ngot +finish$", finding.message)
    command = [sys.executable, "-c", program_in(finding)]
    printed = subprocess.check_output(command, cwd=root / "tests", text=True, timeout=60)
    assert printed.endswith("\nreturned\n")
    assert "finish" not in printed


def test_a_seed_repeats_its_failure_and_another_seed_has_other_cases(monkeypatch):
    monkeypatch.setattr(generating, "_MOST_SHRINKING_STEPS", 0)
    fault = FAULT_NAMED["StopRunsOutcome"]
    first, again, other = (first_finding(fault, seed=seed) for seed in (7, 7, 8))
    assert first == again != other


def test_a_run_has_as_many_cases_as_asked_and_shows_progress(monkeypatch):
    monkeypatch.setattr(runner, "_PROGRESS_SECONDS", 0.001)
    shown = []
    assert run_check(AGENTS["decisions"], agentic_ref, Settings(examples=70), shown.append) == []
    assert shown == sorted(shown)
    assert shown[0] < shown[-1] <= current_scene().cases_run == 70


def test_the_cases_reach_every_must_rule_of_their_suites():
    emphases = ("resolution", "decisions", "handlers")
    charged = set()
    for seed in range(150):
        for lane in expectation_of(build_case(seed, emphases[seed % 3], SUITES)).lanes:
            for record in lane:
                charged |= {record.rule, *dict(record.instead).values()}
                charged |= {argument.rule for argument in record.arguments}
    assert {RULES[rule].level for rule in charged} == {"MUST"}
    assert {fault.rule for fault in faults_of(*emphases)} <= charged

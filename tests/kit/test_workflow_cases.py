"""The way of a workflow case: its variations, the comparison, and how a failure is reduced."""

import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import get_args

import pytest

import agentic_ref
from agentic_tck._cases.family import Kind, Undecided
from agentic_tck._cases.trials import Sampler, Step
from agentic_tck._cases.workflows import parts
from agentic_tck._cases.workflows.family import FAMILY
from agentic_tck._cases.workflows.form import Bean, Class, Event
from agentic_tck._cases.workflows.generating import random_case
from agentic_tck._cases.workflows.trace import FLOATING, Noted
from agentic_tck._catalogue import RULES, SUITE_OF, SUITES
from agentic_tck._checking import runner
from agentic_tck._checking.explanation import PROGRAM_HEADING
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.runner import run_check
from agentic_tck._checking.scene import Scene, Settings, current_scene, enter_scene
from agentic_tck._drivers.python.workflows import observe
from agentic_tck._fixtures.workflows import Workflows
from engines.faulty import FAULTS
from engines.plain import Engine

pytestmark = pytest.mark.filterwarnings("ignore")

CHECKS = {check.id: check for check in checks_of(SUITES)}
ENGINES = {fault.name: fault.engine for fault in FAULTS}
SAMPLER = Sampler(FAMILY, frozenset(RULES))


def cases_of(rule):
    checks = (it for it in CHECKS.values() if it.rule == rule and it.cases)
    return [case for it in checks for case in it.cases() if case.family == "workflows"]


def program_in(finding):
    return finding.message.partition(PROGRAM_HEADING)[2].strip()


def test_a_trace_with_less_or_more_in_it_is_a_difference():
    enter_scene(Scene(agentic_ref, Settings()))
    for stored in Workflows.shipped().cases:
        expectation, seen = FAMILY.expectation_of(stored.given), observe(stored.given)
        assert FAMILY.compare(expectation, seen) is None, stored.id
        if seen.error:
            continue
        lane = expectation.labels[-1]
        for wrong in (
            [it if it.name in FLOATING else replace(it, values=()) for it in seen.records],
            [it for it in seen.records if it.lane != lane],
            [*seen.records, Noted("returned", lane="one too many")],
        ):
            assert FAMILY.compare(expectation, replace(seen, records=tuple(wrong))), stored.id


@pytest.mark.parametrize("rule", ["RES-03", "EXC-02", "DEP-04", "VAL-05"])
def test_a_rule_meets_every_kind_of_variation_and_those_that_suit_it(rule):
    cases = cases_of(rule)
    met = {
        step.variation
        for trial in SAMPLER.of_stored(rule, cases, Random(0), 1)
        for step in trial.steps
    }
    assert {it.kind for it in met} == set(get_args(Kind))
    for variation in set(FAMILY.variations) - met:
        if rule.startswith(variation.suits) or not (variation.suits or variation.size):
            applied = 0
            for seed, case in enumerate(cases):
                with suppress(Undecided):
                    applied += bool(SAMPLER.trial(case, Step(variation, seed, variation.size)))
            assert applied <= len(cases) / 4, variation.wording  # some apply only by luck


def test_every_variation_applies_to_some_case():
    bases = [case for rule in RULES for case in cases_of(rule)[:3]]

    def applies(variation, case):
        with suppress(Undecided):
            return SAMPLER.trial(case, Step(variation, 0, min(variation.size, 12)))

    idle = [it for it in FAMILY.variations if not any(applies(it, case) for case in bases)]
    assert [it.wording for it in idle] == []


def test_generated_cases_mix_the_suites():
    emphases = ("resolution", "decisions", "handlers", "scopes", "validation")
    suites = []
    for seed in range(60):
        base = random_case(Random(seed), emphases[seed % 5], SUITES)
        suites.append({SUITE_OF[it] for it in SAMPLER.trial(base).expectation.rules})
    assert {*emphases, "lifecycle", "events", "conversation"} <= max(suites, key=len)


class KeepsTheLast64Values(Engine):
    def remember(self, workflow, *arguments):
        super().remember(workflow, *arguments)
        del workflow.state[:-64]


def test_a_failure_names_the_least_size_that_shows_it():
    (finding,) = run_check(CHECKS["RES-02/varied"], KeepsTheLast64Values(), Settings())
    assert finding.rule == "RES-02"
    assert re.search(r"^only .*with 6\d or more (other )?values", finding.message, re.M)


@pytest.mark.parametrize("name", ["StateBeatsEvent", "OutcomeCannotTakeEvent", "BeanBeatsFacade"])
def test_a_generated_failure_is_short_and_charged_to_the_broken_rule(name):
    (fault,) = (it for it in FAULTS if it.name == name)
    (finding,) = run_check(CHECKS["RES-08/generated_agents"], fault.engine(), Settings())
    assert finding.rule == fault.rule
    _, after_the_helpers = program_in(finding).split("\nclass Value:")
    assert len(after_the_helpers.splitlines()) < 20


@pytest.mark.parametrize("target", ["agentic_ref:", "engines.plain:binding"])
@pytest.mark.parametrize("rule", ["DEC-09", "ASY-01"])
def test_a_shrunk_agent_can_be_pasted_and_run(root, rule, target):
    engine, check = ENGINES["StopRunsOutcome"](), CHECKS[f"{rule}/generated_agents"]
    (finding,) = run_check(check, engine, Settings(target=target))
    assert re.search(r"expected +(returned|nothing more)\ngot +\w+$", finding.message, re.M)
    command = [sys.executable, "-c", program_in(finding)]
    assert subprocess.run(command, cwd=root / "tests", timeout=60).returncode == 0


def test_a_seed_repeats_its_failure_and_another_seed_has_other_cases():
    check, engine = CHECKS["DEC-09/generated_agents"], ENGINES["StopRunsOutcome"]
    first, again, other = (run_check(check, engine(), Settings(seed=it)) for it in (7, 7, 8))
    assert first == again != other


def test_a_run_has_more_cases_when_asked_and_shows_progress(monkeypatch):
    monkeypatch.setattr(runner, "_PROGRESS_SECONDS", 0.001)
    check, shown = CHECKS["DEC-07/varied"], []
    assert run_check(check, agentic_ref, Settings()) == []
    usual = current_scene().cases_run
    assert run_check(check, agentic_ref, Settings(examples=150), shown.append) == []
    assert shown == sorted(shown)
    assert shown[0] < shown[-1] <= current_scene().cases_run > 2 * usual


@pytest.mark.parametrize(
    ("bases", "is_refusable"), [(("Ledger",), False), (("Ping", "Ledger"), True)]
)
def test_a_tie_may_be_refused_unless_an_annotation_shows_that_the_event_can_match(
    bases, is_refusable
):
    case = parts.workflow(
        Class("Kin", bases),
        parts.trigger(),
        parts.action("Ledger"),
        Bean("PaperLedger", label="paper"),
        Bean("CloudLedger", label="cloud"),
        Event("Kin", "first"),
        event=bases[0],
    )
    assert FAMILY.expectation_of(case).may_be_refused == is_refusable

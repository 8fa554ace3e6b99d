"""Only what Jakarta's text demands decides its profile, and all of that has cases."""

from collections import defaultdict

import pytest

from agentic_tck._cases.workflows.form import FACADE, Bean, Constraint, Effect, Event, Parameter
from agentic_tck._cases.workflows.model import expectation_of
from agentic_tck._cases.workflows.parts import (
    action,
    agent,
    decision,
    handler,
    making,
    outcome,
    raising,
    returning,
    trigger,
    workflow,
)
from agentic_tck._catalogue import PROFILES, RULES
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.standing import readings_in, standings_of

NO_CASE_FOR_JAVA = {"RPL-08", "RES-14", "SCO-10", "SCO-13", "DEP-16", "VAL-06"}
START, ASK = trigger(), Effect("query")
POSITIVE = Parameter("int", constraints=(Constraint("gt", 0),))
SHARED_BASE = agent(START, name="Base", scope="application", is_agent=False)


def kept(times):
    return workflow(trigger(ASK), Event("Ping", "first", then=(Effect("kept-query"),) * times))


def heir(**more):
    return workflow(SHARED_BASE, agent(bases=("Base",), **more))


def inheriting(*steps):
    return workflow(agent(START, *steps, name="Base", is_agent=False), agent(bases=("Base",)))


def stopping(other):
    return workflow(START, decision(returning(None, when="first"), other), outcome())


def latest(*types):
    made = (action(making(it), name=f"make_{at}") for at, it in enumerate(types))
    return workflow(START, *made, outcome("Note"))


def details(asked):
    return workflow(START, decision(making("UrgentNote", success=True)), outcome(asked))


def guarded(*more):
    return workflow(trigger(returning(0)), *more, handler("ConstraintViolationException"))


# A case that the text demands, and a near one that asks for more.
TWINS = {
    "going on after a failed trigger or decision": (
        workflow(START, decision(raising()), handler()),
        workflow(START, decision(raising()), outcome(), handler()),
    ),
    "the exception wins over a matching event or value": (
        workflow(START, action(raising()), handler()),
        workflow(trigger(making("Trouble")), action(raising()), handler()),
    ),
    "the latest wins among values of different classes": (
        latest("UrgentNote", "Note"),
        latest("Note", "UrgentNote"),
    ),
    "details match a base of their runtime class": (details("UrgentNote"), details("Note")),
    "null in place of a boolean or a Result stops": (
        stopping(making("Note")),
        stopping(returning(True)),
    ),
    "a decision mixes its return patterns": (
        workflow(START, decision(returning(False, when="first"))),
        workflow(START, decision(making("Note", when="first"))),
    ),
    "order 0 is an explicit order": (
        workflow(START, action(priority=0), decision()),
        workflow(START, action(order=0), decision()),
    ),
    "a private phase runs": (workflow(START, action()), workflow(START, action(method="_act"))),
    "scopes are not inherited": (heir(declares=("workflow",)), heir()),
    "inherited steps keep their order of declaration": (
        inheriting(action(order=1), decision(order=2)),
        inheriting(action(), decision()),
    ),
    "a parameter that several beans match": (
        workflow(trigger(making("Note")), action("Note"), Bean("Note")),
        workflow(trigger(making("Note")), action("Note"), Bean("Note"), Bean("UrgentNote")),
    ),
    "a second facade": (workflow(trigger(FACADE)), workflow(trigger(FACADE), Bean(FACADE))),
    "a long history is kept whole": (
        workflow(trigger(Effect("query", times=5))),
        workflow(trigger(Effect("query", times=6))),
    ),
    "no history outside a workflow": (kept(1), kept(2)),
    "the same classes are deployed again": (workflow(START), workflow(START, is_rehearsed=True)),
    "VAL-05": (guarded(action(POSITIVE)), guarded(decision(POSITIVE))),
}


@pytest.mark.parametrize("reading", TWINS)
def test_a_reading_of_ours_is_marked_and_its_twin_is_not(reading):
    assert [readings_in(expectation_of(it)) for it in TWINS[reading]] == [[], [reading]]


@pytest.mark.sweep
def test_each_cited_rule_has_a_deciding_case_and_nearly_each_other_has_advice():
    found = defaultdict(set)
    for check in checks_of(PROFILES["jakarta"]):
        for case in check.cases() if check.cases else ():
            found[check.rule].update(standings_of(case, check.rule))
    deciding = {rule for rule in found if "decides" in found[rule]}
    judged = {rule for rule in found if found[rule] - {"absent"}}
    assert deciding == {rule.id for rule in RULES.values() if rule.cites}
    assert {rule.id for rule in RULES.values() if rule.in_java} - judged == NO_CASE_FOR_JAVA
    assert len(judged) >= 85


@pytest.mark.parametrize(
    ("name", "standing"),
    [
        ("CONV-01/a_later_phase_has_the_history", "decides"),
        ("CONV-02/the_next_workflow_has_no_history", "decides"),
        ("EXC-01/a_checked_exception_goes_to_its_handler", "decides"),
        ("EVT-01/the_trigger_runs_once_for_each_event", "decides"),
        ("PH-04/count_is_checked_on_every_query", "decides"),
        ("FLOW-09/a_private_phase_has_the_injected_fields", "advice"),
        ("EVT-04/the_outer_agent_goes_on_after_a_nested_event", "advice"),
        ("CONV-01/history_is_apart_from_a_nested_one", "advice"),
    ],
)
def test_the_cases_for_the_faults_of_a_cdi_engine_are_for_java(name, standing):
    checks = [it for it in checks_of(PROFILES["jakarta"]) if it.id.partition("[")[0] == name]
    strongest = {
        next(iter(standings_of(case, check.rule))) for check in checks for case in check.cases()
    }
    assert strongest == {standing}


@pytest.mark.sweep
def test_the_reference_engine_is_conformant_in_process(kit):
    result = kit("--impl=agentic_ref", "--tck-profile=jakarta", "--tck-strict", "-q")
    cited = sum(bool(rule.cites) for rule in RULES.values())
    assert result.ret == 0
    result.stdout.fnmatch_lines([f"conformant: {cited}/{cited} *"])

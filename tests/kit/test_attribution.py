"""A fault fails the rule that it breaks and none that it keeps, in words that are easy to read."""

from types import SimpleNamespace

import pytest

from agentic_tck._catalogue import PROFILES, SUITES
from agentic_tck._checking.expectations import raises
from agentic_tck._checking.explanation import PROGRAM_HEADING
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.runner import run_check
from agentic_tck._checking.scene import CheckFailed, Settings
from engines.faulty import FAULTS
from engines.plain import Engine
from engines.plain.prompts import message

pytestmark = pytest.mark.filterwarnings("ignore")

CHECKS = checks_of(SUITES)
FAULTY = {fault.name: fault.engine for fault in FAULTS}


def findings(engine, *starts, **settings):
    chosen = [check for check in CHECKS if check.id.startswith(starts)]
    assert chosen
    return [it for check in chosen for it in run_check(check, engine, Settings(**settings))]


def failed(engine, *starts, **settings):
    return {it.rule for it in findings(engine, *starts, **settings)}


class WritesWithStr(Engine):
    def dump(self, data):
        return str(data)


class WritesWithRepr(Engine):
    def dump(self, data):
        return repr(data)


class DropsContext(Engine):
    def with_context(self, prompt, context):
        return [message("user", prompt)]


class NeverCounts(Engine):
    def check_count(self, tokens, given):
        pass


class RefusesWithKeyError(Engine):
    def bad_query(self, reason):
        return KeyError(reason)


class TakesFirstBean(Engine):
    def candidates(self, runtime, parameter):
        return [bean for bean in runtime.beans if self.bean_matches(bean, parameter)][:1]


@pytest.mark.parametrize(
    ("engine", "broken"),
    [
        (WritesWithStr, "PH-07"),
        (WritesWithRepr, "PH-07"),
        (DropsContext, "PH-05"),
        (NeverCounts, "PH-04"),
        (RefusesWithKeyError, "PH-10"),
    ],
)
def test_a_facade_fault_spares_the_rules_that_it_keeps(engine, broken):
    assert failed(engine(), broken, "PH-09", "PH-11", "PH-13") == {broken}


@pytest.mark.parametrize("first", [WritesWithStr, DropsContext, NeverCounts])
@pytest.mark.parametrize("second", ["FillsTokenByToken", "ExpandsBackslashesInParameters"])
def test_an_allowance_hides_no_second_fault(first, second):
    assert failed(type("Both", (first, FAULTY[second]), {})(), "PH-09/fixture") == {"PH-09"}


def test_an_allowance_for_str_does_not_spare_the_writing_of_records():
    assert failed(WritesWithStr(), "PH-08/object_is_written") == {"PH-08"}


def test_a_facade_that_does_nothing_passes_no_eased_check():
    runtime = SimpleNamespace(llm=SimpleNamespace(query=lambda *_, **__: ""), close=lambda: None)
    idle = SimpleNamespace(deploy=lambda model: runtime)
    eased = [check for check in CHECKS if check.rule in ("PH-09", "PH-11", "PH-13")]
    assert [check.id for check in eased if not run_check(check, idle, Settings())] == []


def test_a_query_that_is_sent_and_then_refused_fails_its_fixture():
    assert failed(FAULTY["FindsSurplusAfterAsking"](), "PH-11/fixture") == {"PH-11"}


@pytest.mark.parametrize("place", [0, -1])
def test_the_wrong_one_of_two_handlers_is_only_exc_02(place):
    class ByDeclaration(Engine):
        def choose_handler(self, workflow, error):
            matching = self.matching_handlers(workflow, error)
            return sorted(matching, key=repr)[place] if matching else None

    assert failed(ByDeclaration(), "EXC-02", "EXC-09") == {"EXC-02"}


def test_the_wrong_one_of_two_beans_fails_no_rule_on_lifetimes():
    rules = failed(TakesFirstBean(), "RES-11/exact_bean_wins_in", "SCO-02", "SCO-03")
    assert rules - {"SCO-06"} == {"RES-11"}  # SCO-06 demands RES-11 of constructors


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(
    ("engine", "rules"),
    # SCO-06 demands RES-11 of constructors.
    [(TakesFirstBean, {"RES-11", "SCO-06"}), (FAULTY["StateBeatsEvent"], {"RES-04"})],
)
def test_a_case_that_shrinks_to_a_known_failure_is_that_failure(engine, rules, seed):
    known = dict.fromkeys(rules, "not yet")
    assert failed(engine(), "RES-08/gen", "EXC-09/gen", known_failures=known, seed=seed) == rules


def test_a_new_failure_is_found_beside_a_known_one_and_named_first(kit, pytester):
    pytester.makepyfile(
        both="""
        from engines.faulty.decisions import StopRunsOutcome
        from engines.faulty.resolution import StateBeatsEvent
        engine = type("Both", (StopRunsOutcome, StateBeatsEvent), {})()
    """
    )
    pytester.makefile(".toml", known='[known-failures]\nRES-04 = "not yet"')
    options = ["--tck-known-failures=known.toml", "--tck-rule=RES-08", "-k", "generated", "-vv"]
    # Few of this check's agents stop before the known failure shows.
    result = kit("--impl=both:engine", "--tck-examples=200", *options)
    result.stdout.fnmatch_lines(["also      RES-04 (known failure: not yet)", "FAILED * - DEC-0*"])
    result.stdout.no_fnmatch_line("*RES-04 (MUST)*")


def test_shrinking_does_not_lose_the_rule_to_charge():
    assert failed(FAULTY["StopRunsOutcome"](), "RES-08/gen") == {"DEC-02"}


@pytest.mark.sweep
def test_a_runtime_that_is_no_context_manager_fails_one_rule_of_core(monkeypatch):
    engine = Engine()
    monkeypatch.delattr(type(engine.deploy(model=None)), "__enter__")
    core = [check.id for check in checks_of(PROFILES["core"])]
    assert failed(engine, *core, suites=PROFILES["core"], examples=5) == {"SCO-09"}


def test_a_class_with_two_names_is_named_once():
    with pytest.raises(CheckFailed) as failure, raises((KeyError, KeyError)):
        pass
    assert failure.value.expected == "raises KeyError"


@pytest.mark.parametrize("place", [0, 30_000, 70_003])
def test_a_long_value_is_cut_around_its_difference(place):
    class Alters(Engine):
        def bare_prompt(self, prompt):
            return f"{prompt[:place]}§{prompt[place:]}"

    (found,) = findings(Alters(), "PH-01/prompt_is_sent_unchanged[long]")
    assert "§" in found.message
    assert len(found.message) < 1600


def test_the_first_check_of_a_facade_is_short():
    (case,) = checks_of(PROFILES["facade"])[0].cases()
    assert [it.prompt for it in case.queries] == ["Name a fruit."]


def test_a_failure_of_unwrap_can_be_pasted():
    lacking = SimpleNamespace(llm=None, close=lambda: None)
    cases = [it.id for it in CHECKS if it.id.startswith("RPL-07/un") and it.cases]
    found = findings(SimpleNamespace(deploy=lambda model: lacking), *cases, target="agentic_ref")
    assert found
    for it in found:
        source = it.message.partition(PROGRAM_HEADING)[2]
        assert ".llm.unwrap(" in source
        exec(source, {})

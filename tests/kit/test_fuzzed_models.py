"""`models()` finds bugs in whole applications, and reports the shortest script that shows them."""

import asyncio
import itertools
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st

from agentic_ref import (
    LargeLanguageModel,
    LLMException,
    ScriptedModel,
    action,
    agent,
    deploy,
    handle_exception,
    trigger,
)
from agentic_tck.strategies import models

QUIET = settings(
    database=None,
    deadline=None,
    phases=[Phase.generate, Phase.shrink],
    suppress_health_check=list(HealthCheck),
)
CLAIMS = st.lists(st.integers(1, 9999), min_size=1, max_size=4)


@dataclass
class Risk:
    level: Literal["low", "medium", "high"]


@dataclass
class Offer:
    cents: int


def payments(model, claims, fire):
    paid = []

    @agent
    class Payer:
        @trigger
        def claimed(self, cents: int) -> None: ...

        @action
        def pay(self, cents: int, llm: LargeLanguageModel) -> None:
            is_low = llm.query("Rate {}", cents, result_type=Risk).level == "low"
            if is_low and llm.query("Is {} covered?", cents, result_type=bool):
                paid.append(llm.query("Offer for {}", cents, result_type=Offer).cents)

        @handle_exception
        def give_up(self, error: LLMException) -> None:
            paid.append(error)

    with deploy(Payer, model=model) as runtime:
        for cents in claims:
            fire(runtime, cents)
    return paid


FIRES = {
    "fire": lambda runtime, event: runtime.fire(event),
    "afire": lambda runtime, event: asyncio.run(runtime.afire(event)),
    "submit": lambda runtime, event: runtime.submit(event).result(30),
}


def reported_script(check, *strategies, seeded=0):
    @seed(seeded)
    @QUIET
    @given(st.tuples(*strategies), models())
    def test(arguments, model):
        check(model, *arguments)

    with pytest.raises(AssertionError) as caught:
        test()
    (script,) = re.findall("The model's replies: (.*)", "\n".join(caught.value.__notes__))
    return script


@pytest.mark.parametrize(("seeded", "how"), list(enumerate(FIRES, 1)))
def test_a_bug_behind_three_good_replies_shrinks_to_a_script_that_replays_it(seeded, how):
    def check(model, claims):
        assert all(it >= 0 for it in payments(model, claims, FIRES[how]) if isinstance(it, int))

    script = reported_script(check, CLAIMS, seeded=seeded)
    assert script == """ScriptedModel('{"level": "low"}', 'true', '{"cents": -1}')"""
    with pytest.raises(AssertionError):
        check(eval(script), [1])
    check(ScriptedModel('{"level": "low"}', "true", '{"cents": 1}'), [1])


def test_a_failure_is_in_the_script_as_an_exception():
    def check(model, claims):
        assert not any(isinstance(it, Exception) for it in payments(model, claims, FIRES["fire"]))

    script = reported_script(check, CLAIMS)
    assert script == "ScriptedModel(TimeoutError())"
    with pytest.raises(AssertionError):
        check(eval(script), [1])


def test_threads_that_come_in_another_order_on_each_run_are_not_flaky():
    turns = itertools.cycle([("a", "b"), ("b", "a"), ("b", "a")])

    def check(model):
        first, has_asked = next(turns)[0], threading.Event()

        def ask(name):
            assert name == first or has_asked.wait(30)
            try:
                return LargeLanguageModel(model).query("Is {} so?", name, result_type=bool)
            except LLMException:
                return None
            finally:
                has_asked.set()

        with ThreadPoolExecutor(2) as threads:
            assert list(threads.map(ask, "ab")) != [True, False]

    assert sorted(re.findall("true|false", reported_script(check))) == ["false", "true"]


def test_few_runs_repeat_the_replies_of_another():
    scripts = set()

    @seed(0)
    @QUIET
    @given(st.lists(st.text()), models(kinds=["valid"]))
    def test(events, model):
        LargeLanguageModel(model).query("Five numbers", result_type=tuple[int, int, int, int, int])
        scripts.add(model.script)

    test()
    assert len(scripts) > 55


@seed(0)
@settings(QUIET, max_examples=10)
@given(models(kinds=["valid"]))
def test_a_loop_that_waits_for_a_reply_gets_it(model):
    llm = LargeLanguageModel(model)
    assert any(asyncio.run(llm.aquery("Done?", result_type=bool)) for _ in range(200))
    assert list(llm.stream("Why?")) in ([model.exchanges[-1].text], [])


def test_the_schema_libraries_are_imported_only_by_models():
    source = """
import sys, agentic_tck.strategies as it
assert "jsonschema" not in sys.modules
it.models()
assert "hypothesis_jsonschema" in sys.modules and "agentic_ref" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", source], timeout=60).returncode == 0

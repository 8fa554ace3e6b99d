"""Workflow cases as Java: which ones it can state, and that each program compiles and runs."""

import os
import re
import subprocess
from contextlib import suppress
from functools import cache
from random import Random

import pytest

from agentic_tck._cases.family import Undecided
from agentic_tck._cases.trials import Sampler, Step
from agentic_tck._cases.workflows.family import FAMILY
from agentic_tck._cases.workflows.form import (
    EVENTS,
    FACADE,
    Bean,
    Class,
    Constraint,
    Effect,
    Event,
    Interceptor,
    Parameter,
    Phase,
)
from agentic_tck._cases.workflows.parts import (
    action,
    agent,
    decision,
    handler,
    making,
    optional,
    outcome,
    pings,
    raising,
    returning,
    trigger,
    workflow,
)
from agentic_tck._catalogue import RULES, SUITES
from agentic_tck._checking.registry import checks_of
from agentic_tck._drivers.description import driver_for
from agentic_tck._drivers.driver import Unstateable
from agentic_tck._drivers.java.engine import JavaEngine
from agentic_tck._drivers.java.toolchain import QUICK_START
from agentic_tck._drivers.java.workflows import render, source_of
from agentic_tck._drivers.java.workflows.helpers import HELPERS
from agentic_tck._drivers.java.workflows.words import quoted, words_in

ODD_TEXT = '"); System.exit(3); // \\u0022 \\ \n\r\0 */ %s @Valid é \u2028 😀'
CHECKED = Parameter("Ping", constraints=(Constraint("not_labelled", "bad"),))
ODD = workflow(
    Class("Event"),
    Class("String", ("Event",), shown_as="Object"),
    Class("Result_", shown_as="int"),
    Class("Echo", ("Exception",), shown_as="Exception", is_checked=True),
    agent(
        trigger(making("Result_", when=ODD_TEXT), name="switch", marks_event=True),
        action("Result_", raising("Echo", cause="KeyError"), name="wait"),
        handler("Echo", name="été"),
        outcome(Parameter("Event", constraints=(Constraint("not_labelled", ODD_TEXT * 2),))),
        name="Agent",
        event="Event",
        shown_as="Trigger",
    ),
    Event("String", ODD_TEXT),
)


def is_stateable(case, expectation=None):
    with suppress(Unstateable):
        return bool(render(case))
    return False


@cache
def stored():
    checks = (it for it in checks_of(SUITES) if it.cases and RULES[it.rule].in_java)
    cases = ((it.id, case) for it in checks for case in it.cases() if case.family == "workflows")
    return [(id, case) for id, case in cases if is_stateable(case)]


def overridden_by(phase):
    base = agent(trigger(), action(name="old", method="act"), name="Base")
    return workflow(base, agent(phase, bases=("Base",)))


@pytest.mark.parametrize(
    ("reason", "refused", "twin"),
    [
        ("afire", workflow(trigger(), is_async=True), workflow(trigger())),
        ("only Python", workflow(trigger(), given_as="beans-first"), workflow(trigger())),
        (
            "only Python",
            workflow(trigger(declares_return=True)),
            workflow(trigger(making("Note"), declares_return=True)),
        ),
        (
            "RES-09",
            workflow(trigger(), action(optional("Note"))),
            workflow(trigger(making("Note")), action(optional("Note"))),
        ),
        (
            "can have no source",
            workflow(trigger(), decision(returning(False)), action("Note")),
            workflow(trigger(making("Note")), decision(returning(False)), action("Note")),
        ),
        ("order 0", workflow(trigger(), action(order=0)), workflow(trigger(), action(priority=0))),
        (
            "beyond Java's numbers",
            workflow(trigger(), action(order=2**31)),
            workflow(trigger(), action(order=-(2**31))),
        ),
        (
            "RES-11 is not for Java",
            workflow(trigger(), action("Ledger"), Bean("Ledger"), Bean("PaperLedger")),
            workflow(trigger(), action("PaperLedger"), Bean("Ledger"), Bean("PaperLedger")),
        ),
        (
            "DEP-09 is not for Java",
            workflow(agent(trigger(), needs=(Parameter("Ledger"),))),
            workflow(agent(trigger(), needs=(Parameter("Ledger"),)), Bean("Ledger")),
        ),
        (
            "CDI itself",
            workflow(trigger("Ledger", marks_event=True)),
            workflow(trigger("Ledger")),
        ),
        (
            "built-in beans",
            workflow(trigger(), action(EVENTS)),
            workflow(agent(trigger(), needs=(Parameter(EVENTS),))),
        ),
        ("second facade", workflow(trigger(), Bean(FACADE)), workflow(trigger(making(FACADE)))),
        ("container's own", workflow(trigger(), Event("Ping", "a"), event="object"), ODD),
        (
            "always has the model",
            workflow(trigger(Effect("query")), has_model=False),
            workflow(trigger(Effect("query"))),
        ),
        (
            "Boolean is no Integer",
            workflow(trigger(returning(True)), action("int")),
            workflow(trigger(returning(1)), action("int")),
        ),
        (
            "declared Object",
            workflow(trigger(), decision(returning(False, when="a"), making("Note"))),
            workflow(trigger(), decision(returning(None, when="a"), making("Note"))),
        ),
        (
            "extends only one",
            workflow(
                Class("A", ("Exception",)),
                Class("B", ("Exception",)),
                Class("Both", ("A", "B")),
                trigger(raising("Both")),
            ),
            workflow(Class("A"), Class("B"), Class("Both", ("A", "B")), trigger(making("Both"))),
        ),
        (
            "overrides nothing",
            overridden_by(action("Ping")),
            overridden_by(Phase("act", "plain", parameters=(Parameter("Ping"),))),
        ),
        (
            "may itself be an interceptor",
            workflow(trigger(), action(CHECKED, interceptors=(Interceptor(),))),
            workflow(trigger(interceptors=(Interceptor(),)), action(CHECKED)),
        ),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_case_is_refused_with_its_reason_and_its_twin_is_not(reason, refused, twin):
    FAMILY.expectation_of(refused)
    with pytest.raises(Unstateable, match=reason):
        render(refused)
    assert "public class Case" in render(twin)


def test_every_rule_that_can_decide_has_a_case_in_java():
    suites = {id.partition("-")[0] for id, _ in stored()}
    deciding = {id for id, rule in RULES.items() if rule.cites and id.partition("-")[0] in suites}
    assert deciding - {id.partition("/")[0] for id, _ in stored()} == set()


def test_text_from_a_case_stays_in_a_string():
    source = render(ODD)
    assert source.isascii() and "System" not in words_in(source)
    assert not re.search(r"\\u00[0-7]", source)  # javac reads those before it looks for strings
    assert quoted('"\\\né😀') == r'"\042\134\012\u00e9\ud83d\ude00"'


def test_a_setting_stays_in_a_string():
    engine = JavaEngine(extensions=(ODD_TEXT,), settings={ODD_TEXT: ODD_TEXT})
    source = source_of(workflow(trigger()), "HandleException", engine)
    assert source.count(quoted(ODD_TEXT)) == source.count("System.exit") == 3


def test_a_failure_shows_the_agent_first_and_nothing_of_the_kit():
    case = workflow(trigger(), decision(making("Note")), action("Note", raising()), handler())
    engine = JavaEngine(extensions=("an.Extension",), settings={"url": "{model}/v1"})
    source = source_of(case, "OnException", engine)
    assert "import jakarta.ai.agent.OnException;" in source and "agentic.tck" not in source
    assert source.partition("public class Case {\n")[2].startswith(
        """\
    @Agent public static class Sample {
        @Trigger public void do_start(Ping event) { note(this, "start", event); }
        @Decision public Note do_decide() {
            note(this, "decide");
            return labelled(new Note(), "decide");
        }
        @Action public void do_act(Note a) { note(this, "act", a); throw error0; }
        @OnException public void do_recover(Trouble error) { note(this, "recover", error); }
    }
    public static class Ping {}
    public static class Note {}
    public static class Trouble extends RuntimeException {}
    static Trouble error0;
    static SeContainer runtime;
    static void script() throws Exception {
        error0 = labelled(new Trouble(), "act");
        runtime = boot(Sample.class);
        fire(labelled(new Ping(), "first"));
        close(runtime, 0);
    }
"""
    )


@pytest.fixture(scope="module")
def right(root):
    driver = driver_for(root / "tests/engines/cdi/engine.toml", case_seconds=120)
    yield driver
    driver.close()


def differences(driver, cases):
    found = {id: FAMILY.compare(FAMILY.expectation_of(it), driver.observe(it)) for id, it in cases}
    return {id: difference for id, difference in found.items() if difference}


@pytest.mark.java
def test_each_word_of_java_that_a_stored_case_needs_compiles_and_runs(right):
    met, sample = set(), []
    for id, case in stored():
        own = {it.name for it in (*case.classes, *case.agents)}
        words = {it for it in words_in(render(case)) - own if not re.match(r"do_|.*[_\d]", it)}
        if words - met:
            sample.append((id, case))
            met |= words
    assert met >= set(HELPERS)
    assert differences(right, [*sample, ("odd names and text", ODD)]) == {}


@pytest.mark.java
def test_each_variation_that_java_can_state_compiles_and_runs(right):
    sampler, random, sample = Sampler(FAMILY, frozenset(RULES), is_stateable), Random(0), []
    for variation in FAMILY.variations:
        suited = [case for id, case in stored() if id.startswith(variation.suits or "")]
        for case in random.sample(suited, min(len(suited), 40)):
            with suppress(Undecided):
                trial = sampler.trial(case, Step(variation, 0, variation.size))
                sample.append((variation.wording, trial.case))
                break
    assert {it.wording for it in FAMILY.variations if it.size} <= dict(sample).keys()
    assert len(sample) > 45
    assert differences(right, sample) == {}


@pytest.mark.java
def test_the_echo_finds_a_history_in_any_form_and_shows_a_leak(right, monkeypatch):
    requests = {
        "Prompt 1: a.\nReply 1: a.\nPrompt 2: b.": "Reply 2: a, b.",
        'Prompt 2: b. So far: [{"you": "Reply 1: a.", "I": "Prompt 1: a."}]': "Reply 2: a, b.",
        "Prompt 2: b.": "Reply 2: b.",
        "Prompt 1: a.\nPrompt 2: b.": "Reply 2: a, b, with other replies.",
        "Others heard Reply 1: a.\nPrompt 2: b.": "Reply 2: b, with other replies.",
    }
    case = workflow(trigger(Effect("query")))
    notes = "".join(f'note(null, "echo", Echo.answer({quoted(it)}));' for it in requests)
    source = render(case).replace("close(runtime, 0);", notes + "close(runtime, 0);")
    monkeypatch.setattr(right, "_render", lambda case: source)
    answers = [it.values[0].literal for it in right.observe(case).records if it.name == "echo"]
    assert answers == list(requests.values())


@pytest.mark.java
def test_a_shown_program_runs_alone_with_the_engines_class_path(right, jdk, tmp_path):
    case = workflow(
        trigger(Effect("query"), Effect("meet"), interceptors=(Interceptor(),)),
        action(CHECKED, "Ledger", Effect("query"), Effect("failed-query", when="a")),
        Bean("Ledger", "workflow"),
        *pings("a", "b"),
        overlap=True,
    )
    (tmp_path / "Case.java").write_text(right.source_of(case))
    class_path = os.pathsep.join(map(str, right.class_path))
    command = [jdk.tool("java"), *QUICK_START, "-cp", class_path, "Case.java"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0, ran.stderr
    lines = ran.stdout.splitlines()
    assert {"a reply [start a, act a]", "b reply [start b, act b]", "b returned []"} <= set(lines)
    assert any(it.startswith("a raised") and "LLMException" in it for it in lines)

"""Through Java too, the kit passes a right engine and fails each wrong one by its own rule."""

import json
import re
import subprocess
import sys
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import pytest

from agentic_tck._catalogue import RULES, SUITE_OF, applicable_suites, level_in
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.runner import run_check
from agentic_tck._checking.scene import Settings
from agentic_tck._checking.standing import for_jakarta
from agentic_tck._checking.symptoms import DIFFERENCE
from agentic_tck._drivers.description import read_description
from agentic_tck._drivers.driver import Driver
from agentic_tck._drivers.java.driver import JavaDriver

FOLDER = Path(__file__).parents[1] / "engines/cdi"
SETTINGS = Settings(suites=applicable_suites("jakarta", ()), is_jakarta=True, timeout=90)
DECIDING = {rule.id for rule in RULES.values() if level_in("jakarta", rule) == "MUST"}
ADVICE_NOT_KEPT = {
    "PH-08": "Yasson takes an object inside an equal one for a cycle",
    "RPL-04": "a class that is no record does not say which members are required or may be null",
}


@dataclass(frozen=True)
class Fault:
    rule: str
    name: str
    is_hidden: bool


FAULTS = [
    Fault(rule, f"faulty.{path.stem}${name}", bool(hidden))
    for path in sorted(FOLDER.glob("wrong/faulty/*.java"))
    for rule, hidden, name in re.findall(
        r'@Fault\(rule = "(.+?)"(, hidden = true)?\)\s+static class (\w+)', path.read_text()
    )
]


class Chosen(Driver):
    """One engine in the JVM that all share. It is a new driver, so that it remembers no case."""

    def __init__(self, shared, name):
        self.shared = shared
        Path(shared.engine.settings["faulty.choice"]).write_text(name)

    def observe(self, case):
        return self.shared.observe(case)

    def source_of(self, case):
        return self.shared.source_of(case)

    def close(self):
        self.shared.close()


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    choice = tmp_path_factory.mktemp("cdi") / "choice"
    choice.write_text("plain.Engine")
    right = read_description(FOLDER / "engine.toml").java
    engine = replace(
        right,
        sources=(*right.sources, "wrong"),
        extensions=("faulty.FaultyExtension",),
        settings={**right.settings, "faulty.choice": str(choice)},
    )
    driver = JavaDriver(engine, FOLDER)
    yield driver
    driver.close()


@cache
def deciding_checks(rule):
    own = (check for check in checks_of(SETTINGS.suites) if check.rule == rule)
    return [check for check in for_jakarta(own) if not check.is_advice]


def first_catch(rule, driver):
    """Stored checks come before the varied one."""
    others = []
    for check in deciding_checks(rule):
        for found in run_check(check, driver, SETTINGS):
            decides = not (found.is_advice or found.unanswered)
            if decides and (found.rule, found.symptom) == (rule, DIFFERENCE):
                return check
            others.append(f"{check.id} finds {found.symptom}:\n{found.message}")
    wanted = f"No deciding check of {rule} finds a difference."
    return pytest.fail("\n\n".join([wanted, *others[:3]]), pytrace=False)


def test_every_faulty_class_is_found_and_breaks_a_rule_that_decides():
    sources = "".join(path.read_text() for path in FOLDER.glob("wrong/faulty/*.java"))
    assert len(FAULTS) == sources.count(" extends Engine ")
    assert {fault.rule for fault in FAULTS} <= DECIDING


def test_every_suite_that_decides_has_a_faulty_engine():
    assert {SUITE_OF[it.rule] for it in FAULTS} == {SUITE_OF[rule] for rule in DECIDING}


@pytest.mark.java
@pytest.mark.parametrize("fault", FAULTS, ids=lambda it: f"{it.rule}-{it.name.split('$')[1]}")
def test_a_rules_own_checks_catch_its_faulty_engine(shared, fault):
    check = first_catch(fault.rule, Chosen(shared, fault.name))
    assert check.is_wide == fault.is_hidden, f"{check.id} catches it"


@pytest.mark.java
def test_the_right_engine_is_conformant(tmp_path):
    def run(program, *arguments):
        command = [Path(sys.executable).with_name(program), *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=3000)
        assert done.returncode == 0, done.stdout[-20_000:] + done.stderr

    run("pytest", f"--impl={FOLDER / 'engine.toml'}", "--tck-report=out")
    run("agentic-tck", "verify", "out")

    report = json.loads((tmp_path / "out/report.json").read_text())
    assert (report["profile"], report["verdict"]) == ("jakarta", "conformant")
    assert {it["id"] for it in report["rules"] if it["status"] == "passed"} >= DECIDING
    not_passed = {
        rule["id"]: check["status"]
        for rule in report["rules"]
        for check in rule["checks"]
        if check["status"] != "passed"
    }
    assert not_passed == dict.fromkeys(ADVICE_NOT_KEPT, "advice")

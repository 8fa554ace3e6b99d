"""The program that ends a failure fails on that engine, and passes on right ones."""

import logging
import re
import subprocess
import sys
from types import ModuleType

import pytest

import agentic_ref
from agentic_tck._catalogue import SUITES
from agentic_tck._checking.explanation import PROGRAM_HEADING
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.runner import run_check
from agentic_tck._checking.scene import Settings
from agentic_tck._checking.symptoms import TIME_OUT
from engines import contrary, plain
from engines.faulty import FAULTS

pytestmark = pytest.mark.filterwarnings("ignore")

CHECKS = sorted(checks_of(SUITES), key=lambda it: it.is_wide)
RIGHT = (plain.binding, contrary.binding, agentic_ref)
WATCHDOG = re.compile(r"(?m)^.*faulthandler\..*$")
ALONE = """
import runpy, sys
sys.modules.update(dict.fromkeys(["agentic_tck", "agentic_fixtures", "pytest"]))
runpy.run_path("program.py", run_name="__main__")
"""


def for_each(faults):
    return pytest.mark.parametrize("fault", list(faults), ids=lambda it: f"{it.rule}-{it.name}")


def first_finding(fault, target="subject:binding"):
    settings = Settings(timeout=3 if fault.shows_as == TIME_OUT else 18, target=target)
    checks = (it for it in CHECKS if it.rule == fault.rule)
    return next((it for check in checks for it in run_check(check, fault.engine(), settings)), None)


def program_in(finding):
    return finding.message.partition(PROGRAM_HEADING)[2].strip("\n")


def run_here(program, engine):
    subject, module = ModuleType("subject"), ModuleType("pasted")
    subject.binding = engine
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "subject", subject)
        patch.setitem(sys.modules, "pasted", module)
        logging.disable()  # pytest's log records would keep a workflow alive
        try:
            exec(compile(WATCHDOG.sub("", program), "pasted.py", "exec"), vars(module))
        finally:
            logging.disable(logging.NOTSET)


def run_alone(program, folder, root, engine="import agentic_ref as binding"):
    """In a process that cannot import the kit. The faulty engines do, so they come first."""
    (folder / "program.py").write_text(program, "utf-8")
    (folder / "subject.py").write_text(engine, "utf-8")
    start = f"import sys; sys.path.append({str(root / 'tests')!r}); import subject"
    command = [sys.executable, "-c", start + ALONE]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)


def faulty(fault):
    module = fault.engine.__module__
    return f"from {module} import {fault.name}\nbinding = {fault.name}()"


def assert_tells_apart(fault, folder, root):
    finding = first_finding(fault)
    program = program_in(finding)
    if not program:
        assert re.search(r"^check +agentic_tck/suites/\S+\.py:\d+$", finding.message, re.M)
        pytest.skip("a hand-written check that can't be made into a program")
    assert not re.search(r"(from|import) (agentic_tck|agentic_fixtures|pytest)", program)
    try:
        for engine in RIGHT:
            run_here(program, engine)
        is_the_engines = "raises" in finding.message.partition("\ngot ")[2].partition("\n")[0]
        if WATCHDOG.search(program):
            ended = run_alone(program, folder, root, faulty(fault))
            assert ended.returncode == 1
            is_a_difference = re.search("(Timeout|AssertionError|CheckFailed)", ended.stderr)
            assert is_a_difference or is_the_engines, ended.stderr
            return
        with pytest.raises(BaseException) as failure:
            run_here(program, fault.engine())
        assert issubclass(failure.type, AssertionError) or is_the_engines, failure.getrepr()
    except BaseException as error:
        error.add_note(finding.message)
        raise


@pytest.mark.sweep
@for_each(FAULTS)
def test_a_program_fails_on_its_faulty_engine_alone(fault, tmp_path, root):
    assert_tells_apart(fault, tmp_path, root)

"""From a red check to the faulty line: its rerun line, the engine's frames, and a debugger."""

import re
import shlex
import subprocess
import sys
import time
from xml.etree import ElementTree

import pytest

from agentic_tck._catalogue import SUITES
from agentic_tck._checking.explanation import printable
from agentic_tck._checking.registry import checks_named, checks_of
from agentic_tck._checking.retired import REPLACED, WITHDRAWN
from agentic_tck._checking.scene import Settings

IDS = [it.id for it in checks_of(SUITES)]
CHECK = next(it for it in IDS if it.startswith("RPL-06"))
ONE = ("--impl=mypkg", f"--tck-check={CHECK}")
BREAKS = "def divide(by):\n    return 1 / by"


def passed_in(result):
    return re.findall(r"^PASSED agentic-tck/\w+::(.*)", result.stdout.str(), re.MULTILINE)


def test_the_checks_that_are_named_run_and_no_other(kit):
    by_character = {character: it for it in IDS for character in it if not character.isalnum()}
    ids = sorted({*by_character.values(), "RES-03/varied"})
    result = kit("--impl=agentic_ref", "-rp", *(f"--tck-check={it}" for it in ids))
    assert (result.ret, sorted(passed_in(result))) == (0, ids)
    result.stdout.fnmatch_lines(["incomplete: *"])


def test_each_rerun_line_survives_the_shell():
    lines = [printable(Settings(command="pytest").rerun(it)) for it in IDS]
    script = "\n".join(['pytest() { printf "%s\\n" "$@"; }', *lines])
    printed = subprocess.run(
        ["sh"], input=script, capture_output=True, encoding="utf-8", timeout=60
    )
    assert printed.stdout.splitlines() == [f"--tck-check={it}" for it in IDS]


def test_a_check_in_the_folder_of_another_suite_is_found(kit):
    foreign = next(it for it in IDS if it.startswith("CONV-08/no_misfit"))
    assert checks_named([foreign], SUITES) == []
    assert passed_in(kit("--impl=agentic_ref", "-rp", f"--tck-check={foreign}")) == [foreign]


def test_a_retired_id_runs_its_replacement(kit):
    old, new = next(iter(REPLACED.items()))
    assert passed_in(kit("--impl=agentic_ref", "-rp", f"--tck-check={old}")) == [new]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (
            ["--tck-check=RES-03/vareid"],
            "unknown check 'RES-03/vareid'; the nearest is RES-03/varied",
        ),
        (["--tck-check=RES-03/varied", "--tck-profile=facade"], "RES-03/varied does not apply *"),
        ([f"--tck-check={next(iter(WITHDRAWN))}"], "* is retired; nothing replaces it, since *"),
    ],
)
def test_an_id_that_cannot_run_is_a_usage_error(kit, arguments, error):
    result = kit("--impl=agentic_ref", *arguments)
    assert result.ret == 4
    result.stderr.fnmatch_lines([f"ERROR: {error}"])


def test_the_rerun_line_fails_in_the_same_way(facade, kit, small_kit):
    facade("return ''")
    first = kit("--impl=mypkg", "--tck-profile=facade", "--tck-seed=3", "--tck-strict")
    (line,) = (it for it in first.outlines if it.startswith("rerun"))
    again = kit(*shlex.split(line)[2:])
    again.assert_outcomes(failed=1)
    assert line in again.outlines


@pytest.mark.parametrize(
    ("style", "lines"),
    [
        ("auto", [">*divide(0)", "by = 0", ">*return 1 / by", "mypkg.py:6: ZeroDivisionError"]),
        ("short", ["mypkg.py:*: in query", "mypkg.py:6: in divide", "E   ZeroDivisionError: *"]),
        ("native", ["Traceback *", '*mypkg.py", line 6, in divide', "ZeroDivisionError: *"]),
        (
            "line",
            ["*mypkg.py:6: RPL-06: expected raises ValueError; got raises ZeroDivisionError*"],
        ),
    ],
)
def test_the_engines_frames_are_shown_in_the_style_asked_for(facade, kit, style, lines):
    facade("divide(0)", top=BREAKS)
    result = kit(*ONE, f"--tb={style}")
    result.stdout.fnmatch_lines(lines)
    assert not re.search(r"agentic_tck/|tck_program|threading|contextlib\.py", result.stdout.str())


def test_no_traceback_is_shown_when_none_is_wanted(facade, kit):
    facade("divide(0)", top=BREAKS)
    kit(*ONE, "--tb=no").stdout.no_fnmatch_line("*return 1 / by*")


@pytest.mark.parametrize(
    "check", ["RES-03/varied", "SCO-07/no_kind_of_base_hides_a_callback[workflow]"]
)
def test_the_frames_of_a_workflow_are_shown_from_a_worker_too(kit, pytester, check):
    pytester.makepyfile(
        mypkg=f"""
from engines.plain import Engine
{BREAKS}
class Broken(Engine):
    def order_steps(self, steps): return steps
    def fire(self, runtime, event): divide(0)
binding = Broken()
"""
    )
    result = kit("--impl=mypkg:binding", f"--tck-check={check}", "-n", "1")
    result.stdout.fnmatch_lines(["rerun *", ">*return 1 / by", "# Paste from here on.*"])


def test_a_hang_shows_where_the_engine_is(facade, kit):
    facade("threading.Event().wait()")
    result = kit(*ONE, "--tck-timeout=1")
    result.stdout.fnmatch_lines(["got       still running", ">*threading.Event().wait()"])


def test_an_endless_error_is_cut(facade, kit):
    facade("raise RuntimeError('line\\n' * 100_000)")
    assert len(kit(*ONE).outlines) < 500


def debugged(pytester, *arguments, answers, pause=0):
    """The output of a run whose debugger gets `answers` a pause after its first prompt."""
    pytester.makepyfile(
        hasty="from agentic_tck._plugin import guard; guard._CHECK_GRACE_SECONDS = 0"
    )
    command = [sys.executable, "-m", "pytest", "-p", "hasty", *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, bufsize=0, **pipes) as run:
        seen = b""
        while not seen.endswith(b"(Pdb) ") and (more := run.stdout.read(1)):
            seen += more
        time.sleep(pause)
        try:
            seen += run.communicate(answers.encode(), timeout=120)[0]
        finally:
            run.kill()
    return run.returncode, seen.decode()


def test_pdb_stops_in_the_engines_failing_frame(facade, kit, pytester):
    facade("divide(0)", top=BREAKS)
    answers = "p f'by is {by}'\nup\np f'of {options}'\nc\n"
    status, seen = debugged(pytester, *ONE, "--pdb", "--tck-timeout=2", answers=answers, pause=5)
    assert status == 1
    assert re.search(
        r"mypkg.py\(6\)divide\(\).*by is 0.*of {'result_type': None}.*not-conf", seen, re.S
    )


def test_limits_wait_for_a_breakpoint(facade, kit, pytester):
    facade("breakpoint()", "only_rpl_06 and not seen and not seen.append(1)", top="seen = []")
    status, seen = debugged(pytester, *ONE, "--tck-timeout=2", answers="p options\nc\n", pause=5)
    assert (status, "{'result_type': None}" in seen) == (0, True), seen


def test_limits_go_on_after_a_breakpoint(facade, kit, pytester):
    facade("breakpoint(); threading.Event().wait()")
    status, seen = debugged(pytester, *ONE, "--tck-timeout=2", answers="c\n")
    assert (status, "still running" in seen) == (1, True), seen


@pytest.mark.parametrize("way", ["threads", "tasks"])
def test_a_barrier_waits_for_a_breakpoint(kit, pytester, way):
    pytester.makepyfile(
        mypkg="""
import itertools
from engines.plain import Engine
turns = itertools.count()
class Stopping(Engine):
    def fire(self, runtime, event):
        if next(turns) == 1: breakpoint()
        return super().fire(runtime, event)
    async def afire(self, runtime, event):
        if next(turns) == 1: breakpoint()
        return await super().afire(runtime, event)
binding = Stopping()
"""
    )
    check = next(
        it.id
        for it in checks_of(SUITES)
        if it.cases
        and getattr(it.cases()[0], "overlap", False)
        and it.cases()[0].is_async == (way == "tasks")
        and any(effect.do == "meet" for each in it.cases()[0].phases for effect in each.effects)
    )
    options = "--impl=mypkg:binding", f"--tck-check={check}", "--tck-timeout=3"
    status, seen = debugged(pytester, *options, answers="c\n", pause=4)
    assert (status, "(Pdb)" in seen) == (0, True), seen


def test_quitting_at_a_breakpoint_ends_the_run(facade, kit, pytester):
    facade("breakpoint()", "True")
    status, seen = debugged(pytester, "--impl=mypkg", "--tck-check=PH-02/varied", answers="q\n")
    assert (status, seen.count("(Pdb)"), "incomplete" in seen) == (2, 1, True), seen
    assert seen.count("PDB set_trace") < 10  # the other queries of one case, and no further case


@pytest.mark.parametrize(("family", "properties"), [("xunit2", []), ("xunit1", ["RPL-06"])])
def test_junit_xml_keeps_to_its_family_and_names_the_rule(
    facade, kit, pytester, family, properties
):
    facade("return ''")
    kit(*ONE, "--junitxml=j.xml", "-o", f"junit_family={family}")
    (case,) = ElementTree.parse(pytester.path / "j.xml").iter("testcase")
    assert [it.get("value") for it in case.iter("property")] == properties
    assert case.get("name") == CHECK
    assert case.find("failure").get("message").startswith("RPL-06: expected raises ValueError")

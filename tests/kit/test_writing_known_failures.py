"""`agentic-tck known-failures`."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from agentic_tck._catalogue import SUITES
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.retired import REPLACED, WITHDRAWN
from agentic_tck._checking.runner import Finding
from agentic_tck._command.starter import write_starter
from agentic_tck._report.files import write_report
from agentic_tck._report.model import Implementation, Run
from agentic_tck._report.verdict import build_report
from engines.faulty import FAULTS

CHECKS = checks_of(SUITES)
CORE = [it for it in CHECKS if it.rule.startswith(("PH", "RPL", "RES", "DEC", "EXC", "SCO"))]
STORED = [it.id for it in CHECKS if it.rule == "RES-03" and not it.is_wide]
MESSAGE = "RES-03 (MUST)  Text\n\nexpected  1\n          and more\ngot       2\n\ngot       3"
SEEN = "expected 1, got 2"
LISTED = "--tck-known-failures=known.toml"


@pytest.fixture
def reported(tmp_path):
    """Writes the report of a `core` run in which just these checks fail."""

    def write(*failing, found=None, known=None, finished=True, left_out=(), **fields):
        findings = {it.id: [] for it in CORE if it.rule not in left_out}
        findings |= {it: [found or Finding(it.partition("/")[0], MESSAGE)] for it in failing}
        run = {"format": 1, "kit_version": "0.1.0", "profile": "core", "seed": 0, "examples": 50}
        run = Run(implementation=Implementation(name="mypkg"), **run | fields)
        write_report(build_report(run, CORE, findings, known or {}, finished), tmp_path / "out")
        return tmp_path / "out"

    return write


@pytest.fixture
def entries(command, tmp_path):
    def read(report, written=None):
        file = tmp_path / "known.toml"
        lines = (f'"{entry}" = "{reason}"' for entry, reason in (written or {}).items())
        file.write_text("\n".join(["[known-failures]", *lines]))
        done = command("known-failures", report, *[file] * bool(written))
        assert done.status == 0, done.err
        return tomllib.loads(done.out)["known-failures"]

    return read


def test_a_few_checks_are_listed_and_more_become_their_rule(reported, entries):
    assert entries(reported()) == {}
    assert entries(reported(*STORED[:3])) == dict.fromkeys(STORED[:3], SEEN)
    assert entries(reported(*STORED[:4])) == {"RES-03": SEEN}


def test_a_wide_check_is_listed_until_it_has_run_to_its_end(reported, entries):
    failing, known = [*STORED, "RES-03/varied"], {"RES-03": "mine"}
    assert entries(reported(*failing)) == {"RES-03": SEEN, "RES-03/varied": SEEN}
    assert entries(reported(*failing, known=known), known) == known


def test_a_rule_that_only_a_wide_check_breaks_hands_over_its_reason(reported, entries):
    known = {"RES-03": "mine"}
    assert entries(reported("RES-03/varied", known=known), known) == known
    both = reported("RES-03/varied", "RES-01/varied", known=known)
    assert entries(both, known) == {"RES-03/varied": "mine", "RES-01/varied": SEEN}


def test_entries_stay_unless_the_run_shows_that_they_pass(reported, entries):
    kept = {STORED[0]: "fails", "ASY-01": "outside the profile", "DEC-01": "not run"}
    stale = {STORED[1]: "passes", "RES-01": "passes", "RES-02/varied": "passes"}
    assert entries(reported(STORED[0], left_out=["DEC-01"]), kept | stale) == kept


def test_fewer_examples_show_only_that_a_stored_check_passes(reported, entries):
    kept = {"RES-01": "may hide", "RES-02/varied": "may hide"}
    assert entries(reported(examples=1), kept | {STORED[0]: "passes"}) == kept


def test_a_retired_id_gives_way_to_its_replacement(reported, entries):
    old, new = next(iter(REPLACED.items()))
    assert entries(reported(new), dict.fromkeys([*WITHDRAWN], "x") | {old: "mine"}) == {new: "mine"}


@pytest.mark.parametrize(
    "text", ['"""\\', "'''\x1b[31m\x7f\u2028é", '" \\u0000 [x] #', "語" * 9999]
)
def test_an_engines_text_stays_one_short_line(reported, entries, text):
    found = Finding("RES-03", f'expected  1\ngot       {text}\n[x]\nRES-01 = "a"')
    ((entry, reason),) = entries(reported(STORED[0], found=found)).items()
    assert (entry, reason.isprintable(), len(reason) < 200) == (STORED[0], True, True)
    assert reason.startswith(f"expected 1, got {text[:3]}")


def test_stored_reports_of_both_formats_are_read(root, entries, command):
    old = entries(root / "tests/project/format-1")
    assert (list(old), old["RPL-09"]) == (["RPL-09", "RPL-10"], "fences are not read")
    file = root / "examples/payara/known-failures.toml"
    assert command("known-failures", root / "reports/payara", file).out == file.read_text("utf-8")


def test_update_keeps_comments_and_spellings(reported, command, tmp_path):
    file = tmp_path / "known.toml"
    start = "# Ours\n[Known-Failures]\nres-03 = 'é'  # soon\n"
    file.write_text(start + "RES-01 = 'passes'\n", "utf-8-sig", newline="\r\n")
    done = command("known-failures", reported(*STORED, "DEC-01/varied"), file, "--update")
    assert (done.status, done.out) == (0, "")
    assert file.read_text("utf-8") == f'{start}"DEC-01/varied" = "{SEEN}"\n'


def test_a_file_that_the_shell_has_emptied_gets_the_reports_reasons(reported, tmp_path):
    report, file = reported(*STORED, known={"RES-03": "mine"}), tmp_path / "known.toml"
    program = Path(sys.executable).with_name("agentic-tck")
    with file.open("w") as output:
        done = subprocess.run(
            [program, "known-failures", report, file], stdout=output, stderr=subprocess.PIPE
        )
    assert b"the shell emptied" in done.stderr
    assert tomllib.loads(file.read_text()) == {"known-failures": {"RES-03": "mine"}}


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        ({"finished": False}, "it did not finish"),
        ({"found": Finding("RES-03", "", unanswered="error"), "format": 2}, "not judged: RES-03"),
    ],
)
def test_it_says_when_no_file_can_help(reported, command, tmp_path, run, cause):
    done = command("known-failures", reported(STORED[0], **run), tmp_path / "new", "--update")
    assert (done.status, done.out, (tmp_path / "new").exists()) == (1, "", False)
    assert "no known-failures file can make this run pass" in done.err
    assert cause in done.err


@pytest.mark.parametrize(
    ("content", "error"),
    [
        ("RES-03 = ", "not TOML"),
        pytest.param("#" * 999_990, "would be over 1,000,000 bytes", id="large"),
    ],
)
def test_a_file_that_cannot_be_updated_is_left_alone(reported, command, tmp_path, content, error):
    file = tmp_path / "known.toml"
    file.write_text(content)
    done = command("known-failures", reported(*STORED), file, "--update")
    assert (done.status, error in done.err, file.read_text()) == (2, True, content)


def test_update_needs_a_file(reported, command):
    assert "--update needs the FILE" in command("known-failures", reported(), "--update").err


@pytest.fixture
def round_trip(kit, command, pytester):
    """Returns the entries, once a failed run has passed with them."""

    def run(*arguments):
        arguments = (*arguments, "--tck-report=out", "-q", "--tb=no")
        assert kit(*arguments).ret == 1
        assert command("known-failures", "out", "known.toml", "--update").status == 0
        assert kit(*arguments, LISTED, "--tck-strict").ret == 0
        assert command("verify", "out").status == 0
        text = (pytester.path / "known.toml").read_text("utf-8")
        assert command("known-failures", "out", "known.toml").out == text
        return tomllib.loads(text)["known-failures"]

    return run


def test_a_failed_run_passes_with_its_file(facade, small_kit, round_trip):
    small_kit("PH-02/generated_prompts", "PH-0./varied")
    facade("raise KeyError('\"\\x1b')", "len(parameters) > 1")
    assert any(
        "KeyError" in it for it in round_trip("--impl=mypkg", "--tck-profile=facade").values()
    )


@pytest.mark.sweep
@pytest.mark.parametrize("rule", ["PH-07", "RES-03", "EXC-03"])
def test_a_faulty_engine_passes_with_its_file(pytester, round_trip, rule):
    fault = next(it for it in FAULTS if it.rule == rule)
    module = fault.engine.__module__
    pytester.makepyfile(wrong=f"from {module} import {fault.name}\nengine = {fault.name}()")
    profile = "facade" if rule.startswith("PH") else "core"
    listed = round_trip("--impl=wrong:engine", f"--tck-profile={profile}")
    assert any(entry.startswith(rule) for entry in listed)


@pytest.mark.sweep
def test_the_starter_passes_with_about_an_entry_for_each_rule(pytester, round_trip):
    write_starter(pytester.path, "full")
    listed = round_trip("--impl=tck_adapter")
    assert len(listed) < 1.1 * len({entry.partition("/")[0] for entry in listed})

"""A report stays under its stated size."""

import pytest

from agentic_tck._catalogue import RULES, SUITES
from agentic_tck._checking.expectations import shortened
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.runner import Finding
from agentic_tck._report.files import read_report, write_report
from agentic_tck._report.model import Implementation, Run
from agentic_tck._report.size import message_within, within_size
from agentic_tck._report.verdict import build_report
from agentic_tck._report.wording import failures_of

CHECKS = checks_of(SUITES)
PROGRAM = "import mypkg\n" + "print('<a line>')\n" * 200 + "assert False"


def message(got, program=PROGRAM):
    return f"A rule\n\nexpected  1\ngot       {got}\nrerun     pytest --tck-check=X\n\n{program}"


def report_of(findings, known=None, **described):
    implementation = Implementation(
        **{"name": "a", "capabilities": ("async", "openai")} | described
    )
    run = Run(
        format=2,
        kit_version="1",
        implementation=implementation,
        profile="full",
        seed=0,
        examples=50,
    )
    return build_report(run, CHECKS, findings, known or {}, finished=True)


def written(report, folder):
    write_report(report, folder)
    sizes = [path.stat().st_size for path in folder.iterdir()]
    assert (len(sizes), max(sizes) <= 10_000_000) == (5, True)
    return read_report(folder)


@pytest.mark.parametrize("text", ['"', "\x01", "\U000e0001", "a\n          "], ids=ascii)
def test_every_check_fails_at_length(tmp_path, text):
    long = text * (5_000 // len(text))
    findings = {it.id: [Finding(it.rule, message(long))] for it in CHECKS}
    details = {f"{number}{long}": long for number in range(500)}
    before = report_of(
        findings, dict.fromkeys(RULES, long), version=long * 2_000, language=long, details=details
    )
    after = written(before, tmp_path)
    assert [it.status for it in after.rules] == [it.status for it in before.rules]
    assert " characters left out] " in after.implementation.version
    for rule in after.rules:
        first, *others = failures_of(rule)
        assert first.message.endswith(PROGRAM)
        for check in others:
            assert "\nexpected  1\ngot       " in check.message
            assert "\nrerun     pytest --tck-check=X\n\n[The program is left out" in check.message


@pytest.mark.sweep
def test_every_wide_check_fails_every_rule(tmp_path):
    found = [Finding(rule, message("'" * 500)) for rule in RULES]
    before = report_of(
        {it.id: found for it in CHECKS if it.is_wide}, dict.fromkeys(RULES, '"' * 99)
    )
    after = written(before, tmp_path)
    assert [len(it.checks) for it in after.rules] == [len(it.checks) for it in before.rules]


def test_one_huge_error_costs_no_other_failure_anything(tmp_path):
    huge, small = CHECKS[0], CHECKS[-1]
    findings = {
        huge.id: [Finding(huge.rule, message("<\n          " * 1_000_000 + "end"))],
        small.id: [Finding(small.rule, message(2))],
    }
    cut, whole = (it for r in written(report_of(findings), tmp_path).rules for it in failures_of(r))
    assert (" characters left out] " in cut.message, whole.message) == (True, message(2))
    assert cut.message.endswith(f"end\nrerun     pytest --tck-check=X\n\n{PROGRAM}")
    assert (tmp_path / "report.md").read_text("utf-8").count(PROGRAM) == 2


def test_a_report_that_fits_is_unchanged(root):
    report = read_report(root / "reports/payara")
    assert within_size(report) == report


def test_a_program_is_whole_or_said_to_be_left_out():
    for limit in range(300, 9_000, 97):
        text = message_within(message("x" * 3_000), limit)
        assert len(text) <= limit
        assert text.endswith((PROGRAM, "left out for size. Rerun the check to see it.]"))


def test_a_row_of_many_lines_keeps_its_ends_and_the_first_difference():
    text = "\n".join(f"line {number}" for number in range(5_000))
    lines = shortened(text, beside=text.replace("line 2500", "other")).split("\n")
    assert len(lines) <= 40
    assert {"line 0", "…(2,492 more lines)…", "line 2500", "line 4999"} <= set(lines)

"""The closing table of a run."""

import textwrap

import pytest

from agentic_tck._report.model import Report, Tally
from agentic_tck._report.verdict import rules_not_judged
from agentic_tck._report.wording import asides_of, remarks_on_size, totals_of

_COLOURS = {"conformant": "green", "not-conformant": "red", "incomplete": "yellow"}
_UNTOUCHED = ("not-run", "not-applicable")


def write_summary(report: Report, terminal: "pytest.TerminalReporter") -> None:
    terminal.write_sep("=", f"agentic-tck: {report.implementation.title}, profile {report.profile}")
    if report.verdict == "incomplete" and all(it.status in _UNTOUCHED for it in report.rules):
        terminal.write_line("incomplete: no check failed, but no rule had all of its checks run")
        return
    terminal.write_line(_row("suite", "MUST", report.lesser_level, ""), bold=True)
    left_out: dict[str, list[str]] = {"not run": [], "not applicable": []}
    for suite in report.suites:
        tally = report.tally(suite=suite)
        if tally.counts["not-run"] == tally.total:
            left_out["not run" if tally.total else "not applicable"].append(suite)
            continue
        must, lesser = (_cell(report.tally(it, suite)) for it in ("MUST", report.lesser_level))
        terminal.write_line(_row(suite, must, lesser, _remark(report, suite)))
    for label, suites in left_out.items():
        if suites:
            terminal.write_line(_wrapped(f"{label}: ", " ".join(suites)))
    terminal.write_line(
        f"{report.verdict}: {totals_of(report)}",
        bold=True,
        **{_COLOURS[report.verdict]: True},
    )
    for remark in remarks_on_size(report):
        terminal.write_line(remark, yellow=True)
    if any(asides_of(rule, "advice") for rule in report.rules):
        terminal.write_line("Advice decides nothing. --tck-report=DIR writes it out in full.")
    if unjudged := " ".join(rules_not_judged(report)):
        terminal.write_line(_wrapped("ERROR: not judged: ", unjudged), red=True)
        _write_first_skip(report, terminal)
    if stale := " ".join(report.stale_known_failures):
        terminal.write_line(f"ERROR: these known failures pass, so remove them: {stale}", red=True)


def _write_first_skip(report: Report, terminal: "pytest.TerminalReporter") -> None:
    unanswered = (it for rule in report.rules for it in asides_of(rule, "not-judged"))
    if first := next((it for it in unanswered if not it.advisory), None):
        reason = (first.message or "").partition("\ngot ")[2].strip().partition("\n")[0]
        terminal.write_line(f"In {first.id}, {reason}")
    else:
        terminal.write_line("No case that this run can judge decides these rules.")


def _cell(tally: Tally) -> str:
    return str(tally) if tally.total else "-"


def _row(suite: str, must: str, should: str, remark: str) -> str:
    return _wrapped(f"{suite:<14}{must:>6}{should:>8}  ", remark)


def _wrapped(start: str, remark: str) -> str:
    return textwrap.fill(
        start + remark, 100, subsequent_indent=" " * len(start), break_on_hyphens=False
    )


def _remark(report: Report, suite: str) -> str:
    tally = report.tally(suite=suite)
    labelled: dict[str, list[str]] = {"failed": [], "failed SHOULD": [], "known-failure": []}
    for rule in report.rules:
        if rule.suite == suite and rule.is_broken:
            is_should = rule.status == "failed" and rule.level == "SHOULD"
            labelled["failed SHOULD" if is_should else rule.status].append(rule.id)
    in_suite = [rule for rule in report.rules if rule.suite == suite]
    labelled["not judged"] = [rule.id for rule in in_suite if rule.status == "not-judged"]
    labelled["advice"] = [it.id for it in in_suite if asides_of(it, "advice") and not it.is_broken]
    remarks = [f"{label}: {' '.join(ids)}" for label, ids in labelled.items() if ids]
    if tally.counts["not-run"]:
        remarks.append(f"{tally.counts['not-run']} not run")
    return "; ".join(remarks)

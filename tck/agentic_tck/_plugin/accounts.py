"""A failure as pytest shows it: the message, with the engine's traceback before the program."""

from collections.abc import Sequence
from typing import Any

import pytest

from agentic_tck._checking.expectations import shortened
from agentic_tck._checking.explanation import PROGRAM_HEADING, printable, row
from agentic_tck._checking.runner import Finding

_MOST_TRACEBACK_LINES = 300


def account_of(findings: Sequence[Finding], others: Sequence[str], config: pytest.Config) -> str:
    """`others` are the rules that the check also found broken, and that are excused."""
    parts = []
    for found in findings:
        text, heading, program = found.message.partition(f"\n\n{PROGRAM_HEADING}")
        text = "\n".join([text, *(row("also", it) for it in others)])
        parts += [text, _traceback_of(found.raised, config)]
        if config.option.tbstyle != "line":
            parts.append(heading.lstrip() + program)
    return "\n\n".join(filter(None, parts))


def with_headline(account: pytest.ExceptionInfo[BaseException], finding: Finding) -> Any:
    """The one line is for the short summary, for `--tb=line` and for JUnit's XML."""
    shown = account.getrepr(style="value", chain=False)
    assert shown.reprcrash
    shown.reprcrash.message = f"{finding.rule}: {finding.summary}"
    shown.reprcrash.path, shown.reprcrash.lineno = "agentic-tck", 0
    if finding.raised is not None:
        innermost = pytest.ExceptionInfo.from_exception(finding.raised).traceback[-1]
        shown.reprcrash.path, shown.reprcrash.lineno = str(innermost.path), innermost.lineno + 1
    return shown


def _traceback_of(error: BaseException | None, config: pytest.Config) -> str:
    style = config.option.tbstyle
    if error is None or style in ("no", "line"):
        return ""
    info = pytest.ExceptionInfo.from_exception(error)
    if style == "auto":  # as for a test: the first and the last frame in full
        style = "long"
        info.traceback[1:-1] = [it.with_repr_style("short") for it in info.traceback[1:-1]]
    lines = str(info.getrepr(config.option.showlocals, style, funcargs=True)).split("\n")
    if (too_many := len(lines) - _MOST_TRACEBACK_LINES) > 1:
        half = _MOST_TRACEBACK_LINES // 2
        lines[half:-half] = [f"…({too_many:,} more lines)…"]
    return printable("\n".join(map(shortened, lines))).strip("\n")

"""Keeps each file of a report under a size, whatever an implementation's text holds."""

import json
import re
from collections.abc import Sequence
from itertools import islice

from agentic_tck._report.model import CheckResult, Implementation, Report
from agentic_tck._report.wording import counted, failures_of

LARGEST_FILE = 10_000_000
_FOR_THE_REST = 1_000_000
"""The rules' text, the style sheet, and what describes the implementation."""
_FOR_REASONS = 1_000_000
_AROUND_A_CHECK = 150
_LONGEST_NAME = 1_000
_MOST_DETAILS = 50
_LEAST_ROWS = 2_000
"""What a message's rows keep, before its program may have the rest."""
_NO_PROGRAM = "\n\n[The program is left out for size. Rerun the check to see it.]"
_PROGRAM = re.compile(r"(?s)(.*?\nrerun {5}[^\n]*)(\n\n.*)")
_BEFORE_A_ROW = re.compile(r"(?=\n(?:expected {2}|got {7}|rerun {5}))")


def within_size(report: Report) -> Report:
    """The longest texts are cut first, and the first failure of each rule last."""
    checks = [check for rule in report.rules for check in rule.checks]
    leading = {id(it) for rule in report.rules for it in failures_of(rule)[:1]}
    room = LARGEST_FILE - _FOR_THE_REST - _FOR_REASONS
    room -= sum(_weight(it.id) + _AROUND_A_CHECK for it in checks)
    firsts = [_weight(it.message) for it in checks if it.message and id(it) in leading]
    others = [_weight(it.message) for it in checks if it.message and id(it) not in leading]
    for_first = _share(firsts, room - min(sum(others), room // 3))
    for_other = _share(others, room - sum(min(it, for_first) for it in firsts))
    for_reason = _share([_weight(it.reason) for it in checks if it.reason], _FOR_REASONS)

    def fitted(check: CheckResult) -> CheckResult:
        if not (check.message or check.reason):
            return check
        limit = for_first if id(check) in leading else for_other
        message = check.message and message_within(check.message, limit)
        reason = check.reason and _cut(check.reason, for_reason)
        return check.model_copy(update={"message": message, "reason": reason})

    rules = tuple(
        rule.model_copy(update={"checks": tuple(map(fitted, rule.checks))}) for rule in report.rules
    )
    implementation = _described_briefly(report.implementation)
    return report.model_copy(update={"rules": rules, "implementation": implementation})


def message_within(message: str, limit: int) -> str:
    """Part of a program is of no use, so it stays whole or is left out. Each row keeps its ends."""
    if _weight(message) <= limit:
        return message
    parts = _PROGRAM.fullmatch(message)
    account, program = parts.groups() if parts else (message, "")
    if program and _weight(program) > limit - min(_weight(account), _LEAST_ROWS):
        program = _NO_PROGRAM
    rows = _BEFORE_A_ROW.split(account, maxsplit=3)
    for_row = _share(list(map(_weight, rows)), limit - _weight(program))
    return _cut("".join(_cut(row, for_row) for row in rows) + program, limit)


def _described_briefly(implementation: Implementation) -> Implementation:
    def brief(text: str) -> str:
        return _cut(text, _LONGEST_NAME)

    said = implementation.details or {}
    details = {brief(name): brief(value) for name, value in islice(said.items(), _MOST_DETAILS)}
    if len(said) > _MOST_DETAILS:
        details["left out for size"] = counted(len(said) - _MOST_DETAILS, "more detail")
    return Implementation(
        name=brief(implementation.name),
        version=implementation.version and brief(implementation.version),
        capabilities=tuple(dict.fromkeys(implementation.capabilities)),
        language=implementation.language and brief(implementation.language),
        details=implementation.details and details,
    )


def _weight(text: str) -> int:
    """No fewer bytes than it takes in JSON or in HTML."""
    return len(json.dumps(text)) - len('""') + 4 * sum(map(text.count, "&<>'\"\b\f"))


def _share(weights: Sequence[int], room: int) -> int:
    """The highest limit for each with which all fit."""
    for index, weight in enumerate(sorted(weights)):
        if weight * (len(weights) - index) > room:
            return room // (len(weights) - index)
        room -= weight
    return max(weights, default=0)


def _cut(text: str, limit: int) -> str:
    """To its two ends, with a note between them."""
    cut, end = text, min(len(text), limit) // 2
    while (weight := _weight(cut)) > limit:
        if cut is not text:
            end = end * limit // weight
        if end <= 0:
            return "[cut]"
        gap = counted(len(text) - 2 * end, "character")
        cut = f"{text[:end]} [{gap} left out] {text[-end:]}"
    return cut

"""A pytest plugin that cuts the kit down to about a check for each rule.

Tests of options, verdicts and reports need a run that can be conformant, but not every check.
`SMALL_KIT_KEEPS` is a pattern for the ids of further checks.
"""

import os
import re

from agentic_tck._checking.registry import checks_of
from agentic_tck._plugin import activation


def few_checks_of(suites):
    wanted, checks = re.compile(os.environ.get("SMALL_KIT_KEEPS", "$")), checks_of(suites)
    firsts = {check.rule: check for check in reversed(checks)}
    return [
        check
        for check in checks
        if check is firsts[check.rule]
        or (check.rule == "RPL-06" and not check.is_wide)  # the rule that the tests break
        or wanted.match(check.id)
    ]


activation.checks_of = few_checks_of

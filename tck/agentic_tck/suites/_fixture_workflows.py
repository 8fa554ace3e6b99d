"""Makes checks of the cases in `workflows.json`."""

from dataclasses import replace
from functools import partial

from agentic_tck._catalogue import SUITE_OF
from agentic_tck._checking.cases import store
from agentic_tck._fixtures.workflows import Workflows

_CASES = Workflows.shipped().cases


def store_workflows(suite: str) -> None:
    for case in _CASES:
        if SUITE_OF[case.rule] == suite:
            store(f"{case.rule}/fixture[{case.id}]", case.rule, partial(replace, case.given))

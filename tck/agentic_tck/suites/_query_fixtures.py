"""Makes checks of the query cases that several suites share."""

from functools import partial

from agentic_tck._cases.queries.easing import PROBES
from agentic_tck._catalogue import SUITE_OF
from agentic_tck._checking.cases import store
from agentic_tck._fixtures.migration import from_prompts
from agentic_tck._fixtures.prompts import Prompts


def store_prompts(suite: str) -> None:
    for it in Prompts.shipped().cases:
        if SUITE_OF[it.rule] == suite:
            store(f"{it.rule}/fixture[{it.id}]", it.rule, partial(from_prompts, it))


def store_probes(suite: str) -> None:
    for rule, probes in PROBES.items():
        if SUITE_OF[rule] == suite:
            store(f"{rule}/simplest_queries", rule, partial(list, probes))

"""Turns the cases of a fixture file into checks."""

from collections.abc import Callable, Iterable

from agentic_tck._catalogue import SUITE_OF
from agentic_tck._checking.toolkit import check
from agentic_tck._fixtures.loading import AnyFixture


def register(suite: str, cases: Iterable[AnyFixture], body: Callable[[AnyFixture], None]) -> None:
    for case in cases:
        if SUITE_OF[case.rule] == suite:
            check(case.rule, case={case.id: case})(body)

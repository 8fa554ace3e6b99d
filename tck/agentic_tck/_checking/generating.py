"""Runs a test on generated cases, whatever Hypothesis profile the project has loaded."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, Generic, TypeVar

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis.strategies import SearchStrategy

from agentic_tck._checking.scene import Failure, current_scene

Case = TypeVar("Case")

_MOST_SHRINKING_STEPS = 1500


def for_all(
    cases: SearchStrategy[Case],
    test: Callable[[Case], None],
    *,
    simpler: Callable[[Case], Iterable[Case]] | None = None,
) -> None:
    """Fail the check with the smallest case for which `test` raises.

    Hypothesis shrinks it, unless `simpler` offers the variants of a case to try in its place.
    """
    search = _Search(test)
    run = search.scene.settings

    @seed(f"{run.seed} {search.scene.check_id}")
    @settings(
        settings.get_profile("default"),
        max_examples=run.examples,
        phases=[Phase.generate] if simpler else [Phase.generate, Phase.shrink],
        database=None,
        deadline=None,
        derandomize=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
        print_blob=False,
        backend="hypothesis",
    )
    @given(cases)
    def holds(case: Any) -> None:
        if search.fails(case):
            if simpler is None:
                raise AssertionError
            search.shrink(simpler)

    try:
        with suppress(_Enough):
            holds()
    except Exception:
        if search.smallest is None:  # a fault of the strategy, which must not pass unseen
            raise
    if search.smallest:
        search.scene.failures.append(search.smallest[1])


class _Enough(BaseException):
    """Leaves Hypothesis at once, which takes an `Exception` for one more failing case."""


class _Search(Generic[Case]):
    def __init__(self, test: Callable[[Case], None]) -> None:
        self.scene = current_scene()
        self.smallest: tuple[Case, Failure] | None = None
        self._test = test
        self._shrinking_steps = 0
        self._met_known_failure = False

    def shrink(self, simpler: Callable[[Case], Iterable[Case]]) -> None:
        """End the search with the smallest case, unless that is a known failure in disguise.

        New failures are followed first, so that a known one elsewhere in the case can't hide them.
        """
        while self.smallest:
            self._met_known_failure = False
            if any(map(self.fails, simpler(self.smallest[0]))):
                continue
            if not self._met_known_failure:
                raise _Enough
            # It fails without the feature that it was charged for, so that one was incidental.
            self.smallest, self._shrinking_steps = None, 0

    def fails(self, case: Case) -> bool:
        scene = self.scene
        if scene is not current_scene():  # the runner gave up on this check, and went on
            raise _Enough
        scene.begin_case()
        is_shrinking = self.smallest is not None
        try:
            self._test(case)
            is_new_failure = False
        except BaseException as error:  # an exit or a skip from the implementation too
            is_new_failure = self._note(case, scene.failure_from(error))
        if not is_shrinking:
            scene.cases_run += 1
        elif self._shrinking_steps >= _MOST_SHRINKING_STEPS:
            raise _Enough
        else:
            self._shrinking_steps += 1
        return is_new_failure

    def _note(self, case: Case, failure: Failure) -> bool:
        scene = self.scene
        is_known = scene.settings.known_reason(failure.rule, scene.check_id) is not None
        self._met_known_failure |= is_known
        if not is_known:
            self.smallest = case, failure
        # A known failure is not shrunk, and does not hide what later cases find.
        elif all(earlier.rule != failure.rule for earlier in scene.failures):
            scene.failures.append(failure)
        if time.monotonic() - scene.started >= scene.patience:  # each such case takes as long
            raise _Enough
        return not is_known

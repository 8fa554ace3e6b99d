"""Runs trials until one fails, and leaves the smallest failure for the reader."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from agentic_tck._cases.family import (
    EVERYWHERE,
    Difference,
    Family,
    family_named,
)
from agentic_tck._cases.reduction import MOST_RUNS, Reduction
from agentic_tck._cases.trials import Sampler, Trial
from agentic_tck._catalogue import RULES, SUITE_OF
from agentic_tck._checking.agreement import fails_its_own_cases
from agentic_tck._checking.failures import failure_of, silence_on
from agentic_tck._checking.reaching import difference_in
from agentic_tck._checking.scene import Scene, current_scene
from agentic_tck._checking.standing import standing_of
from agentic_tck._drivers.driver import HarnessError, Skipped, Unanswered
from agentic_tck._impl import Missing

_MOST_JAKARTA_RUNS = 60
"""To shrink one failure. Each run compiles a program and boots a container."""


def sampler_for(family: Family[Any]) -> Sampler:
    scene = current_scene()
    settings = scene.settings
    rules = EVERYWHERE | {rule for rule in RULES if SUITE_OF[rule] in settings.suites}
    if not settings.is_jakarta:
        return Sampler(family, rules)

    def decides(case: Any, wanted: Any) -> bool:
        scene.started = time.monotonic()  # many may be turned down, and that is the kit's time
        return standing_of(case, wanted) == "decides"

    jakartas = replace(family, expectation_of=lambda it: family.narrowed(family.expectation_of(it)))
    return Sampler(jakartas, rules, decides)


def search(trials: Iterable[Trial]) -> None:
    """Up to the first new failure of a MUST rule. No other failure hides what comes after it."""
    scene = current_scene()
    selected, missing = scene.settings.selected, None
    for trial in trials:
        if selected is not None and not selected & {scene.rule, *trial.expectation.rules}:
            continue
        try:
            difference = _run(scene, trial)
            scene.cases_run += 1
            if difference and not _is_explained(difference) and _reported(scene, trial, difference):
                return
        except Unanswered as reason:
            raise silence_on(trial.case, trial.expectation, reason) from None
        except _Enough:
            return
        except Missing as name:  # it fails the stored cases of the rules that need the name
            missing = name
    if missing and not scene.cases_run:
        raise missing


def _is_explained(difference: Difference) -> bool:
    is_jakarta = current_scene().settings.is_jakarta
    return is_jakarta and fails_its_own_cases(difference.rule, ["decides"])


class _Enough(Exception):
    """The runner has given up on this check, or each case takes as long as a wait may."""


def _reported(scene: Scene, trial: Trial, difference: Difference) -> bool:
    settings = scene.settings

    def is_excused(rule: str) -> bool:
        is_asked_for = settings.selected is None or rule in settings.selected
        is_found = _has(scene, rule)
        return is_found or not is_asked_for or bool(settings.known_reason(rule, scene.check_id))

    def can_be_found(rule: str) -> bool:
        # A selection finds a failure again by the rules of the trial as it was first made.
        return rule in trial.expectation.rules and SUITE_OF[rule] in settings.suites

    def charged() -> str:
        return reduction.rule if can_be_found(reduction.rule) else scene.rule

    def run_smaller(smaller: Trial) -> Difference | None:
        with suppress(Skipped, HarnessError):
            return _run(scene, smaller)
        return None

    sampler = sampler_for(family_named(trial.case.family))
    most_runs = _MOST_JAKARTA_RUNS if settings.is_jakarta else MOST_RUNS
    reduction = Reduction(sampler, run_smaller, trial, difference, most_runs)
    is_slow = False
    try:
        reduction.drop_what_is_not_needed()
        if not (settings.known_reason(charged(), scene.check_id) or _has(scene, charged())):
            reduction.shrink(can_be_found)
    except _Enough:
        is_slow = True
    rule = charged()
    is_new = not is_excused(rule)
    if is_new or (settings.known_reason(rule, scene.check_id) and not _has(scene, rule)):
        least = reduction.trial
        failure = failure_of(least.case, least.expectation, reduction.difference, rule)
        failure.only = ", and ".join(step.wording for step in least.steps)
        scene.failures.append(scene.failure_from(failure))
    return is_slow or (is_new and RULES[rule].level == "MUST")


def _has(scene: Scene, rule: str) -> bool:
    return any(failure.rule == rule for failure in scene.failures)


def _run(scene: Scene, trial: Trial) -> Difference | None:
    if scene is not current_scene() or scene.has_waited_in_vain:
        raise _Enough
    scene.begin_case()
    difference = difference_in(trial.case, trial.expectation, scene.rule)
    scene.has_waited_in_vain = (
        bool(difference) and time.monotonic() - scene.started > scene.patience
    )
    return difference

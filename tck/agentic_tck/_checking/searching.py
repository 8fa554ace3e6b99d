"""Runs trials until one fails, and leaves the smallest failure for the reader."""

import time
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from agentic_tck._cases.family import (
    EVERYWHERE,
    Case,
    Difference,
    Expectation,
    Family,
    family_named,
)
from agentic_tck._cases.reduction import Reduction
from agentic_tck._cases.trials import Sampler, Trial
from agentic_tck._catalogue import RULES, SUITE_OF
from agentic_tck._checking.scene import CheckFailed, Scene, current_scene, show
from agentic_tck._impl import Missing


def expect_agreement(case: Case) -> None:
    """A stored case is small already, and its failure is charged to its own rule."""
    expectation = family_named(case.family).expectation_of(case)
    if difference := _difference(case, expectation):
        raise _shown(case, difference, rule=None)


def sampler_for(family: Family[Any]) -> Sampler:
    suites = current_scene().settings.suites
    return Sampler(family, EVERYWHERE | {rule for rule in RULES if SUITE_OF[rule] in suites})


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
            if difference and _reported(scene, trial, difference):
                return
        except _Enough:
            return
        except Missing as name:  # it fails the stored cases of the rules that need the name
            missing = name
    if missing and not scene.cases_run:
        raise missing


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

    sampler = sampler_for(family_named(trial.case.family))
    reduction = Reduction(sampler, lambda smaller: _run(scene, smaller), trial, difference)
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
        failure = _shown(reduction.trial.case, reduction.difference, rule)
        failure.only = ", and ".join(step.wording for step in reduction.trial.steps)
        scene.failures.append(scene.failure_from(failure))
    return is_slow or (is_new and RULES[rule].level == "MUST")


def _has(scene: Scene, rule: str) -> bool:
    return any(failure.rule == rule for failure in scene.failures)


def _run(scene: Scene, trial: Trial) -> Difference | None:
    if scene is not current_scene() or scene.has_waited_in_vain:
        raise _Enough
    scene.begin_case()
    difference = _difference(trial.case, trial.expectation)
    scene.has_waited_in_vain = (
        bool(difference) and time.monotonic() - scene.started > scene.patience
    )
    return difference


def _difference(case: Case, expectation: Expectation) -> Difference | None:
    driver = _driver_of(case)
    current_scene().last_call = lambda: driver.source_of(case)  # for a time-out to show
    family, observation = family_named(case.family), driver.observe(case)
    difference = family.compare(expectation, observation)
    if difference and family.eased:
        eased = family.eased(expectation, current_scene().rule, driver.observe)
        return family.compare(eased, observation)
    return difference


def _shown(case: Case, difference: Difference, rule: str | None) -> CheckFailed:
    show(_driver_of(case).source_of(case))
    return CheckFailed(
        difference.expected, difference.got, difference.about, rule, difference.crash
    )


def _driver_of(case: Case) -> Any:
    return import_module(f"agentic_tck._drivers.python.{case.family}")

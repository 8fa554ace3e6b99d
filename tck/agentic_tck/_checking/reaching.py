"""Takes a case to the engine of the running check, and compares what happened with the rules."""

import time
from dataclasses import replace
from importlib import import_module
from typing import Any

from agentic_tck._cases.family import Case, Difference, Expectation, family_named
from agentic_tck._checking.expectations import describe
from agentic_tck._checking.scene import current_scene
from agentic_tck._drivers.driver import Driver, Skipped

_TELLING_START = 80
"""Of an exception's text, which a difference may show cut short."""


def difference_in(case: Case, expectation: Expectation, rule: str) -> Difference | None:
    """As a check of `rule` sees it. Raises `Unanswered`."""
    scene = current_scene()
    scene.program = lambda: source_of(case, expectation)  # for a time-out to show
    errors: list[BaseException] = []
    scene.errors = errors
    family, observation = family_named(case.family), _observe(case)
    difference = family.compare(expectation, observation)
    if difference and family.eased:
        difference = family.compare(family.eased(expectation, rule, _probe), observation)
    if difference is None:
        return None
    shown = (it for it in errors if describe(it)[:_TELLING_START] in difference.got)
    return replace(difference, raised=next(shown, None), observation=observation)


def source_of(case: Case, expectation: Expectation, difference: Difference | None = None) -> str:
    """In Python, a program that fails on that difference, or else if it hangs."""
    driver = _driver_of(case)
    if isinstance(driver, Driver):
        return driver.source_of(case)
    return str(driver.source_of(case, expectation, difference))


def _probe(case: Case) -> Any:
    """One that is skipped eases nothing, and the case that asked for it is still judged."""
    try:
        return _observe(case)
    except Skipped:
        return None


def _observe(case: Case) -> Any:
    scene = current_scene()
    if not isinstance(scene.implementation, Driver):
        return _driver_of(case).observe(case)
    try:
        return scene.implementation.observation_of(case)
    finally:
        scene.started = time.monotonic()  # the driver has a limit of its own for each case


def _driver_of(case: Case) -> Any:
    implementation = current_scene().implementation
    if isinstance(implementation, Driver):
        return implementation
    return import_module(f"agentic_tck._drivers.python.{case.family}")

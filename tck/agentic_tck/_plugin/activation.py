"""Turns the options into a run, or into one short usage error."""

import shlex
from argparse import Namespace
from inspect import getattr_static
from pathlib import Path

import pytest

from agentic_tck._catalogue import (
    PROFILES,
    RULES,
    SUITE_OF,
    SUITES,
    applicable_suites,
    is_jakarta,
    look_up,
)
from agentic_tck._checking.registry import checks_named, checks_of
from agentic_tck._checking.retired import with_replacements
from agentic_tck._checking.scene import Settings
from agentic_tck._checking.standing import for_jakarta, with_cases
from agentic_tck._drivers.driver import CASE_SECONDS, START_SECONDS, Driver
from agentic_tck._plugin.choosing import ids_named
from agentic_tck._plugin.collection import Collection
from agentic_tck._plugin.guard import Guard
from agentic_tck._plugin.judging import Judge
from agentic_tck._plugin.known_failures import read_known_failures
from agentic_tck._plugin.loading import load, target_of
from agentic_tck._plugin.reporting import run_of, withdraw_earlier_report
from agentic_tck._plugin.selection import borrowed_for
from agentic_tck._plugin.showing import Showing
from agentic_tck._report.model import Implementation

IMPLEMENTATION = pytest.StashKey[object]()


def activate(config: pytest.Config) -> None:
    try:
        _activate(config, config.option)
    except ValueError as error:
        raise pytest.UsageError(str(error)) from None


def _activate(config: pytest.Config, options: Namespace) -> None:
    folder = config.invocation_params.dir
    is_judging = not hasattr(config, "workerinput")  # under xdist, the controller alone is
    if is_judging:
        withdraw_earlier_report(options, folder)
    claimed = options.tck_profile is not None and look_up(options.tck_profile, PROFILES, "profile")
    chosen_suites = [look_up(name, SUITES, "suite") for name in options.tck_suite or ()]
    chosen_rules = [look_up(name, RULES, "rule") for name in options.tck_rule or ()]
    if options.tck_examples < 1:
        raise ValueError("--tck-examples takes a number from 1 up")
    if options.tck_timeout is not None and not 0 < options.tck_timeout <= 86_400:
        raise ValueError("--tck-timeout takes seconds, above 0 and up to 86400")
    listing = options.tck_known_failures
    known = {} if listing is None else read_known_failures(folder / Path(listing).expanduser())

    guard = Guard(config)
    config.pluginmanager.register(guard, "agentic-tck-guard")
    implementation, described, timeout = _attached(config, guard, claimed or None)
    guard.after_loading(timeout)
    config.stash[IMPLEMENTATION] = implementation
    profile = claimed or (implementation.profile if isinstance(implementation, Driver) else "full")
    suites = applicable_suites(profile, described.capabilities)
    for name in (*chosen_suites, *chosen_rules):
        _require_applicable(name, profile, suites)

    named = options.tck_check or ()
    chosen = {*chosen_suites, *chosen_rules} or set(() if named else suites)
    is_quick = not (chosen or known or options.tck_report or described.language)
    checks = checks_named(named, suites) if is_quick and not is_jakarta(profile) else []
    checks = checks or checks_of(suites)
    if is_jakarta(profile):
        checks = for_jakarta(checks)
    elif isinstance(implementation, Driver):
        checks = with_cases(checks)
    rules = frozenset(rule for rule in RULES if {rule, SUITE_OF[rule]} & chosen)
    ids = ids_named(named, checks, profile)
    selected = [check for check in checks if check.rule in rules or check.id in ids]
    run = run_of(options, described, profile)
    if config.args_source is not pytest.Config.ArgsSource.ARGS:
        config.args = []
    settings = Settings(
        suites=suites,
        is_jakarta=is_jakarta(profile),
        timeout=timeout,
        examples=run.examples,
        seed=run.seed,
        known_failures=with_replacements(known),
        target=target_of(options.tck_impl),
        command=_command(config),
    )
    borrowed = borrowed_for(rules, (check for check in checks if check.id not in ids))
    collection = Collection(selected, rules, borrowed, implementation, settings, run, guard)
    config.pluginmanager.register(collection, "agentic-tck-collection")
    if is_judging:
        judge = Judge(run, checks, rules, known, _profile_hint(implementation, profile))
        config.pluginmanager.register(judge, "agentic-tck-judge")
        config.pluginmanager.register(Showing(collection), "agentic-tck-showing")


def _attached(
    config: pytest.Config, guard: Guard, profile: str | None
) -> tuple[object, Implementation, float]:
    """With the limit for one check or one generated case."""
    options = config.option
    name, folder = options.tck_impl, config.invocation_params.dir
    if not name.casefold().endswith(".toml"):
        timeout = options.tck_timeout or Settings.timeout
        guard.during_import(name, timeout)
        return *load(name, folder), timeout
    from agentic_tck._drivers.description import driver_for

    seconds = options.tck_timeout or CASE_SECONDS
    driver = driver_for(folder / Path(name).expanduser(), seconds, profile)
    config.add_cleanup(driver.close)
    if config.getoption("numprocesses", None):
        driver.close()  # each worker has its own
    return driver, driver.implementation, 2 * START_SECONDS + seconds  # a case may need a restart


def _profile_hint(implementation: object, profile: str) -> str:
    # Statically, since the implementation's code runs only under a time limit.
    may_have_agents = any(
        getattr_static(implementation, it, None) for it in ("agent", "__getattr__")
    )
    if profile.endswith("facade") or may_have_agents or isinstance(implementation, Driver):
        return ""
    return "The implementation exports no `agent`. For a bare facade, use --tck-profile=facade."


def _require_applicable(name: str, profile: str, suites: tuple[str, ...]) -> None:
    suite = SUITE_OF.get(name, name)
    if suite not in PROFILES[profile]:
        raise ValueError(f"{name} is outside the profile {profile}")
    if name in RULES and is_jakarta(profile) and not RULES[name].in_java:
        raise ValueError(f"{name} is outside the profile {profile}, since no Java case tests it")
    if suite not in suites:
        raise ValueError(f"{name} needs {suite!r} in the implementation's __tck_capabilities__")


def _command(config: pytest.Config) -> str:
    """The start of a command that runs a check again as this run does."""
    options = config.option
    flag = "--tck-impl" if config.known_args_namespace.tck_impl else "--impl"
    words = ["pytest", f"{flag}={options.tck_impl}"]
    if options.tck_profile is not None:
        words.append(f"--tck-profile={options.tck_profile}")
    if options.tck_seed:
        words.append(f"--tck-seed={options.tck_seed}")
    if options.tck_examples != Settings.examples:
        words.append(f"--tck-examples={options.tck_examples}")
    if options.tck_timeout is not None:
        words.append(f"--tck-timeout={options.tck_timeout:g}")
    if options.tck_known_failures is not None:  # they decide which cases are varied
        words.append(f"--tck-known-failures={options.tck_known_failures}")
    return shlex.join([*words, *["--tck-strict"] * options.tck_strict])

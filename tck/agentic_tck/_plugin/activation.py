"""Turns the options into a run, or into one short usage error."""

import shlex
from argparse import Namespace

import pytest

from agentic_tck._catalogue import PROFILES, RULES, SUITE_OF, SUITES, applicable_suites, look_up
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.scene import Settings
from agentic_tck._plugin.collection import Collection
from agentic_tck._plugin.judging import Judge
from agentic_tck._plugin.loading import capabilities_of, load_implementation, target_of, version_of
from agentic_tck._report.model import Implementation, Run

IMPLEMENTATION = pytest.StashKey[object]()


def activate(config: pytest.Config) -> None:
    try:
        _activate(config, config.option)
    except ValueError as error:
        raise pytest.UsageError(str(error)) from None


def _activate(config: pytest.Config, options: Namespace) -> None:
    profile = look_up(options.tck_profile, PROFILES, "profile")
    chosen_suites = [look_up(name, SUITES, "suite") for name in options.tck_suite or ()]
    chosen_rules = [look_up(name, RULES, "rule") for name in options.tck_rule or ()]
    if options.tck_examples < 1:
        raise ValueError("--tck-examples takes a number from 1 up")
    if not 0 < options.tck_timeout <= 86_400:
        raise ValueError("--tck-timeout takes seconds, above 0 and up to 86400")

    implementation = load_implementation(options.tck_impl, config.invocation_params.dir)
    config.stash[IMPLEMENTATION] = implementation
    capabilities = capabilities_of(implementation)
    suites = applicable_suites(profile, capabilities)
    for name in (*chosen_suites, *chosen_rules):
        _require_applicable(name, profile, suites)

    checks = checks_of(suites)
    chosen = {*chosen_suites, *chosen_rules} or set(suites)
    selected = [check for check in checks if {check.rule, SUITE_OF[check.rule]} & chosen]
    run = Run(
        implementation=Implementation(
            name=options.tck_impl,
            version=version_of(options.tck_impl, implementation),
            capabilities=capabilities,
        ),
        profile=profile,
        strict=options.tck_strict,
        seed=options.tck_seed,
        examples=options.tck_examples,
    )
    if config.args_source is not pytest.Config.ArgsSource.ARGS:
        config.args = []
    settings = Settings(
        suites=suites,
        timeout=options.tck_timeout,
        examples=run.examples,
        seed=run.seed,
        target=target_of(options.tck_impl),
    )
    collection = Collection(selected, implementation, settings, run, _command(config))
    config.pluginmanager.register(collection, "agentic-tck-collection")
    if not hasattr(config, "workerinput"):  # under xdist, the controller alone judges
        config.pluginmanager.register(Judge(run, checks), "agentic-tck-judge")


def _require_applicable(name: str, profile: str, suites: tuple[str, ...]) -> None:
    suite = SUITE_OF.get(name, name)
    if suite not in PROFILES[profile]:
        raise ValueError(f"{name} is outside the profile {profile}")
    if suite not in suites:
        raise ValueError(f"{name} needs {suite!r} in the implementation's __tck_capabilities__")


def _command(config: pytest.Config) -> str:
    """The start of a command that runs a check again as this run does."""
    options = config.option
    flag = "--tck-impl" if config.known_args_namespace.tck_impl else "--impl"
    words = ["pytest", f"{flag}={options.tck_impl}"]
    if options.tck_profile != "full":
        words.append(f"--tck-profile={options.tck_profile}")
    if options.tck_seed:
        words.append(f"--tck-seed={options.tck_seed}")
    if options.tck_examples != Settings.examples:
        words.append(f"--tck-examples={options.tck_examples}")
    return shlex.join(words)

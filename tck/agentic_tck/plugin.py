"""The pytest plugin. It registers options, and does nothing more until `--impl` asks."""

import os
import shlex
from collections.abc import Generator
from contextlib import suppress
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    _withdraw_earlier_report(pluginmanager.get_plugin("pytestconfig"))
    add = parser.getgroup("agentic-tck", "conformance to the agentic programming model").addoption
    # `--impl` itself is not registered: that would crash every project that defines it later.
    add(
        "--tck-impl",
        metavar="NAME",
        help="the implementation to check: a module, module:object, an entry point or a TOML file; "
        "--impl is short for it, unless another plugin owns that name",
    )
    add(
        "--tck-profile",
        metavar="NAME",
        help="facade, core, full (the default), jakarta-facade or jakarta (the default of a file)",
    )
    add("--tck-suite", metavar="NAME", action="append", help="run only this suite; repeatable")
    add("--tck-rule", metavar="ID", action="append", help="run only this rule; repeatable")
    add("--tck-check", metavar="ID", action="append", help="run only this check; repeatable")
    add("--tck-report", metavar="DIR", help="write the report and the badge; use --tck-report=DIR")
    add(
        "--tck-known-failures",
        metavar="FILE",
        help="a TOML table [known-failures] of rule or check id = reason",
    )
    add("--tck-strict", action="store_true", help="SHOULD failures fail the run too")
    add(
        "--tck-examples",
        metavar="N",
        type=int,
        default=50,
        help="generated cases for each generated check (default: %(default)s)",
    )
    add("--tck-seed", metavar="N", type=int, default=0, help="their seed (default: 0)")
    add(
        "--tck-timeout",
        metavar="SECONDS",
        type=float,
        help="the limit for one check or one generated case (default: 30; through a harness, 20)",
    )


def _withdraw_earlier_report(config: Any) -> None:
    """Now, since a wrong value of any option ends the run before another hook is called."""
    arguments = [*shlex.split(os.environ.get("PYTEST_ADDOPTS", "")), *config.invocation_params.args]
    with suppress(ValueError):  # a plugin that is given to `pytest.main` comes before the ini file
        arguments[:0] = config.getini("addopts")
    is_asked_for = any(str(it).startswith("--tck-report") for it in arguments)
    if is_asked_for and "PYTEST_XDIST_WORKER" not in os.environ:
        from agentic_tck._plugin.withdrawal import withdraw_by

        withdraw_by(list(map(str, arguments)), config.invocation_params.dir)


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None]:
    if not any(arg.partition("=")[0] in ("--impl", "--tck-impl") for arg in args):
        return (yield)
    from agentic_tck._plugin.startup import around_conftests

    with around_conftests(early_config, parser, args):
        return (yield)


def pytest_configure(config: pytest.Config) -> None:
    if config.option.tck_impl is not None and not config.option.help:
        from agentic_tck._plugin.activation import activate

        activate(config)


@pytest.fixture(scope="session")
def impl(pytestconfig: pytest.Config) -> object:
    """The implementation that --impl names. Without that option, the test is skipped."""
    if pytestconfig.option.tck_impl is None:
        pytest.skip("needs --impl")
    from agentic_tck._plugin.activation import IMPLEMENTATION

    return pytestconfig.stash[IMPLEMENTATION]

"""Withdraws an earlier report before a mistake on the command line can end the run.

The plugin does so as it is loaded. Where pytest ends even before that, `agentic_tck.pth` has it
done as Python exits.
"""

import os
import shlex
import sys
from argparse import ArgumentError, ArgumentParser
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from agentic_tck._checking.scene import Settings
from agentic_tck._plugin.reporting import withdraw_earlier_report


def after_an_early_end(folder: str) -> None:
    withdraw_by([*shlex.split(os.environ.get("PYTEST_ADDOPTS", "")), *sys.argv[1:]], Path(folder))


def withdraw_by(arguments: Sequence[str], folder: Path) -> None:
    """It reads only the options that it needs, since any other may be wrong."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--tck-impl", "--impl", nargs="?", const="")
    parser.add_argument("--tck-report")
    parser.add_argument("--tck-profile", nargs="?")
    parser.add_argument("--help", "-h", "--version", "-V", action="store_true")
    parser.set_defaults(tck_strict=False, tck_seed=Settings.seed, tck_examples=Settings.examples)
    with suppress(ArgumentError, ValueError):  # pytest, or the activation, says what is wrong
        options, _ = parser.parse_known_args(arguments)
        if options.tck_impl is not None and not options.help:
            withdraw_earlier_report(options, folder)

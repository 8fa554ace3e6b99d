"""Makes `--impl` mean `--tck-impl`, and keeps the project's set-up out of a kit-only run."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from glob import glob

import pytest


@contextmanager
def around_conftests(
    config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Iterator[None]:
    options, unknown = parser.parse_known_and_unknown_args(_with_long_spelling(parser, args))
    is_ours = options.tck_impl is not None
    # An option that only a conftest defines, `--impl` or one from `addopts`, needs it loaded.
    if is_ours and not options.file_or_dir and not unknown:
        spelt_out = config.known_args_namespace.tck_impl is not None
        if spelt_out or not _a_conftest_mentions_impl(config):
            config.known_args_namespace.noconftest = True
    earlier_plugins = config.pluginmanager.get_plugins()
    yield
    args[:] = _with_long_spelling(parser, args)
    options = parser.parse_known_args(args)
    if options.tck_impl is not None and not options.file_or_dir:
        _drop_strictness(config)
        for plugin in config.pluginmanager.get_plugins() - earlier_plugins:
            if str(getattr(plugin, "__file__", "")).endswith("conftest.py"):
                config.pluginmanager.unregister(plugin)


def _drop_strictness(config: pytest.Config) -> None:
    """It is meant for the project's tests, and may count on a conftest's settings and markers."""
    config._inicache.update(strict_config=False, strict_markers=False)  # there is no public way
    early_options = config.known_args_namespace
    early_options.pythonwarnings = [*(early_options.pythonwarnings or ()), "ignore"]


def _with_long_spelling(parser: pytest.Parser, args: list[str]) -> list[str]:
    unknown = parser.parse_known_and_unknown_args(args)[1]
    return [re.sub(r"^--impl(?==|$)", "--tck-impl", arg) if arg in unknown else arg for arg in args]


def _a_conftest_mentions_impl(config: pytest.Config) -> bool:
    """Whether a conftest that pytest loads at start-up may own `--impl`. None is run to tell."""
    here = config.invocation_params.dir
    starts = [here, *(here / p for path in config.getini("testpaths") for p in glob(path))]
    folders = {
        folder
        for start in starts
        for folder in (start, *start.glob("test*"), *start.parents)
        if folder.is_relative_to(config.rootpath)
    }
    conftests = filter(lambda path: path.is_file(), (f / "conftest.py" for f in folders))
    return any(re.search(rb"""["']--impl["']""", path.read_bytes()) for path in conftests)

"""A test with the mark `java` needs a JDK and Maven. Without them it skips, except in CI."""

import os
import shutil
from functools import cache
from pathlib import Path

import pytest

from agentic_tck._drivers.description import driver_for
from agentic_tck._drivers.java.toolchain import find_jdk

# pytester moves HOME, and each run under it would call Maven and compile the runner again.
os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))


@cache
def lacking():
    try:
        find_jdk()
    except ValueError as error:
        return str(error)
    return None if shutil.which("mvn") else "Maven is not on the PATH"


@pytest.hookimpl(tryfirst=True)  # before a fixture of a wider scope starts a JVM
def pytest_runtest_setup(item):
    if item.get_closest_marker("java") and (reason := lacking()):
        if os.environ.get("AGENTIC_TCK_REQUIRE_JAVA") == "1":
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)


@pytest.fixture(scope="session")
def jdk():
    """`jdk.tool("javac")` is the path of a program."""
    return find_jdk()


@pytest.fixture(scope="session")
def payara(root):
    """A driver with one JVM for all tests. `payara.class_path` has the engine's jars."""
    driver = driver_for(root / "examples/payara/payara.toml")
    yield driver
    driver.close()

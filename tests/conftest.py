import os
import subprocess
import sys
from pathlib import Path

import pytest

import forked_pytest

BYSTANDERS = ("anyio", "langsmith_plugin", "rerunfailures", "respx", "socket", "timeout")


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture
def kit(pytester, monkeypatch, root):
    """Runs pytest in a new process and an empty folder, with the test engines importable.

    The process is a fork, with no plugins but the kit's and xdist's. A test of how Python starts
    or ends, or of other plugins, asks for a `fresh` one.
    """
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("PYTHONPATH", str(root / "tests"))
    # Other installed plugins would take most of each run's time.
    monkeypatch.setenv("PYTEST_ADDOPTS", " ".join(f"-p no:{name}" for name in BYSTANDERS))
    unwanted = ("PYTEST_XDIST", "CI", "PYTHONDONTWRITEBYTECODE")
    for name in [name for name in os.environ if name.startswith(unwanted)]:
        monkeypatch.delenv(name)

    def run(*arguments, fresh=False):
        if fresh:
            return pytester.runpytest_subprocess(*arguments, timeout=600)
        plugins = ["agentic_tck.plugin", os.environ.get("PYTEST_PLUGINS")]
        plugins += ["xdist.plugin"] * ("-n" in arguments)
        environment = os.environ | {
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "PYTEST_PLUGINS": ",".join(filter(None, plugins)),
            "PYTHONPATH": os.pathsep.join([os.getcwd(), os.environ["PYTHONPATH"]]),
        }
        return forked_pytest.run(list(map(str, arguments)), environment, timeout=600)

    return run


@pytest.fixture
def small_kit(monkeypatch):
    """Makes runs have about a check for each rule. Call it with patterns to keep more checks."""
    monkeypatch.setenv("PYTEST_PLUGINS", "small_kit")
    return lambda *patterns: monkeypatch.setenv("SMALL_KIT_KEEPS", "|".join(patterns))


@pytest.fixture(scope="session")
def green_report(tmp_path_factory, root):
    """The folder of a conformant run."""
    folder = tmp_path_factory.mktemp("green")
    options = ["--impl=agentic_ref", "--tck-profile=facade", "--tck-report=out", "--junitxml=j.xml"]
    environment = {"PYTHONPATH": str(root / "tests"), "PYTEST_PLUGINS": "small_kit"}
    subprocess.run(
        [sys.executable, "-m", "pytest", *options],
        cwd=folder,
        env=os.environ | environment,
        check=True,
        timeout=240,
    )
    return folder / "out"

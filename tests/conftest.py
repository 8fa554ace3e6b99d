import os
from pathlib import Path

import pytest

BYSTANDERS = ("anyio", "langsmith_plugin", "rerunfailures", "respx", "timeout")


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent.parent


@pytest.fixture
def kit(pytester, monkeypatch, root):
    """Runs pytest in a new process and an empty folder, with the test engines importable."""
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("PYTHONPATH", str(root / "tests"))
    # Other installed plugins would take most of each run's time.
    monkeypatch.setenv("PYTEST_ADDOPTS", " ".join(f"-p no:{name}" for name in BYSTANDERS))
    unwanted = ("PYTEST_XDIST", "CI", "PYTHONDONTWRITEBYTECODE")
    for name in [name for name in os.environ if name.startswith(unwanted)]:
        monkeypatch.delenv(name)

    def run(*arguments):
        return pytester.runpytest_subprocess(*arguments, timeout=240)

    return run

"""The kit as a new user gets it: built, and installed into a new environment."""

import subprocess
import sys
from zipfile import ZipFile

import pytest


@pytest.mark.sweep
def test_the_wheel_runs_the_kit_in_an_empty_folder(root, tmp_path):
    def run(*command, cwd=tmp_path):
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    uv = (sys.executable, "-m", "uv", "-q")
    run(*uv, "build", "--wheel", "--out-dir", "dist", root)
    run(*uv, "venv", "--python", sys.executable, "venv")
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    packages = ("agentic_tck", "agentic_ref", "agentic_fixtures", "_agentic_flow")
    typed = {name for name in ZipFile(wheel).namelist() if name.endswith("/py.typed")}
    assert typed == {f"{it}/py.typed" for it in packages}
    run(*uv, "pip", "install", "--python", "venv", "-c", root / "requirements/dev.lock", wheel)
    (tmp_path / "empty").mkdir()
    output = run(
        tmp_path / "venv/bin/pytest",
        "--impl=reference_impl",
        "--tck-strict",
        cwd=tmp_path / "empty",
    )
    assert "\nconformant: " in output

"""Whole pytest runs, in an environment that holds the distribution and nothing else.

The peers and the development tools bring pytest plugins, which would slow the empty run and so
flatter the ratios.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from benchmarks.timing import Row, shown

ROOT = Path(__file__).parent.parent


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder, uv = Path(name), [sys.executable, "-m", "uv", "-q"]
        install = ["pip", "install", "--compile-bytecode", "-c", ROOT / "requirements/dev.lock"]
        subprocess.run([*uv, "venv", "--python", sys.executable, folder / ".venv"], check=True)
        subprocess.run([*uv, *install, "--python", folder / ".venv", ROOT], check=True)
        (folder / "test_empty.py").write_text("def test_nothing(): pass\n")
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}

        def seconds(*options):
            command = [folder / ".venv/bin/pytest", "-q", *options]
            start = perf_counter()
            subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
            return perf_counter() - start

        for profile, most in (("full", 30), ("core", 15)):
            options = ("--impl=reference_impl", f"--tck-profile={profile}")
            kit, empty, ratio = _paired(lambda it=options: seconds(*it), seconds, rounds=7)
            figures = f"**{ratio:.1f}× an empty run**: {shown(kit)} against {shown(empty)}"
            yield Row(f"The kit, profile `{profile}`", figures, f"{most}×", ratio <= most)
        # The fastest of each, since a busy machine adds far more than the difference.
        pairs = [(seconds(), seconds("-p", "no:agentic_tck")) for _ in range(100)]
        loaded, bare = map(min, zip(*pairs, strict=True))
        ratio = loaded / bare
        figures = f"**{ratio - 1:+.1%}**: {loaded * 1e3:.0f} ms against {bare * 1e3:.0f} ms"
        yield Row("An empty run with the plugin", figures, "+3%", ratio <= 1.03)


def _paired(first, second, rounds):
    """The median of each, and of their ratios. One pair is dropped, since it fills caches."""
    pairs = [(first(), second()) for _ in range(rounds + 1)][1:]
    columns = (*zip(*pairs, strict=True), [one / other for one, other in pairs])
    return map(statistics.median, columns)

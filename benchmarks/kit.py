"""Whole pytest runs, in an environment that holds the distribution and nothing else.

The peers and the development tools bring pytest plugins, which would slow the empty run and so
flatter the ratios.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from functools import partial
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
            kit, empty, ratios = _paired(partial(seconds, *options), seconds, rounds=7)
            ratio = statistics.median(ratios)
            figures = f"**{ratio:.1f}× an empty run**: {shown(kit)} against {shown(empty)}"
            yield Row(f"The kit, profile `{profile}`", figures, f"{most}×", ratio <= most)
        # Many pairs, since two runs of one command differ by far more than the target.
        without = partial(seconds, "-p", "no:agentic_tck")
        loaded, bare, ratios = _paired(seconds, without, rounds=300)
        ratio = statistics.median(ratios)
        low, high = _bounds_of_median(ratios)
        figures = (
            f"**{ratio - 1:+.1%}** (95% interval {low - 1:+.1%} to {high - 1:+.1%}): "
            f"{loaded * 1e3:.0f} ms against {bare * 1e3:.0f} ms"
        )
        yield Row("An empty run with the plugin", figures, "+3%", ratio <= 1.03)


def _paired(first, second, rounds):
    """The median of each, and the ratio in every pair. They take turns to go first."""
    first(), second()  # fills caches
    pairs = [(first(), second()) if n % 2 else (second(), first())[::-1] for n in range(rounds)]
    medians = map(statistics.median, zip(*pairs, strict=True))
    return (*medians, [one / other for one, other in pairs])


def _bounds_of_median(values):
    """A 95% interval from the ranks alone, as in the sign test."""
    ordered = sorted(values)
    rank = int((len(values) - 1.96 * len(values) ** 0.5) / 2)
    return ordered[rank - 1], ordered[-rank]

"""Whole pytest runs, each in an environment that holds one distribution and nothing else.

The peers and the development tools bring pytest plugins, which would slow the empty run and so
flatter the ratios.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from time import perf_counter

from benchmarks.timing import Row, shown

ROOT = Path(__file__).parent.parent
RELEASE = "76c1ff0"
CHECK = "RES-03/the_latest_wins_in_every_phase[action]"
IMPL = "--impl=reference_impl"


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        empty = _installed(ROOT, folder / "today")
        release = _installed(_exported(RELEASE, folder / "source"), folder / "release")

        whole, bare, earlier = _in_turns(partial(empty, IMPL), empty, partial(release, IMPL))
        yield _row("The whole kit", whole, "an empty run", bare, most=10)
        yield _row("The whole kit", whole, f"release `{RELEASE}`", earlier, most=1)
        core, bare = _in_turns(partial(empty, IMPL, "--tck-profile=core"), empty)
        yield _row("The `core` profile", core, "an empty run", bare, most=15)
        one, bare = _in_turns(partial(empty, IMPL, f"--tck-check={CHECK}"), empty, rounds=15)
        yield _row("One check", one, "an empty run", bare, most=3)
        yield _plugin_row(empty)


def _exported(commit, folder):
    archive = folder.with_suffix(".zip")
    subprocess.run(["git", "archive", "--output", archive, commit], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, folder)
    return folder


def _installed(source, folder):
    """A function that times pytest, with given options, in a project of one empty test."""
    uv = [sys.executable, "-m", "uv", "-q"]
    install = ["pip", "install", "--compile-bytecode", "-c", source / "requirements/dev.lock"]
    subprocess.run([*uv, "venv", "--python", sys.executable, folder / ".venv"], check=True)
    subprocess.run([*uv, *install, "--python", folder / ".venv", source], check=True)
    (folder / "test_empty.py").write_text("def test_nothing(): pass\n")
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}

    def seconds(*options):
        command = [folder / ".venv/bin/pytest", "-q", *options]
        start = perf_counter()
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        return perf_counter() - start

    return seconds


def _in_turns(*runs, rounds=3):
    """The times of each run, one for each round. They take turns to go first."""
    for run in runs:
        run()  # fills caches
    times = {run: [] for run in runs}
    for turn in range(rounds):
        first = turn % len(runs)
        for run in (*runs[first:], *runs[:first]):
            times[run].append(run())
    return times.values()


def _ratios(times, others):
    return [one / other for one, other in zip(times, others, strict=True)]


def _row(measure, times, other, others, most):
    ratio = statistics.median(_ratios(times, others))
    medians = " against ".join(shown(statistics.median(it)) for it in (times, others))
    figures = f"**{ratio:.1f}×**: {medians}"
    return Row(f"{measure}, against {other}", figures, f"{most}×", ratio <= most)


def _plugin_row(empty):
    # Many pairs, since two runs of one command differ by far more than the target.
    loaded, bare = _in_turns(empty, partial(empty, "-p", "no:agentic_tck"), rounds=300)
    ratios = _ratios(loaded, bare)
    ratio, (low, high) = statistics.median(ratios), _bounds_of_median(ratios)
    figures = (
        f"**{ratio - 1:+.1%}** (95% interval {low - 1:+.1%} to {high - 1:+.1%}): "
        f"{statistics.median(loaded) * 1e3:.0f} ms against {statistics.median(bare) * 1e3:.0f} ms"
    )
    return Row("An empty run with the plugin", figures, "+3%", ratio <= 1.03)


def _bounds_of_median(values):
    """A 95% interval from the ranks alone, as in the sign test."""
    ordered = sorted(values)
    rank = int((len(values) - 1.96 * len(values) ** 0.5) / 2)
    return ordered[rank - 1], ordered[-rank]

"""Runs of the kit in random order on a busy machine. This module is their pytest plugin too."""

import json
import os
import random
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

ROOT = Path(__file__).parents[2]
ORDER = "STRESS_ORDER"
# It ends when its parent does, however that happens.
BUSY_LOOP = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(99_999))"


def pytest_collection_modifyitems(items):
    random.Random(os.environ[ORDER]).shuffle(items)


def same_statuses(runs, profile="full"):
    with ExitStack() as stack, tempfile.TemporaryDirectory() as folder:
        for _ in range(os.cpu_count()):
            stack.callback(
                stack.enter_context(subprocess.Popen([sys.executable, "-c", BUSY_LOOP])).kill
            )
        first = _report(folder, profile, 0)
        for order in range(1, runs):
            assert _report(folder, profile, order) == first, f"order {order} differs from order 0"
    checks = sum(len(rule["checks"]) for rule in first["rules"])
    return f"{runs} runs of {checks:,} checks, shuffled, on busy cores: all {first['verdict']}"


def _report(folder, profile, order):
    options = ["--impl=reference_impl", f"--tck-profile={profile}", "--tck-strict"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", __name__, "--tck-report=out", *options],
        cwd=folder,
        env=os.environ | {ORDER: str(order), "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        timeout=1800,
    )
    assert done.returncode == 0, f"order {order}:\n{done.stdout}{done.stderr}"
    return json.loads(Path(folder, "out/report.json").read_bytes())

"""`agentic-tck check` on copies of the example applications, in which every file matters."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from benchmarks.timing import Row

EXAMPLES = Path(__file__).parent.parent / "examples"
LINES, MOST_SECONDS = 100_000, 10


def rows():
    with tempfile.TemporaryDirectory() as folder:
        lines = 0
        while lines < LINES:
            for name in ("help_desk", "ops_assistant", "refund_guard"):
                copy = shutil.copytree(
                    EXAMPLES / name, Path(folder, f"at_{lines}", "examples", name)
                )
            lines += sum(it.read_bytes().count(b"\n") for it in copy.parent.rglob("*.py"))
        began = perf_counter()
        subprocess.run([Path(sys.executable).with_name("agentic-tck"), "check", folder], check=True)
        seconds = perf_counter() - began
    figures, target = f"**{seconds:.1f} s**", f"under {MOST_SECONDS} s"
    yield Row(f"`check` on {lines:,} lines", figures, target, seconds < MOST_SECONDS)

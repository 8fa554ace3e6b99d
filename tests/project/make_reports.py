"""Writes the reference engine's report, its schema, and the comparison with the adapters.

python tests/project/make_reports.py reports
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from agentic_tck._report.model import Report

EXAMPLES = Path(__file__).resolve().parents[2] / "examples/adapters"
COMMAND = Path(sysconfig.get_path("scripts")) / "agentic-tck"
REFERENCE = "reference_impl"
PROFILES = {"langchain_facade": "facade", "openai_sdk": "full", "stepwise_adapter": "core"}
RUNS = {REFERENCE: ["--tck-strict"]} | {
    name: [f"--tck-profile={profile}", f"--tck-known-failures={name}.toml"]
    for name, profile in PROFILES.items()
}
HEADING = f"""\
<!-- Made by `make reports`. -->

LangChain, the `openai` SDK and Stepwise never claimed to follow these rules. A failed rule is a
difference from them, not a defect in the library.
See [the adapters](../docs/implementers/adapters.md).

- `langchain_facade`: langchain-core {version("langchain-core")}, pydantic {version("pydantic")}.
- `openai_sdk`: openai {version("openai")}, as the model of the reference engine.
- `stepwise_adapter`: Stepwise, a small library written for this example.

"""


def run(*command):
    # Only the kit's plugin is loaded: others take time, and so could a caller's options.
    environment = {name: it for name, it in os.environ.items() if not name.startswith("PYTEST_")}
    environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    return subprocess.run(
        command, cwd=EXAMPLES, env=environment, capture_output=True, encoding="utf-8", timeout=900
    )


def objection_to(name, folder):
    """Runs the kit. The output of a run that fails or does not verify, else nothing."""
    pytest = (sys.executable, "-m", "pytest", "-p", "agentic_tck.plugin", "-p", "no:cacheprovider")
    tested = run(*pytest, "-q", f"--impl={name}", f"--tck-report={folder}", *RUNS[name])
    failed = [it for it in (tested, run(COMMAND, "verify", folder)) if it.returncode]
    return "".join(it.stdout + it.stderr for it in failed)


def make_reports(target):
    """Returns the objection to each run, which is empty for one that passed and verified."""
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(len(RUNS)) as pool:
        folders = {name: Path(scratch, name) for name in RUNS}
        objections = dict(zip(RUNS, pool.map(objection_to, RUNS, folders.values()), strict=True))
        compared = run(COMMAND, "compare", *folders.values())
        if compared.returncode:
            raise SystemExit("".join(objections.values()) + compared.stderr)
        shutil.copytree(folders[REFERENCE], target, dirs_exist_ok=True)
    schema = json.dumps(Report.model_json_schema(), indent=1) + "\n"
    (target / "report.schema.json").write_bytes(schema.encode())
    (target / "comparison.md").write_bytes((HEADING + compared.stdout).encode())
    return objections


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    sys.exit("".join(make_reports(parser.parse_args().folder).values()) or None)

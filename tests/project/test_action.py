"""The shell steps of action.yml and of the starter workflow, run as GitHub runs them."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
import yaml

from agentic_tck._command.starter import write_starter

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))
WORKFLOW = ".github/workflows/agentic-tck.yml"
FILES = {"report.json", "report.md", "report.html", "badge.svg", "badge.json"}
EXITS = "import os\nos._exit(0)"
EXITS_IN_A_CHECK = "import os\ndef deploy(model=None): os._exit(0)"
LACKS_A_SHOULD = """
from agentic_ref import LLMException, deploy as right
def deploy(model=None):
    runtime = right(model=model)
    class Facade:
        unwrap = staticmethod(runtime.llm.unwrap)
        def query(*arguments, **options):
            try:
                return runtime.llm.query(*arguments[1:], **options)
            except LLMException:
                raise LLMException("failed") from None
    return type("Runtime", (), {"llm": Facade(), "close": staticmethod(runtime.close)})()
"""


def bash(script, folder, environment=None):
    return subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )


class Job:
    """One use of the action. The kit is installed only into a `python_folder` that is given."""

    def __init__(self, checkout, temp, inputs, python_folder=None):
        defaults = {name: it.get("default", "") for name, it in ACTION["inputs"].items()}
        assert inputs.keys() <= defaults.keys()
        self.context = {f"inputs.{name}": value for name, value in (defaults | inputs).items()}
        self.failed, self.log, self.uploaded = None, "", None
        self.checkout, self.temp = checkout, temp
        self.path = f"{python_folder or Path(sys.executable).parent}:{os.environ['PATH']}"
        (temp / "summary").write_text("")
        for step in ACTION["runs"]["steps"]:
            if python_folder or step.get("id") != "install":
                self.context[f"steps.{step.get('id')}.outcome"] = self.take(step)
        self.summary = (temp / "summary").read_text("utf-8")

    def filled(self, text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda found: self.context[found[1]], text)

    def is_due(self, step):
        if "if" not in step:
            return self.failed is None
        name, value = re.fullmatch(r"always\(\) && (\S+) == '(\w+)'", step["if"]).groups()
        return self.context[name] == value

    def take(self, step):
        if not self.is_due(step):
            return "skipped"
        if "uses" in step:
            assert step["uses"].startswith("actions/upload-artifact@")
            self.uploaded = files_in(Path(self.filled(step["with"]["path"])))
            return "success"
        (self.temp / "output").write_text("")
        environment = {
            **os.environ,
            "PATH": self.path,
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_OUTPUT": str(self.temp / "output"),
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary"),
            "RUNNER_TEMP": str(self.temp),
            **{name: self.filled(value) for name, value in step.get("env", {}).items()},
        }
        done = bash(step["run"], self.checkout, environment)
        self.log += done.stdout
        for line in (self.temp / "output").read_text().splitlines():
            name, _, value = line.partition("=")
            self.context[f"steps.{step['id']}.outputs.{name}"] = value
        if done.returncode:
            self.failed = self.failed or step.get("id", step["name"])
        return "failure" if done.returncode else "success"

    @property
    def verdict(self):
        return json.loads(self.uploaded["report.json"])["verdict"]


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def job(kit, small_kit, pytester, tmp_path):
    def run(implementation, python_folder=None, **inputs):
        inputs = {name.replace("_", "-"): value for name, value in inputs.items()}
        inputs = {"implementation": implementation, "profile": "facade", **inputs}
        return Job(pytester.path, tmp_path, inputs, python_folder)

    return run


def test_a_conformant_engine_passes_with_a_summary_and_a_badge(job, pytester, tmp_path):
    # A new environment that borrows the dependencies, so that pip has only the kit to install.
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    folder = "-my $(touch run) *reports"
    done = job("engines.plain:binding", home / "bin", report=folder, strict="TRUE")
    assert done.failed is None, done.log
    assert (packages / "agentic_tck/_command/templates/tck_adapter.py.jinja").is_file()
    assert (packages / "agentic_tck/_drivers/java/runner/Runner.java").is_file()
    assert (done.verdict, done.uploaded.keys()) == ("conformant", FILES)
    assert done.summary == done.uploaded["report.md"].decode()
    assert files_in(pytester.path / folder) == done.uploaded
    assert not (pytester.path / "run").exists()


@pytest.fixture
def earlier(green_report, pytester):
    """A green report in the checkout, beside a file of the user's."""
    folder = shutil.copytree(green_report, pytester.path / "tck-report")
    (folder / "notes.txt").write_text("mine")
    return folder


@pytest.mark.parametrize("source", [EXITS, EXITS_IN_A_CHECK], ids=["import", "check"])
def test_an_exit_with_0_fails_and_leaves_nothing_green(job, pytester, earlier, source):
    pytester.makepyfile(leaver=source)
    done = job("leaver")
    assert (done.failed, done.verdict) == ("verify", "incomplete"), done.log
    assert "not verified" in done.summary
    assert files_in(earlier) == done.uploaded | {"notes.txt": b"mine"}


def test_an_exit_before_the_kit_starts_does_not_verify_the_earlier_report(job, pytester, earlier):
    pytester.makepyfile(leaver=EXITS)
    pytester.makeini("[pytest]\naddopts = -p leaver")
    done = job("reference_impl")
    assert (done.failed, done.uploaded) == ("verify", {}), done.log
    assert files_in(earlier) == {"notes.txt": b"mine"}


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"strict": "yes"}, "strict takes true or false"),
        ({"implementation": ""}, "the input implementation is empty"),
    ],
)
def test_a_bad_input_is_named_and_leaves_nothing_green(job, earlier, inputs, message):
    done = job(**{"implementation": "reference_impl", **inputs})
    assert (done.failed, done.uploaded) == ("run", {})
    assert message in done.log
    assert "not verified" in done.summary
    assert files_in(earlier) == {"notes.txt": b"mine"}


def test_strict_and_known_failures_reach_the_kit(job, pytester):
    pytester.makepyfile(lax=LACKS_A_SHOULD)
    (pytester.path / "my list.toml").write_text('[known-failures]\nRPL-08 = "no cause is kept"')
    assert job("lax").failed is None
    strict = job("lax", strict="true")
    assert (strict.failed, strict.uploaded.keys()) == ("run", FILES)
    assert "RPL-08" in strict.summary
    assert job("lax", strict="true", known_failures="my list.toml").failed is None


def test_the_profile_is_full_unless_a_description_has_its_own(job, pytester):
    command = [sys.executable, str(ROOT / "examples/harness/harness.py"), "agentic_ref"]
    pytester.makefile(".toml", engine=f'profile = "jakarta-facade"\ncommand = {command}')
    for implementation, profile in [("engine.toml", "jakarta-facade"), ("agentic_ref", "full")]:
        done = job(implementation, profile=ACTION["inputs"]["profile"]["default"])
        assert json.loads(done.uploaded["report.json"])["profile"] == profile, done.log


def test_inputs_reach_the_shell_only_through_env():
    assert [step["name"] for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")] == []


@pytest.fixture(params=[("facade", "python"), ("jakarta", "java")], ids=lambda it: it[1])
def starter(tmp_path, request):
    write_starter(tmp_path, *request.param)
    assert bash("git init -q", tmp_path).returncode == 0
    return yaml.safe_load((tmp_path / WORKFLOW).read_text())


def test_the_starter_workflow_fails_until_it_is_filled_in(starter, tmp_path):
    guard = starter["jobs"]["conformance"]["steps"][0]
    assert (starter["env"], guard["if"]) == ({"KIT_REPOSITORY": ""}, "env.KIT_REPOSITORY == ''")
    done = bash(guard["run"], tmp_path)
    assert (done.returncode, done.stdout) == (1, f"::error::Fill in KIT_REPOSITORY in {WORKFLOW}\n")


def test_the_starter_workflow_refuses_a_committed_badge_that_differs(starter, tmp_path):
    script = starter["jobs"]["conformance"]["steps"][-1]["run"]
    badge = tmp_path / "tck-report/badge.svg"
    badge.parent.mkdir()
    badge.write_text("green")
    assert bash(script, tmp_path).returncode == 0
    assert bash(f"git add tck-report\n{script}", tmp_path).returncode == 0
    badge.write_text("red")
    done = bash(script, tmp_path)
    assert (done.returncode, "out of date" in done.stdout) == (1, True)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_accepts_the_starter_workflow_and_its_use_of_the_action(starter, tmp_path):
    (tmp_path / ".agentic-tck").mkdir()
    shutil.copy(ROOT / "action.yml", tmp_path / ".agentic-tck")
    done = bash("actionlint", tmp_path)
    assert done.returncode == 0, done.stdout
    workflow = tmp_path / WORKFLOW
    workflow.write_text(workflow.read_text().replace("report:", "reprot:"))
    assert 'input "reprot" is not defined' in bash("actionlint", tmp_path).stdout

"""Follows the guide and the tutorial in an empty folder, with the files and commands they show."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import yaml

from reference.models import stub

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs/implementers/guide.md").read_text("utf-8")
# A block, after the name of the file that it belongs in, if any.
BLOCK = re.compile(r"(?:`([\w.-]+)`:\n\n)?^```(\w+)\n(.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ |\[exit).*\n)*)(?:\[exit status (\d+)\]\n)?", re.M)
# The same install in a fraction of pip's time, and with the locked versions.
# Without --python, `python -m uv` installs beside itself, whichever environment is active.
UV = (sys.executable, "-m", "uv", "pip", "install", "--python", ".venv")
INSTALL = shlex.join([*UV, "-c", str(ROOT / "requirements/dev.lock"), str(ROOT)])


class Shell:
    def __init__(self, folder):
        self.folder, self.activation, self.commands = folder, "", []

    def run(self, command):
        unwanted = ("PYTEST", "PYTHON", "VIRTUAL_ENV", "CI", "FORCE_COLOR", "AGENTIC_", "OPENAI_")
        environment = {k: v for k, v in os.environ.items() if not k.startswith(unwanted)}
        environment["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        script = self.activation + command.replace("pip install path/to/clone", INSTALL)
        if command.startswith(". "):
            self.activation = f"{command}\n"
        self.commands.append(command)
        return subprocess.run(
            ["bash", "-ec", script],
            cwd=self.folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )

    def follow(self, block):
        for command, shown, status in COMMAND.findall(block):
            done = self.run(command)
            lines = (
                r"(.*\n)*?" if line == "..." else re.escape(line) + r" *\n"
                for line in shown.splitlines()
            )
            assert done.returncode == int(status or 0), f"$ {command}\n{done.stdout}"
            assert re.fullmatch("".join(lines), done.stdout), f"$ {command}\n{done.stdout}"


def patch(path, diff):
    lines = diff.splitlines(keepends=True)
    before, after = ("".join(it[1:] for it in lines if it[0] != sign) for sign in "+-")
    assert path.read_text().count(before) == 1
    path.write_text(path.read_text().replace(before, after))


def followed(page, tmp_path):
    shell = Shell(tmp_path)
    for name, language, text in BLOCK.findall(page):
        if language == "console":
            shell.follow(text)
        elif language == "diff":
            patch(tmp_path / name, text)
        elif language != "sh":
            (tmp_path / name).write_text(text)
    assert shell.commands == re.findall(r"^\$ (.*)", page, re.M)
    return shell


def test_the_tutorial_leads_to_an_agent_that_is_checked_fuzzed_and_run(tmp_path):
    page = (ROOT / "docs/agent-authors/tutorial.md").read_text("utf-8")
    with stub.serving() as server:  # in place of the local model
        server.will(stub.openai_body('{"level": "low"}'))
        followed(page.replace("http://127.0.0.1:18089", server.url), tmp_path)


def test_the_guide_leads_from_an_empty_folder_to_a_green_badge(tmp_path):
    shell = followed(GUIDE, tmp_path)
    for program in ("pytest", "agentic-tck"):
        assert shell.run(f"command -v {program}").stdout == f"{tmp_path}/.venv/bin/{program}\n"
    (badge,) = re.findall(r"\]\((.*)\)", (tmp_path / "README.md").read_text())
    assert "facade: 18/18 MUST<" in (tmp_path / badge).read_text()


def test_the_guide_lists_the_inputs_of_the_action():
    inputs = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))["inputs"]
    listed = dict(re.findall(r"^\| `([\w-]+)` \|.*\| (.*) \|$", GUIDE, re.M))
    assert {name: default.strip("`") for name, default in listed.items()} == {
        name: it.get("default", "required") or "none" for name, it in inputs.items()
    }

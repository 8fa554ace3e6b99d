"""The operations assistant's command line, and what its README says about it."""

import os
import re
import shlex
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from examples.ops_assistant.__main__ import main

from reference.models import stub

ROOT = Path(__file__).parents[2]
README = (ROOT / "examples/ops_assistant/README.md").read_text("utf-8")
COMMAND = [sys.executable, "-m", "examples.ops_assistant"]
SHOWN = re.findall(r"^\$ .venv/bin/python -m examples.ops_assistant(.*)\n([^`]+)```", README, re.M)
TO_TRY = re.findall(r"^\| `(\w+)` \|.*\| `(.+)` \|$", README, re.M)


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("AGENTIC_", "OPENAI_", "ANTHROPIC_")):
            monkeypatch.delenv(name)


@pytest.fixture
def server(no_model, monkeypatch):
    with stub.Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.002], daemon=True).start()
        monkeypatch.setenv("AGENTIC_PROVIDER", "openai")
        monkeypatch.setenv("AGENTIC_MODEL", "small")
        monkeypatch.setenv("AGENTIC_BASE_URL", server.url)
        monkeypatch.setenv("AGENTIC_API_KEY", stub.KEY)
        yield server
        server.ended.set()
        server.shutdown()


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["ops_assistant", *map(str, arguments)])
        return main(), capsys.readouterr().out

    return run


def test_the_readme_has_examples():
    assert (len(SHOWN), len(TO_TRY)) == (2, 8)


@pytest.mark.parametrize(("arguments", "output"), SHOWN, ids=["default", "refused"])
def test_the_readme_shows_real_output(arguments, output):
    command = [*COMMAND, *shlex.split(arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == (output, "")
    assert done.returncode == (0 if "\nOK: " in output else 1)


@pytest.mark.parametrize(("code", "arguments"), TO_TRY)
def test_what_the_readme_suggests_gives_its_code(run, code, arguments):
    _, output = run(*shlex.split(arguments))
    assert re.match(code.replace("STEP", "[A-Z]+") + ": ", output.splitlines()[-1])


def test_the_environment_names_a_real_model(run, server):
    server.will(stub.openai_body('{"goal": "scale", "service": "web", "replicas": 6}'))
    status, output = run("half a dozen for the storefront")
    assert status == 0
    assert "Scale web: done (now at 6 replicas)" in output
    (request,) = server.requests
    assert request.body["model"] == "small"
    assert '"half a dozen for the storefront"' in request.body["messages"][-1]["content"]


def test_a_providers_error_is_shown_without_the_key(run, server):
    server.will(stub.error(401, f"unknown key {stub.KEY}"))
    status, output = run()
    assert status == 1
    assert re.search("UNDERSTAND_MODEL_FAILED: .*unknown key", output)
    assert stub.KEY not in output


def test_half_a_setting_does_not_fall_back_to_the_script(run, monkeypatch, capsys):
    monkeypatch.setenv("AGENTIC_MODEL", "small")
    with pytest.raises(SystemExit, match="2"):
        run()
    assert "AGENTIC_PROVIDER" in capsys.readouterr().err


def test_a_memory_file_lasts_between_runs(run, tmp_path):
    arguments = ("fix web", "--memory", tmp_path / "memory.db")
    assert "RollBack" not in run(*arguments)[1]
    assert "RollBack" in run(*arguments)[1]


def test_a_file_that_is_no_database_is_refused_and_kept(run, tmp_path, capsys):
    notes = tmp_path / "notes.txt"
    notes.write_text("Buy milk")
    with pytest.raises(SystemExit, match="2"):
        run("--memory", notes)
    assert "notes.txt: file is not a database" in capsys.readouterr().err
    assert notes.read_text() == "Buy milk"


def test_sigint_while_the_model_thinks(server):
    asked = threading.Event()
    server.will(lambda handler: (asked.set(), server.ended.wait(120)))
    # A process started in a shell's background ignores SIGINT, and would pass that on.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(COMMAND, cwd=ROOT, **pipes) as process:
        signal.signal(signal.SIGINT, previous)
        try:
            assert asked.wait(120)
            process.send_signal(signal.SIGINT)
            output, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, errors) == (130, "")
    assert output == "Path:\n  understand read\nUNDERSTAND_INTERRUPTED: KeyboardInterrupt\n"

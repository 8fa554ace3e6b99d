"""The command in RefundGuard's README, on the scripted model and over HTTP."""

import json
import os
import re
import subprocess
import sys
import threading

import pytest

from reference.models import stub


@pytest.fixture
def run(root):
    def run(**settings):
        unwanted = ("AGENTIC_", "OPENAI_", "ANTHROPIC_", "PYTHONPATH")
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(unwanted)}
        return subprocess.run(
            [sys.executable, "-m", "examples.refund_guard"],
            cwd=root,
            env=inherited | settings,
            capture_output=True,
            text=True,
            timeout=60,
        )

    return run


def test_the_readme_shows_the_output(run, root):
    readme = (root / "examples/refund_guard/README.md").read_text()
    result = run()
    assert (result.returncode, result.stderr) == (0, "")
    assert [result.stdout] == re.findall(r"```text\n(.*?)```", readme, re.DOTALL)


def test_the_environment_names_a_model(run):
    def says(level):
        return stub.openai_body(json.dumps({"level": level}))

    with stub.Server() as server:
        server.will(
            stub.error(503), says("medium"), says("low"), *[stub.error(503)] * 3, says("low")
        )
        threading.Thread(target=server.serve_forever, args=[0.002], daemon=True).start()
        try:
            result = run(
                AGENTIC_PROVIDER="openai",
                AGENTIC_MODEL="small",
                AGENTIC_BASE_URL=server.url,
                AGENTIC_API_KEY=stub.KEY,
            )
        finally:
            server.shutdown()
    assert (result.returncode, result.stderr) == (0, "")
    assert "r3 lamp  1000  escalated: the model failed (calls: 3; " in result.stdout
    assert result.stdout.endswith("payments: r4 r5\nreviews: r1 r3 r6\n")
    assert [request.body["model"] for request in server.requests] == ["small"] * 9
    assert '"It came chipped."' in server.requests[0].body["messages"][-1]["content"]


def test_a_missing_setting_is_named(run):
    result = run(AGENTIC_MODEL="small")
    assert (result.returncode, result.stdout) == (1, "")
    assert "AGENTIC_PROVIDER" in result.stderr
    assert "Traceback" not in result.stderr

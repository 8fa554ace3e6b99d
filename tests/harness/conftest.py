import fcntl
import json
import re
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from examples.harness.harness import observed

import agentic_ref
from agentic_tck._cases.queries.easing import PROBES
from agentic_tck._catalogue import PROFILES, RULES
from agentic_tck._checking.registry import checks_of
from agentic_tck._checking.standing import for_jakarta
from agentic_tck._command.main import main
from agentic_tck._drivers.harness.messages import run_message
from agentic_tck._drivers.harness.wire import line_of

GREEN = "1a7f37"


def request_for(case):
    return json.loads(line_of(run_message(1, case, None)))


@pytest.fixture(scope="session")
def recording():
    """Right answers for a small kit that can be conformant under `jakarta-facade`."""
    stored, kept = [it for it in checks_of(PROFILES["facade"]) if it.cases], []
    for rule in dict.fromkeys(it.rule for it in stored):
        own = [it for it in stored if it.rule == rule]
        standing = (it for check in own if RULES[rule].cites for it in for_jakarta([check]))
        deciding = next((it for it in standing if not it.is_advice), own[0])
        kept += own if rule == "RPL-06" else [own[0], deciding]
    cases = {check.id: check.cases() for check in kept}
    requests = [request_for(it) for each in (*cases.values(), *PROBES.values()) for it in each]
    return SimpleNamespace(
        patterns=[f"{re.escape(it)}$" for it in cases],
        keys={name: [json.dumps(request_for(it)["case"]) for it in cases[name]] for name in cases},
        answers={
            json.dumps(it["case"]): {"observation": observed(it, agentic_ref)} for it in requests
        },
    )


class Fake:
    """The files of `fake.py`, in the folder of a run."""

    def __init__(self, folder, recording):
        self.folder, self._recording, self._answers = folder, recording, dict(recording.answers)
        (folder / "alive").touch()

    def command(self, at_start="behaves", at_a_case="behaves"):
        """Also writes it to `fake.toml`."""
        script = str(Path(__file__).with_name("fake.py"))
        command = [sys.executable, "-S", script, at_start, at_a_case]
        (self.folder / "answers.json").write_text(json.dumps(self._answers))
        (self.folder / "fake.toml").write_text(f"command = {json.dumps(command)}")
        return command

    def answer(self, check_id, **answer):
        self._answers |= dict.fromkeys(self._recording.keys[check_id], answer)

    @property
    def history(self):
        return (self.folder / "alive").read_text().split()

    def wait_for(self, condition, failure):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, failure
            time.sleep(0.01)

    def is_gone(self):
        with (self.folder / "alive").open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
        return True


@pytest.fixture
def fake(pytester, recording):
    """Every test that uses it fails if the harness or its child outlives the test."""
    fake = Fake(pytester.path, recording)
    yield fake
    fake.wait_for(fake.is_gone, "a process is left behind")


@pytest.fixture
def judge(kit, small_kit, recording, pytester):
    """Runs the small kit with a report, and gives what a reader of the run would find."""
    small_kit(*recording.patterns)

    def run(*arguments, impl="fake.toml", out="out"):
        result = kit(f"--impl={impl}", f"--tck-report={out}", "-q", *arguments)
        folder = pytester.path / out
        files = {path.name: path.read_text("utf-8") for path in folder.iterdir()}
        report = json.loads(files["report.json"])
        verifies = main(["verify", str(folder)]) == 0
        return SimpleNamespace(
            status=result.ret,
            output="\n".join([*result.outlines, *result.errlines]),
            files=files,
            report=report,
            verdict=report["verdict"],
            rules={rule["id"]: rule for rule in report["rules"]},
            is_green=GREEN in files["badge.svg"] + files["badge.json"],
            verifies=verifies,
        )

    return run

"""The `agentic-tck` command, where its output is not a UTF-8 terminal."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from agentic_tck._catalogue import RULES
from agentic_tck._command.main import main
from agentic_tck._report.files import read_report, write_report
from agentic_tck._report.model import Implementation

NAME = "é語"


@pytest.fixture
def folder(root, tmp_path, monkeypatch):
    """Holds a report and a known-failures file, both with letters outside cp1252."""
    report = read_report(root / "tests/project/format-1")
    renamed = report.model_copy(update={"implementation": Implementation(name=NAME)})
    write_report(renamed, tmp_path / "out")
    (tmp_path / "known.toml").write_text(f'[known-failures]\nRES-03 = "{NAME}"', "utf-8")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
@pytest.mark.parametrize(
    ("line", "status", "wanted"),
    [
        ("rules", 0, list(RULES)[-1]),
        ("verify out", 1, r"\u8a9e"),
        (f"init {NAME}", 0, r"\u8a9e"),
        ("compare out", 0, NAME),
        ("compare out --format=html", 0, NAME),
        ("known-failures out known.toml", 0, NAME),
    ],
)
def test_a_narrow_encoding_loses_nothing(folder, monkeypatch, encoding, line, status, wanted):
    output = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(output, encoding))
    assert main(line.split()) == status
    assert wanted in output.getvalue().decode("utf-8" if wanted == NAME else encoding)


@pytest.mark.parametrize(
    ("line", "status"), [("rules", 0), ("--help", 0), ("compare out", 0), ("verify out", 1)]
)
def test_a_closed_pipe_is_quiet_and_changes_no_status(folder, line, status):
    reading, writing = os.pipe()
    os.close(reading)
    program = Path(sys.executable).with_name("agentic-tck")
    done = subprocess.run([program, *line.split()], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (status, b"")

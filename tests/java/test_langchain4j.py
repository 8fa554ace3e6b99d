"""The example of an engine that is only a facade."""

import json

import pytest

from agentic_tck._command.main import main


@pytest.mark.java
def test_the_run_passes_with_its_known_failures_and_verifies(kit, root, tmp_path):
    folder = root / "examples/langchain4j"
    result = kit(
        f"--impl={folder / 'langchain4j.toml'}",
        f"--tck-known-failures={folder / 'known-failures.toml'}",
        f"--tck-report={tmp_path}",
    )
    assert result.ret == 0
    assert main(["verify", str(tmp_path)]) == 0
    report = json.loads((tmp_path / "report.json").read_text("utf-8"))
    assert (report["profile"], report["verdict"]) == ("jakarta-facade", "not-conformant")

"""`reports/payara` is what the kit says of Payara today, and the README repeats it."""

import subprocess
import sys

import pytest

from agentic_tck._command.main import main
from agentic_tck._report.files import read_report


@pytest.fixture
def published(root):
    return read_report(root / "reports/payara")


def statuses(report):
    """The rest names the JDK's build, and may show where overlapping workflows happened to meet."""
    return {rule.id: rule.status for rule in report.rules if rule.level == "MUST"}


@pytest.mark.java
def test_a_fresh_run_verifies_and_agrees_with_the_published_one(root, published, tmp_path):
    example = root / "examples/payara"
    options = [f"--impl={example / 'payara.toml'}", "-q", "--tck-report=out"]
    options.append(f"--tck-known-failures={example / 'known-failures.toml'}")
    run = subprocess.run(
        [sys.executable, "-m", "pytest", *options],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=3000,
    )
    assert run.returncode == 0, run.stdout[-20_000:] + run.stderr
    assert main(["verify", str(tmp_path / "out")]) == 0
    assert statuses(read_report(tmp_path / "out")) == statuses(published), "run make payara"


def test_the_published_report_verifies_and_judges_at_least_80_rules(root, published):
    assert main(["verify", str(root / "reports/payara")]) == 0
    tally = published.tally()
    assert tally.total - tally.counts["not-judged"] >= 80


@pytest.mark.parametrize("folder", ["reports", "reports/payara"])
def test_the_readme_has_the_row_of_each_report(root, folder):
    report, readme = read_report(root / folder), (root / "README.md").read_text("utf-8")
    (row,) = [it for it in readme.splitlines() if it[:1] == "|" and f"({folder}/report.md)" in it]
    assert f"| `{report.profile}` | {report.verdict} | {report.tally('MUST')} |" in row

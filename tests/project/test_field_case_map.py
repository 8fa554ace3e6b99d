"""Each fault reported against another project stays covered by a check or a test."""

from pathlib import Path

import pytest

from agentic_tck._catalogue import SUITES
from agentic_tck._checking.registry import checks_of

LINES = Path(__file__).with_name("field-cases.tsv").read_text("utf-8").splitlines()
COVERS = {kind: names.split() for kind, _, names in (line.split("\t") for line in LINES[1:])}


@pytest.mark.parametrize("kind", COVERS)
def test_what_covers_a_field_case_exists(root, kind):
    checks = {check.id.partition("[")[0] for check in checks_of(SUITES)}
    assert COVERS[kind]
    for name in COVERS[kind]:
        path, _, test = name.partition("::")
        assert f"def {test}(" in (root / path).read_text("utf-8") if test else name in checks

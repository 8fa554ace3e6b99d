import ast

import pytest


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("tck", {"agentic_ref"}),
        ("fixtures", {"agentic_ref"}),
        ("flow", {"agentic_ref", "agentic_tck"}),
        ("reference_impl", {"agentic_tck", "agentic_fixtures", "pytest", "_pytest", "hypothesis"}),
    ],
)
def test_the_kit_and_the_engine_stay_apart(root, folder, forbidden):
    paths = list((root / folder).rglob("*.py"))
    imported = set()
    for path in paths:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    assert paths
    assert {name.partition(".")[0] for name in imported} & forbidden == set()

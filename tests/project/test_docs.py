"""The examples in the README and the docs run, and their links lead somewhere."""

import re
from pathlib import Path

import pytest

from agentic_tck._catalogue import RULES

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S)


TESTED_APART = ("rules.md", "guide.md", "tutorial.md")  # below, and in test_guide.py
WITH_EXAMPLES = [page for page in PAGES if blocks(page, "python") and page.name not in TESTED_APART]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_a_pages_examples_run_as_one_module(kit, pytester, page):
    """Top-level code runs on import, and `test_` functions run as tests."""
    source = "\n\n".join(blocks(page, "python"))
    pytester.makepyfile(test_page=f"{source}\n\ndef test_imported(): assert __name__")
    assert kit().ret == 0


def test_the_example_in_the_rules_runs():
    (source,) = blocks(ROOT / "docs/rules.md", "python")
    setting = """
from types import SimpleNamespace
from pydantic import BaseModel
class RefundRequest(BaseModel): order: str; amount: int
class Risk(BaseModel): level: str
class Receipt: ...
class Ledger:
    paid = []
    def refund(self, request): self.paid.append(request.order); return Receipt()
my_model = SimpleNamespace(complete=lambda messages, schema: '{"level": "low"}')
"""
    namespace = {}
    exec(setting + source.replace("mypkg", "agentic_ref"), namespace)
    assert namespace["Ledger"].paid == ["A-17"]


def test_the_readme_shows_the_real_closing_table(kit, small_kit):
    """`make conformance` shows that the remaining checks pass too."""
    table = next(block for block in blocks(ROOT / "README.md", "text") if "SHOULD" in block)
    kit("--impl=reference_impl", "-q").stdout.fnmatch_lines(
        table.splitlines()[1:], consecutive=True
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"^```.*?^```$", "", page.read_text("utf-8"), flags=re.M | re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_architecture_page_leads_to_the_line_of_every_rule():
    page, marked = next(ROOT.glob("docs/**/architecture.md")).read_text("utf-8"), set()
    for prefix, cell in re.findall(r"^\| ([A-Z]+) \| (`.*`) \|$", page, re.M):
        for name in re.findall(r"`(.*?)`", cell):
            source = (ROOT / "reference_impl/agentic_ref" / name).read_text("utf-8")
            marks = re.findall(rf"\b{prefix}-\d\d\b", source)
            assert marks, (prefix, name)
            marked.update(marks)
    assert sorted(RULES.keys() - marked) == []

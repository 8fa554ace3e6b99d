"""Follows docs/implementers/java.md in an empty folder, with the files and commands that the
page shows.
"""

import re
from dataclasses import fields

import pytest

from agentic_tck._drivers.description import Description
from agentic_tck._drivers.java.engine import JavaEngine
from project.test_guide import BLOCK, ROOT, Shell, patch

GUIDE = (ROOT / "docs/implementers/java.md").read_text("utf-8")


@pytest.mark.java
def test_the_guide_leads_from_an_empty_folder_to_a_green_badge(tmp_path):
    shell = Shell(tmp_path)
    for name, language, text in BLOCK.findall(GUIDE):
        if language == "console":
            shell.follow(text)
        elif language == "diff":
            patch(tmp_path / name, text)
        else:
            (tmp_path / name).write_text(text)
    assert shell.commands == re.findall(r"^\$ (.*)", GUIDE, re.M)
    (badge,) = re.findall(r"\]\((.*)\)", (tmp_path / "README.md").read_text())
    assert re.search(r"jakarta-facade: (\d+)/\1 MUST<", (tmp_path / badge).read_text())


def test_the_guide_lists_every_key():
    cells = " ".join(re.findall(r"^\| (`[a-z].*?) \|", GUIDE, re.M))
    keys = {it.name for it in fields(Description)} - {"folder", "java"}
    keys |= {f"java.{it.name}" for it in fields(JavaEngine)}
    assert set(re.findall(r"`(.*?)`", cells)) == keys

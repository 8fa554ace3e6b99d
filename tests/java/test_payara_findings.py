"""What the findings page says of Payara is what its plain programs show."""

import os
import re
import subprocess
import sys
import tomllib
from xml.etree import ElementTree

import pytest


@pytest.fixture
def example(root):
    return root / "examples/payara"


@pytest.fixture
def page(root):
    return (root / "reports/payara/findings.md").read_text()


def rows_of(table):
    return [line.strip("| ").split(" | ") for line in table.splitlines() if line.startswith("|")]


@pytest.mark.java
def test_each_finding_shows_in_weld_and_in_micro_as_the_page_says(example, page, jdk):
    run = subprocess.run(
        [sys.executable, example / "confirm.py"],
        env={**os.environ, "JAVA_HOME": str(jdk.home)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    printed = [row[1:5] for row in rows_of(run.stdout)[2:]]
    stated = [row for row in rows_of(page) if row[0].startswith(("control:", "finding:"))]
    assert printed
    assert sorted(stated) == sorted(printed)


def test_the_programs_run_on_the_jars_that_the_kit_judges(example):
    described = tomllib.loads((example / "payara.toml").read_text())["java"]["maven"]
    dependencies = ElementTree.parse(example / "pom.xml").iterfind(".//{*}dependency")
    in_pom = {":".join(part.text for part in dependency) for dependency in dependencies}
    assert in_pom == {coordinates.partition("!")[0] for coordinates in described}


def test_each_known_failure_names_a_program_that_the_page_shows(example, page):
    known = tomllib.loads((example / "known-failures.toml").read_text())["known-failures"]
    for rule, reason in known.items():
        programs = re.findall(r"\w+\.java", reason)
        assert programs, rule
        for program in programs:
            assert f"findings/{program}" in page, rule


def test_the_lines_on_the_page_are_those_of_the_programs(example, page):
    sources = "".join(path.read_text() for path in example.glob("findings/*.java"))
    shown = "".join(re.findall(r"```java\n(.*?)```", page, re.DOTALL)).splitlines()
    assert shown
    assert [line for line in shown if line.partition("//")[0].strip() not in sources] == []

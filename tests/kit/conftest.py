import json
import textwrap
from types import SimpleNamespace

import pytest

from agentic_tck._command.main import main

GREEN = "1a7f37"
FACADE = ("--impl=mypkg", "--tck-profile=facade", "--tck-report=out", "-q")


@pytest.fixture
def facade(pytester):
    """Writes `mypkg`: a right facade that first runs `statement` in queries where `when` holds."""

    def write(statement="pass", when="only_rpl_06", top=""):
        source = f"""
import os, sys, threading, pytest
from types import SimpleNamespace
from agentic_ref import LargeLanguageModel, LLMException
{textwrap.dedent(top)}
class Facade(LargeLanguageModel):
    def query(self, prompt, *parameters, **options):
        only_rpl_06 = options == {{"result_type": None}}
        if {when}:
            {statement}
        return super().query(prompt, *parameters, **options)

def deploy(model=None):
    return SimpleNamespace(llm=Facade(model), close=lambda: None)
"""
        (pytester.path / "mypkg.py").write_text(source, "utf-8")

    return write


@pytest.fixture
def command(capsys):
    def run(*arguments):
        capsys.readouterr()
        status = main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def published(pytester, command):
    """What a run left in `out`."""

    def read():
        folder = pytester.path / "out"
        report = json.loads((folder / "report.json").read_bytes())
        return SimpleNamespace(
            report=report,
            verdict=report["verdict"],
            rules_that=lambda status: [r["id"] for r in report["rules"] if r["status"] == status],
            is_green=GREEN
            in (folder / "badge.svg").read_text() + (folder / "badge.json").read_text(),
            verifies=command("verify", folder).status == 0,
        )

    return read


@pytest.fixture
def judge(kit, published):
    """Runs the facade profile on `mypkg`, with a report."""

    def run(*arguments, fresh=False):
        result = kit(*FACADE, *arguments, fresh=fresh)
        return SimpleNamespace(status=result.ret, result=result, **vars(published()))

    return run

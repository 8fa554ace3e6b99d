import json
import re
import textwrap

import pytest

from agentic_tck._command.main import main

HEAD = """\
import enum, textwrap
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Final, NoReturn, Protocol
from agentic_ref import *
class Order: ...
class Risk: ...
class Receipt: ...
class Shop:
    @trigger
    def start(self, order: Order) -> None: ...
"""


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Writes the files into an empty folder, and runs the command there."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **files):
        for name, text in files.items():
            path = tmp_path / f"{name.replace('__in__', '/')}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        capsys.readouterr()
        return main(list(map(str, arguments))), *capsys.readouterr()

    return run


@pytest.fixture
def marked(run):
    """Checks that the findings are those that `#!` marks, by code or rule, and no others."""

    def marked(source=None, **files):
        files = {name: textwrap.dedent(text) for name, text in files.items()}
        files |= {} if source is None else {"app": HEAD + textwrap.dedent(source)}
        expected = sorted(
            (f"{name.replace('__in__', '/')}.py", number, word)
            for name, text in files.items()
            for number, line in enumerate(text.split("\n"), 1)
            for word in re.findall(r"\S+", line.partition("#!")[2])
        )
        status, out, _ = run("check", ".", "--format=json", **files)
        label = {"refused": "rule"}
        found = [
            (it["path"], it["line"], it[label.get(it["code"], "code")]) for it in json.loads(out)
        ]
        assert (sorted(found), status) == (expected, int(bool(expected))), out
        return files.get("app")

    return marked

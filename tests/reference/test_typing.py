import os
import subprocess
import sys

from mypy import api

PROGRAM = """
from dataclasses import dataclass
from collections.abc import Mapping, Sequence
from typing import Any, assert_type
from agentic_ref import *

Messages = Sequence[Mapping[str, str]]

@dataclass
class Risk:
    level: str

@agent(name="guard")
class Guard:
    @trigger
    def start(self, event: str) -> int: return 1

    @priority(1)
    @action(order=2)
    async def assess(self, llm: LargeLanguageModel) -> None:
        assert_type(llm.query("{}", 1), str)
        assert_type(llm.query("{}", 1, result_type=Risk), Risk)
        assert_type(await llm.aquery("", result_type=list[Risk]), list[Risk])
        assert_type(llm.query("", result_type=Risk | None), Risk | None)
        assert_type(llm.unwrap(Risk), Risk)

        async for piece in llm.astream("", system="Be brief", timeout=5):
            assert_type(piece, str)
        assert_type(list(llm.stream("", history=Window(exchanges=2))), list[str])

@dataclass
class Wrapper:
    inner: AsyncModel

    def complete(self, messages: Messages, *, schema: dict[str, Any] | None = None) -> str:
        return self.inner.complete(messages, schema=schema)

    async def acomplete(self, messages: Messages, *, schema: dict[str, Any] | None = None) -> str:
        return await self.inner.acomplete(messages, schema=schema)

client: ProviderModel = openai_model(model="small")
streaming: list[StreamingModel] = [client, ScriptedModel(), fallback_model(Wrapper(client))]
assert_type(Guard().start("event"), int)
assert_type(deploy(Guard).agents[0].name, str)
Guard().start(5)
"""


def test_users_get_precise_types():
    """The one error is the call that breaks a decorated method's signature."""
    report, _, _ = api.run(["--strict", "--config-file=", "-c", PROGRAM])
    (error,) = [line for line in report.splitlines() if ": error:" in line]
    assert 'Argument 1 to "start" of "Guard" has incompatible type "int"' in error


def test_pyright_agrees(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM.replace("Guard().start(5)", ""))
    (tmp_path / "pyrightconfig.json").write_text('{"enableExperimentalFeatures": true}')
    command = [sys.executable, "-m", "pyright", "--pythonpath", sys.executable]
    environment = os.environ | {"PYRIGHT_PYTHON_IGNORE_WARNINGS": "1"}  # or it asks for updates
    done = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120
    )
    assert done.stdout.splitlines()[-1].startswith("0 errors"), done.stdout

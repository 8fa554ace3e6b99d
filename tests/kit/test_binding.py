"""The Protocols of `agentic_tck.binding`, as mypy and pyright read them."""

import json
import re
import subprocess
import sys

import pytest

from agentic_tck import binding
from agentic_tck._command.starter import write_starter

# Typed unlike the reference engine: other parameter names, no overloads, abstract classes.
ADAPTER = """
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol, TypeVar

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
__tck_capabilities__ = ["async", "openai"]
Valid = object()

class LLMException(RuntimeError): ...
DeploymentException = ResolutionException = ConstraintViolationException = KeyError

class Result(NamedTuple):
    success: bool
    details: object = None

class Model(Protocol):
    def complete(self, messages: list[dict[str, str]]) -> str: ...

class LargeLanguageModel(ABC):
    @abstractmethod
    def query(self, text: str, *values: object, result_type: type[T] | None = None) -> T | str: ...
    @abstractmethod
    async def aquery(self, text: str, *values: object, **options: Any) -> Any: ...
    @abstractmethod
    def unwrap(self, kind: type[T]) -> T: ...

class Events(Protocol):
    def fire(self, it: object) -> None: ...
    async def afire(self, it: object) -> None: ...

class Info(NamedTuple):
    name: str
    description: str

class Runtime(AbstractContextManager["Runtime"]):
    llm: LargeLanguageModel
    @property
    def agents(self) -> list[Info]: return []
    def fire(self, thing: object, wait: bool = True) -> int: return 0
    async def afire(self, thing: object) -> None: ...
    def close(self) -> None: ...
    def __exit__(self, *details: object) -> None: ...

def agent(
    target: type[T] | None = None, name: str = "", description: str | None = None
) -> type[T] | Callable[[type[T]], type[T]]: raise NotImplementedError
def action(f: F | None = None, *, order: int = 0) -> F | Callable[[F], F]: raise NotImplementedError
def workflow_scoped(target: type[T]) -> type[T]: return target
def trigger(f: F) -> F: return f
def priority(rank: int) -> Callable[[F], F]: return trigger
decision = action
application_scoped = workflow_scoped
outcome = handle_exception = post_construct = pre_destroy = trigger
observes = trigger

def deploy(*parts: type | object, model: Model | None = None) -> Runtime: return Runtime()
def openai_model(
    base_url: str, api_key: str, model: str, timeout: float = 9, max_retries: int = 0
) -> Model: raise NotImplementedError
"""
SMALL = """
from types import SimpleNamespace
from agentic_ref import LargeLanguageModel, Model
from agentic_ref import LLMException as LLMException

def deploy(model: Model | None = None) -> SimpleNamespace:
    return SimpleNamespace(llm=LargeLanguageModel(model), close=lambda: None)
"""
ALL = {"Facade", "Core", "Full", "Async", "OpenAI"}
PROFILES = {"Facade", "Core", "Full"}
MISTAKES = [
    ("class LLMException(RuntimeError)", "class LLMException", PROFILES),
    ("def close(", "def shut(", PROFILES),
    (", result_type: type[T] | None = None) -> T | str", ") -> str", PROFILES),
    ("model: Model | None", "llm: Model | None", ALL - {"OpenAI"}),
    ("*parts: type | object", "parts: list[type]", ALL - {"OpenAI"}),
    ("decision = action", "", {"Core", "Full"}),
    ("decision = action", "decision = trigger", {"Core", "Full"}),
    (', name: str = ""', "", {"Core", "Full"}),
    ("details: object = None", "details: object", {"Core", "Full"}),
    ("def fire(self, it: object)", "def fire(self)", {"Core", "Full"}),
    ("observes = trigger", "", {"Full"}),
    ("rank: int", "rank: str", {"Full"}),
    ("    description: str\n", "", {"Full"}),
    ("async def afire(self, thing", "def afire(self, thing", {"Async"}),
    ("async def aquery", "async def ask", {"Async"}),
    (", max_retries: int = 0", "", {"OpenAI"}),
]


def mypy(folder):
    command = ["mypy", "--strict", "--config-file=", "--output=json", "claims.py"]
    errors = map(json.loads, filter(None, run(folder, *command).splitlines()))
    return {(it["file"], it["line"]) for it in errors if it["severity"] == "error"}


def pyright(folder):
    output = run(folder, "pyright", "--outputjson", "--pythonpath", sys.executable, "claims.py")
    errors = json.loads(output)["generalDiagnostics"]
    return {("claims.py", it["range"]["start"]["line"] + 1) for it in errors}


def run(folder, *command):
    done = subprocess.run(
        [sys.executable, "-m", *command], cwd=folder, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 1, done.stdout + done.stderr
    return done.stdout


@pytest.mark.sweep
@pytest.mark.parametrize("checker", [mypy, pyright])
def test_right_adapters_pass_and_each_mistake_fails_where_it_matters(tmp_path, checker):
    sources = {"adapter": ADAPTER, "small": SMALL}
    refusals = {"agentic_ref": set(), "adapter": set(), "small": ALL - {"Facade"}}
    for number, (right, wrong, protocols) in enumerate(MISTAKES):
        assert ADAPTER.count(right) == 1
        sources[f"wrong{number}"] = ADAPTER.replace(right, wrong)
        refusals[f"wrong{number}"] = protocols
    for name, source in sources.items():
        (tmp_path / f"{name}.py").write_text(source)
    lines = [
        f"import {', '.join(refusals)}",
        "from agentic_tck import binding",
        "class Object:",
        "    LLMException = adapter.LLMException",
        "    def deploy(self, model: adapter.Model) -> adapter.Runtime: return adapter.Runtime()",
        "thing = Object()",
    ]
    refusals["thing"] = ALL - {"Facade"}
    lines += [f"{name}_{it}: binding.{it}Binding = {name}" for name in refusals for it in ALL]
    (tmp_path / "claims.py").write_text("\n".join(lines))
    found = {
        lines[n - 1].partition(":")[0] if file == "claims.py" else f"{file}:{n}"
        for file, n in checker(tmp_path)
    }
    assert found == {f"{name}_{it}" for name, protocols in refusals.items() for it in protocols}


@pytest.mark.parametrize("profile", ["facade", "core", "full"])
def test_a_profiles_protocol_has_the_names_that_its_starter_asks_for(tmp_path, profile):
    write_starter(tmp_path, profile)
    imports = re.findall(r"# from mylib import (.*)", (tmp_path / "tck_adapter.py").read_text())
    names = dir(getattr(binding, f"{profile.title()}Binding"))
    assert {it for it in names if it[0] != "_"} == {"deploy", *", ".join(imports).split(", ")}


def test_it_imports_only_the_standard_library():
    program = """
import sys
before = set(sys.modules)
import agentic_tck.binding
new = set(sys.modules) - before
print(*sorted(it for it in new if it.split(".")[0] not in sys.stdlib_module_names))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "agentic_tck agentic_tck.binding\n"

import subprocess
import sys


def test_the_slow_libraries_are_loaded_only_on_first_use():
    script = """
import sys
from agentic_ref import *

def loaded():
    print(*sorted({"httpx", "langchain_core", "pydantic", "tenacity"} & sys.modules.keys()))

@agent
class Sample:
    @trigger
    def start(self, event: int): ...

runtime = deploy(Sample, model=ScriptedModel("6"))
runtime.fire(1)
loaded()
runtime.llm.query("How many?", result_type=int)
loaded()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert done.stdout.splitlines() == [b"", b"pydantic"], done.stderr

"""Prints the table of docs/contributing/performance.md, or only the named parts. Fails if a
target is missed.
"""

import importlib
import os
import platform
import sys
from importlib.metadata import version

PARTS = ("workflows", "queries", "streams", "scaling", "checking", "kit")
PEERS = ("apache-burr", "pydantic-graph", "langgraph", "llama-index-workflows", "langchain-core")

os.environ.update(LANGSMITH_TRACING="false", OTEL_SDK_DISABLED="true", DO_NOT_TRACK="1")
print(f"Python {platform.python_version()}, {os.cpu_count()} cores of {platform.machine()}")
print(", ".join(f"{name} {version(name)}" for name in PEERS))
print("\n| Measure | Result | Target | Met |\n| --- | --- | --- | --- |")
missed = False
for part in sys.argv[1:] or PARTS:
    for row in importlib.import_module(f"benchmarks.{part}").rows():
        print(row, flush=True)
        missed |= not row.is_met
sys.exit(missed)

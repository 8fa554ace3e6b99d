"""Writes a workflow case as a Python program, and runs it."""

from agentic_tck._drivers.python.workflows.observing import observe
from agentic_tck._drivers.python.workflows.standalone import source_of

__all__ = ["observe", "source_of"]

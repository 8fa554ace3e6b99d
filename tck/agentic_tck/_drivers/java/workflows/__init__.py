"""Writes a workflow case as a Java program for the Jakarta Agentic AI API and CDI."""

from agentic_tck._drivers.java.workflows.program import render, source_of

__all__ = ["render", "source_of"]

"""A query case as Java for the Jakarta Agentic AI API and CDI."""

from agentic_tck._drivers.java.queries.files import render, source_of

__all__ = ["render", "source_of"]

"""Makes of a hand-written check a program that needs only the implementation."""

from agentic_tck._checking.standalone.assembly import program_of

__all__ = ["program_of"]

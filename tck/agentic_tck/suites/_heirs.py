"""Agents with a base class, for the suites `lifecycle` and `deployment`."""

from typing import Any

from agentic_tck._cases.workflows.form import Agent, Event, Phase
from agentic_tck._cases.workflows.parts import agent

ON_TWO_RUNTIMES = (Event("Ping", "first"), Event("Ping", "second", runtime=1))


def base(*phases: Phase, name: str = "Base", is_agent: bool = False, **more: Any) -> Agent:
    """It is not deployed itself."""
    return agent(*phases, name=name, is_agent=is_agent, runtimes=() if is_agent else None, **more)


def heir(*phases: Phase, of: str = "Base", **more: Any) -> Agent:
    return agent(*phases, bases=(of,), **more)

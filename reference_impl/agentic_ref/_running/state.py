"""The event and the values of one workflow."""

from agentic_ref._planning.matching import Wanted
from agentic_ref._planning.plan import Agent, Phase


class State:
    """For each type that the agent asks for, the event or the latest value that matches it."""

    __slots__ = ("_event", "instance", "values")

    def __init__(self, event: object, agent: Agent) -> None:
        self._event = event
        self.instance: object = None
        """The agent's."""
        self.values: dict[Wanted, object] = {}
        for wanted in agent.event_readers(event.__class__):
            if isinstance(event, wanted.classes):
                self.values[wanted] = event  # RES-01

    def add(self, value: object, source: Phase) -> None:
        """The latest value wins (RES-03), but never over the event (RES-04)."""
        for wanted in source.readers(value.__class__):
            if isinstance(value, wanted.classes) and not isinstance(self._event, wanted.classes):
                self.values[wanted] = value

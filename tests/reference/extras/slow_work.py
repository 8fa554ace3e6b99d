"""Agents that a test can hold in the middle of a phase."""

import threading
from dataclasses import dataclass, field

from agentic_ref import (
    Events,
    agent,
    application_scoped,
    pre_destroy,
    trigger,
)

PATIENCE = 30


@dataclass
class Work:
    entered: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)


class Log(list): ...


@agent
@application_scoped
class Slow:
    def __init__(self, log: Log):
        self.log = log

    @trigger
    def wait(self, work: Work, events: Events):
        work.entered.set()
        assert work.released.wait(PATIENCE)
        events.fire("nested")

    @pre_destroy
    def end(self):
        self.log.append("destroyed")


@agent
class Quick:
    @trigger
    def note(self, event: Work | str, log: Log):
        log.append(event if isinstance(event, str) else "work")

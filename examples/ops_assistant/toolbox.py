"""Finds the tool for a command, and keeps a circuit breaker for each."""

from collections.abc import Callable
from typing import Any

from pybreaker import CircuitBreaker

from agentic_ref import application_scoped

from .calls import Call, Page, Receipt, Restart, Resume, RollBack, Scale
from .tools import PageTool, RestartTool, ResumeTool, RollBackTool, ScaleTool


@application_scoped  # a breaker must outlive the workflow whose failure it counts
class Toolbox:
    def __init__(
        self,
        restart: RestartTool,
        roll_back: RollBackTool,
        scale: ScaleTool,
        resume: ResumeTool,
        page: PageTool,
    ) -> None:
        self._tools: dict[type[Call], Callable[[Any], Receipt]] = {
            Restart: restart,
            RollBack: roll_back,
            Scale: scale,
            Resume: resume,
            Page: page,
        }
        # The call that trips a breaker keeps its own error, so that CircuitBreakerError always
        # means that the tool did not run.
        self._breakers = {
            kind: CircuitBreaker(fail_max=2, reset_timeout=60, throw_new_error_on_trip=False)
            for kind in self._tools
        }

    def run(self, call: Call) -> Receipt:
        return self._breakers[type(call)].call(self.run_without_breaker, call)

    def run_without_breaker(self, call: Call) -> Receipt:
        return self._tools[type(call)](call)

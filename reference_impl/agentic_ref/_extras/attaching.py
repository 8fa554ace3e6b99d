"""Attaches records, routing, limits and watchers to the hooks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from agentic_ref._extras.limits import LimitExceeded
from agentic_ref._extras.recording import CallRecorder, Recorder
from agentic_ref._extras.watching import Run, WatchedCall, Watcher
from agentic_ref._llm.conversation import Call, Request
from agentic_ref._planning.plan import Agent, Observer
from agentic_ref._running.hooks import Hooks


@dataclass(frozen=True)
class Extras(Hooks):
    deepest: int
    watchers: Sequence[Watcher]
    records_prompts: bool
    records_values: bool

    def workflow_begins(self, agent: Agent, parent: Any) -> Recorder:
        if parent and parent.record.depth >= self.deepest:
            raise LimitExceeded("depth", self.deepest, agent.phases[0].where)
        if self.watchers or self.records_values:
            return Run(agent, parent, self.watchers, self.records_values)
        return Recorder(agent, parent)

    def observer_begins(self, observer: Observer, depth: int) -> None:
        if depth > self.deepest:
            raise LimitExceeded("depth", self.deepest, observer.name)

    def call(self, watch: Any, request: Request) -> Call:
        if self.watchers:
            return WatchedCall(request, self.records_prompts, watch, self.watchers)
        recorder = CallRecorder(request, self.records_prompts)
        if watch:
            watch.record.model_calls.append(recorder.call)
        return recorder

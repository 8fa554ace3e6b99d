"""Attaches records, routing, limits and watchers to the hooks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from agentic_ref._extras.limits import LimitExceeded
from agentic_ref._extras.recording import CallRecorder, Recorder
from agentic_ref._extras.watching import Run, Watcher, all_of
from agentic_ref._llm.conversation import Message, Request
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

    def request(self, watch: Any, model: object, messages: list[Message]) -> Request:
        recorder = CallRecorder(model, messages, self.records_prompts)
        if self.watchers:
            return self._watched(watch, recorder)
        if watch:
            watch.record.model_calls.append(recorder.call)
        return recorder

    @contextmanager
    def _watched(self, run: Run | None, recorder: CallRecorder) -> Iterator[Callable[[str], None]]:
        with all_of(it.model_call(run, recorder.call) for it in self.watchers), recorder as note:
            if run:
                run.record.model_calls.append(recorder.call)
            yield note

"""Fills the records of workflows and of model calls."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from time import perf_counter
from typing import Any

from agentic_ref._api.errors import LLMException
from agentic_ref._api.records import ModelCall, WorkflowRecord, attach
from agentic_ref._api.reply import Reply
from agentic_ref._extras.routing import routed
from agentic_ref._llm.conversation import Message
from agentic_ref._planning.plan import Agent, Phase
from agentic_ref._running.hooks import Watch
from agentic_ref._running.state import State


class Recorder(Watch):
    """All that a workflow pays for when `deploy` is given no option."""

    __slots__ = ("_began", "_phase_began", "notes", "record")

    def __init__(self, agent: Agent, parent: "Recorder | None") -> None:
        self.notes: list[tuple[Any, ...]] = []
        """The fields of each phase's record."""
        outer = parent.record if parent else None
        self.record: WorkflowRecord = WorkflowRecord(agent.name, outer, self.notes)
        self._began = perf_counter()

    def steps(self, agent: Agent, state: State) -> Iterable[Phase]:
        return routed(agent, state) if agent.has_conditions else agent.phases

    def phase_begins(self, phase: Phase) -> None:
        self._phase_began = perf_counter()

    def phase_returns(self, phase: Phase, arguments: Sequence[object], result: object) -> None:
        self.notes.append((phase.name, phase.kind, perf_counter() - self._phase_began))

    def phase_fails(
        self, phase: Phase, arguments: Sequence[object], error: BaseException, handler: Phase | None
    ) -> AbstractContextManager[None]:
        seconds = perf_counter() - self._phase_began
        self.notes.append((phase.name, phase.kind, seconds, error, handler and handler.name))
        return nullcontext()

    def ends(self, error: BaseException | None, stopped_by: Phase | None) -> WorkflowRecord:
        record = self.record
        record.seconds = perf_counter() - self._began
        if stopped_by is not None:
            record.stopped_by = stopped_by.name
        if error is not None:
            record.error = error
            attach(record, error)
        return record


class CallRecorder:
    """Entered around one request."""

    def __init__(self, model: object, messages: list[Message], keeps_text: bool) -> None:
        self._keeps_text = keeps_text
        self.call = ModelCall(_text(model, "provider"), _text(model, "name"))
        self.call.characters = sum(len(message["content"]) for message in messages)
        if keeps_text:
            self.call.messages = [*map(dict, messages)]

    def __enter__(self) -> Callable[[str], None]:
        self._began = perf_counter()
        return self._note

    def _note(self, reply: str) -> None:
        call = self.call
        self._count(reply)
        call.model = call.model or _text(reply, "model")
        call.reply = str.__str__(reply) if self._keeps_text else None

    def _count(self, reply: str) -> None:
        self.call.input_tokens = getattr(reply, "input_tokens", None)
        self.call.output_tokens = getattr(reply, "output_tokens", None)
        self.call.characters += len(reply)

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.call.seconds, self.call.error = perf_counter() - self._began, error
        if (reply := reply_in(error)) is not None:
            self._count(reply)


def reply_in(error: BaseException | None) -> Reply | None:
    """A reply that is cut off or refused is paid for too."""
    is_answered = isinstance(error, LLMException) and isinstance(error.raw, Reply)
    return getattr(error, "raw", None) if is_answered else None


def _text(holder: object, attribute: str) -> str | None:
    value = getattr(holder, attribute, None)
    return value if isinstance(value, str) else None

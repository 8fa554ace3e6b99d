"""Fills the records of workflows and of model calls."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from time import perf_counter
from typing import Any, Self

from agentic_ref._api.errors import LLMException
from agentic_ref._api.records import ModelCall, WorkflowRecord, attach
from agentic_ref._api.reply import Reply
from agentic_ref._extras.routing import routed
from agentic_ref._llm.conversation import Call, Request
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


class CallRecorder(Call):
    def __init__(self, request: Request, keeps_text: bool) -> None:
        model, messages = request.model, request.messages
        self._keeps_text = keeps_text
        self._asked = sum([len(message["content"]) for message in messages])
        self.call = call = ModelCall(_text(model, "provider"), _text(model, "name"))
        call.characters, call.is_typed, call.is_stream = self._asked, *request[2:]
        if isinstance(address := getattr(model, "address", None), tuple) and len(address) == 2:
            call.address = address
        if keeps_text:
            call.messages = [*map(dict, messages)]

    def __enter__(self) -> Self:
        self._began = perf_counter()
        return self

    def first_piece(self) -> None:
        self.call.first_piece_seconds = perf_counter() - self._began

    def answered(self, reply: str) -> None:
        self._count(reply)
        self.call.reply = str.__str__(reply) if self._keeps_text else None

    def _count(self, reply: str) -> None:
        call = self.call
        call.characters = self._asked + len(reply)
        if type(reply) is str:
            return
        call.input_tokens = getattr(reply, "input_tokens", None)
        call.output_tokens = getattr(reply, "output_tokens", None)
        call.response_model, call.finish_reason = (
            _text(reply, "model"),
            _text(reply, "finish_reason"),
        )
        if provider := _text(reply, "provider"):  # it was passed on to another model
            call.provider, call.model = provider, None
        call.model = call.model or call.response_model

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

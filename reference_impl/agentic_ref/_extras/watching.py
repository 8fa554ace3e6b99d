"""How budgets, listeners and tracing follow a workflow from outside the rules."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from time import perf_counter

from agentic_ref._extras.records import ModelCall, WorkflowRecord
from agentic_ref._plan import Agent, Phase

Around = AbstractContextManager[object]

_log = logging.getLogger("agentic_ref")


class Watcher:
    """Each method gives a context manager that is entered around what it names."""

    def workflow(self, record: WorkflowRecord, agent: Agent) -> Around:
        return nullcontext()

    def phase(self, record: WorkflowRecord, phase: Phase) -> Around:
        return nullcontext()

    def model_call(self, record: WorkflowRecord | None, call: ModelCall) -> Around:
        return nullcontext()


@dataclass(frozen=True)
class Listener(Watcher):
    on_record: Callable[[WorkflowRecord], object]

    @contextmanager
    def workflow(self, record: WorkflowRecord, agent: Agent) -> Iterator[None]:
        try:
            yield
        finally:
            try:
                self.on_record(record)
            except Exception:  # the work is done, and its caller must not be told otherwise
                _log.exception("on_record failed")


@contextmanager
def all_of(managers: Iterable[Around]) -> Iterator[None]:
    with ExitStack() as stack:
        for manager in managers:
            stack.enter_context(manager)
        yield


@dataclass(frozen=True, slots=True)
class Watch:
    """The watchers of one runtime, the outermost first."""

    watchers: tuple[Watcher, ...] = ()
    records_prompts: bool = False

    @contextmanager
    def model_call(
        self, record: WorkflowRecord | None, model: object, request: list[dict[str, str]]
    ) -> Iterator[Callable[[str], None]]:
        """Records one request. The block passes the model's reply to what this yields."""
        call = ModelCall(_text(model, "provider"), _text(model, "name"))
        call.characters = sum(len(message["content"]) for message in request)
        if self.records_prompts:
            call.messages = [*map(dict, request)]

        def note(reply: str) -> None:
            call.input_tokens = getattr(reply, "input_tokens", None)
            call.output_tokens = getattr(reply, "output_tokens", None)
            call.characters += len(reply)
            call.model = call.model or _text(reply, "model")
            call.reply = str.__str__(reply) if self.records_prompts else None

        arounds = [watcher.model_call(record, call) for watcher in self.watchers]
        with all_of(arounds) if arounds else nullcontext():
            if record is not None:
                record.model_calls.append(call)
            started = perf_counter()
            try:
                yield note
            except BaseException as error:
                call.error = error
                raise
            finally:
                call.seconds = perf_counter() - started


def _text(holder: object, attribute: str) -> str | None:
    value = getattr(holder, attribute, None)
    return value if isinstance(value, str) else None

"""How budgets, listeners and tracing follow a workflow from outside the rules."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from time import perf_counter

from agentic_ref._api.errors import LLMException
from agentic_ref._api.records import ModelCall, WorkflowRecord
from agentic_ref._planning.plan import Agent, Phase

Around = Generator[None, BaseException | None, None]
"""Yields once, around what it watches, and is sent the exception that ended that, if any.

An exception is not thrown in, since `contextmanager` assigns to it and a frozen one refuses.
"""

_log = logging.getLogger("agentic_ref")


class Watcher:
    def workflow(self, record: WorkflowRecord, agent: Agent) -> Around:
        yield

    def phase(self, record: WorkflowRecord, phase: Phase) -> Around:
        yield

    def model_call(self, record: WorkflowRecord | None, call: ModelCall) -> Around:
        yield


@dataclass(frozen=True)
class Listener(Watcher):
    on_record: Callable[[WorkflowRecord], object]

    def workflow(self, record: WorkflowRecord, agent: Agent) -> Around:
        yield
        try:
            self.on_record(record)
        except Exception:  # the work is done, and its caller must not be told otherwise
            _log.exception("on_record failed")


def all_of(arounds: Iterable[Around]) -> ExitStack[None]:
    """Starts them, and finishes them when the result is left."""
    stack: ExitStack[None] = ExitStack()
    with stack:
        for around in arounds:
            next(around)
            stack.push(partial(_finish, around))
        return stack.pop_all()


def _finish(around: Around, _: object, error: BaseException | None, __: object) -> None:
    with suppress(StopIteration):
        around.send(error)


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
                if isinstance(error, LLMException) and error._tokens is not None:
                    call.input_tokens, call.output_tokens = error._tokens
                    call.characters += len(error.raw or "")
                raise
            finally:
                call.seconds = perf_counter() - started


def _text(holder: object, attribute: str) -> str | None:
    value = getattr(holder, attribute, None)
    return value if isinstance(value, str) else None

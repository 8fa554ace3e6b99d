"""The facade: fill the prompt, ask the model with the workflow's history, read the reply."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack, overload

from agentic_ref._api.errors import LLMException, worded
from agentic_ref._coroutines import run_now
from agentic_ref._llm.conversation import Conversation, Message, Request, exchange
from agentic_ref._llm.deadlines import Deadline, after, earlier
from agentic_ref._llm.placeholders import fill
from agentic_ref._llm.protocols import Model
from agentic_ref._llm.question import (
    History,
    Question,
    acomplete,
    check_options,
    complete,
    require_text,
)
from agentic_ref._llm.readers import reader_for
from agentic_ref._llm.replies import Schema
from agentic_ref._llm.streams import AsyncStream, Stream

if TYPE_CHECKING:
    from typing_extensions import TypeForm

T = TypeVar("T")
Completion = Callable[[Any, list[Message], Schema | None, Deadline | None], Awaitable[object]]


class Options(TypedDict, total=False):
    """For one query or stream."""

    system: str | None
    """In place of the facade's system prompt. `""` sends none."""
    history: History | None
    """`False` neither sends the history nor enters it. A `Window` sends its latest part."""
    timeout: float | None
    """Seconds for all of it, retries too."""


class LargeLanguageModel:
    """Queries a model. Inside a workflow, each query carries that workflow's earlier exchanges."""

    __slots__ = ("__weakref__", "_conversation", "_history", "_model", "_system")

    def __init__(
        self, model: Model | None, *, system: str | None = None, history: History | None = None
    ) -> None:
        check_options(system, history)
        self._model, self._system, self._history = model, system, history
        self._conversation: Callable[[], Conversation] = Conversation

    @overload
    def query(
        self, prompt: str, *parameters: object, reask: int = 0, **options: Unpack[Options]
    ) -> str: ...
    @overload
    def query(
        self,
        prompt: str,
        *parameters: object,
        result_type: "TypeForm[T]",
        reask: int = 0,
        **options: Unpack[Options],
    ) -> T: ...
    def query(
        self,
        prompt: str,
        *parameters: object,
        result_type: Any = str,
        reask: int = 0,
        **options: Unpack[Options],
    ) -> Any:
        """Fill each `{}` with the next parameter as JSON, and return the reply as `result_type`.

        A reply that does not fit is sent back with the reason, up to `reask` times.
        """
        question = self._question(prompt, parameters, **options)
        return run_now(_ask(complete, question, result_type, reask))

    @overload
    async def aquery(
        self, prompt: str, *parameters: object, reask: int = 0, **options: Unpack[Options]
    ) -> str: ...
    @overload
    async def aquery(
        self,
        prompt: str,
        *parameters: object,
        result_type: "TypeForm[T]",
        reask: int = 0,
        **options: Unpack[Options],
    ) -> T: ...
    async def aquery(
        self,
        prompt: str,
        *parameters: object,
        result_type: Any = str,
        reask: int = 0,
        **options: Unpack[Options],
    ) -> Any:
        """Like `query`, without blocking the event loop."""
        question = self._question(prompt, parameters, **options)
        return await _ask(acomplete, question, result_type, reask)

    def stream(self, prompt: str, *parameters: object, **options: Unpack[Options]) -> Stream:
        """Like a text `query`, with the reply in pieces as it arrives."""
        return Stream(self._question(prompt, parameters, **options))

    def astream(self, prompt: str, *parameters: object, **options: Unpack[Options]) -> AsyncStream:
        """Like `stream`, for `async for`."""
        return AsyncStream(self._question(prompt, parameters, **options))

    def unwrap(self, cls: type[T]) -> T:
        """The deployed model, or what it wraps, as an instance of `cls` (RPL-07)."""
        if isinstance(cls, type) and self._model is not None:
            for candidate in (self._model, getattr(self._model, "__wrapped__", self._model)):
                if isinstance(candidate, cls):
                    return candidate
        problem = f"the model is a {type(self._model).__name__}, not a {cls!r}"
        raise ValueError(worded("unwrap", problem, "RPL-07", "Ask for the model's class"))

    def _question(
        self,
        prompt: str,
        parameters: tuple[object, ...],
        system: str | None = None,
        history: History | None = None,
        timeout: float | None = None,
    ) -> Question:
        if not (system is None and history is None and timeout is None):
            check_options(system, history, timeout)
        return Question(
            self._model,
            self._conversation(),
            fill(prompt, parameters),  # before any request (PH-11)
            self._system if system is None else system,
            self._history if history is None else history,
            timeout,
        )


async def _ask(completion: Completion, question: Question, result_type: Any, reask: int) -> Any:
    reader, timeout = reader_for(result_type), after(question.timeout)
    first = prompt = question.prompt + reader.instructions  # RPL-03
    before = question.earlier_messages()
    while True:
        # Copies, since a model may change what it is given.
        messages = [*map(dict, before), {"role": "user", "content": prompt}]
        request = Request(question.model, messages, is_typed=result_type is not str)
        with question.conversation.call(request) as call:
            model, deadline = question.require_model(), earlier(timeout, call.deadline)
            reply = require_text(await completion(model, messages, reader.schema(), deadline))
            call.answered(reply)
        reply = str.__str__(reply)  # plain text, whatever a subclass carries
        try:
            result = reader.read(reply)
        except LLMException as error:
            if (reask := reask - 1) < 0:
                raise
            before += exchange(prompt, reply)
            prompt = f"That reply can't be used: {error}{reader.instructions}"
        else:
            question.remember(first, reply)  # only now (CONV-08)
            return result


# ruff: noqa: SLF001  (these two stand in for constructors that are not public)
def bound(llm: LargeLanguageModel, find: Callable[[], Conversation]) -> LargeLanguageModel:
    """A facade like this one, whose every query joins the conversation that it finds."""
    twin = LargeLanguageModel.__new__(LargeLanguageModel)
    twin._model, twin._system, twin._history = llm._model, llm._system, llm._history
    twin._conversation = find
    return twin


def beside(first: LargeLanguageModel, second: LargeLanguageModel) -> LargeLanguageModel:
    """A provider's facade, made to count towards the same workflows as the runtime's own."""
    if second._conversation is not Conversation:
        return second
    if type(second) is LargeLanguageModel:  # a subclass may have state, and is not copied
        second = bound(second, Conversation)
    second._conversation = first._conversation
    second._system = first._system if second._system is None else second._system
    second._history = second._history or False
    return second

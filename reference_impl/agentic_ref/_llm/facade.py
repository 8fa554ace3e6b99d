"""The facade: fill the prompt, ask the model with the workflow's history, read the reply."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, overload

from agentic_ref._api.errors import LLMException, worded
from agentic_ref._coroutines import run_now
from agentic_ref._llm.conversation import Conversation, Message, exchange
from agentic_ref._llm.placeholders import fill
from agentic_ref._llm.readers import reader_for
from agentic_ref._llm.replies import Schema

if TYPE_CHECKING:
    from typing_extensions import TypeForm

T = TypeVar("T")
Completion = Callable[[Any, list[Message], Schema | None], Awaitable[object]]


class Model(Protocol):
    """What `deploy(model=...)` takes. `aquery` awaits its `acomplete`, if it has one."""

    def complete(
        self, messages: Sequence[Mapping[str, str]], *, schema: Schema | None = None
    ) -> str: ...


class LargeLanguageModel:
    """Queries a model. Inside a workflow, each query carries that workflow's earlier exchanges."""

    __slots__ = ("__weakref__", "_conversation", "_model")

    def __init__(self, model: Model | None) -> None:
        self._model = model
        self._conversation: Callable[[], Conversation] = Conversation

    @overload
    def query(self, prompt: str, *parameters: object, reask: int = 0) -> str: ...
    @overload
    def query(
        self, prompt: str, *parameters: object, result_type: "TypeForm[T]", reask: int = 0
    ) -> T: ...
    def query(
        self, prompt: str, *parameters: object, result_type: Any = str, reask: int = 0
    ) -> Any:
        """Fill each `{}` with the next parameter as JSON, and return the reply as `result_type`.

        A reply that does not fit is sent back with the reason, up to `reask` times.
        """
        return run_now(self._ask(_complete, prompt, parameters, result_type, reask))

    @overload
    async def aquery(self, prompt: str, *parameters: object, reask: int = 0) -> str: ...
    @overload
    async def aquery(
        self, prompt: str, *parameters: object, result_type: "TypeForm[T]", reask: int = 0
    ) -> T: ...
    async def aquery(
        self, prompt: str, *parameters: object, result_type: Any = str, reask: int = 0
    ) -> Any:
        """Like `query`, without blocking the event loop."""
        return await self._ask(_acomplete, prompt, parameters, result_type, reask)

    def unwrap(self, cls: type[T]) -> T:
        """The deployed model, or what it wraps, as an instance of `cls` (RPL-07)."""
        if isinstance(cls, type) and self._model is not None:
            for candidate in (self._model, getattr(self._model, "__wrapped__", self._model)):
                if isinstance(candidate, cls):
                    return candidate
        problem = f"the model is a {type(self._model).__name__}, not a {cls!r}"
        raise ValueError(worded("unwrap", problem, "RPL-07", "Ask for the model's class"))

    async def _ask(
        self,
        complete: Completion,
        prompt: str,
        parameters: tuple[object, ...],
        result_type: Any,
        reask: int,
    ) -> Any:
        filled, reader = fill(prompt, parameters), reader_for(result_type)  # PH-11, RPL-03
        conversation = self._conversation()
        earlier = conversation.messages()
        question = filled + reader.instructions
        while True:
            # Copies, since a model may change what it is given.
            request = [*map(dict, earlier), {"role": "user", "content": question}]
            with conversation.request(self._model, request) as note:
                reply = await self._reply(complete, request, reader.schema())
                note(reply)
            reply = str.__str__(reply)  # plain text, whatever a subclass carries
            try:
                result = reader.read(reply)
            except LLMException as error:
                if (reask := reask - 1) < 0:
                    raise
                earlier += exchange(question, reply)
                question = f"That reply can't be used: {error}{reader.instructions}"
            else:
                conversation.add(filled, reply)  # only now (CONV-08)
                return result

    async def _reply(
        self, complete: Completion, request: list[Message], schema: Schema | None
    ) -> str:
        if self._model is None:
            remedy = "Pass one, as in deploy(..., model=...)"
            raise LLMException(worded("query", "the runtime has no model", "RPL-05", remedy))
        try:
            reply = await complete(self._model, request, schema)
        except LLMException:
            raise
        except Exception as error:  # RPL-05, RPL-08
            raise LLMException(f"the model failed: {_shown(error)}") from error
        if not isinstance(reply, str):
            raise LLMException(f"the model returned a {type(reply).__name__}, not a str")
        return reply


def bound(llm: LargeLanguageModel, find: Callable[[], Conversation]) -> LargeLanguageModel:
    """A facade over the same model, whose every query joins the conversation that it finds."""
    twin = LargeLanguageModel(llm._model)  # noqa: SLF001
    twin._conversation = find  # noqa: SLF001
    return twin


def _shown(error: Exception) -> str:
    try:
        return repr(error)
    except Exception:  # RPL-05 holds whatever its class does
        return type(error).__name__


async def _complete(model: Model, request: list[Message], schema: Schema | None) -> object:
    return model.complete(request, schema=schema)


async def _acomplete(model: Any, request: list[Message], schema: Schema | None) -> object:
    if hasattr(model, "acomplete"):
        return await model.acomplete(request, schema=schema)  # ASY-02
    return await asyncio.to_thread(lambda: run_now(_complete(model, request, schema)))

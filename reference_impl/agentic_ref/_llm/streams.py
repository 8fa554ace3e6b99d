"""A reply in pieces. Only a stream that has been read to its end enters the history."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, Self

from agentic_ref._api.errors import LLMException, Unrecoverable
from agentic_ref._api.reply import Reply, retold
from agentic_ref._coroutines import Outcome
from agentic_ref._llm.conversation import Call, Message, Request
from agentic_ref._llm.deadlines import Deadline, after, awaiting, blocking, earlier
from agentic_ref._llm.question import Question, require_text
from agentic_ref._llm.replies import MAX_REPLY_CHARACTERS
from agentic_ref._llm.sources import END, apieces_from, close_async, log_failure, pieces_from
from agentic_ref._threads import Workers


class _Streaming:
    """What the two kinds share. The request is made when the first piece is asked for."""

    def __init__(self, question: Question) -> None:
        self._question = question
        self._source: Any = None
        self._deadline: Deadline | None = None
        self._calls: list[Call] = []
        """The open one. Whichever thread pops it ends it."""
        self._pieces: list[str] = []
        self._characters, self._known = 0, Reply()
        self._is_over = self._is_cut_off = False

    def _begin(self) -> list[Message]:
        question, conversation = self._question, self._question.conversation
        messages = [*question.earlier_messages(), {"role": "user", "content": question.prompt}]
        call = conversation.call(Request(question.model, messages, is_stream=True))
        self._calls.append(call.__enter__())
        self._deadline = earlier(after(question.timeout), call.deadline)
        conversation.at_the_end(self._cut_off)
        question.require_model()
        return messages

    def _may_go_on(self) -> bool:
        if self._is_cut_off:
            raise LLMException("the stream was closed, since its workflow has ended")
        return not self._is_over

    def _text_of(self, piece: Any) -> str:
        if type(piece) is not str:
            if isinstance(require_text(piece), Reply):
                vars(self._known).update((k, it) for k, it in vars(piece).items() if it is not None)
            piece = str.__str__(piece)
        if piece:
            if not self._pieces:
                for call in self._calls:
                    call.first_piece()
            self._pieces.append(piece)
            self._characters += len(piece)
            if self._characters > MAX_REPLY_CHARACTERS:
                problem = f"the reply is past the limit of {MAX_REPLY_CHARACTERS:,} characters"
                raise LLMException(problem, kind="conversion")
        return piece  # type: ignore[no-any-return]

    def _finish(self) -> None:
        self._end(None)
        self._question.remember(self._question.prompt, "".join(self._pieces))

    def _end(self, error: BaseException | None) -> None:
        self._is_over, self._source = True, None
        try:
            call = self._calls.pop()
        except IndexError:
            return
        if error is None or self._pieces:
            call.answered(retold(self._known, "".join(self._pieces)))
        call.__exit__(None, error, None)

    def _abandon(self) -> None:
        self._known.finish_reason = "abandoned"
        with suppress(Unrecoverable):  # a spent budget is raised again after the phase
            self._end(None)

    def _cut_off(self) -> None:
        self._is_cut_off = not self._is_over
        self._leave()

    def _leave(self) -> None:
        self._abandon()

    def __del__(self) -> None:
        if self._calls:
            self._leave()


class Stream(_Streaming):
    """The pieces of a reply. Leaving it early, or `close()`, ends the request."""

    _thread: Workers | None = None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        if not self._may_go_on():
            raise StopIteration
        try:
            source = self._source = self._source or pieces_from(self._question.model, self._begin())
            while (piece := self._next_of(source)) is not END:
                if text := self._text_of(piece):
                    return text
        except BaseException as error:
            self._close_source()
            self._end(error)
            raise
        if self._may_go_on():
            self._finish()
        raise StopIteration

    def _next_of(self, source: Iterator[object]) -> object:
        self._question.conversation.require_wanted()
        if self._deadline is None:
            return next(source, END)
        self._thread = self._thread or Workers("agentic-stream")
        return blocking(partial(next, source, END), self._deadline, self._thread)

    def _close_source(self) -> None:
        source, thread, self._thread = self._source, self._thread, None
        if source is not None and thread is not None:
            thread.start(source.close)  # after what it still waits for
        elif source is not None and not source.gi_running:  # or else its reader drops it
            log_failure(Outcome.of(source.close).error)

    def _finish(self) -> None:
        self._thread = None
        super()._finish()

    def close(self) -> None:
        self._close_source()
        self._abandon()

    _leave = close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncStream(_Streaming):
    """Like `Stream`. The event loop ends the request of one that is merely dropped."""

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> str:
        if not self._may_go_on():
            raise StopAsyncIteration
        source = self._source
        try:
            source = self._source = source or apieces_from(self._question.model, self._begin())
            while True:
                self._question.conversation.require_wanted()
                if self._deadline is None:
                    piece = await anext(source, END)
                else:
                    piece = await awaiting(partial(anext, source, END), self._deadline)
                if piece is END:
                    break
                if text := self._text_of(piece):
                    return text
        except BaseException as error:
            try:
                self._end(error)
            finally:
                await close_async(source)
            raise
        if self._may_go_on():
            self._finish()
        raise StopAsyncIteration

    async def aclose(self) -> None:
        source = self._source
        self._abandon()
        await close_async(source)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

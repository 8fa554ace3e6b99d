"""How budgets, listeners and tracing follow a workflow: each is a watcher."""

import logging
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, Self

from agentic_ref._api.records import ModelCall, PhaseRecord, WorkflowRecord
from agentic_ref._extras.recording import CallRecorder, Recorder
from agentic_ref._llm.conversation import Request
from agentic_ref._llm.deadlines import Deadline, earlier
from agentic_ref._planning.plan import Agent, Phase

Around = Generator[None, BaseException | None, None]
"""Yields once, around what it watches, and is sent the exception that ended that, if any.

An exception is not thrown in, since `contextmanager` assigns to it and a frozen one refuses.
"""

_log = logging.getLogger("agentic_ref")


class Watcher:
    keyword = "tracing"
    """Under which `deploy` takes it."""

    def workflow(self, run: "Run", agent: Agent) -> Around:
        yield

    def phase(self, run: "Run", phase: Phase) -> Around:
        yield

    def model_call(self, run: "Run | None", call: ModelCall) -> Around:
        yield

    def deadline(self, run: "Run") -> Deadline | None:
        """By which a request of this workflow must end."""
        return None


class Run(Recorder):
    """A workflow under watchers, the outermost first."""

    __slots__ = ("_keeps_values", "_open", "_watchers", "shared")

    def __init__(
        self, agent: Agent, parent: "Run | None", watchers: Sequence[Watcher], keeps_values: bool
    ) -> None:
        super().__init__(agent, parent)
        self.shared: dict[type[Watcher], Any] = parent.shared if parent else {}
        """What each watcher keeps for a workflow together with all that it nests."""
        self._watchers, self._keeps_values = watchers, keeps_values
        self._open = [all_of(it.workflow(self, agent) for it in watchers)]

    def phase_begins(self, phase: Phase) -> None:
        try:
            self._open.append(all_of(it.phase(self, phase) for it in self._watchers))
        except Exception:
            if phase.kind == "handle_exception":  # so the error was not handled after all
                self.notes[-1] = (*self.notes[-1][:4], None, *self.notes[-1][5:])
            raise
        super().phase_begins(phase)

    def phase_returns(self, phase: Phase, arguments: Sequence[object], result: object) -> None:
        super().phase_returns(phase, arguments, result)
        self._keep_values(phase, arguments, result)
        self._open.pop().close()

    def phase_fails(
        self, phase: Phase, arguments: Sequence[object], error: BaseException, handler: Phase | None
    ) -> AbstractContextManager[None]:
        super().phase_fails(phase, arguments, error, handler)
        self._keep_values(phase, arguments, None)
        return self._open.pop()  # type: ignore[return-value]

    def _keep_values(self, phase: Phase, arguments: Sequence[object], result: object) -> None:
        if self._keeps_values:
            given = dict(zip(phase.parameter_names, arguments[1:], strict=False))
            self.notes[-1] = (*PhaseRecord(*self.notes[-1]), given, result)

    def ends(self, error: BaseException | None, stopped_by: Phase | None) -> WorkflowRecord:
        record = super().ends(error, stopped_by)
        while self._open:
            self._open.pop().__exit__(None if error is None else type(error), error, None)
        return record


class WatchedCall(CallRecorder):
    def __init__(
        self, request: Request, keeps_text: bool, run: Run | None, watchers: Sequence[Watcher]
    ) -> None:
        super().__init__(request, keeps_text)
        self._run, self._watchers = run, watchers

    def __enter__(self) -> Self:
        run = self._run
        self._open = all_of(it.model_call(run, self.call) for it in self._watchers)
        if run:
            run.record.model_calls.append(self.call)
            self.deadline = reduce(earlier, (it.deadline(run) for it in self._watchers))
        return super().__enter__()

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        super().__exit__(_, error, __)
        self._open.__exit__(None if error is None else type(error), error, None)


@dataclass(frozen=True)
class Listener(Watcher):
    on_record: Callable[[WorkflowRecord], object]

    def workflow(self, run: Run, agent: Agent) -> Around:
        yield
        try:
            self.on_record(run.record)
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

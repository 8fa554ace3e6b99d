"""The workflow of a runtime that has watchers. One without pays nothing for them."""

from collections.abc import Sequence
from contextlib import ExitStack

from agentic_ref._api.records import WorkflowRecord
from agentic_ref._extras.limits import LimitExceeded
from agentic_ref._extras.watching import all_of
from agentic_ref._planning.plan import Phase
from agentic_ref._running.workflow import Workflow


class WatchedWorkflow(Workflow):
    __slots__ = ()

    async def run(self) -> WorkflowRecord:
        watchers = self._scope.application.llm._watch.watchers
        with all_of(watcher.workflow(self._record, self._agent) for watcher in watchers):
            return await super().run()

    async def _perform(self, phases: Sequence[Phase]) -> None:
        for phase in phases:
            if not self._record.stopped_by and (not phase.when or phase.when in self._state):
                with self._around(phase):
                    await super()._perform((phase,))

    async def _handle(self, handler: Phase, error: Exception) -> None:
        try:
            around = self._around(handler)
        except LimitExceeded:  # so the error was not handled after all
            self._record._phases[-1] = self._record.phases[-1]._replace(handled_by=None)
            raise
        with around:
            await super()._handle(handler, error)

    def _around(self, phase: Phase) -> ExitStack[None]:
        watchers = self._scope.application.llm._watch.watchers
        return all_of(watcher.phase(self._record, phase) for watcher in watchers)

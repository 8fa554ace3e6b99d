"""Where `deploy` attaches what goes beyond the rules. These classes do nothing."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from agentic_ref._llm.conversation import Call, Request
from agentic_ref._planning.plan import Agent, Observer, Phase
from agentic_ref._running.state import State


class Watch:
    """Follows one workflow. What one of its methods raises ends the workflow, past any handler."""

    __slots__ = ()

    def steps(self, agent: Agent, state: State) -> Iterable[Phase]:
        return agent.phases  # FLOW-02

    def phase_begins(self, phase: Phase) -> None: ...

    def phase_returns(self, phase: Phase, arguments: Sequence[object], result: object) -> None: ...

    def phase_fails(
        self, phase: Phase, arguments: Sequence[object], error: BaseException, handler: Phase | None
    ) -> AbstractContextManager[None]:
        """Entered while the failure is handled."""
        return nullcontext()

    def ends(self, error: BaseException | None, stopped_by: Phase | None) -> Any:
        """After the teardown. `fire` returns a list of what this returns."""


class Hooks:
    """Those of one runtime."""

    def workflow_begins(self, agent: Agent, parent: Any) -> Watch:
        """`parent` is the watch of the workflow that fired the event, if one did."""
        return Watch()

    def observer_begins(self, observer: Observer, depth: int) -> None: ...

    def call(self, watch: Any, request: Request) -> Call:
        """`watch` is `None` outside a workflow."""
        return Call()

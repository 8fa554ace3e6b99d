"""For checks in which workflows meet: an agent that marks all that is its own with its label."""

import inspect
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from agentic_tck._checking.echoing import EchoingModel
from agentic_tck._checking.oddities import odd
from agentic_tck._checking.toolkit import deployed, expect, program, show

# The first mark stays, so a workflow that is given what another had finds the wrong label.
_SOURCE = """
def mark(it, label):
    return vars(it).setdefault("label", label)

class Drawer:
    @impl.pre_destroy
    def close(self) -> None:
        log.closed.append(mark(self, ""))

@impl.agent
@impl.{scope}_scoped
class Sample:
    @impl.trigger
    {define} start(self, event: Ping, drawer: Drawer) -> None:
        mark(self, event.label), mark(drawer, event.label)
        if log.model: {query}(f"{{event.label}} one")
    @impl.action
    {define} write(self, event: Ping, note: Note | None) -> Note:
        return note or Note(event.label)
    @impl.decision
    {define} decide(self, event: Ping, llm: impl.LargeLanguageModel, events: impl.Events) -> bool:
        return {wait}meanwhile(Errand(event.label, llm, events)) is not False
    @impl.outcome
    {define} finish(self, event: Ping, note: Note, drawer: Drawer) -> None:
        if log.model: {query}(f"{{event.label}} two")
        state = "closed" if event.label in log.closed else "open"
        log.finished.append((event.label, note.label, mark(drawer, ""), state{own_agent}))
    @impl.handle_exception
    def recover(self, error: Exception) -> None:
        log.failed.append(error)
        raise error
    @impl.pre_destroy
    def retire(self) -> None:
        log.retired.append(mark(self, ""))
"""


class Errand(NamedTuple):
    label: str
    llm: Any
    events: Any


@dataclass
class Errands:
    """A runtime, and what its workflows have done."""

    scope: str
    model: EchoingModel | None
    runtime: Any = None
    components: tuple[type, ...] = ()
    finished: list[tuple[str, ...]] = field(default_factory=list)
    failed: list[Exception] = field(default_factory=list)
    closed: list[str] = field(default_factory=list)
    retired: list[str] = field(default_factory=list)

    def expect_finished(self, *labels: str) -> None:
        """Just these, in any order, each with its own state, instances and history."""
        own = [(it, it, it, "open", *[it] * (self.scope == "workflow")) for it in sorted(labels)]
        expect(sorted(self.finished), own, "what each finish() finds, sorted")
        if self.model:
            for label in labels:
                self.model.expect_history(f"{label} one", f"{label} two")


@contextmanager
def errands(
    meanwhile: Callable[[Errand], object],
    scope: str = "workflow",
    model: EchoingModel | None = None,
    drawer_trait: str | None = None,
) -> Iterator[Errands]:
    """Each workflow calls `meanwhile` halfway, and stops on `False`. It is async if that is."""
    is_async, log = inspect.iscoroutinefunction(meanwhile), Errands(scope, model)
    source = _SOURCE.format(
        scope=scope,
        define="async def" if is_async else "def",
        wait="await " * is_async,
        query="await log.runtime.llm.aquery" if is_async else "log.runtime.llm.query",
        own_agent=', mark(self, "")' * (scope == "workflow"),
    )
    with program(source, log=log, meanwhile=meanwhile, Errand=Errand) as module:
        show(f"{source}\n{textwrap.dedent(inspect.getsource(meanwhile))}")
        drawer = odd(module.Drawer, drawer_trait) if drawer_trait else module.Drawer
        log.components = module.Sample, drawer
        with deployed(*log.components, model=model) as log.runtime:
            yield log

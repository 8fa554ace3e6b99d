"""Deploys the parts, and turns a request into a report."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sql

from agentic_ref import Limits, Model, Runtime, WorkflowRecord, deploy

from . import commands, loop, memory, rules
from .endings import code_of, in_starting_order
from .events import Request
from .fleet import Fleet
from .toolbox import Toolbox
from .tools import TOOLS

LIMITS = Limits(depth=21, seconds=300)  # one level to understand, and four for each of five rounds


@dataclass(frozen=True)
class Report:
    code: str
    message: str
    path: list[WorkflowRecord]
    changes: list[memory.Change]

    def __str__(self) -> str:
        lines = ["Path:"]
        for record in self.path:
            phases = " > ".join(phase.name for phase in record.phases)
            lines.append(f"  {record.agent:<11}{phases}".rstrip())
        if self.changes:
            lines.append("Commands:")
        for change in self.changes:
            lines.append(f"  {change.tool} {change.service}: {change.status} ({change.detail})")
        return "\n".join([*lines, f"{self.code}: {self.message}"])


@dataclass
class Assistant:
    """Serves one request at a time. Several assistants may share a database."""

    runtime: Runtime
    records: list[WorkflowRecord]
    memory: memory.Memory

    def ask(self, text: str) -> Report:
        request = Request(text)
        self.records.clear()
        try:
            self.runtime.fire(request)
            code, message = "OK", "the goal is met"
        except (Exception, KeyboardInterrupt) as error:
            code, message = code_of(error, self.records), str(error) or type(error).__name__
        path = list(in_starting_order(self.records))
        return Report(code, message, path, self.memory.changes(request.id))


@contextmanager
def open_assistant(
    model: Model,
    fleet: Fleet,
    database: Path,
    *,
    limits: Limits = LIMITS,
    fakes: Iterable[object] = (),
) -> Iterator[Assistant]:
    url = sql.URL.create("sqlite", database=str(database.absolute()))
    engine = sql.create_engine(url, poolclass=sql.NullPool)
    memory.schema.create_all(engine)
    # A bean of the exact class would win over its fake (RES-11), so it is left out.
    fakes = list(fakes)
    tools = [tool for tool in TOOLS if not any(isinstance(fake, tool) for fake in fakes)]
    beans = [engine, fleet, rules.ALLOWED, Toolbox, *tools, *fakes]
    records: list[WorkflowRecord] = []
    with deploy(
        loop, commands, memory, *beans, model=model, limits=limits, on_record=records.append
    ) as runtime:
        yield Assistant(runtime, records, memory.Memory(engine))

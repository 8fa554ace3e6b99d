"""What an application calls: a request goes in, and its committed verdict comes out."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import Engine

from agentic_ref import Model, Runtime, WorkflowRecord, deploy

from .guard import RefundGuard
from .ledger import open_ledger, stored_verdict
from .messages import RefundRequest, Verdict
from .review import ReviewDesk


@dataclass(frozen=True)
class Answer:
    verdict: Verdict
    record: WorkflowRecord

    @property
    def is_repeat(self) -> bool:
        return self.record.ending == "stopped"


@dataclass(frozen=True)
class Refunds:
    runtime: Runtime
    engine: Engine

    def send(self, request: RefundRequest) -> Answer:
        """Safe on any thread, and safe to call again after any error."""
        (record,) = self.runtime.fire(request)  # the commit is part of this, and can fail
        with self.engine.connect() as connection:
            verdict = stored_verdict(connection, request)
        assert verdict is not None
        return Answer(verdict, record)


@contextmanager
def open_refunds(engine: Engine, model: Model) -> Iterator[Refunds]:
    with deploy(RefundGuard, ReviewDesk, open_ledger, engine, model=model) as runtime:
        yield Refunds(runtime, engine)

"""The versioned memory and the change log, written in one transaction for each command."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

import sqlalchemy as sql
from sqlalchemy.dialects.sqlite import insert

from agentic_ref import application_scoped, provides

from .calls import Call
from .endings import Halt


class Status(StrEnum):
    STARTED = "started"
    DONE = "done"
    COMPENSATED = "compensated"
    FAILED = "failed"
    COMPENSATION_FAILED = "compensation failed"
    CIRCUIT_OPEN = "circuit open"


schema = sql.MetaData()
memories = sql.Table(
    "memory",
    schema,
    sql.Column("service", sql.String, primary_key=True),
    sql.Column("version", sql.Integer, nullable=False),
    sql.Column("tool", sql.String, nullable=False),
    sql.Column("status", sql.Enum(Status), nullable=False),
)
change_log = sql.Table(
    "change_log",
    schema,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("request_id", sql.String, nullable=False, index=True),
    sql.Column("service", sql.String, nullable=False),
    sql.Column("tool", sql.String, nullable=False),
    sql.Column("status", sql.Enum(Status), nullable=False),
    sql.Column("detail", sql.String, nullable=False),
)


@dataclass(frozen=True)
class Recollection:
    """The last command that a service got."""

    version: int = 0
    tool: str | None = None
    status: Status | None = None


@dataclass(frozen=True)
class Change:
    service: str
    tool: str
    status: Status
    detail: str


@application_scoped
@dataclass
class Memory:
    """Reads what is committed. No read keeps a lock, so the workflows of the loop may use it."""

    engine: sql.Engine

    def recall(self, service: str) -> Recollection:
        query = sql.select(*memories.c["version", "tool", "status"]).filter_by(service=service)
        with self.engine.connect() as connection:
            row = connection.execute(query).one_or_none()
        return Recollection(*row) if row else Recollection()

    def changes(self, request_id: str) -> list[Change]:
        columns = change_log.c["service", "tool", "status", "detail"]
        query = sql.select(*columns).filter_by(request_id=request_id).order_by(change_log.c.id)
        with self.engine.connect() as connection:
            return [Change(*row) for row in connection.execute(query)]


@dataclass
class Transaction:
    """Holds SQLite's one write lock: a workflow that takes this must fire no event."""

    connection: sql.Connection

    def claim(self, request_id: str, call: Call, version: int) -> int:
        """Moves the memory on from `version` and opens a change, whose id it returns."""
        started = {"service": call.service, "tool": call.tool, "status": Status.STARTED}
        row = {**started, "version": version + 1}
        if_unchanged = insert(memories).on_conflict_do_update(
            index_elements=["service"], set_=row, where=memories.c.version == version
        )
        if self.connection.execute(if_unchanged.values(row)).rowcount == 0:
            raise Halt("CONFLICT", f"someone else changed {call.service} since the plan was made")
        change = insert(change_log).values(**started, request_id=request_id, detail="")
        change_id: int = self.connection.execute(change.returning(change_log.c.id)).scalar_one()
        return change_id

    def settle(self, change_id: int, call: Call, status: Status, detail: str) -> None:
        change = change_log.update().filter_by(id=change_id)
        self.connection.execute(change.values(status=status, detail=detail))
        memory = memories.update().filter_by(service=call.service)
        self.connection.execute(memory.values(status=status))


@provides
def transaction(engine: sql.Engine) -> Iterator[Transaction]:
    with engine.connect() as connection:  # rolls back what is not committed
        try:
            yield Transaction(connection)
        except KeyboardInterrupt:
            connection.commit()  # an interrupt does not undo what the fleet has been through
            raise
        connection.commit()

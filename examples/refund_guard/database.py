"""The tables, and the connection pool."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import (
    URL,
    Column,
    Engine,
    ForeignKey,
    Integer,
    MetaData,
    String,
    Table,
    create_engine,
    event,
)

metadata = MetaData()


def _audited_request() -> Column[str]:
    """One row for a request, and SQLite refuses to commit it without the request's audit row."""
    audited = ForeignKey("audit.request_id", deferrable=True, initially="DEFERRED")
    return Column("request_id", String, audited, primary_key=True)


orders = Table(
    "orders",
    metadata,
    Column("id", String, primary_key=True),
    Column("cents", Integer, nullable=False),
)
audit = Table(
    "audit",
    metadata,
    Column("request_id", String, primary_key=True),
    Column("order_id", String, nullable=False, index=True),
    Column("cents", Integer, nullable=False),
    Column("status", String, nullable=False),
    Column("why", String, nullable=False),
)
payments = Table("payments", metadata, _audited_request(), Column("cents", Integer, nullable=False))
reviews = Table("reviews", metadata, _audited_request(), Column("text", String, nullable=False))


@contextmanager
def open_database(path: Path) -> Iterator[Engine]:
    engine = create_engine(URL.create("sqlite", database=str(path)), connect_args={"timeout": 30})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("pragma journal_mode = wal")  # readers don't wait for the writer
        connection.execute("pragma foreign_keys = on")

    try:
        metadata.create_all(engine)
        yield engine
    finally:
        engine.dispose()

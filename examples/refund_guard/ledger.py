"""Every query, and the transaction that a workflow writes in."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import Connection, Engine, func, select

from agentic_ref import provides

from .database import audit, orders, payments, reviews
from .messages import Approved, Escalated, IdReused, RefundRequest, Rejected, Verdict
from .policy import Balance

_VERDICTS = {"approved": Approved, "rejected": Rejected, "escalated": Escalated}


def stored_verdict(connection: Connection, request: RefundRequest) -> Verdict | None:
    row = connection.execute(select(audit).where(audit.c.request_id == request.id)).first()
    if row is None:
        return None
    if (row.order_id, row.cents) != (request.order, request.cents):
        raise IdReused(f"{request.id} was used for another order or amount")
    return _VERDICTS[row.status](row.why)


@dataclass(frozen=True)
class Ledger:
    connection: Connection

    def has_decided(self, request: RefundRequest) -> bool:
        return stored_verdict(self.connection, request) is not None

    def balance(self, order: str) -> Balance | None:
        total = self.connection.scalar(select(orders.c.cents).where(orders.c.id == order))
        if total is None:
            return None
        claims = select(func.sum(audit.c.cents)).where(
            audit.c.order_id == order, audit.c.status != "rejected"
        )
        return Balance(total, self.connection.scalar(claims) or 0)

    def pay(self, request: RefundRequest) -> None:
        self.connection.execute(
            payments.insert(), {"request_id": request.id, "cents": request.cents}
        )

    def queue_for_review(self, request: RefundRequest) -> None:
        self.connection.execute(reviews.insert(), {"request_id": request.id, "text": request.text})

    def write_audit(self, request: RefundRequest, verdict: Verdict) -> None:
        self.connection.execute(
            audit.insert().values(
                request_id=request.id,
                order_id=request.order,
                cents=request.cents,
                status=verdict.status,
                why=verdict.why,
            )
        )


@provides
def open_ledger(engine: Engine) -> Iterator[Ledger]:
    """Starts at the first phase that asks for a Ledger, and ends with the workflow."""
    with engine.begin() as connection:  # commits, or rolls back on the workflow's exception
        # Lock before reading, or two workflows could both find the same money unclaimed.
        connection.exec_driver_sql("begin immediate")
        yield Ledger(connection)

"""RefundGuard under load and failures, and proof that the same checks catch a broken one."""

import json
import random
import sqlite3
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field

import pytest
from examples.refund_guard import service
from examples.refund_guard.database import open_database, orders
from examples.refund_guard.ledger import Ledger
from examples.refund_guard.messages import RefundRequest
from sqlalchemy import event
from sqlalchemy.exc import DatabaseError

from agentic_ref import LLMException, ScriptedModel, record_of

THREADS = 16
REPLIES = ["low"] * 8 + ["medium", "high", "purple", "outage once", "outage"]
DATABASE_FAULTS = ["payments", "reviews", "audit", "commit"]
VIOLATIONS = {
    "double payment": "select 1 from payments group by request_id having count(*) > 1",
    "payment without audit": """select 1 from payments where (request_id, cents) not in
        (select request_id, cents from audit where status = 'approved')""",
    "review without audit": """select 1 from reviews where request_id not in
        (select request_id from audit where status = 'escalated')""",
    "lost payment": """select 1 from audit where status = 'approved'
        and request_id not in (select request_id from payments)""",
    "lost escalation": """select 1 from audit where status = 'escalated'
        and request_id not in (select request_id from reviews)""",
    "past a total": """select 1 from orders where cents <
        (select sum(cents) from audit where order_id = orders.id and status != 'rejected')""",
}


@dataclass
class Send:
    """One request, the trouble planned for it, and what came of it."""

    request: RefundRequest
    reply: str = "low"
    database_fault: str | None = None
    twin: threading.Barrier | None = None
    injected: list = field(default_factory=list)
    answer: service.Answer | None = None
    error: Exception | None = None


def certain_trouble():
    """Trouble that happens however the threads are scheduled."""
    sends = []
    for number in range(THREADS // 2):
        request = RefundRequest(f"twin{number}", f"twin{number}", 100, "Broken")
        twin = threading.Barrier(2, timeout=30)  # they meet in the model, past the first check
        sends += [Send(request, twin=twin), Send(request, twin=twin)]
        for fault in DATABASE_FAULTS:
            request = RefundRequest(f"{fault}{number}", fault, 100, "Broken")
            sends.append(Send(request, "medium" if fault == "reviews" else "low", fault))
    return sends


def random_trouble(count):
    chance = random.Random(1)
    sends = []
    for number in range(count):
        order = f"o{number // 10}"  # neighbours compete for one order's total
        request = RefundRequest(f"r{number}", order, chance.randint(1, 2000), "Broken")
        if sends and chance.random() < 0.3:
            request = chance.choice(sends[-THREADS:]).request
        fault = chance.choice(DATABASE_FAULTS) if chance.random() < 0.2 else None
        sends.append(Send(request, chance.choice(REPLIES), fault))
    return sends


class Trouble(threading.local):
    """Injects what is planned for the request that this thread is sending."""

    send = None

    def model(self, messages):
        send = self.send
        if send.twin:
            send.twin.wait()
        if send.reply == "outage" or (send.reply == "outage once" and not send.injected):
            send.injected.append("model")
            raise LLMException("down", kind="transport", retryable=True)
        return json.dumps({"level": "low" if send.reply == "outage once" else send.reply})

    def execute(self, cursor, statement, parameters, context):
        if statement.startswith(f"INSERT INTO {self.send.database_fault} "):
            self.send.injected.append(self.send.database_fault)
            raise sqlite3.OperationalError("disk I/O error")

    def commit(self, connection):
        if self.send.database_fault == "commit":
            self.send.injected.append("commit")
            connection.connection.driver_connection.execute("insert into doomed values ('none')")


def stress(engine, sends):
    trouble = Trouble()
    with engine.begin() as connection:
        ids = {send.request.order for send in sends}
        connection.execute(orders.insert().values([(order, 6000) for order in ids]))
        # A row in this table makes SQLite itself refuse the commit.
        connection.exec_driver_sql(
            "create table doomed (id references orders (id) deferrable initially deferred)"
        )
    event.listen(engine, "do_execute", lambda *arguments: trouble.execute(*arguments))
    event.listen(engine, "commit", lambda connection: trouble.commit(connection))
    model = ScriptedModel(lambda messages: trouble.model(messages))

    def run(send):
        trouble.send = send
        try:
            send.answer = refunds.send(send.request)
        except DatabaseError as error:
            send.error = error  # kept, so that garbage collection can't hide a leak

    with service.open_refunds(engine, model) as refunds, ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(run, sends))


def query(engine, statement):
    with closing(sqlite3.connect(engine.url.database, timeout=0)) as connection:
        return connection.execute(statement).fetchall()


def violations(engine):
    found = {name for name, statement in VIOLATIONS.items() if query(engine, statement)}
    return found | ({"leaked connection"} if engine.pool.checkedout() else set())


@pytest.fixture
def engine(tmp_path):
    with open_database(tmp_path / "refunds.db") as engine:
        yield engine


def test_a_thousand_requests_from_sixteen_threads(engine):
    sends = certain_trouble()
    sends += random_trouble(1000 - len(sends))
    stress(engine, sends)
    assert violations(engine) == set()
    query(engine, "begin immediate")  # no pooled connection still has the lock

    for send in sends:
        assert bool(send.error) == (send.database_fault in send.injected), send
        record = record_of(send.error) if send.error else send.answer.record
        assert sum(bool(call.error) for call in record.model_calls) == send.injected.count("model")
    answered = [send for send in sends if send.answer]
    decided = [send for send in answered if not send.answer.is_repeat]
    assert sorted(query(engine, "select request_id, status from audit")) == sorted(
        (send.request.id, send.answer.verdict.status) for send in decided
    )
    approved = {send.reply for send in decided if send.answer.verdict.status == "approved"}
    assert approved == {"low", "outage once"}

    happened = Counter(fault for send in sends for fault in send.injected)
    happened.update(send.answer.verdict.why for send in decided)
    happened.update(send.answer.record.stopped_by for send in answered if send.answer.is_repeat)
    print(dict(happened))
    paths = ["is_new", "decide", "low risk", "the model failed", "past the order's total"]
    assert [name for name in ["model", *DATABASE_FAULTS, *paths] if happened[name] < 5] == []


def drop_the_keys(engine):
    with engine.begin() as connection:
        for table in ("payments", "reviews", "audit"):
            connection.exec_driver_sql(f"create table copy as select * from {table}")
            connection.exec_driver_sql(f"drop table {table}")
            connection.exec_driver_sql(f"alter table copy rename to {table}")


def test_it_finds_a_double_payment(engine, monkeypatch):
    drop_the_keys(engine)
    monkeypatch.setattr(Ledger, "has_decided", lambda self, request: False)
    stress(engine, certain_trouble())
    assert violations(engine) == {"double payment"}


def test_it_finds_a_payment_without_its_audit_row(engine, monkeypatch):
    def pay_and_commit(self, request, pay=Ledger.pay):
        pay(self, request)
        self.connection.connection.driver_connection.commit()

    drop_the_keys(engine)
    monkeypatch.setattr(Ledger, "pay", pay_and_commit)
    stress(engine, [send for send in certain_trouble() if not send.twin])
    assert violations(engine) == {"payment without audit"}


def test_it_finds_a_leaked_connection(engine, monkeypatch):
    leaked = []

    def leak_and_send(self, request, send=service.Refunds.send):
        if request.id == "audit0":
            leaked.append(engine.connect())
        return send(self, request)

    monkeypatch.setattr(service.Refunds, "send", leak_and_send)
    stress(engine, certain_trouble())
    assert violations(engine) == {"leaked connection"}
    leaked.pop().close()

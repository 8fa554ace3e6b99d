"""An application that counts what is opened and closed. Its own code has no call to interrupt."""

from collections.abc import Iterator

from agentic_ref import (
    Events,
    action,
    agent,
    application_scoped,
    post_construct,
    pre_destroy,
    provides,
    trigger,
)


class Tally:
    def __init__(self):
        self.open = dict.fromkeys(("shared", "pool", "drawer", "desk", "transaction"), 0)

    def is_even(self):
        return not any(self.open.values())


class Pool: ...


class Transaction: ...


POOL, TRANSACTION = Pool(), Transaction()


@provides
@application_scoped
def pool(tally: Tally) -> Iterator[Pool]:
    try:
        tally.open["pool"] += 1
        yield POOL
    finally:
        tally.open["pool"] -= 1


@provides
def transaction(tally: Tally, pool: Pool) -> Iterator[Transaction]:
    try:
        tally.open["transaction"] += 1
        yield TRANSACTION
    finally:
        tally.open["transaction"] -= 1


@application_scoped
class Shared:
    def __init__(self, tally: Tally):
        self.tally = tally
        tally.open["shared"] += 1

    @pre_destroy
    def close(self):
        self.tally.open["shared"] -= 1


class Drawer:
    def __init__(self, tally: Tally):
        self.tally = tally
        tally.open["drawer"] += 1

    @pre_destroy
    def close(self):
        self.tally.open["drawer"] -= 1


@agent
class Desk:
    def __init__(self, tally: Tally, shared: Shared):
        self.tally = tally

    @post_construct
    def open(self):
        self.tally.open["desk"] += 1

    @trigger
    def start(self, event: str, drawer: Drawer, transaction: Transaction):
        if event == "fails":
            raise LookupError

    @action
    def go_on(self, event: str, events: Events):
        if event == "nests":
            events.fire("completes")

    @pre_destroy
    def close(self):
        self.tally.open["desk"] -= 1


COMPONENTS = (Desk, Drawer, Shared, pool, transaction)

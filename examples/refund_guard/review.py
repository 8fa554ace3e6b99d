"""The second agent, which puts escalated requests in front of a person."""

from dataclasses import dataclass

from agentic_ref import agent, trigger

from .ledger import Ledger
from .messages import RefundRequest


@dataclass(frozen=True)
class Escalation:
    request: RefundRequest
    # The sender's transaction. An inner workflow has its own scope, so an injected Ledger would
    # be a second one, waiting for the write lock that the sender holds until this one ends.
    ledger: Ledger


@agent(description="Queues refunds for manual review")
class ReviewDesk:
    @trigger
    def queue(self, escalation: Escalation) -> None:
        escalation.ledger.queue_for_review(escalation.request)

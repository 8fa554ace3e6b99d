"""The refund policy. The model's opinion is one input, and can't lift a limit."""

from dataclasses import dataclass

from .messages import Approved, Escalated, Level, Rejected, Risk, Verdict

AUTOMATIC_CENTS = 5000


@dataclass(frozen=True)
class Balance:
    total: int
    claimed: int  # paid, or waiting for review


def judge(cents: int, balance: Balance | None, risk: Risk | None) -> Verdict:
    if balance is None:
        return Rejected("no such order")
    # Both limits apply to the order's sum, so splitting a refund gets round neither.
    claimed = balance.claimed + cents
    if claimed > balance.total:
        return Rejected("past the order's total")
    if risk is None:
        return Escalated("the model failed")
    if risk.level is Level.HIGH:
        return Rejected("high risk")
    if risk.level is not Level.LOW:
        return Escalated(f"{risk.level} risk")
    if claimed > AUTOMATIC_CENTS:
        return Escalated("past the automatic limit")
    return Approved("low risk")

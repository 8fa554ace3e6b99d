"""Numbers that are easy to misread, and a large object."""

import json
from dataclasses import dataclass
from decimal import Decimal

from agentic_tck._checking.toolkit import check
from agentic_tck.suites._replies import expect_read


@check("RPL-02", reply=("0.0", "0.5", "-0.5"))
def a_float_near_zero(reply: str) -> None:
    expect_read(reply, float, float(reply))


@check("RPL-02")
def an_object_with_hundreds_of_keys() -> None:
    counts = {f"item {number}": number for number in range(300)}
    expect_read(json.dumps(counts), dict[str, int], counts)


@dataclass
class Price:
    amount: Decimal


@check("RPL-02")
def a_dataclass_with_a_decimal() -> None:
    expect_read('{"amount": 12.5}', Price, Price(Decimal("12.5")))

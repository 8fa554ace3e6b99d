"""Numbers and texts that are easy to misread, and a large object."""

import json
from dataclasses import dataclass
from decimal import Decimal

from agentic_tck._checking.toolkit import check
from agentic_tck.suites._characters import MANY_CHARACTERS
from agentic_tck.suites._replies import Memo, expect_read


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


@check("RPL-02", escaped={"escaped": True, "raw": False})
def a_string_keeps_its_characters(escaped: bool) -> None:
    reply = json.dumps({"text": MANY_CHARACTERS}, ensure_ascii=escaped)
    expect_read(reply, Memo, Memo(MANY_CHARACTERS))

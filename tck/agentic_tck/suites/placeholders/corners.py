"""A long prompt."""

from agentic_tck._checking.toolkit import check
from agentic_tck.suites._prompts import expect_filled, sent


@check("PH-04")
def hundreds_of_tokens_take_as_many_parameters() -> None:
    numbers = list(range(300))
    pieces = [";"] * (len(numbers) + 1)
    expect_filled(sent("{}".join(pieces), *numbers), pieces, numbers)

"""Generated agents that lean on decisions. A failure is charged to the rule that it breaks."""

from agentic_tck._checking.toolkit import check
from agentic_tck.suites._generated_agents import expect_generated_agents_to_agree


@check("DEC-09")
def generated_agents() -> None:
    expect_generated_agents_to_agree("decisions")

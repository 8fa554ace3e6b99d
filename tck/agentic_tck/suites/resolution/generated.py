"""Generated agents that lean on resolution. A failure is charged to the rule that it breaks."""

from agentic_tck._checking.toolkit import check
from agentic_tck.suites._generated_agents import expect_generated_agents_to_agree


@check("RES-08")
def generated_agents() -> None:
    expect_generated_agents_to_agree("resolution")

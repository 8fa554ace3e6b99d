"""Runs the cases of `workflows.json`."""

from agentic_tck._checking.scene import CheckFailed
from agentic_tck._fixtures.workflows import WorkflowCase, Workflows
from agentic_tck._workflows.comparing import expect_trace

WORKFLOWS = Workflows.shipped().cases


def fixture(case: WorkflowCase) -> None:
    try:
        expect_trace(case.given, case.expectation(), is_async=False)
    except CheckFailed as failure:
        failure.rule = case.rule
        raise

"""This suite's cases in `workflows.json`."""

from agentic_tck.suites._fixture_workflows import WORKFLOWS, fixture
from agentic_tck.suites._fixtures import register

register("conversation", WORKFLOWS, fixture)

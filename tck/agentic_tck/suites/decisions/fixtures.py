"""This suite's cases in `workflows.json`."""

from agentic_tck.suites._fixture_workflows import store_workflows

store_workflows("decisions")

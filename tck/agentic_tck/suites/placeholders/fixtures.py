"""This suite's cases in `prompts.json`, and the probes of its rules."""

from agentic_tck.suites._query_fixtures import store_probes, store_prompts

store_prompts("placeholders")
store_probes("placeholders")

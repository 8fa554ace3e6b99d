"""This suite's cases in `prompts.json`."""

from agentic_tck.suites._fixture_prompts import PROMPTS, fixture
from agentic_tck.suites._fixtures import register

register("placeholders", PROMPTS, fixture)

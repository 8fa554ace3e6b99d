"""The family of workflow cases."""

from agentic_tck._cases.family import Family
from agentic_tck._cases.workflows.comparing import compare
from agentic_tck._cases.workflows.model import expectation_of
from agentic_tck._cases.workflows.simplifying import blame, plainer, simpler
from agentic_tck._cases.workflows.variations import VARIATIONS

FAMILY = Family(expectation_of, compare, VARIATIONS, plainer, simpler, blame)

"""The variations of workflow cases, a module for each kind."""

from agentic_tck._cases.workflows.variations import (
    company,
    namesakes,
    odd_objects,
    second_time,
    size,
    spelling,
)

VARIATIONS = tuple(
    variation
    for module in (size, namesakes, odd_objects, second_time, spelling, company)
    for variation in module.variation.all
)

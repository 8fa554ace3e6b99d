"""The parts of the query family, as the shared mechanism takes them."""

from agentic_tck._cases.family import Family
from agentic_tck._cases.queries.comparing import compare
from agentic_tck._cases.queries.easing import eased
from agentic_tck._cases.queries.excerpts import excerpts
from agentic_tck._cases.queries.growing import SIZED
from agentic_tck._cases.queries.model import expectation_of
from agentic_tck._cases.queries.narrowing import narrowed
from agentic_tck._cases.queries.reducing import blame, plainer, simpler
from agentic_tck._cases.queries.variations import SMALL

FAMILY = Family(
    expectation_of, compare, (*SMALL, *SIZED), plainer, simpler, blame, eased, narrowed, excerpts
)

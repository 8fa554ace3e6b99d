"""What is left of an expectation when only Jakarta's text is demanded.

Nearly every case asks for something of this binding's on the side, such as the form of a request.
Without that, it can still decide a Jakarta profile.
"""

from dataclasses import replace

from agentic_tck._cases.queries.model import ARRIVAL, REPLAY, SHAPE, QueryExpectation


def narrowed(expectation: QueryExpectation) -> QueryExpectation:
    return replace(
        expectation,
        rules=expectation.rules - {"PH-11"},
        ours=expectation.ours - {ARRIVAL, REPLAY, SHAPE},
        waived=expectation.waived | {"PH-05", "PH-11", SHAPE},
    )

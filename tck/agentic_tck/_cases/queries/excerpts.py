"""The parts of a batch of queries that may be enough to show a difference."""

from collections.abc import Iterator
from dataclasses import replace

from agentic_tck._cases.family import Difference
from agentic_tck._cases.queries.comparing import QueryDemand
from agentic_tck._cases.queries.form import QueryCase
from agentic_tck._cases.queries.samples import with_types


def excerpts(case: QueryCase, difference: Difference) -> Iterator[QueryCase]:
    """The query in question with the one before it, and then with all before it.

    Never alone: an engine that remembers the one before would fail here, and not in a new process.
    """
    places = [(s, q) for s, it in enumerate(case.sessions) for q in range(len(it.queries))]
    turns = [at for at, it in enumerate(case.queries) for _ in range(it.times)]
    demand = difference.demand
    end = 1 + (turns[demand.number] if isinstance(demand, QueryDemand) else 0)
    for start in dict.fromkeys((max(0, end - 2), 0)):
        kept = places[start:end]
        sessions = (
            replace(it, queries=tuple(it.queries[q] for s, q in kept if s == number))
            for number, it in enumerate(case.sessions)
        )
        if len(kept) < len(places):
            excerpt = replace(case, sessions=tuple(it for it in sessions if it.queries))
            yield with_types(excerpt, {it.name: it for it in case.types})

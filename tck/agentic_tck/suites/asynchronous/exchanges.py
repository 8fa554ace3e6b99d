"""`aquery` as a query case, so that it meets every variation."""

from dataclasses import replace

from agentic_tck._cases.queries.samples import OPAQUE, ask, outside, reading, workflow, writing
from agentic_tck._checking.cases import Cases, case


@case("ASY-02")
def aquery_keeps_the_rules_of_query() -> Cases:
    queries = (
        ask("Name a fruit.", failure="Trouble"),
        writing(OPAQUE),
        reading('{"count": 6', "Crate"),
        ask("Rate this.", {"fruit": "plum"}, reply=" Ripe.\n"),
        ask("Count the {}.", "plums", reply='{"count": 6}', result="Crate"),
    )
    awaited = [replace(it, is_awaited=True) for it in queries]
    return [outside(*awaited), workflow(*awaited)]

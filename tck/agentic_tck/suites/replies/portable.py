"""Replies that any language can read, with nothing beside them that only Python can say."""

from agentic_tck._cases.queries.form import Field, Query, QueryCase, Target
from agentic_tck._cases.queries.samples import (
    RIPENESS,
    ask,
    declare,
    in_batches,
    outside,
    reading,
)
from agentic_tck._cases.queries.texts import MANY_CHARACTERS, SIGNALS
from agentic_tck._checking.cases import Cases, case

declare(
    "Harvest", Field("ripeness", RIPENESS.name), Field("day", "date"), Field("sums", "number{}")
)


@case("RPL-01")
def reply_to_an_untyped_query_is_unchanged() -> Cases:
    return in_batches(map(reading, filter(str.strip, (MANY_CHARACTERS, *SIGNALS))), 32)


@case("RPL-02")
def list_is_read_whole() -> QueryCase:
    return outside(
        reading("[3, 1, 3]", "integer[]"),
        reading("[]", "boolean[]"),
        reading("[[0.5], [], [2, -1e3]]", "number[][]"),
        reading('[{"count": 6}, {"count": 0}]', "Crate[]"),
    )


@case("RPL-02")
def member_that_is_called_as_its_value_is_read() -> QueryCase:
    harvest = '{"ripeness": "GREEN", "day": "2031-02-03", "sums": {"a": 2.5}}'
    return outside(reading('"RIPE"', RIPENESS.name), reading(harvest, "Harvest"))


@case("RPL-04", reply={"object": ('{"count": 6}', "Crate"), "list": ("[10, 20]", "integer[]")})
def reply_that_never_ends_is_not_read(reply: tuple[str, str]) -> QueryCase:
    text, result = reply
    return outside(*(reading(text[:length], result) for length in range(len(text), 0, -1)))


@case("RPL-05")
def failure_of_a_typed_query_surfaces() -> QueryCase:
    typed = ask("Count the {}.", [1], reply="6", result="integer")
    return outside(typed, ask("Count the {}.", [1], failure="Trouble", result="integer"))


@case("RPL-07", target={"plain": "unrelated", "builtin": "builtin"})
def facade_still_answers_after_a_refused_unwrap(target: Target) -> QueryCase:
    return outside(Query(unwrap=target), reading("Six."))

"""Queries with a `result_type`. `replies.json` has the cases that are plain data."""

from dataclasses import make_dataclass
from typing import Any

from pydantic import BaseModel

from agentic_tck._checking.toolkit import RecordingModel, Request, check, deployed, query
from agentic_tck.suites._characters import MANY_CHARACTERS
from agentic_tck.suites._prompts import TOKEN, expect_begins_filled, expect_context, last_request
from agentic_tck.suites._replies import (
    Crate,
    Pallet,
    expect_result,
)


@check("RPL-02")
def each_query_is_read_into_its_own_type() -> None:
    namesake = make_dataclass("Crate", [("count", float)])
    results = {Crate: Crate(6), Pallet: Pallet(count=6), namesake: namesake(6.0)}
    with deployed(model=RecordingModel('{"count": 6}')) as runtime:
        for result_type, result in results.items():
            expect_result(runtime.llm.query("How many?", result_type=result_type), result)


class Loose(BaseModel):
    """Its schema, which format instructions may quote, has a `{}` in it."""

    count: int
    extra: dict[str, Any] = {}


def sent_typed(prompt: str, *parameters: object, result_type: type) -> Request:
    model = RecordingModel('{"count": 6}')
    query(model, prompt, *parameters, result_type=result_type)
    return last_request(model)


@check(
    "RPL-03",
    result_type={"braces-in-schema": Loose, "str": str},
    case={
        "no-token": ("\n Count {0} { } %s. \n", []),
        "many-characters": (MANY_CHARACTERS + TOKEN, [MANY_CHARACTERS]),
        "tokens": (" Count {} and {{}} in {}. ", ["{}", [True], {"row": 2}]),
    },
)
def typed_query_is_filled(result_type: type, case: tuple[str, list[object]]) -> None:
    prompt, parameters = case
    request = sent_typed(prompt, *parameters, result_type=result_type)
    expect_begins_filled(request, prompt.split(TOKEN), parameters)


@check("RPL-03")
def braces_in_a_schema_leave_context_alone() -> None:
    context = {"fruit": "plum"}
    request = sent_typed("Count these.", context, result_type=Loose)
    expect_context(request, "Count these.", context)

"""How many parameters a prompt takes, and which queries are refused."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from pydantic import BaseModel

from agentic_tck._checking.toolkit import (
    RecordingModel,
    check,
    deployed,
    expect_that,
    query,
    raises,
)
from agentic_tck.suites._allowances import unsent_if_refused
from agentic_tck.suites._characters import MANY_CHARACTERS
from agentic_tck.suites._prompts import expect_context, last_request, sent


def fruit(count: int) -> list[str]:
    return [f"fruit {number}" for number in range(1, count + 1)]


def labelled(noun: str, *counts: int) -> dict[str, int]:
    return {f"{noun}-{count}": count for count in counts}


@check("PH-04")
def tuple_never_fills_two_tokens() -> None:
    sent("Add {} to {}.", (1, 2), (1, 2))
    with raises(ValueError):
        sent("Add {} to {}.", (1, 2))


@check("PH-04", parameters=labelled("parameters", 0, 1, 3))
def count_is_checked_on_every_query(parameters: int) -> None:
    with deployed(model=RecordingModel()) as runtime:
        for _ in range(2):
            runtime.llm.query("Add {} to {}.", "plum", "fig")
            with raises(ValueError):
                runtime.llm.query("Add {} to {}.", *fruit(parameters))


@check("PH-05")
def lone_tuple_is_context() -> None:
    expect_context(sent("Rate this.", ("plum", "fig")), "Rate this.", ["plum", "fig"])


@check("PH-05")
def prompt_and_context_keep_their_characters() -> None:
    for prompt, context in ((MANY_CHARACTERS, "plum"), ("Rate this.", MANY_CHARACTERS)):
        expect_context(sent(prompt, context), prompt, context)


@check("PH-05")
def each_query_has_its_own_context() -> None:
    model = RecordingModel()
    with deployed(model=model) as runtime:
        for context in ("plum", "fig"):
            runtime.llm.query("Rate this.", context)
            expect_context(last_request(model), "Rate this.", context)


@check(
    "PH-10",
    prompt={
        "none": None,
        "bytes": b"Rate this.",
        "number": 7,
        "messages": [{"role": "user", "content": "Rate this."}],
        "path": PurePosixPath("Rate this."),
    },
)
def prompt_that_is_not_text_is_refused(prompt: object) -> None:
    for parameters in ([], ["plum"]):
        sent("Rate this.", *parameters)
        with raises(ValueError):
            sent(prompt, *parameters)


@dataclass
class Box:
    item: object


class Sheet(BaseModel):
    item: object


def without_json_form(kind: str) -> object:
    loop: list[object] = []
    holders = {"list": loop, "dict": {"item": loop}, "dataclass": Box(loop)}
    if kind.endswith("-holds-itself"):
        loop.append(holders[kind.removesuffix("-holds-itself")])
        return loop[0]
    return {
        "object": object(),
        "object-in-list": [1, object()],
        "object-in-dict": {"item": object()},
        "object-in-dataclass": Box(object()),
        "object-in-model": Sheet(item=object()),
    }[kind]


@check(
    "PH-10",
    kind=[
        "object",
        "object-in-list",
        "object-in-dict",
        "object-in-dataclass",
        "object-in-model",
        "list-holds-itself",
        "dict-holds-itself",
        "dataclass-holds-itself",
    ],
)
def parameter_with_no_json_form_is_refused(kind: str) -> None:
    for prompt, *earlier in (["Rate {}."], ["Add {} to {}.", "plum"], ["Rate this."]):
        sent(prompt, *earlier, "fig")
        with raises(ValueError):
            sent(prompt, *earlier, without_json_form(kind))


@check(
    "PH-11",
    refused={
        "prompt-not-text": ([None], {}),
        "no-json-form": (["Add {} to {}.", 1, object()], {}),
        "context-with-no-json-form": (["Rate this.", object()], {}),
        "typed": (["Rate {}.", 1, 2], {"result_type": int}),
        "result-type-none": (["Rate this."], {"result_type": None}),
    },
)
def refused_query_never_reaches_the_model(refused: tuple[list[object], dict[str, object]]) -> None:
    arguments, options = refused
    # A reply that fits, so that a ValueError is a refusal and not a failure to read it.
    model = RecordingModel("6" if options.get("result_type") else "null")
    with unsent_if_refused(model):
        query(model, *arguments, **options)
    model = RecordingModel()
    query(model, "Name a number.")
    last_request(model)


@check("PH-11")
def refused_query_is_not_sent_with_the_next() -> None:
    model = RecordingModel()
    with deployed(model=model) as runtime:
        with unsent_if_refused(model) as refusals:
            runtime.llm.query("Feed the otter {} and {}.", "fish")
        runtime.llm.query("Name a bird.")
    last_request(model)
    if refusals:
        expect_that("otter" not in repr(model.requests), "nothing about the otter", model.requests)

"""How many parameters a prompt takes, and which queries are refused."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from pydantic import BaseModel

from agentic_tck._checking.toolkit import (
    RecordingModel,
    check,
    deployed,
    expect,
    expect_that,
    query,
    raises,
)
from agentic_tck.suites._prompts import TOKEN, expect_context, expect_filled, last_request, sent


def fruit(count: int) -> list[str]:
    return [f"fruit {number}" for number in range(1, count + 1)]


def pieces_around(tokens: int) -> list[str]:
    return ["Compare ", *[" and "] * (tokens - 1), "."]


def labelled(noun: str, *counts: int) -> dict[str, int]:
    return {f"{noun}-{count}": count for count in counts}


@check("PH-04", tokens=labelled("tokens", 1, 2, 3, 4, 11))
def right_count_is_taken(tokens: int) -> None:
    pieces = pieces_around(tokens)
    expect_filled(sent(TOKEN.join(pieces), *fruit(tokens)), pieces, fruit(tokens))


@check(
    "PH-04",
    tokens=labelled("tokens", 1, 2, 3, 4),
    parameters=labelled("parameters", 0, 1, 2, 3, 4, 5),
    only=lambda tokens, parameters: tokens != parameters,
)
def wrong_count_is_refused(tokens: int, parameters: int) -> None:
    prompt = TOKEN.join(pieces_around(tokens))
    sent(prompt, *fruit(tokens))
    with raises(ValueError):
        sent(prompt, *fruit(parameters))


@check("PH-04", parameters=labelled("parameters", 10, 12, 22))
def wrong_count_for_eleven_tokens_is_refused(parameters: int) -> None:
    wrong_count_is_refused(11, parameters)


@check("PH-04", prompt={"touching": "{}{}", "on-two-lines": "{}\n{}", "in-braces": "{{}{}}"})
def each_token_counts(prompt: str) -> None:
    sent(prompt, "plum", "fig")
    for count in (0, 1, 3):
        with raises(ValueError):
            sent(prompt, *fruit(count))


@check("PH-04")
def any_surplus_parameter_counts() -> None:
    for surplus in (None, 0, "", {"a": 1}, 7):
        sent("Rate {}.", 7)
        with raises(ValueError):
            sent("Rate {}.", 7, surplus)


@check("PH-04")
def one_parameter_never_fills_two_tokens() -> None:
    for bundle in ([1, 2], (1, 2), {"a": 1, "b": 2}, "ab"):
        sent("Add {} to {}.", bundle, bundle)
        with raises(ValueError):
            sent("Add {} to {}.", bundle)


@check("PH-04", parameters=labelled("parameters", 0, 1, 3))
def count_is_checked_on_every_query(parameters: int) -> None:
    with deployed(model=RecordingModel()) as runtime:
        for _ in range(2):
            runtime.llm.query("Add {} to {}.", "plum", "fig")
            with raises(ValueError):
                runtime.llm.query("Add {} to {}.", *fruit(parameters))


@check(
    "PH-05",
    contexts={
        "scalar": ['a "ripe" plum', 4711],
        "dict": [{"fruit": "plum", "ripe": True}],
        "sequence": [["plum", "fig"], ("plum", "fig")],
        "falsy": [0, False, "", [], {}],
    },
)
def lone_parameter_is_context(contexts: list[object]) -> None:
    for context in contexts:
        expect_context(sent("Rate this.", context), "Rate this.", context)


@check("PH-05", prompt={"padded": "\n  Rate  this. \t\n", "empty": "", "names-it": "Rate plum."})
def context_leaves_the_prompt_unchanged(prompt: str) -> None:
    expect_context(sent(prompt, "plum"), prompt, "plum")


@check("PH-05")
def each_query_has_its_own_context() -> None:
    model = RecordingModel()
    with deployed(model=model) as runtime:
        for context in ("plum", "fig"):
            runtime.llm.query("Rate this.", context)
            expect_context(last_request(model), "Rate this.", context)


@check("PH-06", parameters=labelled("parameters", 2, 3, 4, 5))
def second_context_is_refused(parameters: int) -> None:
    sent("Rate these.", *fruit(1))
    with raises(ValueError):
        sent("Rate these.", *fruit(parameters))


@check("PH-06")
def any_second_parameter_counts() -> None:
    for second in (None, 0, "", "plum"):
        sent("Rate these.", "plum")
        with raises(ValueError):
            sent("Rate these.", "plum", second)


@check("PH-06")
def look_alikes_make_no_room_for_two() -> None:
    for prompt in ("{0} {1}", "{ } { }", "%s %s", ""):
        sent(prompt, "plum")
        with raises(ValueError):
            sent(prompt, "plum", "fig")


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
        "no-parameter": (["Rate {}."], {}),
        "too-few": (["Add {} to {}.", 1], {}),
        "too-many": (["Rate {}.", 1, 2], {}),
        "second-context": (["Rate these.", 1, 2], {}),
        "prompt-not-text": ([None], {}),
        "no-json-form": (["Add {} to {}.", 1, object()], {}),
        "context-with-no-json-form": (["Rate this.", object()], {}),
        "typed": (["Rate {}.", 1, 2], {"result_type": int}),
        "result-type-none": (["Rate this."], {"result_type": None}),
    },
)
def refused_query_never_reaches_the_model(refused: tuple[list[object], dict[str, object]]) -> None:
    arguments, options = refused
    model = RecordingModel("6")
    with raises(ValueError):
        query(model, *arguments, **options)
    expect(model.requests, [], about="the requests that the model got")
    query(model, "Name a number.")
    last_request(model)


@check("PH-11")
def refused_query_is_not_sent_with_the_next() -> None:
    model = RecordingModel()
    with deployed(model=model) as runtime:
        with raises(ValueError):
            runtime.llm.query("Feed the otter {} and {}.", "fish")
        runtime.llm.query("Name a bird.")
    last_request(model)
    expect_that("otter" not in repr(model.requests), "nothing about the otter", model.requests)

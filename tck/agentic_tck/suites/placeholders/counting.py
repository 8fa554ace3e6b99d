"""How many parameters a prompt takes, and which queries are refused."""

from agentic_tck._cases.queries.form import Query, QueryCase, Value
from agentic_tck._cases.queries.samples import (
    OPAQUE,
    SHELLS,
    ask,
    changing,
    held,
    holding_itself,
    outside,
    reading,
)
from agentic_tck._cases.queries.texts import MANY_CHARACTERS, SIGNALS
from agentic_tck._cases.queries.values import json_text, named, value_of
from agentic_tck._checking.cases import Cases, case


@case("PH-04")
def tuple_never_fills_two_tokens() -> QueryCase:
    return outside(ask("Add {} to {}.", (1, 2), (1, 2)), ask("Add {} to {}.", (1, 2)))


@case("PH-04", parameters={f"parameters-{count}": count for count in (0, 1, 3)})
def count_is_checked_on_every_query(parameters: int) -> QueryCase:
    miscounted = ask("Add {} to {}.", *["plum", "fig", "pear"][:parameters])
    return outside(*[ask("Add {} to {}.", "plum", "fig"), miscounted] * 2)


@case("PH-04")
def hundreds_of_tokens_take_as_many_parameters() -> QueryCase:
    return outside(ask(";{}" * 300 + ";", *range(300)))


@case("PH-05")
def lone_tuple_is_context() -> QueryCase:
    return outside(ask("Rate this.", ("plum", "fig")))


@case("PH-05")
def prompt_and_context_keep_their_characters() -> Cases:
    return [
        outside(ask(MANY_CHARACTERS, "plum"), ask("Rate this.", MANY_CHARACTERS)),
        outside(*(ask(it, it) for it in SIGNALS)),
        # The prompt's own text is no stand-in for the context.
        outside(*(ask(f"Is {json_text(value_of(it))} ripe?", it) for it in (7, "a", True, [7]))),
    ]


@case("PH-05")
def each_query_has_its_own_context() -> QueryCase:
    baskets = (named("basket", [it]) for it in ("pear", "lime"))
    return outside(*(ask("Rate this.", it) for it in ("plum", "fig", *baskets)))


@case(
    "PH-10",
    prompt={
        "none": None,
        "bytes": Value("bytes", "Rate this."),
        "number": 7,
        "messages": [{"role": "user", "content": "Rate this."}],
        "path": Value("path", "Rate this."),
    },
)
def prompt_that_is_not_text_is_refused(prompt: object) -> QueryCase:
    return outside(*(ask(it, *rest) for rest in ([], ["plum"]) for it in ("Rate this.", prompt)))


@case(
    "PH-10",
    value={
        "object": OPAQUE,
        "object-in-list": [1, OPAQUE],
        **{f"object-in-{it}": held(it, OPAQUE) for it in ("dict", "dataclass", "model", "set")},
        "list-holds-itself": holding_itself("list"),
        **{
            f"{it}-holds-itself": holding_itself("list", it)
            for it in ("dict", "dataclass", "model")
        },
        "list-holds-itself-in-a-tuple": [1, holding_itself("tuple", "list")],
        "long-way-round": holding_itself(*["dict", "list"] * 20),
        "dict-is-its-own-value": holding_itself("dict"),
    },
)
def parameter_with_no_json_form_is_refused(value: object) -> QueryCase:
    starts = ["Rate {}."], ["Add {} to {}.", "plum"], ["Rate this."]
    return outside(*(ask(*start, last) for start in starts for last in ("fig", value)))


@case("PH-10")
def parameter_is_judged_as_it_is_now() -> Cases:
    """A refusal leaves no mark on an object, and neither does a success."""
    contents = 1, OPAQUE, 2, OPAQUE
    return [
        outside(*(ask("Rate {}.", it) for it in changing(holder, shell, *contents)))
        for holder in ("list", "dict", "dataclass", "model")
        for shell in ("", *SHELLS)
    ]


@case(
    "PH-11",
    refused={
        "prompt-not-text": ask(None),
        "no-json-form": ask("Add {} to {}.", 1, OPAQUE),
        "context-with-no-json-form": ask("Rate this.", OPAQUE),
        # A reply that fits, so that a ValueError is a refusal and not a failure to read it.
        "typed": ask("Rate {}.", 1, 2, reply="6", result="integer"),
        "result-type-none": reading("null", "null"),
    },
)
def refused_query_never_reaches_the_model(refused: Query) -> QueryCase:
    return outside(ask("Name a number."), refused)


@case("PH-11")
def refused_query_is_not_sent_with_the_next() -> QueryCase:
    return outside(ask("Feed the otter {} and {}.", "fish", mark="otter"), ask("Name a bird."))

"""Untyped replies, a model that fails, and `unwrap`."""

from dataclasses import replace
from typing import get_args

from agentic_tck._cases.queries.form import Facade, Failure, Query, QueryCase, Session, Target
from agentic_tck._cases.queries.samples import CRATE, ask, case_of, in_batches, outside, reading
from agentic_tck._cases.queries.texts import MANY_CHARACTERS, SIGNALS
from agentic_tck._cases.queries.values import record
from agentic_tck._checking.cases import Cases, case

TYPED_OR_NOT = {"untyped": "", "typed": "integer"}


def failing(failure: Failure, result: str = "") -> Query:
    return ask("What is in stock?", failure=failure, result=result)


@case("RPL-01")
def each_query_returns_its_own_reply() -> QueryCase:
    return outside(reading("6", "integer"), reading("7"), reading("8"))


@case("RPL-01")
def text_keeps_its_characters() -> Cases:
    texts = MANY_CHARACTERS, "What is in stock?", "What is in stock? Six.", *SIGNALS
    return in_batches((reading(it, result) for it in texts for result in ("", "string")), 16)


@case("RPL-01")
def text_is_returned_after_a_failure() -> QueryCase:
    return outside(failing("Trouble"), reading("Six."))


def on_two_runtimes(query: Query) -> Cases:
    """They share their classes, and take turns."""
    ways = [replace(query, facade=it) for it in get_args(Facade) if it != "kept"]
    sessions = [Session(tuple(ways), is_workflow=True, runtime=it) for it in (0, 1, 0)]
    sessions += [Session((query,), runtime=it) for it in (1, 0)]
    scopes = "workflow", "application"
    return [case_of(*sessions, models=("plain", "plain"), scope=it) for it in scopes]


@case("RPL-01", needs="scopes")
def each_runtime_asks_its_own_model() -> Cases:
    return on_two_runtimes(reading("Six."))


@case("RPL-07", needs="scopes")
def every_facade_unwraps_to_the_model_of_its_runtime() -> Cases:
    return on_two_runtimes(Query(unwrap="own"))


@case("RPL-01")
def falsy_model_is_still_a_model() -> QueryCase:
    return outside(reading("Six."), models=("falsy",))


@case("RPL-01", prompt={"token": "How many {}?", "context": "How many?"})
def text_is_returned_for_a_prompt_with_a_parameter(prompt: str) -> QueryCase:
    return outside(ask(prompt, record(CRATE, count=1), reply=" Six {}.\n"))


@case("RPL-05", result=TYPED_OR_NOT)
def model_failure_surfaces_as_llm_exception(result: str) -> Cases:
    return in_batches([reading("6", result), *(failing(it, result) for it in get_args(Failure))])


@case("RPL-05")
def every_failure_surfaces_after_a_success() -> QueryCase:
    return outside(reading("Six."), failing("Trouble"), failing("Trouble"))


@case("RPL-05", result=TYPED_OR_NOT)
def query_with_no_model_raises(result: str) -> QueryCase:
    sessions = (Session((reading("6", result),), runtime=it) for it in (0, 1))
    return case_of(*sessions, models=("plain", "absent"))


@case(
    "RPL-06",
    arguments={
        "no-parameter": ["How many?"],
        "token": ["How many {}?", "plums"],
        "context": ["How many?", "plums"],
    },
)
def result_type_none_is_refused(arguments: list[object]) -> QueryCase:
    typed = ask(*arguments, reply="6", result="integer")
    return outside(typed, ask(*arguments, reply="null", result="null"))


@case(
    "RPL-07",
    target={
        "own-class": "own",
        **{it: it for it in ("base", "virtual-base", "object")},
        "falsy": None,
    },
)
def unwrap_returns_the_model(target: Target | None) -> QueryCase:
    return outside(Query(unwrap=target or "own"), models=("plain" if target else "falsy",))


@case("RPL-07")
def unwrap_returns_the_model_of_its_own_runtime() -> QueryCase:
    sessions = (Session((Query(unwrap="own"),), runtime=it) for it in (0, 1))
    return case_of(*sessions, models=("plain", "plain"))


@case("RPL-07", target={"plain": "unrelated", "builtin": "builtin", "same-name": "namesake"})
def unwrap_refuses_an_unrelated_class(target: Target) -> QueryCase:
    return outside(Query(unwrap="own"), Query(unwrap=target), reading("Six."), Query(unwrap="own"))


@case("RPL-08", failure=["Trouble", "ValueError", "LLMException"], result=TYPED_OR_NOT)
def model_failure_is_the_cause(failure: Failure, result: str) -> QueryCase:
    return outside(failing(failure, result), assumes=("RPL-08",))


@case("RPL-08")
def odd_failure_is_the_cause() -> Cases:
    return in_batches(map(failing, get_args(Failure)), assumes=("RPL-08",))

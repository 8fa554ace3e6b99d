"""`aquery` keeps the rules of `query`, and shares its history."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any, get_args

from agentic_tck._cases import sizes
from agentic_tck._cases.queries.form import Facade, Failure, Query, QueryCase, Session, Value
from agentic_tck._cases.queries.samples import (
    CRATE,
    OPAQUE,
    PALLET,
    SIZE,
    ask,
    case_of,
    outside,
    reading,
    workflow,
    writing,
)
from agentic_tck._cases.queries.texts import MANY_CHARACTERS
from agentic_tck._cases.queries.values import member, record
from agentic_tck._checking.cases import Cases, case
from agentic_tck._checking.echoing import EchoingModel, expect_exchanges, expect_no_mention
from agentic_tck._checking.samples import Ping, Trouble
from agentic_tck._checking.toolkit import check, expect, impl
from agentic_tck.suites._errands import Errand, errands

TYPED_OR_NOT = {"untyped": "", "typed": "integer"}


def aask(prompt: object, *parameters: object, **options: Any) -> Query:
    return ask(prompt, *parameters, is_awaited=True, **{"reply": "6", **options})


def aread(reply: str, result: str = "") -> Query:
    return replace(reading(reply, result), is_awaited=True)


def marked(word: str, **options: Any) -> Query:
    return aask(f"Find the {word}.", reply=f"No {word}.", mark=word, **options)


@case("ASY-02")
def aquery_keeps_the_rules_of_query() -> Cases:
    queries = (
        aask("Name a fruit.", failure="Trouble"),
        replace(writing(OPAQUE), is_awaited=True),
        aread('{"count": 6', "Crate"),
        aask("Rate this.", {"fruit": "plum"}, reply=" Ripe.\n"),
        aask("Count the {}.", "plums", reply='{"count": 6}', result="Crate"),
    )
    return [outside(*queries), workflow(*queries)]


@case("ASY-02", result=TYPED_OR_NOT)
def aquery_awaits_acomplete(result: str) -> QueryCase:
    return outside(aask("How many?", result=result))


@case("ASY-02")
def aquery_awaits_acomplete_in_a_workflow() -> QueryCase:
    return workflow(aask("How many?"), aask("And now?"))


@case(
    "ASY-02",
    query={
        "no-parameter": aask(" Is {0} {name} { } %s closed?\n"),
        "left-to-right": aask("{} then {}{{}}", "plum", 0, False),
        "many-characters": aask(MANY_CHARACTERS + "{}", MANY_CHARACTERS),
        "one-pass": aask("left={} right={}", "{}", r"\1 $1"),
        "objects": aask(
            "Check {} on {}",
            (record(CRATE, count=6), record(PALLET, count=2), member(SIZE, "BIG")),
            date(2031, 2, 3),
        ),
    },
)
def prompt_is_filled(query: Query) -> QueryCase:
    return outside(query)


@case("ASY-02")
def reply_keeps_its_characters() -> QueryCase:
    return outside(aread(MANY_CHARACTERS))


@case("ASY-02")
def typed_prompt_is_filled() -> QueryCase:
    return outside(aask("How many {} are left?", "plums", result="integer"))


@case("ASY-02", result=TYPED_OR_NOT)
def lone_parameter_is_context(result: str) -> QueryCase:
    return outside(aask("How many?", {"fruit": "plum"}, result=result))


@case(
    "ASY-02",
    refused={
        "too-few": [aask("{} and {}", 1), aask("{}")],
        "too-many": [aask("{}", 1, 2)],
        "two-contexts": [aask("How many?", 1, 2)],
        "prompt-not-text": [aask(None), aask(Value("bytes", "How many?"))],
        "no-json-form": [aask("{}", OPAQUE), aask("How many?", OPAQUE)],
    },
)
def refused_query_never_reaches_the_model(refused: list[Query]) -> Cases:
    queries = aask("{} and {}", 1, 2), *refused
    return [outside(*(replace(it, result=result) for it in queries)) for result in ("", "integer")]


@case("ASY-02")
def result_type_none_is_refused() -> QueryCase:
    return outside(aread("6", "integer"), aread("6", "null"))


@case("ASY-02")
def text_is_returned_unchanged() -> Cases:
    replies = "\n Six  crates.\r\n", "", '"Six"', '```json\n{"count": 6}\n```'
    return [outside(*(aread(reply, result) for reply in replies)) for result in ("", "string")]


@case(
    "ASY-02",
    queries={
        "objects": [aread('{"count": 6}', "Crate"), aread('{"count": 6}', "Pallet")],
        "scalars": [aread("0", "integer"), aread("false", "boolean"), aread('"large"', "Size")],
        "containers": [aread("[]", "integer[]"), aread('{"a": {"count": 6}}', "Crate{}")],
    },
)
def reply_is_read_into_the_type(queries: list[Query]) -> QueryCase:
    return outside(*queries)


@case("ASY-02")
def unreadable_reply_raises_llm_exception() -> QueryCase:
    replies = '{"count": 6}', "Six.", '{"count": 6', "{}", '{"count": "several"}'
    return outside(*(aread(reply, "Crate") for reply in replies))


@case("ASY-02", result=TYPED_OR_NOT)
def model_failure_surfaces_as_llm_exception(result: str) -> QueryCase:
    failures = None, *get_args(Failure)
    return outside(*(aask("How many?", result=result, failure=it) for it in failures))


@case("ASY-02")
def query_with_no_model_raises() -> Cases:
    return [outside(aask("How many?"), models=(model,)) for model in ("plain", "absent")]


@case("ASY-02")
def query_and_aquery_share_one_history() -> QueryCase:
    last = marked("stoat", phase="outcome"), marked("gecko", phase="outcome")
    return workflow(marked("otter"), ask("Find the heron.", phase="action"), *last)


@case("ASY-02")
def every_way_to_the_facade_has_one_history() -> QueryCase:
    ways: tuple[Facade, ...] = "constructor", "application-bean", "runtime"
    return workflow(
        *(marked(way, facade=way) for way in ways),
        ask("Find the heron.", phase="action", facade="runtime"),
        marked("otter", phase="outcome"),
    )


@case("ASY-02")
def earlier_queries_are_replayed_whole_and_as_text() -> QueryCase:
    return workflow(
        aask("Count the {}", "{} plums", result="integer"),
        aask("Describe this", {"fruit": "pear"}, reply="Some {}."),
        aask("Is {} enough?", 6),
    )


@case("ASY-02")
def history_outlives_a_failed_query() -> QueryCase:
    return workflow(marked("otter"), aask("Find the heron.", failure="Trouble"), marked("stoat"))


@case("ASY-02", scope=["workflow", "application"])
def history_leak_sequential(scope: str) -> QueryCase:
    queries = (marked(word, facade="constructor") for word in ("otter", "heron"))
    return case_of(*(Session((it,), is_workflow=True) for it in queries), scope=scope)


@check("ASY-02")
async def there_is_no_history_outside_a_workflow() -> None:
    """In one task, where a case gives each session a loop of its own."""

    async def meanwhile(errand: Errand) -> None:
        kept.extend([errand.llm, asyncio.create_task(outlive())])

    async def outlive() -> None:
        """It has the context of the workflow, so its queries may raise like a kept facade's."""
        await ended.wait()
        for prompt in ("vole", "shrew"):
            with suppress(Exception):
                await run.runtime.llm.aquery(prompt)

    model, kept, ended = EchoingModel(), list[Any](), asyncio.Event()
    with errands(meanwhile, model=model) as run:
        await run.runtime.llm.aquery("heron")
        await run.runtime.afire(Ping("otter"))
        run.expect_finished("otter")
        for prompt in ("stoat", "gecko"):
            await run.runtime.llm.aquery(prompt)
            model.expect_history(prompt)
        model.requests.clear()
        with suppress(Exception):  # CONV-06 lets it raise
            await kept[0].aquery("plover")
        ended.set()
        await kept[1]
    for request in model.requests:
        expect_no_mention(request, "otter", "re: vole")


class SlowModel(EchoingModel):
    """It holds the query about the sloth. The wait runs out only if the others must wait too."""

    def __init__(self) -> None:
        super().__init__()
        self.entered, self.release = asyncio.Event(), asyncio.Event()

    async def acomplete(self, messages: Any, *, schema: object = None) -> str:
        prompt = next(it["content"] for it in reversed(messages) if it["role"] == "user")
        if prompt.startswith("sloth") and not self.entered.is_set():
            self.entered.set()
            with suppress(TimeoutError):
                await asyncio.wait_for(self.release.wait(), 0.1)
        if "failed" in prompt:
            raise Trouble
        return "Several." if "unreadable" in prompt else await super().acomplete(messages)


@check("ASY-02", slow=["answered", "failed", "unreadable", "cancelled"])
async def query_that_overtakes_another_loses_nothing(slow: str) -> None:
    async def ask(llm: Any, prompt: str) -> None:
        with suppress(impl.LLMException):
            await llm.aquery(prompt, **{"result_type": int} if "unreadable" in prompt else {})

    async def meanwhile(errand: Errand) -> None:
        sloth = asyncio.create_task(ask(errand.llm, prompts[0]))
        sloth.add_done_callback(lambda _: model.entered.set())
        await model.entered.wait()
        await ask(errand.llm, prompts[1])
        (sloth.cancel if slow == "cancelled" else model.release.set)()
        with suppress(asyncio.CancelledError):
            await sloth

    for quick in ("answered", *["failed", "unreadable"] * (slow == "answered")):
        model, prompts = SlowModel(), (f"sloth {slow}", f"swift {quick}")
        with errands(meanwhile, model=model) as run:
            await run.runtime.afire(Ping("heron"))
        answered = (it for it in prompts if "answered" in it)
        expect_exchanges(model.request_for("heron two"), "heron one", *answered)


@check("ASY-02")
async def queries_from_several_tasks_lose_no_exchange() -> None:
    async def meanwhile(errand: Errand) -> None:
        replies.extend(await asyncio.gather(*map(errand.llm.aquery, prompts)))

    model, replies = EchoingModel(), list[str]()
    prompts = [f"otter {number:03}" for number in range(sizes.STEPS - 2)]
    with errands(meanwhile, model=model) as run:
        await run.runtime.afire(Ping("heron"))
    expect(replies, [f"re: {prompt}" for prompt in prompts], "what each task got")
    in_order = dict.fromkeys([*model.asked_before("heron two", prompts), *prompts])
    model.expect_history("heron one", *in_order, "heron two")

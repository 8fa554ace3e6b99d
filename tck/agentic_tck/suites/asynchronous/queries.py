"""`aquery` keeps the rules of `query`."""

import asyncio
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from agentic_tck._checking.samples import Ping, Trouble
from agentic_tck._checking.toolkit import (
    RecordingModel,
    check,
    describe,
    expect,
    impl,
    raises,
    shortened,
    show,
)
from agentic_tck.suites._characters import MANY_CHARACTERS
from agentic_tck.suites._prompts import (
    TOKEN,
    expect_begins_filled,
    expect_context,
    expect_filled,
    iso_8601,
    last_request,
)
from agentic_tck.suites._replies import Crate, Pallet, Size, expect_result
from agentic_tck.suites.asynchronous._async import SuspendingModel, afire, aquery

TYPED_OR_NOT: dict[str, dict[str, object]] = {"untyped": {}, "typed": {"result_type": int}}


class TwoWayModel(RecordingModel):
    """Its answer tells which of its methods was used."""

    def complete(self, messages: Sequence[Mapping[str, str]], *, schema: object = None) -> str:
        self.reply = "0"
        return self.answer(messages)

    async def acomplete(
        self, messages: Sequence[Mapping[str, str]], *, schema: object = None
    ) -> str:
        await asyncio.sleep(0)
        return self.answer(messages)


@check("ASY-02", options=TYPED_OR_NOT)
async def aquery_awaits_acomplete(options: dict[str, object]) -> None:
    about = "acomplete() answers 6; once complete() is called, the answer is 0"
    reply = await aquery(TwoWayModel("6"), "How many?", **options)
    expect(reply, 6 if options else "6", about)


@check("ASY-02")
async def aquery_awaits_acomplete_in_a_workflow() -> None:
    replies = []

    @impl.agent
    class Sample:
        @impl.trigger
        async def start(self, event: Ping, llm: impl.LargeLanguageModel) -> None:
            replies.extend([await llm.aquery("How many?"), await llm.aquery("And now?")])

    await afire(Sample, model=TwoWayModel("6"))
    expect(replies, ["6", "6"], "acomplete() answers 6; once complete() is called, the answer is 0")


@check(
    "ASY-02",
    case={
        "no-parameter": (" Is {0} {name} { } %s closed?\n", [], []),
        "left-to-right": ("{} then {}{{}}", ["plum", 0, False], ["plum", 0, False]),
        "many-characters": (MANY_CHARACTERS + TOKEN, [MANY_CHARACTERS], [MANY_CHARACTERS]),
        "one-pass": ("left={} right={}", ["{}", r"\1 $1"], ["{}", r"\1 $1"]),
        "objects": (
            "Check {} on {}",
            [(Crate(6), Pallet(count=2), Size.BIG), date(2031, 2, 3)],
            [[{"count": 6}, {"count": 2}, "large"], iso_8601(date(2031, 2, 3))],
        ),
    },
)
async def prompt_is_filled(case: tuple[str, list[object], list[object]]) -> None:
    prompt, parameters, values = case
    model = SuspendingModel()
    await aquery(model, prompt, *parameters)
    expect_filled(last_request(model), prompt.split(TOKEN), values)


@check("ASY-02")
async def reply_keeps_its_characters() -> None:
    expect_result(await aquery(SuspendingModel(MANY_CHARACTERS), "What is it?"), MANY_CHARACTERS)


@check("ASY-02")
async def typed_prompt_is_filled() -> None:
    model = SuspendingModel("6")
    await aquery(model, "How many {} are left?", "plums", result_type=int)
    expect_begins_filled(last_request(model), ["How many ", " are left?"], ["plums"])


@check("ASY-02", options=TYPED_OR_NOT)
async def lone_parameter_is_context(options: dict[str, object]) -> None:
    model = SuspendingModel("6")
    await aquery(model, "How many?", {"fruit": "plum"}, **options)
    expect_context(last_request(model), "How many?", {"fruit": "plum"})


@check(
    "ASY-02",
    calls={
        "too-few": [["{} and {}", 1], ["{}"]],
        "too-many": [["{}", 1, 2]],
        "two-contexts": [["How many?", 1, 2]],
        "prompt-not-text": [[None], [b"How many?"]],
        "no-json-form": [["{}", object()], ["How many?", object()]],
    },
)
async def refused_query_never_reaches_the_model(calls: list[list[object]]) -> None:
    for options in TYPED_OR_NOT.values():
        await aquery(SuspendingModel("6"), "{} and {}", 1, 2, **options)
        for arguments in calls:
            model = SuspendingModel("6")
            with raises(ValueError):
                await aquery(model, *arguments, **options)
            expect(model.requests, [], "the model's requests")


@check("ASY-02")
async def result_type_none_is_refused() -> None:
    await aquery(SuspendingModel("6"), "How many?", result_type=int)
    with raises(ValueError):
        await aquery(SuspendingModel("6"), "How many?", result_type=None)


async def read(reply: str, **options: object) -> Any:
    show(f"# The model replies {shortened(describe(reply))}")
    return await aquery(SuspendingModel(reply), "What is in stock?", **options)


@check("ASY-02")
async def text_is_returned_unchanged() -> None:
    for reply in ("\n Six  crates.\r\n", "", '"Six"', '```json\n{"count": 6}\n```'):
        expect_result(await read(reply), reply)
        expect_result(await read(reply, result_type=str), reply)


@check(
    "ASY-02",
    cases={
        "objects": [('{"count": 6}', Crate, Crate(6)), ('{"count": 6}', Pallet, Pallet(count=6))],
        "scalars": [("0", int, 0), ("false", bool, False), ('"large"', Size, Size.BIG)],
        "containers": [
            ("[]", list[int], []),
            ('{"a": {"count": 6}}', dict[str, Crate], {"a": Crate(6)}),
        ],
    },
)
async def reply_is_read_into_the_type(cases: list[tuple[str, object, object]]) -> None:
    for reply, result_type, expected in cases:
        expect_result(await read(reply, result_type=result_type), expected)


@check("ASY-02")
async def unreadable_reply_raises_llm_exception() -> None:
    await read('{"count": 6}', result_type=Crate)
    for reply in ("Six.", '{"count": 6', "{}", '{"count": "several"}'):
        with raises(impl.LLMException):
            await read(reply, result_type=Crate)


@check("ASY-02", options=TYPED_OR_NOT)
async def model_failure_surfaces_as_llm_exception(options: dict[str, object]) -> None:
    await read("6", **options)
    for cls in (Trouble, ValueError, AttributeError, TimeoutError, NotImplementedError):
        show(f"# The model raises {cls.__name__}()")
        with raises(impl.LLMException):
            await aquery(SuspendingModel(cls()), "How many?", **options)


@check("ASY-02")
async def query_with_no_model_raises() -> None:
    await aquery(SuspendingModel(), "How many?")
    show("# There is no model")
    with raises(impl.LLMException):
        await aquery(None, "How many?")

"""Queries with a `result_type`."""

from dataclasses import make_dataclass
from typing import Any

from pydantic import BaseModel

from agentic_tck._checking.toolkit import RecordingModel, Request, check, deployed, query, raises
from agentic_tck.suites._prompts import TOKEN, expect_begins_filled, expect_context, last_request
from agentic_tck.suites._replies import (
    Colour,
    Crate,
    Depot,
    Floor,
    Memo,
    Pallet,
    Size,
    Truck,
    expect_read,
    expect_result,
    expect_unreadable,
)

# A reply, the result type, and the result.
Reading = tuple[str, object, object]

TRUCK = '{"pallets": {"a": {"count": 2}}, "size": "large", "crates": [{"count": 1}]}'
DEPOT = '{"crate": {"count": 1}, "pallets": [{"count": 2}]}'


@check(
    "RPL-02",
    readings={
        "dataclass": [
            ('{"count": 6}', Crate, Crate(6)),
            (TRUCK, Truck, Truck(Size.BIG, [Crate(1)], {"a": Pallet(count=2)})),
            (
                '{"size": "little", "crates": [], "pallets": {}, "sealed": false}',
                Truck,
                Truck(Size.SMALL, [], {}, sealed=False),
            ),
        ],
        "model": [
            ('{"count": 6}', Pallet, Pallet(count=6)),
            (DEPOT, Depot, Depot(crate=Crate(1), pallets=[Pallet(count=2)])),
        ],
        "enum": [
            ('"large"', Size, Size.BIG),
            ('"crimson"', Colour, Colour.RED),
            ("0", Floor, Floor.GROUND),
        ],
        "int": [("-6", int, -6), ("0", int, 0), ("9007199254740993", int, 2**53 + 1)],
        "float": [("-2.5e-3", float, -0.0025), ("6", float, 6.0)],
        "bool": [("true", bool, True), ("false", bool, False)],
        "list": [
            ("[3, 1, 3]", list[int], [3, 1, 3]),
            ('[{"count": 1}, {"count": 0}]', list[Crate], [Crate(1), Crate(0)]),
            ('[{"count": 1}]', list[Pallet], [Pallet(count=1)]),
            ('["little", "large"]', list[Size], [Size.SMALL, Size.BIG]),
            ("[]", list[Crate], []),
        ],
        "dict": [
            ('{"a": true, "7": false}', dict[str, bool], {"a": True, "7": False}),
            ('{"a": {"count": 1}}', dict[str, Crate], {"a": Crate(1)}),
            ("{}", dict[str, float], {}),
        ],
        "any-spelling": [
            ('\n {\r\n\t"count" : 6\n} \n', Crate, Crate(6)),
            (r'{"text": " \"a\"\n\\ \u00e8 緑 "}', Memo, Memo(' "a"\n\\ è 緑 ')),
        ],
        "syntax-in-a-string": [
            ('{"text": "} ] {} ,} // True"}', Memo, Memo("} ] {} ,} // True")),
            ('{"text": "<think>a</think>b"}', Memo, Memo("<think>a</think>b")),
        ],
    },
)
def reply_is_read_into_the_type(readings: list[Reading]) -> None:
    for reading in readings:
        expect_read(*reading)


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


def sent_typed(prompt: str, *parameters: object, result_type: type = Crate) -> Request:
    model = RecordingModel('{"count": 6}')
    query(model, prompt, *parameters, result_type=result_type)
    return last_request(model)


@check(
    "RPL-03",
    result_type={"dataclass": Crate, "braces-in-schema": Loose, "str": str},
    case={
        "no-token": ("\n Count {0} { } %s. \n", []),
        "tokens": (" Count {} and {{}} in {}. ", ["{}", [True], {"row": 2}]),
    },
)
def typed_query_is_filled(result_type: type, case: tuple[str, list[object]]) -> None:
    prompt, parameters = case
    request = sent_typed(prompt, *parameters, result_type=result_type)
    expect_begins_filled(request, prompt.split(TOKEN), parameters)


@check("RPL-03", result_type={"dataclass": Crate, "braces-in-schema": Loose})
def typed_query_takes_context(result_type: type) -> None:
    context = {"fruit": "plum"}
    request = sent_typed("Count these.", context, result_type=result_type)
    expect_context(request, "Count these.", context)


@check("RPL-03", tokens={f"tokens-{count}": count for count in (0, 1, 2)})
def typed_query_is_counted(tokens: int) -> None:
    prompt = "Count" + " {}" * tokens
    right_counts = [tokens] if tokens else [0, 1]
    sent_typed(prompt, *range(tokens))
    for count in range(4):
        if count not in right_counts:
            with raises(ValueError):
                sent_typed(prompt, *range(count))


# The result type, a reply that is fine, and its spoiled twin.
Spoiled = tuple[object, str, str]
SIX = '{"count": 6}'


def expect_only_the_twin_read(case: Spoiled) -> None:
    result_type, fine, spoiled = case
    query(RecordingModel(fine), "What is in stock?", result_type=result_type)
    expect_unreadable(spoiled, result_type)


@check(
    "RPL-04",
    cases={
        "empty": [(Crate, SIX, ""), (list[int], "[]", " \n")],
        "prose": [(Pallet, SIX, "I cannot say."), (bool, "true", "I cannot say.")],
        "prose-around-json": [(Crate, SIX, 'Counted them [twice]: {"count": } Anything else?')],
        "cut-off": [
            (Crate, SIX, '{"count": 6'),
            (Pallet, SIX, '{"count": 6, "no'),
            (Memo, '{"text": "Six"}', '{"text": "Si'),
            (Crate, SIX, '```json\n{"count": 6'),
        ],
        "truncated-output": [(list[int], "[10, 20, 30]", "[10, 20, 3")],
        "cut-off-around-a-whole-value": [
            (list[Crate], f"[{SIX}]", f'[{SIX}, {{"cou'),
            (Crate, SIX, '{"draft": {"count": 1}, "count":'),
            (Crate, SIX, '[{"count": 1},'),
            (list[int], "[1, 2]", "[[1, 2], [3"),
            (int, "6", '{"count": 6'),
        ],
        "nearly-json": [
            (Crate, SIX, "{'count': 6}"),
            (Crate, SIX, "{count: 6}"),
            (list[int], "[1, 2]", "[1, 2,]"),
        ],
    },
)
def reply_with_no_complete_value_is_refused(cases: list[Spoiled]) -> None:
    for case in cases:
        expect_only_the_twin_read(case)


@check(
    "RPL-04",
    cases={
        "top-level": [
            (Crate, SIX, "{}"),
            (Pallet, SIX, "{}"),
            (Memo, '{"text": ""}', "{}"),
            (Depot, DEPOT, '{"crate": {"count": 1}}'),
        ],
        "nested": [
            (Truck, TRUCK, TRUCK.replace('{"count": 1}', "{}")),
            (list[Crate], f"[{SIX}, {SIX}]", f"[{SIX}, {{}}]"),
        ],
    },
)
def reply_that_lacks_a_field_is_refused(cases: list[Spoiled]) -> None:
    for case in cases:
        expect_only_the_twin_read(case)


@check(
    "RPL-04",
    cases={
        "schema-not-enforced": [
            (Crate, SIX, '{"count": "several"}'),
            (Pallet, SIX, '{"count": "several"}'),
        ],
        "field": [
            (Crate, SIX, '{"count": null}'),
            (Depot, DEPOT, DEPOT.replace("1", '"several"')),
            (Depot, DEPOT, DEPOT[:-1] + ', "tonnes": "heavy"}'),
        ],
        "whole-reply": [
            (Crate, SIX, "null"),
            (Pallet, SIX, "[4, 5]"),
            (int, "6", '"several"'),
            (float, "6.5", '"several"'),
            (bool, "true", '"perhaps"'),
            (Size, '"large"', '"purple"'),
        ],
        "item": [
            (list[int], "[1, 2]", '[1, "several"]'),
            (dict[str, int], '{"a": 1, "b": 2}', '{"a": 1, "b": "several"}'),
        ],
    },
)
def value_of_the_wrong_type_is_refused(cases: list[Spoiled]) -> None:
    for case in cases:
        expect_only_the_twin_read(case)


@check(
    "RPL-09",
    readings={
        "fenced-json": [
            (f"```json\n{SIX}\n```", Crate, Crate(6)),
            (f"\n```JSON\n{SIX}\n```  \n", Crate, Crate(6)),
            (f"\n```\n{SIX}\n```  \n", Crate, Crate(6)),
        ],
        "other-tags": [
            (f"```javascript\n{SIX}\n```", Pallet, Pallet(count=6)),
            (f"```json-ld\n{SIX}\n```", Crate, Crate(6)),
        ],
        "scalars": [("```json5\n6\n```", int, 6), ("```\nfalse\n```", bool, False)],
        "white-space": [
            ("```json\n[\n  1,\n\n  2\n]\n```", list[int], [1, 2]),
            (f"  ```json \r\n\r\n  {SIX}\r\n  ```\r\n", Crate, Crate(6)),
        ],
    },
)
def fenced_reply_is_read(readings: list[Reading]) -> None:
    for reading in readings:
        expect_read(*reading)


@check("RPL-09", wrapping={"fenced": "```json\n{}\n```", "bare": "{}"})
def backticks_in_a_string_are_data(wrapping: str) -> None:
    reply = wrapping.format(r'{"text": "`a` ```json\n[1]\n``` and ```"}')
    expect_read(reply, Memo, Memo("`a` ```json\n[1]\n``` and ```"))


@check(
    "RPL-10",
    readings={
        "think-tags": [(f'<think>maybe {{"count": 1}}?</think>{SIX}', Crate, Crate(6))],
        "any-content": [
            (f"<think></think>{SIX}", Crate, Crate(6)),
            (f'<think>\n{{"count": 1}}\n\nNo.\n</think>\n\n{SIX}', Crate, Crate(6)),
            (f'<think>a < b, so {{"count": [</think>{SIX}', Crate, Crate(6)),
            ("<think>1 or 2</think> 6", int, 6),
        ],
        "with-fences": [
            (f'<think>\n```json\n{{"count": 1}}\n```\n</think>{SIX}', Crate, Crate(6)),
            (f"<think>Hm.</think>\n```json\n{SIX}\n```", Crate, Crate(6)),
        ],
        "closing-tag-in-a-string": [
            (
                '<think>Hm.</think>{"text": "a</think>b"}',
                Memo,
                Memo("a</think>b"),
            )
        ],
    },
)
def think_block_is_skipped(readings: list[Reading]) -> None:
    for reading in readings:
        expect_read(*reading)


@check("RPL-10", rest={"nothing": "", "prose": "I cannot say.", "cut-off": '{"count": 6'})
def json_in_a_think_block_is_no_fallback(rest: str) -> None:
    thought = '<think>{"count": 1}</think>'
    expect_read(thought + SIX, Crate, Crate(6))
    expect_unreadable(thought + rest, Crate)

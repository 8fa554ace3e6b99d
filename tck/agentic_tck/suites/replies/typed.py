"""Queries with a `result_type`. `replies.json` has more."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, cast

from agentic_tck._cases.queries import odd
from agentic_tck._cases.queries.form import TOKEN, Field, QueryCase, Type
from agentic_tck._cases.queries.samples import (
    CRATE,
    NULL,
    PALLET,
    TYPES,
    ask,
    declare,
    default,
    derive,
    in_batches,
    outside,
    reading,
)
from agentic_tck._cases.queries.texts import ENVELOPES, FIELD_NAMES, KEYS, MANY_CHARACTERS, SIGNALS
from agentic_tck._cases.queries.values import record
from agentic_tck._checking.cases import Cases, case

SIX = '{"count": 6}'
STYLES = ("dataclass", "model")
declare("Price", Field("amount", "decimal"))
derive("Loaded", PALLET, default("tonnes", "integer", 1))
declare("Measure", Field("count", "number"), called="Crate")
declare("Verdict", Field("objection", "string?"), style="model")
# Its schema, which format instructions may quote, has a `{}` in it.
declare("Loose", *CRATE.fields, default("extra", "any{}", {}), style="model")
# Its first field's JSON would do for a whole Shelf, and a cut often leaves that complete.
declare("Shelf", default("crate", "Crate", record(CRATE, count=0)), *CRATE.fields)


def at_each_depth(**replies: Iterable[str]) -> Cases:
    """The replies for each type: alone, in a list and in a dict, and there among sound ones."""
    shapes = ("%s", ""), ("[%s]", "[]"), ('{"a": %s}', "{}"), *odd.AMONG_OTHERS
    queries = (
        reading(shape.replace("sound", json.dumps(odd.plain_data(type, TYPES))) % it, type + end)
        for type in replies
        for it in replies[type]
        for shape, end in shapes
    )
    return in_batches(queries, 3 * len(shapes))


@case("RPL-02")
def each_query_is_read_into_its_own_type() -> QueryCase:
    return outside(*(reading(SIX, it) for it in ("Crate", "Pallet", "Measure", "integer{}")))


@case("RPL-02", prompt={"token": "How many {}?", "context": "How many?"})
def reply_is_read_for_a_prompt_with_a_parameter(prompt: str) -> QueryCase:
    return outside(ask(prompt, record(CRATE, count=1), reply=SIX, result="Crate"))


@case("RPL-02", reply=("0.0", "0.5", "-0.5"))
def a_float_near_zero(reply: str) -> QueryCase:
    return outside(reading(reply, "number"))


@case("RPL-02")
def a_number_in_any_spelling() -> Cases:
    numbers = "1E3", "1e+3", "-1.5E-7", "0e0", "1234567890" * 2, "0.30000000000000004", "5e-324"
    return at_each_depth(number=numbers, integer=["-0", "-9223372036854775809", "1" + "0" * 30])


@case("RPL-02")
def inherited_fields_are_read() -> Cases:
    return at_each_depth(Both=[SIX, '{"count": 6, "left": 7, "right": 8}'], Loaded=[SIX])


@case("RPL-02")
def an_object_with_hundreds_of_keys() -> QueryCase:
    counts = {f"item {number}": 1 for number in range(300)} | dict.fromkeys(KEYS, 2)
    return outside(reading(json.dumps(counts), "integer{}"))


@case("RPL-02")
def a_lone_key_is_no_envelope() -> Cases:
    return in_batches(
        (reading(json.dumps({it: {it: 1}}), "integer{}{}") for it in KEYS + FIELD_NAMES), 12
    )


@case("RPL-02", style=STYLES)
def data_in_the_shape_of_an_envelope_is_read(style: str) -> Cases:
    types = dict(TYPES)
    queries = [reading(json.dumps(it), odd.type_for(it, style, types)) for it in ENVELOPES]
    return [outside(it, types=types) for it in queries]


@case("RPL-02")
def a_dataclass_with_a_decimal() -> QueryCase:
    return outside(reading('{"amount": 12.5}', "Price"))


@case("RPL-02", escaped={"escaped": True, "raw": False})
def a_string_keeps_its_characters(escaped: bool) -> Cases:
    texts = (it.replace("`", "'") for it in (MANY_CHARACTERS, *SIGNALS))  # left to RPL-09
    replies = (json.dumps({"text": it}, ensure_ascii=escaped) for it in texts)
    return in_batches((reading(it, "Memo") for it in replies), 12)


@case("RPL-02", style=STYLES)
def an_odd_record_is_read(style: str) -> Cases:
    fields = Field("a", "boolean"), default("b", "integer", 7), default("c", "string?", NULL)
    *types, wide = odd.odd_types(style, *fields)
    replies = '{"a": false, "b": 0, "c": ""}', '{"c": null, "a": true}', '{"a": true}'
    names = [[it.name for it in wide.fields], [], ["error"], ["value"]]
    by_type = dict.fromkeys(types, replies) | {
        wide: [json.dumps(dict.fromkeys(it, "b")) for it in names]
    }
    return [
        outside(*(reading(it, "Odd") for it in by_type[type]), types={"Odd": type})
        for type in by_type
    ]


@case("RPL-02", style=STYLES)
def each_reading_is_new_and_as_the_reply_has_it(style: str) -> Cases:
    """The caller changes the first. What is null, falsy or empty does not become the default."""
    fields = default("a", "integer[]", [7]), default("b", "integer?", 7)
    replies = '{"a": [1]}', "{}", '{"a": [], "b": null}'
    twice = [replace(reading(it, "Odd"), scribbles=True) for it in replies for _ in range(2)]
    return [outside(*twice, types={"Odd": it}) for it in odd.odd_types(style, *fields)[:-1]]


@case(
    "RPL-03",
    result={"braces-in-schema": "Loose", "str": "string"},
    arguments={
        "no-token": ["\n Count {0} { } %s. \n"],
        "many-characters": [MANY_CHARACTERS + TOKEN, MANY_CHARACTERS],
        "tokens": [" Count {} and {{}} in {}. ", "{}", [True], {"row": 2}],
    },
)
def typed_query_is_filled(result: str, arguments: list[object]) -> QueryCase:
    return outside(ask(*arguments, reply=SIX, result=result))


@case("RPL-03")
def braces_in_a_schema_leave_context_alone() -> QueryCase:
    return outside(ask("Count these.", {"fruit": "plum"}, reply=SIX, result="Loose"))


NEARLY_JSON = (
    *("[1,]", "[,1]", "[1 2]", "[01]", "[+1]", "[.5]", "[1.]", "[0x1]", "[1_0]", "[NaN]", "[1}"),
    *("[Infinity]", "[-Infinity]", "[1 /* one */]", "[1, // one\n2]", "[1, ...]", "[１]"),
)
"""Each would be a list of numbers, if it were repaired."""
NEARLY_MEMOS = (
    *('{"text": "a",}', "{\"text\": 'a'}", '{"text": "a\nb"}', '{"text": "\\x41"}', '{"text" "a"}'),
    *('{"text": "a" "b"}', '{"text": a}', '{"text": “a”}', '{"text": "a\\"}', '{"text": "a"]'),
)


@case("RPL-04")
def nearly_json_is_not_repaired() -> Cases:
    lists = (reading(it, "number[]") for it in ("[1]", *NEARLY_JSON))
    memos = (reading(it, "Memo") for it in ('{"text": "a"}', *NEARLY_MEMOS))
    words = reading("NaN", "number"), reading("[True]", "boolean[]"), reading("large", "Size")
    return in_batches([*lists, *memos, *words])


@case("RPL-04")
def misfit_is_not_repaired() -> Cases:
    return at_each_depth(
        integer=["6.5", "null", "[4, 5]"],
        number=["null", '"several"'],
        boolean=["null", '"perhaps"', "[true, false]"],
        Floor=["7", "null"],
        Size=['"larger"', '"l"', "null"],
        Memo=["{}", '{"text": null}', '{"txet": "a"}', '"a"'],
        Both=['{"left": 1}'],
        Verdict=["{}"],
        Loaded=['{"tonnes": 1}'],
        Pallet=['{"count": 6.5}', '{"error": "Overloaded"}'],
    )


@case("RPL-04", style=STYLES)
def misfit_gets_no_default_and_no_null(style: str) -> Cases:
    types = {"integer": 7, "boolean": True, "integer[]": [], "integer{}": {}, "integer?": None}
    cases = []
    for type, value in types.items():
        spare = Type("Spare", (default("a", type, value),), cast(Any, style))
        misfits = ['"several"', '[1, "several", 2]', "[1, null, 2]", '{"a": 1, "b": null}']
        misfits += ["null"] * (value is not None)
        replies = "{}", *(f'{{"a": {it}}}' for it in misfits)
        cases.append(outside(*(reading(it, "Spare") for it in replies), types={"Spare": spare}))
    return cases


@case("RPL-04")
def reply_is_cut_at_every_length() -> Cases:
    wholes = {
        "Shelf": '{"crate": {"count": 1}, "count": 60}',
        "Memo[]": '[{"text": "a"}, {"text": "\\"}] [] b"}]',
        "integer[]{}": '{"a": [1], "b": [], "c": [20]}',
        "Size": '"large"',
        "boolean": "false",
    }
    cuts = (reading(it[:n], type) for type, it in wholes.items() for n in range(len(it), 0, -1))
    return in_batches(cuts, 16)


BODIES = {
    "integer": "-6",
    "boolean": "true",
    "Size": '"large"',
    "integer[]": "[\n  6\n]",
    "Memo": '{"text": "<think>a</think> \\\\"}',
    # What takes a wrapping off must leave every character inside it alone.
    "Memo{}": json.dumps(
        {"a": {"text": "".join((MANY_CHARACTERS, *SIGNALS)).replace("`", "'")}}, ensure_ascii=False
    ),
}


@case("RPL-09")
def every_kind_of_value_is_read_from_a_fence() -> Cases:
    fences = (
        "```\n%s\n```",
        "\t```JSON \r\n\r\n%s\r\n  ```\n",
        "```json5\n%s\n```",
        "```c++\n%s\n```",
    )
    bodies = {**BODIES, "Memo[]": '[{"text": "```"}, {"text": "\\n```json\\n[]\\n```\\n"}]'}
    queries = (reading(fence % it, type) for type, it in bodies.items() for fence in fences)
    return in_batches(queries, 12, assumes=("RPL-09",))


@case("RPL-10")
def every_kind_of_value_is_read_after_thinking() -> Cases:
    thoughts = (
        "",
        '\n7 "false [7]\n',
        '{"text": "b"} {[',
        "```json\n[7]\n```",
        "a < b",
        "in a <think> block",
        "\u2028緑\r",
    )
    replies = ((f"<think>{it}</think>{BODIES[type]}", type) for type in BODIES for it in thoughts)
    # With nothing whole after the block, what is inside must not stand in.
    inside = ((f"<think>{it}</think>\n", type) for type, it in BODIES.items() if "<" not in it)
    return in_batches((reading(*it) for it in (*replies, *inside)), 12, assumes=("RPL-10",))

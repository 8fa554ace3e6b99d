"""The variations of size. Each puts the part that tells in several places, one query for each."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import cycle, islice
from random import Random

from agentic_tck._cases import sizes
from agentic_tck._cases.family import Undecided, Variation, require
from agentic_tck._cases.queries import odd
from agentic_tck._cases.queries.editing import (
    Change,
    Edit,
    beside,
    data_of,
    last_parameter,
    with_json,
    with_json_inside,
    with_last_parameter,
    with_prompt,
)
from agentic_tck._cases.queries.form import (
    FIRST_NUMBER,
    TOKEN,
    Field,
    Query,
    QueryCase,
    Type,
    Value,
)
from agentic_tck._cases.queries.model import bytes_in, repeats_of
from agentic_tck._cases.queries.reading import Unreadable, read, split
from agentic_tck._cases.queries.samples import (
    NULL,
    OPAQUE,
    ask,
    default,
    held,
    holding_itself,
    reading,
    writing,
)
from agentic_tck._cases.queries.values import (
    bytes_of,
    levels_of,
    record,
    value_of,
    weight_of,
)

Queries = Iterator[Query]
_Vary = Callable[[QueryCase, Random, int], QueryCase]

_NUMBERS = tuple(map(value_of, range(FIRST_NUMBER, FIRST_NUMBER + sizes.ITEMS)))
_UNITS = ("Ripe plums. ", 'A "ripe"  plum,\té 緑 🍐 \\ <b>\r\n')


def _filler(size: int, unit: str) -> str:
    """Of this many bytes at most, even as JSON."""
    require(size > 0, "it is as large already")
    count, rest = divmod(size, len(json.dumps(unit, ensure_ascii=False).encode()) - 2)
    return unit * count + "x" * rest


def _room(edit: Edit, used: int) -> int:
    require(edit.size > used, "it is as large already")
    return edit.size - used


def _places(edit: Edit, count: int) -> tuple[int, int]:
    """How many of `count` fillers go before the part that tells: all, and then none or half."""
    return count, edit.random.choice((0, count // 2))


def tokens(query: Query, edit: Edit) -> Queries:
    count = _room(edit, (query.text or "").count(TOKEN))
    require(not query.has_context, "it has a context")
    for at in _places(edit, count):
        values = (*_NUMBERS[:at], *query.parameters, *_NUMBERS[at:count])
        grown = with_prompt(query, f"{TOKEN}, " * at, f", {TOKEN}" * (count - at))
        yield replace(grown, parameters=values)
    yield from (replace(grown, parameters=it) for it in (values[:-1], (*values, _NUMBERS[0])))


def parameter_items(query: Query, edit: Edit) -> Queries:
    value = last_parameter(query)
    weight = weight_of(value)
    count = _room(edit, weight)
    last, earlier = _places(edit, count)
    keys = tuple(f"key {FIRST_NUMBER + n}" for n in range(count + 1))
    grown = [
        Value("list", "", (*_NUMBERS[:count], value)),
        Value("map", "", (*_NUMBERS[:last], value), keys),
        Value("tuple", "", (*_NUMBERS[:earlier], value, *_NUMBERS[earlier:count])),
        Value("list", "", (value,) * (edit.size // weight)),
    ]
    if value.kind in ("uuid", "date", "enum"):
        grown.append(Value("set", "", (*_NUMBERS[:count], value)))
    yield from (with_last_parameter(query, it) for it in grown)


def parameter_levels(query: Query, edit: Edit) -> Queries:
    count = _room(edit, levels_of(last_parameter(query)))
    for holders in (["list"], ["dict"], ["dataclass", "tuple", "model", "dict"]):
        value = last_parameter(query)
        for holder in islice(cycle(holders), count):
            value = held(holder, value)
        yield with_last_parameter(query, value)


def long_cycle(query: Query, edit: Edit) -> Queries:
    holders = islice(cycle(["list", "dict"]), edit.size)
    yield with_last_parameter(query, holding_itself(*holders))


def parameter_text(query: Query, edit: Edit) -> Queries:
    value = last_parameter(query)
    for unit, is_last in zip(edit.random.sample(_UNITS, 2), (True, False), strict=True):
        filler = _filler(edit.size - bytes_of(value) - 20, unit)
        if value.kind == "string":
            grown = replace(value, text=filler + value.text if is_last else value.text + filler)
        else:
            grown = value_of([filler, value] if is_last else [value, filler])
        yield with_last_parameter(query, grown)


def prompt_text(query: Query, edit: Edit) -> Queries:
    room = edit.size - bytes_in(query)
    yield with_prompt(query, before=_filler(room, _UNITS[0]))
    half = _filler(room // 2, _UNITS[1].replace("\\", "/"))
    yield with_prompt(query, half, half)


def digits(query: Query, edit: Edit) -> Queries:
    number = ("1234567891" * edit.size)[: edit.size]
    decimal = Decimal(f"{number[: edit.size // 2 + 1]}.{number[edit.size // 2 + 1 :]}")
    yield query
    for value in (int(number), [-int(number)], decimal):
        yield beside(query, writing(value))
    yield beside(query, reading(number, "integer"))
    yield beside(query, reading(f'{{"count": -{number}}}', "Crate"))


def fields(query: Query, edit: Edit) -> Queries:
    names = [f"part{FIRST_NUMBER + n}" for n in range(edit.size)]
    wide = Type(edit.fresh("Wide"), tuple(Field(it, "integer") for it in names))
    edit.declare(replace(wide, style="model") if edit.random.random() < 0.5 else wide)
    data = {name: FIRST_NUMBER + n for n, name in enumerate(names)}
    yield query
    yield beside(query, writing(record(wide, **data)))
    for reply in (data, dict(list(data.items())[:-1])):
        yield beside(query, reading(json.dumps(reply), wide.name))


def _and_cut(query: Query) -> Queries:
    yield query
    with suppress(Undecided):
        data_of(query)
        yield with_json(query, split(query.reply)[1].rstrip()[:-1])


def _result_of(query: Query, edit: Edit) -> Value:
    """What it returns, or else as much as its reply may hold."""
    require(query.is_read, "it is not typed")
    try:
        return read(query.reply, query.result, edit.types, edit.case.assumes)
    except Unreadable:
        return value_of([[[0] * 8]])


def reply_items(query: Query, edit: Edit) -> Queries:
    room = _room(edit, weight_of(_result_of(query, edit)))
    item = json.dumps(odd.plain_data(query.result, edit.types))
    count = room // weight_of(_result_of(reading(item, query.result), edit))
    numbers = [it.text for it in _NUMBERS[:count]]
    items = numbers if query.result == "integer" else [item] * count
    at = sizes.telling_place(edit.random, count)
    before, after = ", ".join([*items[:at], ""]), ", ".join(["", *items[at:]])
    yield from _and_cut(with_json_inside(query, f"[{before}", f"{after}]", f"{query.result}[]"))
    entries = "".join(f'"key {it}": {item}, ' for it in numbers)
    yield with_json_inside(query, f'{{{entries}"last": ', "}", query.result + "{}")


def reply_levels(query: Query, edit: Edit) -> Queries:
    count = _room(edit, levels_of(_result_of(query, edit)))
    before, after, kind = edit.random.choice([("[", "]", "[]"), ('{"a": ', "}", "{}")])
    yield with_json_inside(query, before * count, after * count, query.result + kind * count)
    name = edit.fresh("Nest")
    parts = default("inner", f"{name}?", NULL), default("item", f"{query.result}?", NULL)
    edit.declare(Type(name, parts, edit.random.choice(["dataclass", "model"])))
    before = '{"inner": ' * (count - 1) + '{"item": '
    yield from _and_cut(with_json_inside(query, before, "}" * count, name))


def reply_text(query: Query, edit: Edit) -> Queries:
    require(not query.failure, "it has no reply")
    room = edit.size - bytes_in(query) - 30
    first, second = (_filler(room, it) for it in edit.random.sample(_UNITS, 2))
    if not query.is_read:
        yield from (replace(query, reply=it) for it in (first + query.reply, query.reply + second))
        return
    type = Type(edit.fresh("Noted"), (Field("note", "string"), Field("item", query.result)))
    note = json.dumps(first, ensure_ascii=False)
    edit.declare(type)
    yield from _and_cut(with_json_inside(query, f'{{"note": {note}, "item": ', "}", type.name))
    if query.reply.startswith("<think>"):
        yield replace(query, reply=query.reply.replace("<think>", f"<think>{second}", 1))
    else:
        yield with_json_inside(query, " \n" * (room // 2), "", query.result)


def _with_fillers(edit: Edit, fillers: Sequence[Query], place: int) -> QueryCase:
    """In the first workflow, or else session: `place` of them go before its queries."""
    sessions = list(edit.case.sessions)
    number = next((n for n, it in enumerate(sessions) if it.is_workflow), 0)
    queries = sessions[number].queries
    before = [beside(queries[0], it) for it in fillers[:place] if it.times > 0]
    after = [beside(queries[-1], it) for it in fillers[place:] if it.times]
    sessions[number] = replace(sessions[number], queries=(*before, *queries, *after))
    return edit.done(sessions=tuple(sessions))


def _exchanges_left(edit: Edit) -> int:
    return _room(edit, max(sum(it.times for it in each.queries) for each in edit.case.sessions))


def exchanges(case: QueryCase, random: Random, size: int) -> QueryCase:
    edit = Edit(case, random, size)
    count = _exchanges_left(edit)
    before = sizes.telling_place(random, count)
    fillers = [
        ask("Question #.", reply="Answer #.", times=before),
        ask("Count # {}.", [1], reply="#", result="integer", times=(count - before) // 2),
        ask("Task #.", reply="Done #.", times=(count - before + 1) // 2),
    ]
    return _with_fillers(edit, fillers, 1)


def failures(case: QueryCase, random: Random, size: int) -> QueryCase:
    """A run of each kind of failure, which a circuit breaker or a leaked permit would count."""
    edit = Edit(case, random, size)
    count = _exchanges_left(edit) - 2
    kinds = ask("Fail #.", failure="Trouble"), reading("Six", "Crate"), ask("Refuse # {}.")
    runs = [replace(it, times=(count + n) // 3) for n, it in enumerate(kinds)]
    return _with_fillers(edit, [ask("Ready?"), *random.sample(runs, 3), ask("Sure?")], 5)


def history_text(case: QueryCase, random: Random, size: int) -> QueryCase:
    """A third each in a prompt, a context and a reply, so that no one message is the cause."""
    require(case.has_workflow, "it has no history")
    edit = Edit(case, random, size)
    used = sum(bytes_in(each) for it in case.queries for each in repeats_of(it))
    third = _filler(_room(edit, used + 60) // 3, _UNITS[0])
    fillers = [ask(third), ask("Rate this.", third), ask("Go on.", reply=third), ask("Sure?")]
    return _with_fillers(edit, fillers, random.randint(0, 3))


def _sized(wording: str, size: int, vary: _Vary, suits: str) -> Variation[QueryCase]:
    return Variation("size", f"with {{size}} or more {wording}", vary, size, tuple(suits.split()))


def _grown(
    wording: str, size: int, change: Change, suits: str, around: Sequence[Query] = ()
) -> Variation[QueryCase]:
    """It grows the last query to which it applies, or else the queries `around`, which it adds."""

    def vary(case: QueryCase, random: Random, size: int) -> QueryCase:
        *sessions, last = case.sessions
        added = (beside(last.queries[-1], it) for it in around)
        sessions.append(replace(last, queries=(*last.queries, *added)))
        edit = Edit(replace(case, sessions=tuple(sessions)), random, size)
        return edit.with_queries(change, len(around) or 1, last_first=True)

    return _sized(wording, size, vary, suits)


# One stored case stands for its rule at each size, so these bring what a rule is about.
_OF_EACH_KIND = [
    writing([{"a": (True, 2.5, "é")}, *(value_of(it).items[-1] for it in odd.RICH_VALUES[:7])]),
]
_OF_RECORDS = [writing(odd.RICH_VALUES[8]), writing(value_of(odd.RICH_VALUES[3]).items[1])]
_UNWRITABLE = [writing(OPAQUE), writing(holding_itself("list"))]
_EXPANDABLE = [ask("Add {} to {}.", "{} \\1 $1", "{} \\g<0> %s")]
_READABLE = [reading('{"count": 6}', "Crate"), reading("9", "Floor")]
_UNREADABLE = [reading('{"count": "several"}', "Pallet"), reading("{}", "Crate")]
_WRITTEN = "PH-05 PH-07 PH-12 PH-13 PH-14 ASY-02"
_READ = "RPL-09 RPL-10 ASY-02"
_IN_A_PARAMETER = (
    ("items in a parameter", sizes.ITEMS, parameter_items),
    ("levels in a parameter", sizes.LEVELS, parameter_levels),
    ("bytes of text in a parameter", sizes.TEXT, parameter_text),
)
_IN_A_REPLY = (
    ("items in a reply", sizes.ITEMS, reply_items),
    ("levels in a reply", sizes.LEVELS, reply_levels),
    ("bytes of text in a reply", sizes.TEXT, reply_text),
)
SIZED = [
    _grown("tokens", sizes.TOKENS, tokens, "PH-02 PH-03 PH-04 PH-09 PH-10 PH-11 RPL-03 ASY-02"),
    _grown("bytes of text in a prompt", sizes.TEXT, prompt_text, "PH-01 PH-02 PH-03 PH-04 PH-05"),
    _grown("digits", sizes.DIGITS, digits, "PH-07 PH-08 RPL-02"),
    _grown("fields", sizes.STEPS, fields, "PH-08 RPL-02"),
    _grown("levels in a cycle", sizes.LEVELS, long_cycle, "PH-10", [writing(1)]),
    _grown(*_IN_A_PARAMETER[2], "RPL-03"),
    _grown(*_IN_A_REPLY[2], "RPL-01", [reading(" Six.\n")]),
    *(_grown(*it, _WRITTEN) for it in _IN_A_PARAMETER),
    *(_grown(*it, "PH-08", _OF_EACH_KIND + _OF_RECORDS) for it in _IN_A_PARAMETER[:2]),
    *(_grown(*it, "PH-09", _EXPANDABLE) for it in _IN_A_PARAMETER),
    *(_grown(*it, "PH-10", _UNWRITABLE) for it in _IN_A_PARAMETER),
    *(_grown(*it, _READ) for it in _IN_A_REPLY),
    *(_grown(*it, "RPL-02", _READABLE) for it in _IN_A_REPLY),
    *(_grown(*it, "RPL-04", _UNREADABLE) for it in _IN_A_REPLY),
    _sized("exchanges", sizes.STEPS, exchanges, "CONV ASY-02"),
    _sized("queries, most of which raise", sizes.STEPS, failures, "RPL-05 CONV-08 ASY-02"),
    _sized("bytes of text in a history", sizes.TEXT, history_text, "CONV-01 CONV-07 ASY-02"),
]

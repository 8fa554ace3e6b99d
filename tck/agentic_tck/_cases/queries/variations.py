"""The variations that keep a case small: namesakes, odd objects, the second time and spelling."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, get_args

from agentic_tck._cases.family import Kind, Variation, require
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
    PHASES,
    TOKEN,
    Facade,
    Failure,
    Field,
    Query,
    QueryCase,
    Session,
    Type,
    Value,
)
from agentic_tck._cases.queries.reading import split
from agentic_tck._cases.queries.samples import (
    OPAQUE,
    SHELLS,
    ask,
    changing,
    members,
    reading,
    subclassed,
)
from agentic_tck._cases.queries.texts import KEYS, SIGNALS
from agentic_tck._cases.queries.values import (
    changed,
    core_of,
    json_text,
    member,
    named,
    parts_of,
    record,
    value_of,
)

SMALL: list[Variation[QueryCase]] = []
Queries = Iterator[Query]
FAILING = (
    ask("Feed the heron {} and {}.", 1, mark="heron"),
    ask("Feed the heron {} and {}.", 1, [2, OPAQUE], mark="heron"),
    ask("Feed the stork.", {"fish": 1}, failure="Trouble", mark="stork"),
    ask("Count the egrets.", reply='{"count": [', result="Crate", mark="egret"),
)


def of_case(kind: Kind, wording: str) -> Callable[[Callable[[Edit], QueryCase]], None]:
    def register(change: Callable[[Edit], QueryCase]) -> None:
        SMALL.append(Variation(kind, wording, lambda case, random, _: change(Edit(case, random))))

    return register


def _in_workflows(case: QueryCase, *then: Query) -> QueryCase:
    require(not case.has_workflow, "it has one")
    sessions = (replace(it, queries=it.queries + then, is_workflow=True) for it in case.sessions)
    return replace(case, sessions=tuple(sessions))


def of_queries(kind: Kind, wording: str, most: int = 2) -> Callable[[Change], Change]:
    def register(change: Change) -> Change:
        def inside(edit: Edit) -> QueryCase:
            edit.case = _in_workflows(edit.case)
            return edit.with_queries(change, most)

        of_case(kind, wording)(lambda edit: edit.with_queries(change, most))
        if kind in ("namesakes", "the second time"):  # what is remembered may be a workflow's
            of_case(kind, f"{wording}, in one workflow")(inside)
        return change

    return register


def _namesake(type: Type, edit: Edit, **changes: Any) -> Type:
    name, called = edit.fresh(type.name), type.called or type.name
    return edit.declare(replace(type, name=name, called=called, bases=(), **changes))


def _using_namesakes(edit: Edit, types: list[Type]) -> Queries:
    """Each has the same names for other things, or other names."""
    for type in types:
        if type.is_enum:
            values = {it.name: f"other {n}" for n, it in enumerate(type.fields)}
            other = _namesake(type, edit, fields=tuple(members(**values)))
            value, reply = member(other, type.fields[0].name), '"other 0"'
        else:
            names = [it.name for it in type.fields[: edit.random.randint(0, 3)]] or ["other"]
            other = _namesake(type, edit, fields=tuple(Field(it, "boolean") for it in names))
            value = record(other, **dict.fromkeys(names, True))
            reply = json.dumps(dict.fromkeys(names, True))
        yield ask("Copy {}.", value, reply=reply, result=other.name)


@of_queries("namesakes", "after a different class of the same name")
def _(query: Query, edit: Edit) -> Queries:
    used = {core_of(query.result), *(it.type for it in parts_of(*query.parameters))}
    types = [it for it in edit.case.types if it.name in used][:2]
    yield from (beside(query, it) for it in _using_namesakes(edit, types))
    yield query


@of_queries("namesakes", "after a result type that is the same in all but identity")
def _(query: Query, edit: Edit) -> Queries:
    core = core_of(query.result)
    require(core in edit.types, "its result type is no class")
    yield replace(query, result=query.result.replace(core, _namesake(edit.types[core], edit).name))
    yield query


@of_case("namesakes", "after classes that were made and dropped")
def _(edit: Edit) -> QueryCase:
    types, runtime = list(edit.case.types[-2:]), edit.case.sessions[0].runtime
    require(types, "it has no class")
    # Written, and not read: an engine may well keep a result type alive.
    rounds = [[replace(it, result="") for it in _using_namesakes(edit, types)] for _ in range(2)]
    earlier = (Session(tuple(it), runtime=runtime, drops_classes=True) for it in rounds)
    return edit.done(sessions=(*earlier, *edit.case.sessions))


@of_queries("odd objects", "with odd values in a parameter")
def _(query: Query, edit: Edit) -> Queries:
    others = edit.random.sample(odd.PLAIN_VALUES + odd.RICH_VALUES, 2)
    yield with_last_parameter(query, value_of([others[0], last_parameter(query), others[1]]))


@of_queries("odd objects", "with a parameter inside an odd record")
def _(query: Query, edit: Edit) -> Queries:
    type = edit.declare(odd.odd_record(edit.fresh("Odd"), "any", edit.random))
    yield with_last_parameter(query, record(type, **{type.fields[0].name: last_parameter(query)}))


@of_queries("odd objects", "with subclasses of the built-in types", most=9)
def _(query: Query, edit: Edit) -> Queries:
    def derived(it: Value) -> Value:
        is_open = it.kind in ("string", "integer", "number", "list", "tuple", "set", "map")
        return subclassed(it) if is_open else it

    values = tuple(changed(it, derived) for it in query.parameters)
    yield replace(query, prompt=derived(value_of(query.prompt)), parameters=values)


@of_queries("odd objects", "after values that are equal and yet distinct", most=1)
def _(query: Query, edit: Edit) -> Queries:
    twins = edit.random.choice(odd.PLAIN_TWINS + odd.RICH_TWINS)
    value = last_parameter(query)
    yield with_last_parameter(query, changed(value, odd.twin_of))
    yield query
    for twin in edit.random.sample(twins, 2):
        yield with_last_parameter(query, value_of((value, twin)))


@of_queries("odd objects", "with text that looks like a signal", most=4)
def _(query: Query, edit: Edit) -> Queries:
    before, after, reply, text = edit.random.sample(SIGNALS, 4)
    if query.parameters and query.text is not None:
        key = edit.random.choice(KEYS)
        query = with_last_parameter(query, value_of({key: last_parameter(query), key + "2": text}))
    yield replace(with_prompt(query, before, after), reply=query.reply if query.is_read else reply)


@of_queries("odd objects", "with a prompt that already holds its parameter or its reply", most=4)
def _(query: Query, edit: Edit) -> Queries:
    texts = [*map(json_text, query.parameters[-1:]), query.reply]
    yield with_prompt(query, after="".join(f" {it}" for it in texts if TOKEN not in it))


@of_queries("odd objects", "with a result inside an odd record, a list or a dict")
def _(query: Query, edit: Edit) -> Queries:
    require(query.is_read, "it is not typed")
    type = edit.declare(odd.odd_record(edit.fresh("Odd"), query.result, edit.random))
    first, _, note = (json.dumps(it.name) for it in type.fields)
    text = json.dumps(odd.plain_data("string", {}, edit.random), ensure_ascii=False)
    query = with_json_inside(query, f"{{{note}: {text}, {first}: ", "}", type.name)
    key = json.dumps(edit.random.choice(KEYS))
    before, after, kind = edit.random.choice(
        [("", "", ""), ("[", "]", "[]"), (f"{{{key}:", "}", "{}")]
    )
    yield with_json_inside(query, before, after, query.result + kind)


@of_queries("odd objects", "with a result among others that are sound", most=9)
def _(query: Query, edit: Edit) -> Queries:
    require(query.is_read, "it is not typed")
    sound = json.dumps(odd.plain_data(query.result, edit.types))
    shape, kind = edit.random.choice(odd.AMONG_OTHERS)
    before, after = (it.replace("sound", sound) for it in shape.split("%s"))
    yield with_json_inside(query, before, after, query.result + kind)


@of_queries("odd objects", "with escapes, exponents and white space in a reply", most=9)
def _(query: Query, edit: Edit) -> Queries:
    yield with_json(query, f" \n{odd.respelt(data_of(query))}\r\n\t")


@of_queries("odd objects", "with one wrong or missing part in a reply", most=1)
def spoiled(query: Query, edit: Edit) -> Queries:
    data = data_of(query)
    yield query
    for kind in (odd.mistyped(data, (None, *odd.MISFITS, 6.5)), odd.incomplete(data)):
        variants = list(kind)
        for it in edit.random.sample(variants, min(2, len(variants))):
            if edit.is_unreadable(other := with_json(query, json.dumps(it, default=float))):
                yield other


@of_queries("odd objects", "with a reply that is cut off", most=1)
def cut_off(query: Query, edit: Edit) -> Queries:
    data_of(query)
    yield query
    body = split(query.reply)[1].rstrip()
    lengths = {len(body) - 1, *(edit.random.randrange(len(body)) for _ in range(3))}
    yield from filter(edit.is_unreadable, (with_json(query, body[:n]) for n in sorted(lengths)))


@of_queries("odd objects", "with an odd exception from the model", most=4)
def _(query: Query, edit: Edit) -> Queries:
    require(query.failure, "its model does not fail")
    yield from (replace(query, failure=it) for it in edit.random.sample(get_args(Failure), 2))


@of_case("odd objects", "with a model that is falsy")
def _(edit: Edit) -> QueryCase:
    return edit.done(models=tuple(it.replace("plain", "falsy") for it in edit.case.models))


@of_queries("the second time", "when the same exchange comes again")
def _(query: Query, edit: Edit) -> Queries:
    values = tuple(
        it if it.name else named(f"same{n}", it) for n, it in enumerate(query.parameters)
    )
    yield from [replace(query, parameters=values)] * 2


@of_queries("the second time", "when the prompt has had another reply or other parameters")
def _(query: Query, edit: Edit) -> Queries:
    reply = "An earlier reply."
    if query.is_read:
        reply = json.dumps(odd.plain_data(query.result, edit.types, edit.random))
    tokens = (query.text or "").count(TOKEN) or len(query.parameters[:1])
    values = edit.random.choice([query.parameters, tuple(map(value_of, range(tokens)))])
    yield replace(query, parameters=values, reply=reply, failure=None)
    yield query


@of_queries("the second time", "when a parameter has changed since its last use")
def _(query: Query, edit: Edit) -> Queries:
    value = last_parameter(query)
    holder = edit.random.choice(["list", "dict", "dataclass", "model"])
    shell = edit.random.choice(["", "", *SHELLS])
    yield from (with_last_parameter(query, it) for it in changing(holder, shell, 7, value))


@of_queries("the second time", "when the caller has changed an earlier result or parameter")
def _(query: Query, edit: Edit) -> Queries:
    require(query.is_read or query.parameters, "there is nothing to change")
    yield from (replace(query, scribbles=True), query)


@of_queries("the second time", "after a query that raised")
def _(query: Query, edit: Edit) -> Queries:
    same = replace(query, failure="Trouble"), replace(query, parameters=(*query.parameters, OPAQUE))
    yield from (beside(query, it) for it in edit.random.sample([*FAILING, *same], 2))
    yield query


@of_queries("the second time", "after a query for another result type")
def _(query: Query, edit: Edit) -> Queries:
    if query.is_read:
        other = query.result.replace("integer", "number")
        yield replace(query, result=other if other != query.result else "")
    else:
        yield replace(query, reply='{"count": 6}', result="Crate")
    yield query


@of_case("the second time", "after the same queries on another runtime")
def _(edit: Edit) -> QueryCase:
    case = edit.case
    first = case.sessions[0]
    queries = (*first.queries[-3:], beside(first.queries[-1], ask("Name an otter.", mark="otter")))
    earlier = replace(first, queries=queries, runtime=len(case.models))
    return edit.done(sessions=(earlier, *case.sessions), models=(*case.models, "plain"))


@of_case("the second time", "in a later workflow, or on a later event loop")
def _(edit: Edit) -> QueryCase:
    last = edit.case.sessions[-1]
    queries = (*last.queries[-3:], beside(last.queries[-1], ask("Name a vole.", mark="vole")))
    is_workflow = edit.case.has_workflow and edit.random.random() < 0.7
    earlier = replace(last, queries=queries, is_workflow=is_workflow)
    return edit.done(sessions=(*edit.case.sessions[:-1], earlier, last))


@of_queries("spelling", "with aquery", most=99)
def _(query: Query, edit: Edit) -> Queries:
    yield replace(query, is_awaited=True)


@of_queries("spelling", "with query and aquery mixed")
def _(query: Query, edit: Edit) -> Queries:
    yield from (replace(query, is_awaited=it) for it in edit.random.sample([True, False], 2))


@of_queries("spelling", "with a result type", most=9)
def _(query: Query, edit: Edit) -> Queries:
    require(not query.result, "it has one")
    typed = [reading(query.reply, "string"), reading("[6]", "integer[]"), reading("0", "Floor")]
    chosen = edit.random.choice(typed)
    yield replace(query, reply=chosen.reply, result=chosen.result)


@of_queries("spelling", "with a context in place of a token, or the other way round", most=9)
def _(query: Query, edit: Edit) -> Queries:
    if query.has_context:
        yield with_prompt(query, after=f" {TOKEN}")
    else:
        require(len(query.parameters) <= 1 and isinstance(query.prompt, str), "it can't have one")
        values = query.parameters or (value_of({"fruit": "plum"}),)
        yield replace(query, prompt=str(query.prompt).replace(TOKEN, "this"), parameters=values)


@of_case("spelling", "with dataclasses and pydantic models swapped")
def _(edit: Edit) -> QueryCase:
    for type in edit.case.types:
        swapped: Any = {"dataclass": "model", "model": "dataclass"}.get(type.style, type.style)
        edit.declare(replace(type, style=swapped))
    return edit.done()


@of_case("spelling", "inside a workflow")
def _(edit: Edit) -> QueryCase:
    edit.case = _in_workflows(edit.case, ask("Why?", reply="Because."))
    return _spread(edit)


def _spread(edit: Edit) -> QueryCase:
    require(edit.case.has_workflow, "it has no workflow")
    facades = [it for it in get_args(Facade) if it != "kept"]
    facades = edit.random.sample(facades, 2)

    def spread(session: Session) -> Session:
        phases = sorted(edit.random.choices(PHASES, k=len(session.queries)), key=PHASES.index)
        queries = (
            it if it.facade == "kept" else replace(it, facade=edit.random.choice(facades))
            for it in session.queries
        )
        placed = (replace(it, phase=phase) for it, phase in zip(queries, phases, strict=True))
        return replace(session, queries=tuple(placed)) if session.is_workflow else session

    scope = edit.random.choice(["workflow", "application"])
    return edit.done(sessions=tuple(map(spread, edit.case.sessions)), scope=scope)


of_case("spelling", "from other phases, or with the facade from elsewhere")(_spread)


@of_case("spelling", "where the whole of each request is judged")
def _(edit: Edit) -> QueryCase:
    require(not edit.case.has_workflow, "it is already")
    return edit.done(judges_history=True)

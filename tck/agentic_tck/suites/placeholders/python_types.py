"""Parameters that only Python can make, and one that two threads write at once."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from itertools import product
from uuid import UUID

from agentic_tck._cases.queries.comparing import transcript
from agentic_tck._cases.queries.matching import carrier_of, is_filled
from agentic_tck._cases.queries.values import json_text, value_of
from agentic_tck._checking.toolkit import (
    Meeting,
    RecordingModel,
    Request,
    check,
    deployed,
    expect,
    fail,
    in_parallel,
    raises,
)
from agentic_tck.suites._python_types import bench_for

DAY, SUM = date(2031, 2, 3), Decimal("7.10")
PLAIN: dict[str, object] = {
    "defaultdict(list, a=[1])": {"a": [1]},
    "Counter(a=0, b=2)": {"a": 0, "b": 2},
    "{derived(str)('a'): 1, Mood.GLAD: 2}": {"a": 1, "glad": 2},
    "typing.NamedTuple('Spot', [('x', int)])(1)": [1],
    "type('Shown', (int,), {'__repr__': lambda it: 'six'})(6)": 6,
    "type('Shown', (float,), {'__repr__': lambda it: 'half'})(0.5)": 0.5,
}
RICH: dict[str, object] = {
    "[Access.NONE, Access.READ, Access.BOTH, Bits.BOTH]": [0, 1, 3, 3],
    "Access.BOTH": 3,
    "Mood.HAPPY": "glad",
    "Rate.HALF": 0.5,
    "list(Rich)": [DAY, SUM, {"a": ["glad"]}],
    "Planet.EARTH": [6, "blue"],
    "frozenset({frozenset({1}), (2,)})": {(1,), (2,)},
    "derived(date)(2031, 2, 3)": DAY,
    "derived(datetime)(2031, 2, 3, 4)": datetime(2031, 2, 3, 4),
    "datetime(2031, 2, 3, 4, tzinfo=Zone(), fold=1)": datetime.fromisoformat("2031-02-03T04+01"),
    "derived(Decimal)('7.10')": SUM,
    "derived(UUID)(int=5)": UUID(int=5),
    "Undecorated(6)": {"count": 6},
    "Doubled(3)": {"count": 6, "step": 1},
    "Worked(3).warmed()": {"total": 4, "hidden": 5},
    "Pair[int](6)": {"first": 6},
    "Page[Row](first=Row(6))": {"first": {"count": 6}},
    "Checked(6)": {"count": 6},
    "Tidy(count=5)": {"count": 6},
    "Tidy.model_construct(count=60)": {"count": 60},
    "Quiet().model_copy(update={'tags': ['a']})": {"tags": ["a"]},
}
FORMLESS = (
    *("Void.THING", "frozenset({object()})", "[*range(998), object()]", "Pair(object())"),
    # Code is no data, though it has attributes, a name or fields, or would give data if called.
    *("(lambda: 6)", "Worked().warmed", "len", "Row", "Sheet", "Mood", "typing"),
)
PLACES = "%s", "{'a': [1, %s]}", "Box(%s)", "Sheet(item=%s)"


def expect_written(request: Request, expected: object) -> None:
    value = value_of(expected)
    if not is_filled(request[-1].content, ("Check ", " now."), (value,)):
        fail(f"Check {json_text(value)} now.", request[-1].content, "the request's last message")


def expect_each_written(table: dict[str, object], *holders: str) -> None:
    with bench_for(*table, *holders) as bench:
        for code, it in table.items():
            held = ", ".join([code, *(f"{holder}(item={code})" for holder in holders)])
            listed = [it, *[{"item": it}] * len(holders)]
            for parameter, expected in ((code, it), (f"[{held}]", listed)):
                bench.query(f"'Check {{}} now.', {parameter}")
                expect_written(bench.model.requests[-1], expected)


@check("PH-07")
def library_type_is_written_as_json() -> None:
    expect_each_written(PLAIN)


@check("PH-08")
def every_way_to_declare_a_type_keeps_its_form() -> None:
    expect_each_written(RICH, "Box", "Sheet")


@check("PH-12")
def none_is_null_wherever_it_is_held() -> None:
    expect_each_written({"[Blank.NOTHING]": [None], "{None}": [None], "(None,)": [None]}, "Box")


@check("PH-05")
def every_type_serves_as_context() -> None:
    with bench_for(*PLAIN, *RICH) as bench:
        for code, it in (PLAIN | RICH).items():
            bench.query(f"'Check this.', {code}")
            request, value = bench.model.requests[-1], value_of(it)
            if carrier_of(value, "Check this.", request) is None:
                fail(f"the context {json_text(value)}", transcript(request), "the request")


@check("PH-10")
def object_with_no_json_form_is_found_anywhere() -> None:
    with bench_for(*FORMLESS, *PLACES) as bench:
        bench.query("'Check {} now.', Pair(1)")
        with raises(ValueError):
            bench.query("UserString('Check this.')")
        for code, place, prompt in product(FORMLESS, PLACES, ("Check {} now.", "Check this.")):
            with raises(ValueError):
                bench.query(f"{prompt!r}, {place % code}")


@check("PH-08")
def threads_write_one_object_at_once() -> None:
    """What one thread is in the middle of is no cycle for the other, and no part of its prompt."""
    model, both = RecordingModel(), Meeting(2)

    @dataclass
    class Slow:
        count: int

        def __getattribute__(self, name: str) -> object:
            if name in ("count", "__dict__"):
                both.linger()
            return super().__getattribute__(name)

    shared = [Slow(6)]
    with deployed(model=model) as runtime:
        in_parallel(*(partial(runtime.llm.query, "Check {} now.", [n, shared]) for n in (1, 2)))
    expect(len(model.requests), 2, "the number of requests")
    in_order = sorted(model.requests, key=lambda it: "2" in it[-1].content.partition(",")[0])
    for number, request in enumerate(in_order, 1):
        expect_written(request, [number, [{"count": 6}]])

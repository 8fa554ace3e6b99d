"""The matchers that the prompt and history checks rest on accept and refuse the right texts."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from agentic_tck._cases.queries.history import History
from agentic_tck._cases.queries.matching import begins_filled, carrier_of, is_filled
from agentic_tck._cases.queries.model import Turn
from agentic_tck._cases.queries.values import value_of

NOON = datetime(2031, 2, 3, 12, tzinfo=UTC)
SEVEN = value_of(7)


@pytest.mark.parametrize(
    ("prompt", "values", "right", "wrong"),
    [
        ("{}{}", [1, 2], ["12", "1 2", "1.02"], ["21", "1", "123"]),
        ("{}.{}e{}", [1, 5, 10**30], [f"1.5e{10**30}"], ["1.5e3"]),
        ("a {} b", [1], ["a 1 b", "a  1\n b", "a 1.0 b"], ["a true b", 'a "1" b', "a 1b"]),
        ("{}", [True], ["true"], ["1", "True"]),
        ("{}", [2**64 + 1], [str(2**64 + 1)], [str(2**64)]),
        ("{}", ["è\n"], ['"è\\n"', '"\\u00e8\\u000a"'], ["è\n", '"è\n"']),
        ("{}", [{"a": 1, "b": []}], ['{"b":[ ],"a":1}'], ['{"a":1}', '{"a":1,"a":1,"b":[]}']),
        ("{}", [[None]], ["[null]"], ["[NaN]", "[]"]),
        ("{}", [{1, 2}], ["[1,2]", "[2,1]"], ["[1,1]", "[1,2,2]"]),
        ("{}", [Decimal("7.10")], ["7.10", '"7.10"'], ["7.1", '"7.11"']),
        ("{}", [NOON], ['"2031-02-03T12:00:00Z"'], ['"2031-02-03 12:00Z"', '"2031-02-03T12:00"']),
    ],
)
def test_filled_prompt_is_compared_by_json_value(prompt, values, right, wrong):
    pieces, values = prompt.split("{}"), value_of(values).items
    assert [text for text in right + wrong if is_filled(text, pieces, values)] == right


def test_instructions_may_follow_only_where_a_beginning_is_asked_for():
    assert begins_filled("a 7. Answer in JSON.", ["a ", "."], [SEVEN])
    assert not is_filled("a 7. Answer in JSON.", ["a ", "."], [SEVEN])


def request(*lines):
    return [line.split(": ", 1) for line in lines]


@pytest.mark.parametrize(
    ("lines", "holds"),
    [
        (["user: Rate 7. Context: 7"], True),
        (["system: Context: 7", "user: Rate 7."], True),
        (["user: Rate 7.", "user: 7"], True),
        (["user: Rate 7."], False),
        (["user: Rate 7. Context: 17"], False),
        (["user: 7 Rate 7."], False),
        (["assistant: 7", "user: Rate 7."], False),
    ],
)
def test_context_is_looked_for_outside_the_prompt(lines, holds):
    assert (carrier_of(SEVEN, "Rate 7.", request(*lines)) is not None) is holds


@pytest.mark.parametrize(
    ("lines", "holds"),
    [
        (["user: one 7", "assistant: yes", "user: two"], True),
        (["user: 7", "user: one", "system: Be brief.", "assistant: yes", "user: two"], True),
        (["system: 7", "user: one", "assistant: yes", "user: two"], True),
        (["user: one", "assistant: yes", "user: two"], False),
        (["user: one 7", "user: two"], False),
        (["user: one 7", "user: two", "assistant: yes"], False),
        (["user: one 7", "assistant: yes", "user: two", "user: two"], False),
    ],
)
def test_history_is_the_exchanges_and_no_others(lines, holds):
    history = History([Turn("returns", "RPL-01", pieces=("one",), context=SEVEN, reply="yes")])
    assert history.is_in(request(*lines), Turn("returns", "RPL-01", pieces=("two",))) is holds

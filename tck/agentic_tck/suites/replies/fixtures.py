"""The cases of `replies.json`, and the typed queries in `prompts.json`."""

from agentic_tck._checking.toolkit import current_scene
from agentic_tck._fixtures.replies import Replies, ReplyCase, ReplyQuery
from agentic_tck._fixtures.result_types import ResultTypes
from agentic_tck.suites import _fixture_prompts
from agentic_tck.suites._fixtures import register
from agentic_tck.suites._replies import expect_read, expect_result, expect_unreadable, read

REPLIES = Replies.shipped()
TYPES = ResultTypes(REPLIES.types)


def fixture(case: ReplyCase) -> None:
    for asked in case.queries:
        if asked.type is None:
            expect_result(read(asked.reply), asked.value)
            continue
        for result_type in TYPES.variants(asked.type):
            try:
                _compare(asked, result_type)
            finally:
                current_scene().subjects += TYPES.sources(result_type)


def _compare(asked: ReplyQuery, result_type: object) -> None:
    match asked.expect:
        case "value":
            expect_read(asked.reply, result_type, TYPES.value(asked.value, result_type))
        case "accepted":
            read(asked.reply, result_type=result_type)
        case "unreadable":
            expect_unreadable(asked.reply, result_type)


register("replies", REPLIES.cases, fixture)
register("replies", _fixture_prompts.PROMPTS, _fixture_prompts.fixture)

"""Runs the cases of `prompts.json`."""

from copy import deepcopy

from agentic_tck._checking.toolkit import RecordingModel, Request, expect, fail, query, raises
from agentic_tck._fixtures.prompts import PromptCase, PromptQuery, Prompts
from agentic_tck.suites._prompts import (
    TOKEN,
    expect_begins_filled,
    expect_context,
    expect_filled,
    last_request,
    transcript,
)
from agentic_tck.suites._replies import Crate

PROMPTS = Prompts.shipped().cases


def fixture(case: PromptCase) -> None:
    for asked in case.queries:
        model = RecordingModel('{"count": 6}')
        if asked.expect in ("refused", "unsent"):
            with raises(ValueError):
                _ask(model, asked)
            if asked.expect == "unsent":
                expect(model.requests, [], about="the requests that the model got")
            continue
        try:
            _ask(model, asked)
        except ValueError:
            if not asked.may_be_refused:
                raise
        else:
            _compare(last_request(model), asked)


def _ask(model: RecordingModel, asked: PromptQuery) -> None:
    options = {"result_type": Crate} if asked.typed else {}
    # A copy, so that an implementation that changes a parameter can't change what is expected.
    query(model, asked.prompt, *deepcopy(asked.parameters), **options)


def _compare(request: Request, asked: PromptQuery) -> None:
    match asked.expect:
        case "filled":
            expect_filled(request, asked.prompt.split(TOKEN), asked.parameters)
        case "begins":
            expect_begins_filled(request, asked.prompt.split(TOKEN), asked.parameters)
        case "context":
            expect_context(request, asked.prompt, asked.parameters[0])
        case "unchanged":
            expect_begins_filled(request, [asked.prompt], [])
        case "letters":
            # Letter by letter, since the ASCII between them may be escaped.
            for letter in asked.letters:
                if not any(letter in message.content for message in request):
                    fail(f"the letter {letter} as itself", transcript(request), "the request")

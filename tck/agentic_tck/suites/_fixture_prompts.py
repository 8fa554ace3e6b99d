"""Runs the cases of `prompts.json`."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial

from agentic_tck._checking.toolkit import RecordingModel, Request, describe, fail, query, raises
from agentic_tck._fixtures.prompts import PromptCase, PromptQuery, Prompts
from agentic_tck.suites._allowances import (
    as_it_writes,
    refuses_a_surplus,
    sends_context,
    unsent_if_refused,
    writer_in_place_of_json,
)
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

_ABOUT_PLACES = ("PH-02", "PH-03", "PH-04", "PH-09")
"""These rules say where a parameter goes, and not how it is written."""


def fixture(case: PromptCase) -> None:
    for asked in case.queries:
        if case.rule == "PH-09" and asked.expect == "refused" and not refuses_a_surplus():
            continue
        is_context = bool(asked.parameters) and TOKEN not in asked.prompt
        if case.rule in ("PH-09", "PH-13") and is_context and not sends_context():
            expect = "filled" if asked.expect == "context" else asked.expect
            asked = asked.model_copy(update={"prompt": f"{asked.prompt} {TOKEN}", "expect": expect})
        _run(asked, any_writing=case.rule in _ABOUT_PLACES)


def _run(asked: PromptQuery, any_writing: bool) -> None:
    model = RecordingModel('{"count": 6}')
    if asked.expect == "refused":
        with raises(ValueError):
            _ask(model, asked)
    elif asked.expect == "unsent":
        with unsent_if_refused(model):
            _ask(model, asked)
    else:
        # Before the query, so that a failure shows that and not a probe.
        compare = _comparison_for_any_writing(asked) if any_writing else None
        try:
            _ask(model, asked)
        except ValueError:
            if not asked.may_be_refused:
                raise
        else:
            (compare or partial(_compare, asked=asked))(last_request(model))


def _comparison_for_any_writing(asked: PromptQuery) -> Callable[[Request], None] | None:
    if asked.expect == "filled":
        pieces, values = as_it_writes(asked.prompt.split(TOKEN), asked.parameters)
        return lambda request: expect_filled(request, pieces, values)
    if asked.expect == "context" and (writer := writer_in_place_of_json(asked.parameters[0])):
        return partial(_expect_text, text=writer(asked.parameters[0]))
    return None


def _expect_text(request: Request, text: str) -> None:
    if not any(text in message.content for message in request):
        fail(f"a message that holds {describe(text)}", transcript(request), "the request")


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

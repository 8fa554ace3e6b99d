"""Generated prompts and parameters. A failure is charged to the rule that it breaks."""

from hypothesis import strategies as st

from agentic_tck._checking.generating import for_all
from agentic_tck._checking.toolkit import RecordingModel, check, query
from agentic_tck.strategies import PromptCase, prompts
from agentic_tck.strategies._parameters import PARAMETERS, Box, Parameter, plain
from agentic_tck.suites._generated_prompts import (
    expect_never_asked,
    expect_refused,
    expect_sent,
    expect_sent_as_context,
)


@check("PH-02")
def generated_prompts() -> None:
    def is_filled_and_counted(case: PromptCase) -> None:
        expect_sent(case.pieces, case._fillings)
        # A piece has no token, so it is a bare prompt too.
        expect_sent(case.pieces[:1], [])
        expect_sent_as_context(case.pieces[-1], plain("plum"))
        expect_refused("PH-06", case.pieces[0], "plum", "fig", *case.parameters[:1])
        if tokens := len(case.parameters):
            for count in sorted({0, tokens - 1, tokens + 1}):
                expect_refused("PH-04", case.prompt, *(*case.parameters, 0)[:count])

    for_all(prompts(), is_filled_and_counted)


@check("PH-07")
def generated_parameters() -> None:
    def are_written(parameters: list[Parameter]) -> None:
        for parameter in parameters:
            expect_sent(["Check ", " now."], [parameter])
            expect_sent_as_context("Check this.", parameter)
            expect_refused("PH-06", "Check these.", "plum", parameter.value)
        expect_sent(["", *[", "] * len(parameters)], parameters)
        expect_spoiled_queries_refused(parameters[0].value)

    for_all(st.lists(PARAMETERS, min_size=4, max_size=4), are_written)


def expect_spoiled_queries_refused(value: object) -> None:
    loop = [value]
    loop.append(loop)
    for spoiled in ([value, object()], Box({"a": value, "b": object()}), loop):
        expect_refused("PH-10", "Check {} now.", spoiled)
    if not isinstance(value, str):
        expect_refused("PH-10", value)
    model = RecordingModel("null")  # it fits, so a ValueError is a refusal
    try:
        query(model, "Check {} now.", value, result_type=None)
    except ValueError:
        expect_never_asked(model)
    except Exception:
        return  # that this query must raise ValueError is RPL-06, of another suite

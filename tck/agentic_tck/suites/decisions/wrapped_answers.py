"""Answers that hold a `Result` or look like one, which no case can state."""

from collections import namedtuple
from dataclasses import make_dataclass
from typing import Any

from agentic_tck._checking.samples import Note
from agentic_tck._checking.toolkit import (
    Trace,
    check,
    expect_same,
    expect_that,
    fire,
    impl,
    program,
)

_SOURCE = """
    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

        @impl.decision
        def decide(self):
            return answer

        @impl.outcome
        def finish(self, whole: Answer | None, inside: Note | None) -> None:
            trace()
"""


def _after(answer: object) -> tuple[Any, Any]:
    trace = Trace()
    with program(_SOURCE, trace=trace, answer=answer, Answer=type(answer)) as module:
        fire(module.Sample)
    return trace.only("finish", "whole"), trace.only("finish", "inside")


@check("DEC-05")
def details_that_are_a_result_enter_the_state() -> None:
    details = impl.Result(success=False, details=Note("second opinion"))
    answer = impl.Result(success=True, details=details)
    got = _after(answer)[0]
    # The decision's own Result may enter the state too, and would then hide its details.
    wanted = "the details, or the Result that holds them"
    expect_that(got is details or got is answer, wanted, got, "what finish() gets for `whole`")


@check("DEC-08")
def a_successful_look_alike_is_not_unpacked() -> None:
    fields = ["success", "details"]
    for cls in make_dataclass("Result", fields), namedtuple("Result", fields):
        whole, inside = _after(answer := cls(True, Note("inside")))
        expect_same(whole, answer, "what finish() gets for `whole`")
        expect_same(inside, None, "what finish() gets for `inside`")

"""Only `False`, `None` and a failed `Result` stop a workflow, and only from a decision."""

from typing import Annotated, Any, Literal

from agentic_tck._checking.samples import Note
from agentic_tck._checking.toolkit import (
    Trace,
    check,
    describe,
    expect,
    fire,
    impl,
    program,
    raises,
)
from agentic_tck.suites._planned import PHASES, planned
from agentic_tck.suites._signals import signals
from agentic_tck.suites._ties import ran_in_a_tie
from agentic_tck.suites.resolution._sources import expect_kept


def _results(success: bool) -> list[object]:
    inner = [impl.Result(success=it, details=Note()) for it in (True, False)]
    return [impl.Result(success=success, details=it) for it in (*signals(), *inner, True, False)]


@check("DEC-03")
def no_details_stop_a_successful_result() -> None:
    with planned() as run:
        for result in _results(True):
            run(PHASES, screen=result)


@check("DEC-04")
@check("DEC-09")
def no_details_rescue_a_failed_result() -> None:
    with planned() as run:
        for result in _results(False):
            run(PHASES[:2], screen=result)
            run(PHASES[:4], approve=result)


@check("DEC-05")
def no_details_are_a_signal() -> None:
    expect_kept("decision", "impl.Result(success=True, details={})")


@check("DEC-06")
def no_object_is_a_signal() -> None:
    expect_kept("decision")


@check("DEC-08")
def every_object_proceeds() -> None:
    with planned() as run:
        for value in signals():
            run(PHASES, screen=value, approve=value)


@check("DEC-09")
def a_stop_skips_steps_of_the_same_order() -> None:
    source = """
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping): ...
            @impl.action(order=1)
            def before(self): ran.append("action")
            @impl.decision(order=1)
            def decide(self): ran.append("decision"); return {}
            @impl.action(order=1)
            def after(self): ran.append("action")
    """
    for stop in "False", "None", "impl.Result(success=False)":
        ran_in_a_tie("decision", f"return {stop}").expect("step")
        ran: list[str] = []
        with program(source.format(stop), ran=ran) as module:
            fire(module.Sample)
        expect(ran[-1:], ["decision"], "the step that ran last")


@check("DEC-10")
def no_value_of_another_phase_stops() -> None:
    with planned() as run:
        for value in *signals(), *_results(False):
            run(PHASES, start=value, act=value)


def _expect_after(answer: object, declared: str, *ran: str) -> None:
    source = f"""
        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping): ...
            @impl.decision
            def decide(self) -> {declared}: return answer
            @impl.outcome
            def finish(self): trace()
    """
    trace, names = Trace(), {"Annotated": Annotated, "Any": Any, "Literal": Literal}
    with program(source, trace=trace, answer=answer, **names) as module:
        fire(module.Sample)
    trace.expect(*ran, about=f"what ran after the answer {describe(answer)}")


_BOOLS = "Any", "int", "'bool'", "Literal[True, False]", "Annotated[bool, 1]", "Note | bool"
_RESULTS = "Any", "object", "'impl.Result'", "impl.Result | None", "impl.Result | bool"


@check("DEC-01", answer=[True])
@check("DEC-02", answer=[False])
def no_annotation_changes_a_bool(answer: bool) -> None:
    for declared in *_BOOLS, "bool | None", "impl.Result | bool":
        _expect_after(answer, declared, *["finish"] * answer)


@check("DEC-03", success=[True])
@check("DEC-04", success=[False])
def no_annotation_changes_a_result(success: bool) -> None:
    for declared in _RESULTS:
        _expect_after(impl.Result(success=success), declared, *["finish"] * success)


@check("DEC-07")
def no_annotation_changes_none() -> None:
    for declared in *_BOOLS, *_RESULTS, "Note", "list[Note]":
        _expect_after(None, declared)


@check("DEC-12")
def no_signal_passes_for_a_bool() -> None:
    _expect_after(True, "bool", "finish")
    for answer in signals():
        with raises(TypeError, f"the answer {describe(answer)}"):
            _expect_after(answer, "bool")

"""Failures that the implementation raises itself."""

from agentic_tck._checking.samples import (
    Note,
    OtherTrouble,
)
from agentic_tck._checking.toolkit import (
    InstanceOf,
    RecordingModel,
    call,
    check,
    impl,
    raises,
)
from agentic_tck.suites._failures import (
    NAMES,
    ONE_OF_EACH_KIND,
    after,
    altered,
    up_to,
)
from agentic_tck.suites._sketches import Phase, Sketch, decision, handler, outcome, trigger


def expect_dispatched(
    phases: list[Phase],
    raised: str,
    cls: type[Exception],
    before: list[str],
    later: list[str],
    model: object = None,
) -> None:
    """The failure goes to its own handler, else to a catch-all, else out of `fire`."""
    recovery = call("recover", caught=InstanceOf(cls))
    for handlers in ([handler(raised), handler("Exception", "catch_all")], [handler("Exception")]):
        Sketch(*phases, *handlers).fire(model=model).expect(*before, recovery, *later)
    sketch = Sketch(*phases, handler())
    with raises(cls):
        sketch.fire(model=model)
    sketch.expect(*before)


@check(
    "EXC-10",
    query={
        "model-fails": ("'Hello'", "impl.LLMException"),
        "query-refused": ("'{} and {}', 'one'", "ValueError"),
    },
    failing=ONE_OF_EACH_KIND,
)
def a_failed_query_is_dispatched_like_any_other(query: tuple[str, str], failing: str) -> None:
    arguments, raised = query
    phases = altered(
        failing,
        lambda phase: phase.taking("llm: impl.LargeLanguageModel").doing(f"llm.query({arguments})"),
    )
    model = RecordingModel(OtherTrouble("the model is down"))
    cls = ValueError if raised == "ValueError" else impl.LLMException
    expect_dispatched(phases, raised, cls, up_to(failing), after(failing), model)


@check("EXC-10", failing={"action": "prepare", "last-action": "deliver", "outcome": "finish"})
def an_unresolved_parameter_is_dispatched_like_any_other(failing: str) -> None:
    phases = altered(failing, lambda phase: phase.taking("note: Note"))
    raised, cls = "impl.ResolutionException", impl.ResolutionException
    expect_dispatched(phases, raised, cls, up_to(failing)[:-1], after(failing))


@check("EXC-10")
def an_unresolved_parameter_of_a_decision_goes_to_a_handler() -> None:
    # Nothing follows the decision: what would happen to it is the business of EXC-14.
    sketch = Sketch(trigger(), decision().taking("note: Note"), handler("impl.ResolutionException"))
    sketch.fire().expect("start", call("recover", caught=InstanceOf(impl.ResolutionException)))


@check("EXC-14", failing={"first-decision": "screen", "later-decision": "approve"})
def an_unresolved_decision_ends_the_workflow(failing: str) -> None:
    phases = altered(failing, lambda phase: phase.taking("note: Note"))
    Sketch(*phases, handler("Exception")).fire(Note("bean")).expect(*NAMES)
    Sketch(*phases, handler("Exception")).fire().expect(*up_to(failing)[:-1], "recover")


@check("EXC-14")
def an_unresolved_last_decision_skips_the_outcome() -> None:
    sketch = Sketch(trigger(), decision().taking("note: Note"), outcome(), handler("Exception"))
    sketch.fire().expect("start", "recover")


@check("EXC-14", failing={"first-decision": "screen", "later-decision": "approve"})
def a_refused_result_ends_the_workflow(failing: str) -> None:
    phases = altered(failing, lambda phase: phase.returning("'yes'", "bool"))
    sketch = Sketch(*phases, handler("TypeError")).fire()
    # An implementation that refuses nothing has broken DEC-12, not this rule.
    if sketch.trace.names != NAMES:
        sketch.expect(*up_to(failing), "recover")

"""What follows a failure, when the handler returns, raises or is absent."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from annotated_types import Gt

from agentic_tck._checking.samples import Interruption, Note, OtherTrouble, Ping, Trouble
from agentic_tck._checking.toolkit import Trace, call, check, deployed, impl, raises
from agentic_tck.suites._failures import (
    AWKWARD_ERRORS,
    EVERY_PHASE,
    ONE_OF_EACH_KIND,
    after,
    failing_at,
    up_to,
)
from agentic_tck.suites._sketches import Phase, Sketch, action, decision, handler, outcome, trigger

BEFORE_THE_OUTCOME = {label: name for label, name in EVERY_PHASE.items() if label != "outcome"}


def expect_escapes(sketch: Sketch, error: BaseException | type[BaseException], *calls: str) -> None:
    with raises(error):
        sketch.fire()
    sketch.expect(*calls)


@check("EXC-03", failing=BEFORE_THE_OUTCOME)
def the_workflow_goes_on_when_the_handler_returns(failing: str) -> None:
    sketch = Sketch(*failing_at(failing), handler(), error=Trouble())
    sketch.fire().expect(*up_to(failing), "recover", *after(failing))


@check(
    "EXC-03",
    phases={
        "trigger": [trigger()],
        "decision": [trigger(), decision()],
        "action": [trigger(), action()],
    },
    ending={"outcome": [outcome()], "no-outcome": []},
)
def with_no_step_left_the_outcome_follows(phases: list[Phase], ending: list[Phase]) -> None:
    sketch = Sketch(*phases[:-1], phases[-1].raising("Trouble()"), *ending, handler())
    sketch.fire().expect(*(p.name for p in phases), "recover", *(p.name for p in ending))


@check("EXC-03", kind=["trigger", "decision", "action"])
def a_failed_phase_adds_nothing_to_the_state(kind: str) -> None:
    default = Note("default")
    failed = {"trigger": trigger(), "decision": decision(), "action": action()}[kind]
    sketch = Sketch(
        *([] if kind == "trigger" else [trigger()]),
        replace(failed, returns="Note").raising("Trouble()"),
        outcome().taking("note: Note = default, trouble: Trouble | None = None"),
        handler(),
        default=default,
    )
    sketch.fire().expect_given("finish", note=default, trouble=None)


@check("EXC-03", kind=["decision", "action"])
def the_state_outlives_a_failure_and_still_grows(kind: str) -> None:
    kept = Note("kept")
    sketch = Sketch(
        trigger().returning("kept", "Note"),
        Phase(kind, "revise", returns="Note").raising("Trouble()"),
        action("count").returning("'added'", "str"),
        outcome().taking("note: Note, text: str"),
        handler(),
        kept=kept,
    )
    sketch.fire().expect(
        "start", "revise", "recover", "count", call("finish", note=kept, text="added")
    )


def provoked(cls: type[Exception], parameter: str) -> Exception:
    """One of the implementation's own exceptions, whose constructors no rule describes."""
    sketch = Sketch(trigger().returning("0", "int"), action().taking(parameter), Gt=Gt)
    with raises(cls) as raised:
        sketch.fire()
    error: Exception = raised.error
    return error


def expect_goes_on(failing: str, error: Exception) -> None:
    sketch = Sketch(*failing_at(failing), handler("Exception"), error=error)
    sketch.fire().expect(*up_to(failing), "recover", *after(failing))


_GATES = {"trigger": "start", "decision": "screen"}


# VAL-05 and EXC-14 go by where a failure comes from, not by the class of the exception.
@check("EXC-03", failing=_GATES)
def a_type_error_from_the_body_does_not_end_the_workflow(failing: str) -> None:
    expect_goes_on(failing, TypeError("from the body"))


@check("EXC-03", failing=_GATES)
def a_resolution_exception_from_the_body_does_not_end_the_workflow(failing: str) -> None:
    expect_goes_on(failing, provoked(impl.ResolutionException, "note: Note"))


@check("EXC-03", failing=_GATES, needs="validation")
def a_violation_from_the_body_does_not_end_the_workflow(failing: str) -> None:
    error = provoked(impl.ConstraintViolationException, "count: Annotated[int, Gt(0)]")
    expect_goes_on(failing, error)


@check("EXC-04", steps={"steps": [decision(), action()], "no-steps": []})
def a_handled_failure_of_the_outcome_ends_the_workflow(steps: list[Phase]) -> None:
    sketch = Sketch(trigger(), *steps, outcome().raising("Trouble()"), handler())
    sketch.fire().expect("start", *(step.name for step in steps), "finish", "recover")


@check("EXC-04")
def the_outcome_may_fail_after_an_earlier_failure() -> None:
    sketch = Sketch(
        trigger(), action().raising("Trouble()"), outcome().raising("Trouble()"), handler()
    )
    sketch.fire().expect("start", "act", "recover", "finish", "recover")


@check("EXC-05", failing=EVERY_PHASE)
def a_handler_that_raises_the_same_exception_stops_the_workflow(failing: str) -> None:
    error = Trouble("raised")
    sketch = Sketch(*failing_at(failing), handler().raising("caught"), error=error)
    expect_escapes(sketch, error, *up_to(failing), "recover")


@check("EXC-05", failing=ONE_OF_EACH_KIND)
def a_handler_that_raises_a_new_exception_stops_the_workflow(failing: str) -> None:
    new = OtherTrouble("from the handler")
    sketch = Sketch(*failing_at(failing), handler().raising("new"), error=Trouble(), new=new)
    expect_escapes(sketch, new, *up_to(failing), "recover")


@check(
    "EXC-05", make={name: AWKWARD_ERRORS[name] for name in ("TypeError", "StopIteration", "falsy")}
)
def whatever_a_handler_raises_comes_out(make: Callable[[], Exception]) -> None:
    new = make()
    recover = handler().raising("new from caught")
    sketch = Sketch(trigger(), action().raising("Trouble()"), outcome(), recover, new=new)
    expect_escapes(sketch, new, "start", "act", "recover")


@check("EXC-05")
def a_handler_may_return_once_and_raise_the_next_time() -> None:
    second = Trouble("second")
    sketch = Sketch(
        trigger().raising("Trouble('first')"),
        action().raising("second"),
        outcome(),
        handler().doing("if caught is second:\n    raise caught"),
        second=second,
    )
    expect_escapes(sketch, second, "start", "recover", "act", "recover")


@check(
    "EXC-06",
    failing=ONE_OF_EACH_KIND,
    raised={"same-handler": Trouble, "other-handler": OtherTrouble, "catch-all": KeyError},
    only=lambda failing, raised: failing == "prepare" or raised is OtherTrouble,
)
def a_failure_of_a_handler_goes_to_no_handler(failing: str, raised: type[Exception]) -> None:
    new = raised("from the handler")
    sketch = Sketch(
        *failing_at(failing),
        # It raises only once, so that an engine that dispatches again still comes to an end.
        handler().doing("if caught is error:\n    raise new"),
        handler("OtherTrouble", "on_other"),
        handler("Exception", "catch_all"),
        error=Trouble("raised"),
        new=new,
    )
    expect_escapes(sketch, new, *up_to(failing), "recover")


@check("EXC-06")
def an_exception_raised_again_does_not_go_to_a_wider_handler() -> None:
    error = Trouble("raised")
    handlers = handler().raising("caught"), handler("Exception", "catch_all")
    sketch = Sketch(trigger(), action().raising(), *handlers, error=error)
    expect_escapes(sketch, error, "start", "act", "recover")


@check("EXC-06", failing=ONE_OF_EACH_KIND)
def a_failure_to_resolve_a_handler_goes_to_no_handler(failing: str) -> None:
    phases = (
        *failing_at(failing),
        handler().taking("note: Note"),
        handler("impl.ResolutionException", "on_unresolved"),
        handler("Exception", "catch_all"),
    )
    note = Note("bean")
    Sketch(*phases, error=Trouble()).fire(note).expect_given("recover", note=note)
    expect_escapes(Sketch(*phases, error=Trouble()), impl.ResolutionException, *up_to(failing))


@check("EXC-06", needs="validation")
def a_violation_in_a_handler_goes_to_no_handler() -> None:
    phases = (
        trigger().returning("count", "int"),
        action().raising("Trouble()"),
        outcome(),
        handler().taking("count: Annotated[int, Gt(0)]"),
        handler("impl.ConstraintViolationException", "on_violation"),
        handler("Exception", "catch_all"),
    )
    Sketch(*phases, Gt=Gt, count=1).fire().expect("start", "act", "recover", "finish")
    sketch = Sketch(*phases, Gt=Gt, count=0)
    expect_escapes(sketch, impl.ConstraintViolationException, "start", "act")


@check(
    "EXC-07",
    failing=EVERY_PHASE,
    handlers={
        "no-handler": [],
        "no-match": [handler("OtherTrouble", "on_other"), handler("DeepTrouble", "on_subclass")],
    },
    only=lambda failing, handlers: not handlers or failing in ONE_OF_EACH_KIND.values(),
)
def an_unhandled_exception_comes_out_of_fire(failing: str, handlers: list[Phase]) -> None:
    error = Trouble("raised")
    expect_escapes(Sketch(*failing_at(failing), *handlers, error=error), error, *up_to(failing))


@check("EXC-07", make=AWKWARD_ERRORS)
def no_class_of_exception_is_wrapped_or_lost(make: Callable[[], Exception]) -> None:
    error = make()
    sketch = Sketch(trigger(), action().raising(), outcome(), handler(), error=error)
    expect_escapes(sketch, error, "start", "act")


@check("EXC-07")
def a_handler_for_the_cause_is_no_match() -> None:
    error = OtherTrouble("raised")
    sketch = Sketch(trigger().raising("error from Trouble()"), outcome(), handler(), error=error)
    expect_escapes(sketch, error, "start")


@check("EXC-07")
def a_handled_failure_does_not_excuse_the_next() -> None:
    error = OtherTrouble("second")
    phases = trigger().raising("Trouble('first')"), action().raising(), outcome(), handler()
    expect_escapes(Sketch(*phases, error=error), error, "start", "recover", "act")


@check("EXC-07")
def an_unhandled_exception_ends_only_its_own_workflow() -> None:
    trace, error = Trace(), Trouble("raised")

    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None:
            if event.label == "fail":
                raise error

        @impl.outcome
        def finish(self, ping: Ping) -> None:
            trace()

    with deployed(Sample) as runtime:
        with raises(error):
            runtime.fire(Ping("fail"))
        runtime.fire(Ping("pass"))
    trace.expect(call("finish", ping=Ping("pass")))


def expect_passes_the_catch_all(failing: str, error: BaseException) -> None:
    phases, ordinary = (*failing_at(failing), handler("Exception")), Trouble()
    Sketch(*phases, error=ordinary).fire().expect_given("recover", caught=ordinary)
    expect_escapes(Sketch(*phases, error=error), error, *up_to(failing))


@check("EXC-11", failing=ONE_OF_EACH_KIND)
def a_base_exception_goes_to_no_handler(failing: str) -> None:
    expect_passes_the_catch_all(failing, Interruption())


@check(
    "EXC-11",
    make={
        "KeyboardInterrupt": KeyboardInterrupt,
        "SystemExit": SystemExit,
        "GeneratorExit": GeneratorExit,
        "CancelledError": asyncio.CancelledError,
        "BaseExceptionGroup": lambda: BaseExceptionGroup("mixed", [Trouble(), Interruption()]),
    },
)
def the_built_in_interruptions_come_out_of_fire(make: Callable[[], BaseException]) -> None:
    expect_passes_the_catch_all("prepare", make())


@check("EXC-11")
def a_base_exception_from_a_handler_comes_out_of_fire() -> None:
    error = Interruption()
    phases = trigger().raising("Trouble()"), outcome(), handler("Exception").raising()
    expect_escapes(Sketch(*phases, error=error), error, "start", "recover")


@check(
    "EXC-13",
    returned={"false": "False", "failed-result": "impl.Result(False)", "exception": "caught"},
    failing={"decision": "screen", "action": "prepare"},
    only=lambda returned, failing: failing == "screen" or returned == "False",
)
def what_a_handler_returns_does_not_stop_the_workflow(returned: str, failing: str) -> None:
    sketch = Sketch(*failing_at(failing), handler().returning(returned, ""), error=Trouble())
    sketch.fire().expect(*up_to(failing), "recover", *after(failing))


@check(
    "EXC-13",
    returned={"object": "Note('handler')", "details": "impl.Result(True, Note('handler'))"},
    kind=["decision", "action"],
)
def what_a_handler_returns_does_not_enter_the_state(returned: str, kind: str) -> None:
    kept = Note("kept")
    sketch = Sketch(
        trigger().returning("kept", "Note"),
        Phase(kind, "revise", returns="Note").raising("Trouble()"),
        outcome().taking("note: Note"),
        handler().returning(returned, ""),
        kept=kept,
    )
    sketch.fire().expect_given("finish", note=kept)

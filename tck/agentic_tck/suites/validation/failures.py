"""Where a violation goes, what it says, and what runs after it."""

from collections.abc import Collection
from typing import Annotated

from annotated_types import Gt

from agentic_tck._checking.samples import Note, Ping, Trouble
from agentic_tck._checking.toolkit import (
    InstanceOf,
    Trace,
    call,
    check,
    deployed,
    expect_that,
    fire,
    impl,
    raises,
)
from agentic_tck.suites._one_phase import agent_with, joined
from agentic_tck.suites._validation import ORDER, running

GATES = {"trigger": "start", "decision": "decide"}
FLOW = GATES | {"action": "pay", "outcome": "finish"}
VIOLATION = "impl.ConstraintViolationException"
GUARDS = {
    "constraint": "Annotated[Order, Predicate(lambda order: order.amount > 0)]",
    "valid": "Annotated[Order, impl.Valid]",
}


def workflow(
    guarded: str,
    annotation: str = GUARDS["constraint"],
    *,
    handles: str = VIOLATION,
    handling: str = "trace()",
    traced: Collection[str] = (),
) -> str:
    """Every kind of phase, one of them guarded. Only the handler and those named are traced."""

    def method(name: str, ending: str = "") -> str:
        parameter = annotation if name == guarded else "Order"
        statements = [*(["trace()"] if name in traced else []), *filter(None, [ending])]
        return f"def {name}(self, order: {parameter}): {'; '.join(statements) or '...'}"

    agent = f"""
        @impl.agent
        class Sample:
            @impl.trigger
            {method("start")}
            @impl.action
            {method("prepare")}
            @impl.decision
            {method("decide", "return True")}
            @impl.action
            {method("pay")}
            @impl.decision
            {method("review", "return True")}
            @impl.outcome
            {method("finish")}
            @impl.handle_exception
            def recover(self, error: {handles}) -> None: {handling}
    """
    return joined(ORDER, agent)


STEPS = ("start", "prepare", "decide", "pay", "review")
EVERY_PHASE = (*STEPS, "finish")


def before(phase: str) -> tuple[str, ...]:
    return EVERY_PHASE[: EVERY_PHASE.index(phase)]


@check(
    "VAL-04",
    phase=FLOW,
    handles={"own-class": VIOLATION, "exception": "Exception"},
    only=lambda phase, handles: handles == VIOLATION or phase == "start",
)
def goes_to_a_matching_handler(phase: str, handles: str) -> None:
    with running(workflow(phase, handles=handles, traced=[phase])) as guard:
        fire(guard.module.Sample, event=guard.module.Order(amount=1))
        guard.trace.expect(phase)
        guard.trace.calls.clear()
        fire(guard.module.Sample, event=guard.module.Order(amount=0))
        guard.trace.expect(call("recover", error=InstanceOf(impl.ConstraintViolationException)))


@check("VAL-04", phase=FLOW)
def comes_out_of_fire_with_no_matching_handler(phase: str) -> None:
    with running(workflow(phase, handles="Trouble", traced=EVERY_PHASE)) as guard:
        fire(guard.module.Sample, event=guard.module.Order(amount=1))
        guard.trace.expect(*EVERY_PHASE)
        guard.trace.calls.clear()
        with raises(impl.ConstraintViolationException):
            fire(guard.module.Sample, event=guard.module.Order(amount=0))
        guard.trace.expect(*before(phase))


@check("VAL-04", phase=GATES)
def a_handler_may_raise_instead(phase: str) -> None:
    with running(workflow(phase, handling="raise Trouble()", traced=[phase])) as guard:
        fire(guard.module.Sample, event=guard.module.Order(amount=1))
        guard.trace.expect(phase)
        with raises(Trouble):
            fire(guard.module.Sample, event=guard.module.Order(amount=0))


@check("VAL-04", annotation=GUARDS)
def goes_on_after_an_action(annotation: str) -> None:
    with running(workflow("pay", annotation, traced=EVERY_PHASE)) as guard:
        fire(guard.module.Sample, event=guard.module.Order(amount=0))
        guard.trace.expect(*before("pay"), "recover", "review", "finish")


@check("VAL-04")
def goes_on_after_each_of_two_actions() -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, amount: int) -> Note:
            return Note("started")

        @impl.action
        def reserve(self, amount: Annotated[int, Gt(0)]) -> Note:
            return Note("reserved")

        @impl.action
        def pay(self, amount: Annotated[int, Gt(0)]) -> Note:
            return Note("paid")

        @impl.outcome
        def finish(self, note: Note) -> None:
            trace()

        @impl.handle_exception
        def recover(self, error: impl.ConstraintViolationException, amount: int) -> None:
            trace()

    fire(Sample, event=0)
    handled = call("recover", amount=0)
    trace.expect(handled, handled, call("finish", note=Note("started")))


@check("VAL-05", phase=GATES, annotation=GUARDS)
def no_later_step_runs(phase: str, annotation: str) -> None:
    # The outcome is not traced: skipping it is VAL-07.
    with running(workflow(phase, annotation, traced=STEPS)) as guard:
        fire(guard.module.Sample, event=guard.module.Order(amount=1))
        guard.trace.expect(*STEPS)
        guard.trace.calls.clear()
        fire(guard.module.Sample, event=guard.module.Order(amount=0))
        guard.trace.expect(*before(phase), "recover")


@check("VAL-05")
def at_a_later_decision() -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, amount: int) -> None: ...

        @impl.decision
        def admit(self) -> bool:
            return True

        @impl.action
        def reserve(self, amount: Annotated[int, Gt(1)]) -> None:
            trace()

        @impl.decision
        def approve(self, amount: Annotated[int, Gt(0)]) -> bool:
            return True

        @impl.action
        def pay(self) -> None:
            trace()

        @impl.handle_exception
        def recover(self, error: impl.ConstraintViolationException) -> None:
            trace()

    fire(Sample, event=1)
    trace.expect("recover", "pay")
    trace.calls.clear()
    fire(Sample, event=0)
    trace.expect("recover", "recover")


@check("VAL-05")
def in_a_later_parameter_of_the_trigger() -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping, limit: Annotated[int, Gt(0)]) -> None: ...

        @impl.action
        def pay(self) -> None:
            trace()

        @impl.handle_exception
        def recover(self, error: impl.ConstraintViolationException) -> None:
            trace()

    fire(Sample, 1)
    fire(Sample, 0)
    trace.expect("pay", "recover", about="deployed with the bean 1, then with the bean 0")


@check("VAL-05", phase=GATES)
def the_next_workflow_is_not_stopped(phase: str) -> None:
    source = workflow(phase, traced=["pay"])
    source = source.replace("@impl.agent", "@impl.application_scoped\n@impl.agent")
    with running(source) as guard, deployed(guard.module.Sample) as runtime:
        for amount in (0, 1, 0):
            runtime.fire(guard.module.Order(amount))
        guard.trace.expect("recover", "pay", "recover", about="the amounts 0, 1 and 0")


@check("VAL-05", phase=GATES)
def a_violation_from_the_body_is_not_its_own(phase: str) -> None:
    inner = "events.fire(0)"
    source = f"""
        @impl.agent
        class Inner:
            @impl.trigger
            def start(self, amount: Annotated[int, Gt(0)]) -> None: ...

        @impl.agent
        class Sample:
            @impl.trigger
            def start(self, event: Ping, events: impl.Events) -> None:
                {inner if phase == "start" else "..."}
            @impl.decision
            def decide(self, events: impl.Events) -> bool:
                {inner if phase == "decide" else ""}
                return True
            @impl.action
            def pay(self) -> None: trace()
            @impl.handle_exception
            def recover(self, error: {VIOLATION}) -> None: trace()
    """
    with running(source) as guard:
        fire(guard.module.Inner, guard.module.Sample)
        guard.trace.expect("recover", "pay")


def expect_parameter_named(phase: str, annotation: str, cls: str, valid: str, invalid: str) -> None:
    first = "error: Trouble" if phase == "handler" else f"event: {cls}"
    leading = "" if phase == "trigger" else f"{first}, "
    agent = agent_with(phase, f"{leading}disputed_claim: {annotation}", event=cls)
    with running(joined(ORDER, agent, f"valid, invalid = {valid}, {invalid}")) as guard:
        guard.expect_arrives(guard.module.valid)
        with raises(impl.ConstraintViolationException) as violation:
            fire(guard.module.Sample, event=guard.module.invalid)
    message = str(violation.error)
    expect_that("disputed_claim" in message, "a message that names disputed_claim", message)


@check("VAL-06", phase=("trigger", "action", "handler"))
def names_the_parameter(phase: str) -> None:
    expect_parameter_named(phase, "Annotated[int, Gt(0)]", "int", "1", "0")


@check("VAL-06", constraint={"field": "Field(min_length=1)", "predicate": "Predicate(bool)"})
def names_the_parameter_of_any_constraint(constraint: str) -> None:
    expect_parameter_named("action", f"Annotated[str, {constraint}]", "str", '"a"', '""')


@check("VAL-06")
def names_the_parameter_under_valid() -> None:
    expect_parameter_named("action", GUARDS["valid"], "Order", "Order(1)", "Order(0)")


@check("VAL-07", phase=GATES)
def the_outcome_is_skipped(phase: str) -> None:
    with running(workflow(phase, traced=["finish"])) as guard:
        fire(guard.module.Sample, event=guard.module.Order(amount=1))
        guard.trace.expect("finish")
        guard.trace.calls.clear()
        fire(guard.module.Sample, event=guard.module.Order(amount=0))
        guard.trace.expect("recover")


@check("VAL-07")
def the_outcome_is_skipped_with_no_step_before_it() -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, amount: Annotated[int, Gt(0)]) -> None: ...

        @impl.outcome
        def finish(self) -> None:
            trace()

        @impl.handle_exception
        def recover(self, error: impl.ConstraintViolationException) -> None:
            trace()

    fire(Sample, event=1)
    fire(Sample, event=0)
    trace.expect("finish", "recover", about="fire(1), then fire(0)")

"""Failures under `afire`."""

import builtins
from concurrent import futures

from agentic_tck._cases.workflows.form import Effect, Ending, Phase, WorkflowCase
from agentic_tck._cases.workflows.parts import (
    action,
    decision,
    handler,
    having,
    making,
    optional,
    outcome,
    raising,
    trigger,
)
from agentic_tck._cases.workflows.world import ERRORS
from agentic_tck._checking.cases import case
from agentic_tck._checking.oddities import odd_errors
from agentic_tck._checking.samples import OtherTrouble, Ping
from agentic_tck._checking.toolkit import check, deployed, expect_same, raises
from agentic_tck.suites.asynchronous._every_kind import every_kind
from agentic_tck.suites.asynchronous._styles import ASYNC, STYLES, UNMIXED, Style, awaited

FAILING = {"trigger": "start", "decision": "screen", "action": "prepare", "outcome": "finish"}


def failing_at(name: str, error: str = "Trouble") -> list[Phase]:
    steps = decision(name="screen"), action(name="prepare"), decision(), action()
    phases = trigger(), *steps, outcome()
    return [having(it, raising(error)) if it.name == name else it for it in phases]


@case("ASY-01", failing=FAILING, style=UNMIXED)
def the_workflow_goes_on_when_the_handler_returns(failing: str, style: Style) -> WorkflowCase:
    return awaited(*failing_at(failing, "DeepTrouble"), handler(), style=style)


@case("ASY-01", failing=FAILING)
def an_unhandled_exception_comes_out_of_afire(failing: str) -> list[WorkflowCase]:
    phases = *failing_at(failing, "OtherTrouble"), handler()
    return [awaited(*phases, style=style) for style in UNMIXED.values()]


@case("ASY-01", style=STYLES)
def each_failure_goes_to_its_nearest_handler_with_the_state(style: Style) -> WorkflowCase:
    return awaited(
        trigger(),
        action(raising("KeyError"), name="first"),
        action(making("Note")),
        action(raising("IndexError"), name="second"),
        action(raising("KeyError"), name="third"),
        handler("Exception", name="on_any"),
        handler("KeyError", optional("Note"), name="on_key"),
        handler("LookupError", name="on_lookup"),
        style=style,
    )


@case("ASY-01", style=STYLES)
def what_a_handler_raises_comes_out_past_other_handlers(style: Style) -> list[WorkflowCase]:
    others = *failing_at("prepare"), handler("Exception", name="on_any")
    endings = Ending(reraises=True), raising("OtherTrouble")
    return [awaited(*others, handler("Trouble", it), style=style) for it in endings]


@case("ASY-01", style=UNMIXED)
def a_base_exception_goes_to_no_handler(style: Style) -> WorkflowCase:
    return awaited(*failing_at("prepare", "Interruption"), handler("Exception"), style=style)


@case("ASY-01")
def failed_queries_and_unresolved_parameters_are_dispatched() -> WorkflowCase:
    steps = (
        action(Effect("failed-query"), name="ask"),
        action(Effect("miscounted-query"), name="miscount"),
        action("Note", name="lack"),
    )
    return awaited(trigger(), *steps, outcome(), handler("Exception"))


def awkward_errors() -> list[Exception]:
    """asyncio replaces a `TimeoutError`, and two of a pool's, on their way out of a thread."""
    names = (it for it in ERRORS if it not in ("StopIteration", "ExceptionGroup"))
    classes = *(getattr(builtins, it) for it in names), futures.CancelledError
    others = futures.InvalidStateError(), ExceptionGroup("several", [OtherTrouble()])
    return [*(cls() for cls in classes), *others, *odd_errors(OtherTrouble)]


async def expect_each_error_as_it_is(style: Style, *, is_handled: bool) -> None:
    is_async = style == ASYNC
    line = "await asyncio.sleep(0); " * is_async + "raise error"
    with (
        every_kind("trigger", line, among_async=is_async, has_catch_all=is_handled) as module,
        deployed(module.Sample) as runtime,
    ):
        for error in awkward_errors():
            module.error, module.trace.calls = error, []
            about = f"when start() raises a {type(error).__module__}.{type(error).__name__}"
            if is_handled:
                await runtime.afire(Ping())
                expect_same(module.trace.only("on_any", "error"), error, about)
            else:
                with raises(error, about):
                    await runtime.afire(Ping())
                module.trace.expect(about=about)


@check("ASY-01", style=UNMIXED)
async def no_class_of_exception_is_replaced_for_a_handler(style: Style) -> None:
    await expect_each_error_as_it_is(style, is_handled=True)


@check("ASY-01", style=UNMIXED)
async def no_class_of_exception_is_replaced_for_the_caller(style: Style) -> None:
    await expect_each_error_as_it_is(style, is_handled=False)

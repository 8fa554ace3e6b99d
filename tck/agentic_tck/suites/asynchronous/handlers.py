"""Failures under `afire`."""

from concurrent import futures

from agentic_tck._checking.samples import DeepTrouble, Interruption, Note, OtherTrouble, Trouble
from agentic_tck._checking.toolkit import InstanceOf, RecordingModel, call, check, impl, raises
from agentic_tck.suites._failures import (
    AWKWARD_ERRORS,
    ONE_OF_EACH_KIND,
    after,
    failing_at,
    up_to,
)
from agentic_tck.suites._sketches import action, handler, outcome, producing, trigger
from agentic_tck.suites.asynchronous._async import ASYNC, PLAIN, STYLES, AsyncSketch, Style

UNMIXED = {"async": ASYNC, "plain": PLAIN}

# asyncio replaces a `TimeoutError` or a pool's `CancelledError` on its way out of a thread.
ERRORS = [
    *(make for make in AWKWARD_ERRORS.values() if make is not StopIteration),
    futures.CancelledError,
]


@check("ASY-01", failing=ONE_OF_EACH_KIND, style=UNMIXED)
async def the_workflow_goes_on_when_the_handler_returns(failing: str, style: Style) -> None:
    error = DeepTrouble()
    sketch = await AsyncSketch(style, *failing_at(failing), handler(), error=error).afire()
    sketch.expect(*up_to(failing), call("recover", caught=error), *after(failing))


@check("ASY-01", failing=ONE_OF_EACH_KIND)
async def an_unhandled_exception_comes_out_of_afire(failing: str) -> None:
    for style in UNMIXED.values():
        error = OtherTrouble()
        sketch = AsyncSketch(style, *failing_at(failing), handler(), error=error)
        with raises(error):
            await sketch.afire()
        sketch.expect(*up_to(failing))


@check("ASY-01", style=STYLES)
async def each_failure_goes_to_its_nearest_handler_with_the_state(style: Style) -> None:
    note = Note()
    steps = (
        action("first").raising("KeyError()"),
        producing("action", "note"),
        action("second").raising("IndexError()"),
        action("third").raising("KeyError()"),
    )
    handlers = (
        handler("Exception", "on_any"),
        handler("KeyError", "on_key").taking("note: Note | None"),
        handler("LookupError", "on_lookup"),
    )
    sketch = await AsyncSketch(style, trigger(), *steps, *handlers, note=note).afire()
    sketch.expect(
        *("start", "first", call("on_key", note=None), "make_note"),
        *("second", "on_lookup", "third", call("on_key", note=note)),
    )


@check("ASY-01", style=STYLES)
async def what_a_handler_raises_comes_out_past_other_handlers(style: Style) -> None:
    error = Trouble()
    for raised in (error, OtherTrouble()):
        handlers = handler().raising("raised"), handler("Exception", "on_any")
        sketch = AsyncSketch(style, *failing_at("prepare"), *handlers, error=error, raised=raised)
        with raises(raised):
            await sketch.afire()
        sketch.expect(*up_to("prepare"), "recover")


@check("ASY-01", style=UNMIXED)
async def no_class_of_exception_is_replaced_for_a_handler(style: Style) -> None:
    errors = [make() for make in ERRORS]
    steps = [action(f"act_{n}").raising(f"errors[{n}]") for n in range(len(errors))]
    sketch = AsyncSketch(style, trigger(), *steps, handler("Exception"), errors=errors)
    pairs = zip(steps, errors, strict=True)
    expected = [
        made for step, error in pairs for made in (step.name, call("recover", caught=error))
    ]
    (await sketch.afire()).expect("start", *expected)


@check("ASY-01", style=UNMIXED)
async def no_class_of_exception_is_replaced_for_the_caller(style: Style) -> None:
    for error in (make() for make in ERRORS):
        with raises(error):
            await AsyncSketch(style, trigger().raising(), error=error).afire()


@check("ASY-01", style=UNMIXED)
async def a_base_exception_goes_to_no_handler(style: Style) -> None:
    error = Interruption()
    sketch = AsyncSketch(style, *failing_at("prepare"), handler("Exception"), error=error)
    with raises(error):
        await sketch.afire()
    sketch.expect(*up_to("prepare"))


@check("ASY-01")
async def failed_queries_and_unresolved_parameters_are_dispatched() -> None:
    llm = "llm: impl.LargeLanguageModel"
    steps = (
        action("ask").taking(llm).doing("await llm.aquery('Anyone there?')"),
        action("miscount").taking(llm).doing("await llm.aquery('{} and {}', 1)"),
        action("lack").taking("note: Note"),
    )
    sketch = AsyncSketch(ASYNC, trigger(), *steps, outcome(), handler("Exception"))
    await sketch.afire(model=RecordingModel(Trouble()))
    down, miscounted, lacking = (
        call("recover", caught=InstanceOf(cls))
        for cls in (impl.LLMException, ValueError, impl.ResolutionException)
    )
    sketch.expect("start", "ask", down, "miscount", miscounted, lacking, "finish")

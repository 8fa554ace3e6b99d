"""Which handler gets a failure, and with which arguments."""

import itertools
from collections.abc import Callable

from agentic_tck._checking.samples import (
    DeepTrouble,
    Note,
    OtherTrouble,
    Ping,
    Receipt,
    Trouble,
)
from agentic_tck._checking.toolkit import (
    RecordingModel,
    Trace,
    call,
    check,
    deployed,
    expect,
    fire,
    impl,
    raises,
)
from agentic_tck.suites._failures import (
    AWKWARD_ERRORS,
    EVERY_PHASE,
    NAMES,
    ONE_OF_EACH_KIND,
    altered,
    failing_at,
    up_to,
)
from agentic_tck.suites._sketches import Phase, Sketch, action, decision, handler, outcome, trigger


def every_order(*classes: str) -> dict[str, tuple[str, ...]]:
    return {"-".join(order): order for order in itertools.permutations(classes)}


def handlers_for(classes: tuple[str, ...]) -> list[Phase]:
    return [handler(cls, f"on_{cls}") for cls in classes]


def expect_handlers(sketch: Sketch, *names: str) -> None:
    ran = [name for name in sketch.trace.names if name.startswith("on_")]
    expect(ran, list(names), about="the handlers that ran")


@check(
    "EXC-01",
    failing=ONE_OF_EACH_KIND,
    handled={"own-class": "DeepTrouble", "base-class": "Trouble", "catch-all": "Exception"},
    only=lambda failing, handled: failing == "prepare" or handled == "Trouble",
)
def a_matching_handler_gets_the_very_exception(failing: str, handled: str) -> None:
    error = DeepTrouble("raised")
    sketch = Sketch(*failing_at(failing), handler(handled), error=error)
    sketch.fire().expect_given("recover", caught=error)


@check("EXC-01", make=AWKWARD_ERRORS)
def no_class_of_exception_is_special(make: Callable[[], Exception]) -> None:
    error = make()
    sketch = Sketch(
        trigger(), action().raising(), handler("Raised"), Raised=type(error), error=error
    )
    sketch.fire().expect("start", "act", call("recover", caught=error))


@check("EXC-01", place={"first": 0, "between": 2})
def a_handler_may_stand_anywhere_in_the_class(place: int) -> None:
    error, phases = Trouble("raised"), [trigger(), decision(), action().raising(), outcome()]
    phases.insert(place, handler())
    Sketch(*phases, error=error).fire().expect_given("recover", caught=error)


@check("EXC-01", needs="events")
def a_handler_serves_only_its_own_agent() -> None:
    trace, error = Trace(), Trouble("raised")

    @impl.agent
    class Bystander:
        @impl.trigger
        def start(self, event: Ping) -> None: ...

        @impl.handle_exception
        def interfere(self, caught: Trouble) -> None:
            trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None:
            raise error

        @impl.handle_exception
        def recover(self, caught: Exception) -> None:
            trace()

    fire(Bystander, Sample)
    trace.expect(call("recover", caught=error))


@check("EXC-02", order=every_order("Exception", "LookupError", "KeyError"))
def handler_specificity(order: tuple[str, ...]) -> None:
    sketch = Sketch(
        trigger(),
        action("look_up").raising("KeyError()"),
        action("index").raising("IndexError()"),
        action("divide").raising("ZeroDivisionError()"),
        *handlers_for(order),
    )
    expect_handlers(sketch.fire(), "on_KeyError", "on_LookupError", "on_Exception")


@check("EXC-02", order=every_order("Exception", "Trouble", "OtherTrouble"))
def the_mro_decides_between_several_bases(order: tuple[str, ...]) -> None:
    # In the first class, Trouble is further up than OtherTrouble and still earlier in the MRO.
    sketch = Sketch(
        trigger(),
        action("first").raising("DeepFirst()"),
        action("second").raising("OtherFirst()"),
        *handlers_for(order),
        heading="class DeepFirst(DeepTrouble, OtherTrouble): ...\n"
        "class OtherFirst(OtherTrouble, DeepTrouble): ...",
    )
    expect_handlers(sketch.fire(), "on_Trouble", "on_OtherTrouble")


@check("EXC-02", order=every_order("DeepTrouble", "OtherTrouble"))
def the_mro_decides_not_the_depth_of_the_class(order: tuple[str, ...]) -> None:
    heading = "class OtherFirst(OtherTrouble, DeepTrouble): ..."
    sketch = Sketch(trigger().raising("OtherFirst()"), *handlers_for(order), heading=heading)
    expect_handlers(sketch.fire(), "on_OtherTrouble")


@check("EXC-02", failing=ONE_OF_EACH_KIND)
def the_nearest_handler_serves_every_phase(failing: str) -> None:
    # The right one is neither first nor last, by declaration or by name.
    classes = ("Exception", "LookupError", "OtherTrouble", "KeyError")
    phases = *failing_at(failing), *handlers_for(classes)
    expect_handlers(Sketch(*phases, error=IndexError()).fire(), "on_LookupError")


@check("EXC-02", needs="lifecycle")
def an_inherited_handler_competes_like_any_other() -> None:
    trace = Trace()

    class Base:
        @impl.handle_exception
        def on_deep_trouble(self, caught: DeepTrouble) -> None:
            trace()

        @impl.handle_exception
        def on_anything(self, caught: Exception) -> None:
            trace()

    @impl.agent
    class Sample(Base):
        @impl.trigger
        def start(self, event: Ping) -> None:
            raise DeepTrouble

        @impl.action
        def act(self) -> None:
            raise Trouble

        @impl.handle_exception
        def on_trouble(self, caught: Trouble) -> None:
            trace()

    fire(Sample)
    trace.expect("on_deep_trouble", "on_trouble")


@check("EXC-08", failing=EVERY_PHASE)
def a_handler_sees_the_state_as_it_stood(failing: str) -> None:
    phases = [
        phase
        if phase.name in (failing, "finish")
        else phase.returning(f"Note({phase.name!r})", "Note")
        for phase in failing_at(failing)
    ]
    earlier = up_to(failing)[:-1]
    sketch = Sketch(*phases, handler().taking("note: Note | None"), error=Trouble()).fire()
    latest = Note(earlier[-1]) if earlier else None
    expect(sketch.trace.only("recover", "note"), latest, "what recover() gets for `note`")


@check("EXC-08", failing=ONE_OF_EACH_KIND)
def a_handler_has_every_other_source_whichever_phase_failed(failing: str) -> None:
    event, bean, default = Ping("fired"), Receipt("bean"), Note("default")
    model = RecordingModel()
    recover = handler().taking("bean: Receipt, llm: impl.LargeLanguageModel, ping: Ping")
    recover = recover.taking("note: Note = default").doing("llm.query('What now?')")
    sketch = Sketch(*failing_at(failing), recover, error=Trouble(), default=default)
    sketch.fire(bean, event=event, model=model)
    sketch.expect_given("recover", bean=bean, ping=event, note=default)
    expect(bool(model.requests), True, about="whether the handler's query reached the model")


@check("EXC-08")
def a_handler_is_resolved_afresh_at_each_failure() -> None:
    sketch = Sketch(
        trigger().returning("Note('first')", "Note"),
        action("stumble").raising("Trouble()"),
        action("revise").returning("Note('second')", "Note"),
        outcome().raising("Trouble()"),
        handler().taking("note: Note"),
    )
    got = sketch.fire().trace.values("recover", "note")
    expect(got, [Note("first"), Note("second")], "what each call of recover() gets for `note`")


@check("EXC-08")
def a_handler_that_does_not_run_needs_no_arguments() -> None:
    idle = handler("OtherTrouble", "idle").taking("note: Note")
    sketch = Sketch(trigger().raising("Trouble()"), idle, handler())
    sketch.fire().expect("start", "recover")


@check("EXC-01")
def the_exception_is_dispatched_and_not_its_cause() -> None:
    error = Trouble()
    phases = trigger(), action().raising("error from OtherTrouble()")
    sketch = Sketch(*phases, handler("OtherTrouble", "on_cause"), handler(), error=error)
    sketch.fire().expect("start", "act", call("recover", caught=error))


@check("EXC-09", errors=["distinct", "same-object"])
def one_handler_serves_a_failure_in_every_phase(errors: str) -> None:
    phases = [trigger(), decision(), action(), outcome()]
    raised = [Trouble(phase.name) for phase in phases] if errors == "distinct" else [Trouble()] * 4
    failing = [phase.raising(f"errors[{index}]") for index, phase in enumerate(phases)]
    calls = [(call(p.name), call("recover", caught=e)) for p, e in zip(phases, raised, strict=True)]
    Sketch(*failing, handler(), errors=raised).fire().expect(*itertools.chain(*calls))


@check("EXC-09")
def there_is_no_limit_to_the_failures_of_a_workflow() -> None:
    steps = [action(f"step_{number}").raising("Trouble()") for number in range(12)]
    sketch = Sketch(trigger(), *steps, *handlers_for(("Trouble",)))
    expect_handlers(sketch.fire(), *["on_Trouble"] * len(steps))


@check("EXC-09")
def each_workflow_dispatches_its_own_failure_or_none() -> None:
    ran: list[str] = []

    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None:
            ran.append("start")
            if event.label:
                raise DeepTrouble if event.label == "deep" else Trouble

        @impl.handle_exception
        def on_deep(self, caught: DeepTrouble) -> None:
            ran.append("on_deep")

        @impl.handle_exception
        def on_any(self, caught: Trouble) -> None:
            ran.append("on_any")

    # Which of two matching handlers runs is EXC-02, so another runtime is the measure.
    with deployed(Sample) as runtime:
        runtime.fire(Ping("deep"))
    alone = ran[1:] or ["on_deep"]
    ran.clear()
    with deployed(Sample) as runtime:
        for label in ("plain", "", "deep", "plain"):
            runtime.fire(Ping(label))
    expect(
        ran,
        ["start", "on_any", "start", "start", *alone, "start", "on_any"],
        about="four events, labelled 'plain', '', 'deep' and 'plain'",
    )


@check("EXC-09")
def with_no_failure_no_handler_runs() -> None:
    phases = altered("prepare", lambda phase: phase.returning("Trouble('not raised')", "Trouble"))
    Sketch(*phases, handler(), handler("Exception", "catch_all")).fire().expect(*NAMES)


@check("EXC-12", union={"bar": "Trouble | KeyError", "union": "Union[Trouble, KeyError]"})
def a_union_handles_both_classes_and_no_other(union: str) -> None:
    phases = trigger(), action().raising(), handler(union)
    for error in (Trouble(), DeepTrouble(), KeyError()):
        Sketch(*phases, error=error).fire().expect_given("recover", caught=error)
    unrelated = OtherTrouble()
    with raises(unrelated):
        Sketch(*phases, error=unrelated).fire()


@check(
    "EXC-12",
    union={"narrow-first": "KeyError | Exception", "wide-first": "Exception | KeyError"},
    place={"declared-first": 0, "declared-last": 1},
)
def each_class_of_a_union_has_its_own_place(union: str, place: int) -> None:
    handlers = [handler("LookupError", "on_lookup")]
    handlers.insert(place, handler(union, "on_either"))
    sketch = Sketch(
        trigger(),
        action("look_up").raising("KeyError()"),
        action("index").raising("IndexError()"),
        action("divide").raising("ZeroDivisionError()"),
        *handlers,
    )
    expect_handlers(sketch.fire(), "on_either", "on_lookup", "on_either")

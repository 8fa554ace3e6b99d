"""The sources that a runtime adds: the facade, the exception, the beans and `Events`."""

from collections.abc import Iterator
from contextlib import contextmanager

from agentic_tck._checking.samples import DeepTrouble, Note, Ping, Trouble, UrgentNote
from agentic_tck._checking.toolkit import (
    InstanceOf,
    RecordingModel,
    check,
    deployed,
    expect,
    expect_that,
    impl,
    raises,
)
from agentic_tck.suites._odd_values import FalsyNote, Tool
from agentic_tck.suites._sketches import (
    KINDS,
    LATER_KINDS,
    PRODUCERS,
    Sketch,
    action,
    asking,
    handler,
    producing,
    trigger,
)

FACADE = "impl.LargeLanguageModel"


class Ledger: ...


class PaperLedger(Ledger): ...


class CloudLedger(Ledger): ...


@contextmanager
def foreign_facade() -> Iterator[object]:
    with deployed(model=RecordingModel()) as other:
        yield other.llm


def foreign_events() -> object:
    return Sketch(*asking("action", "events: impl.Events")).fire().trace.only("ask", "events")


def expect_own_facade(kind: str, parameter: str, *beans: object) -> None:
    """A facade is known by the model that it reaches: it need not be `runtime.llm` itself."""
    model = RecordingModel()
    query = "if llm is not None:\n    llm.query('Hello')"
    sketch = Sketch(*asking(kind, parameter, does=query)).fire(*beans, model=model)
    got = sketch.trace.only("ask", "llm")
    expect_that(bool(model.requests), "a facade over this runtime's model", got, "`llm` in ask()")


def expect_instance(sketch: Sketch, cls: type) -> None:
    expect(sketch.trace.only("ask", "value"), InstanceOf(cls), "what ask() gets for `value`")


@check("RES-01", kind=LATER_KINDS)
def the_event_wins_over_the_facade(kind: str) -> None:
    with foreign_facade() as event:
        sketch = Sketch(*asking(kind, f"value: {FACADE}", event="object"))
        sketch.fire(event=event, model=RecordingModel()).expect_given(value=event)


@check("RES-05", kind=KINDS)
def every_phase_can_take_the_facade(kind: str) -> None:
    expect_own_facade(kind, f"llm: {FACADE}")


@check("RES-05")
def a_runtime_with_no_model_still_gives_a_facade() -> None:
    sketch = Sketch(*asking("action", f"value: {FACADE}")).fire()
    got = sketch.trace.only("ask", "value")
    expect_that(hasattr(got, "query"), "a facade", got, "what ask() gets for `value`")


@check("RES-05", kind=LATER_KINDS)
def a_facade_in_the_state_wins(kind: str) -> None:
    with foreign_facade() as other:
        phases = asking(kind, f"value: {FACADE}", producing("trigger", "other_llm", FACADE))
        Sketch(*phases, other_llm=other).fire(model=RecordingModel()).expect_given(value=other)


@check("RES-05", kind=KINDS)
def a_facade_deployed_as_a_bean_loses(kind: str) -> None:
    with foreign_facade() as other:
        expect_own_facade(kind, f"llm: {FACADE}", other)


@check("RES-06", rival=["event", "state", "bean", "default"])
def the_first_parameter_of_a_handler_gets_the_exception(rival: str) -> None:
    # The rival is of exactly the annotated class, and the exception is not.
    error, other = DeepTrouble("raised"), Trouble(f"the {rival}")
    start = trigger("Trouble" if rival == "event" else "Ping")
    sketch = Sketch(
        start.returning("other", "Trouble") if rival == "state" else start,
        action().raising(),
        handler("Trouble = other" if rival == "default" else "Trouble"),
        error=error,
        other=other,
    )
    beans = [other] if rival == "bean" else []
    sketch.fire(*beans, event=other if rival == "event" else None)
    sketch.expect_given("recover", caught=error)


@check("RES-06")
def the_first_parameter_of_another_phase_does_not() -> None:
    made = Trouble("made")
    earlier = producing("trigger", "made", "Trouble"), action().raising("Trouble('raised')")
    sketch = Sketch(*asking("outcome", "value: Trouble", *earlier), handler(), made=made)
    sketch.fire().expect_given(value=made)


@check("RES-07", kind=KINDS)
def every_phase_can_take_a_bean(kind: str) -> None:
    ready = UrgentNote("bean")
    phases = asking(kind, "own: UrgentNote, base: Note, value: Ledger")
    sketch = Sketch(*phases, Ledger=Ledger).fire(PaperLedger, ready)
    sketch.expect_given(own=ready, base=ready)
    expect_instance(sketch, PaperLedger)


@check(
    "RES-07",
    bean={
        "falsy": FalsyNote("bean"),
        "dict": {"rate": 3},
        "text": "a setting",
        "callable": Tool(),
    },
)
def any_instance_can_be_a_bean(bean: object) -> None:
    sketch = Sketch(*asking("action", "value: Bean"), Bean=type(bean))
    sketch.fire(bean).expect_given(value=bean)


@check("RES-07", kind=KINDS)
def every_phase_can_take_events(kind: str) -> None:
    expect_instance(Sketch(*asking(kind, "value: impl.Events")).fire(), impl.Events)


@check("RES-07", kind=KINDS)
def the_event_wins_over_a_bean(kind: str) -> None:
    # The bean is of exactly the annotated class, and the event is not.
    event, bean = UrgentNote("fired"), Note("bean")
    if kind == "trigger":
        Sketch(trigger("Note")).fire(bean, event=event).expect_given("start", event=event)
    else:
        sketch = Sketch(*asking(kind, "value: Note", event="UrgentNote"))
        sketch.fire(bean, event=event).expect_given(value=event)


@check("RES-07", kind=LATER_KINDS)
def the_state_wins_over_a_bean(kind: str) -> None:
    made = FalsyNote("made")
    phases = asking(kind, "value: Note", producing("trigger", "made"))
    Sketch(*phases, made=made).fire(Note("bean")).expect_given(value=made)


@check("RES-07", producer=PRODUCERS[1:])
def a_bean_serves_until_the_state_has_a_match(producer: str) -> None:
    made = PaperLedger()
    earlier = action("before").taking("value: Ledger"), producing(producer, "made", "Ledger")
    sketch = Sketch(*asking("outcome", "value: Ledger", *earlier), Ledger=Ledger, made=made)
    sketch.fire(CloudLedger).expect_given(value=made)
    got = sketch.trace.only("before", "value")
    expect(got, InstanceOf(CloudLedger), "what before() gets for `value`")


@check("RES-07", source=["event", "state"], kind=LATER_KINDS)
def an_earlier_source_wins_over_events(source: str, kind: str) -> None:
    other = foreign_events()
    if source == "event":
        sketch = Sketch(*asking(kind, "value: impl.Events", event="object")).fire(event=other)
    else:
        start = producing("trigger", "other_events", "impl.Events")
        sketch = Sketch(*asking(kind, "value: impl.Events", start), other_events=other).fire()
    sketch.expect_given(value=other)


@check("RES-09", kind=KINDS)
def the_facade_wins_over_both_fallbacks(kind: str) -> None:
    expect_own_facade(kind, f"llm: {FACADE} | None = None")


@check("RES-09", kind=KINDS)
def events_wins_over_both_fallbacks(kind: str) -> None:
    sketch = Sketch(*asking(kind, "value: impl.Events | None = None"))
    expect_instance(sketch.fire(), impl.Events)


def _bean(cls: type, form: str) -> object:
    return cls if form == "class" else cls()


@check(
    "RES-11",
    exact=["class", "instance"],
    others=["class", "instance"],
    place={"first": 0, "last": 2},
    only=lambda exact, others, place: exact == others or place > 0,
)
def a_bean_of_exactly_the_class_wins(exact: str, others: str, place: int) -> None:
    beans = [_bean(PaperLedger, others), _bean(CloudLedger, others)]
    beans.insert(place, _bean(Ledger, exact))
    sketch = Sketch(*asking("action", "value: Ledger"), Ledger=Ledger).fire(*beans)
    got = sketch.trace.only("ask", "value")
    expect_that(type(got) is Ledger, "a Ledger of exactly that class", got, "`value` in ask()")


_EQUAL_CANDIDATES = {
    "two-subclasses": (PaperLedger, CloudLedger),
    "two-instances": (Ledger(), Ledger()),
    "class-and-instance": (Ledger, Ledger()),
    "class-and-sibling-instance": (PaperLedger, CloudLedger()),
}


def expect_none_picked(kind: str, wanted: str, beans: tuple[object, ...]) -> None:
    phases = asking(kind, f"value: {wanted}")
    expect_instance(Sketch(*phases, Ledger=Ledger).fire(beans[0]), Ledger)
    sketch = Sketch(*phases, Ledger=Ledger)
    with raises((impl.ResolutionException, impl.DeploymentException)):
        sketch.fire(*beans)
    expect(sketch.trace.values("ask", "value"), [], "the arguments that ask() was called with")


@check("RES-11", beans=_EQUAL_CANDIDATES)
def none_of_equal_candidates_is_picked(beans: tuple[object, ...]) -> None:
    expect_none_picked("action", "Ledger", beans)


@check(
    "RES-11",
    fallback={"optional": "Ledger | None", "default": "Ledger = None"},
    kind=KINDS,
    only=lambda fallback, kind: kind == "action" or "|" in fallback,
)
def a_fallback_does_not_settle_equal_candidates(fallback: str, kind: str) -> None:
    expect_none_picked(kind, fallback, (PaperLedger, CloudLedger))


@check("RES-11")
def equal_candidates_can_be_asked_for_by_their_own_classes() -> None:
    paper, cloud = PaperLedger(), CloudLedger()
    phases = asking("action", "paper: PaperLedger, cloud: CloudLedger")
    sketch = Sketch(*phases, PaperLedger=PaperLedger, CloudLedger=CloudLedger)
    sketch.fire(paper, cloud).expect_given(paper=paper, cloud=cloud)


@check("RES-11")
def equal_candidates_do_no_harm_when_the_event_matches() -> None:
    event = Ping("fired")
    sketch = Sketch(*asking("action", "value: Ping"))
    sketch.fire(Ping("one bean"), Ping("another"), event=event).expect_given(value=event)


@check("RES-11", declared={"declared": "Note | None", "undeclared": ""})
def equal_candidates_fail_only_when_the_state_has_no_match(declared: str) -> None:
    beans, made = (UrgentNote("one bean"), FalsyNote("another")), Note("made")
    phases = asking("action", "value: Note", producing("trigger", "made", declared))
    Sketch(*phases, made=made).fire(*beans).expect_given(value=made)
    sketch = Sketch(*phases, made=None)
    with raises(impl.ResolutionException):
        sketch.fire(*beans)
    sketch.expect("start")

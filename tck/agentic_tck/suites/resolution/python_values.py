"""Events, beans, defaults and parameter names that no case can state."""

from inspect import Signature

from agentic_tck._cases.workflows.parts import LATER_KINDS
from agentic_tck._checking.oddities import ODD_TRAITS, odd
from agentic_tck._checking.samples import DeepTrouble, Note, Ping, Receipt, Trouble
from agentic_tck._checking.toolkit import (
    InstanceOf,
    RecordingModel,
    Trace,
    call,
    check,
    deployed,
    expect,
    fire,
    impl,
    program,
    raises,
)
from agentic_tck.suites._signals import signals
from agentic_tck.suites._ties import ran_in_a_tie
from agentic_tck.suites.resolution._sources import expect_given, expect_kept


def _expect_in(kind: str, wanted: str, value: object, source: str) -> None:
    parameters = "error: Trouble, " * (kind == "handler") + f"value: {wanted}"
    offered = {"event" if source == "event" else "made": value}
    expect_given(parameters, {"value": value}, kind=kind, **offered)


@check("RES-01", kind=LATER_KINDS)
def the_event_wins_over_the_facade(kind: str) -> None:
    with deployed(model=RecordingModel()) as other:
        _expect_in(kind, "impl.LargeLanguageModel", other.llm, "event")


@check("RES-07", source=["event", "state"], kind=LATER_KINDS)
def an_earlier_source_wins_over_events(source: str, kind: str) -> None:
    kept: list[object] = []

    @impl.agent
    class Other:
        @impl.trigger
        def start(self, event: Ping, events: impl.Events) -> None:
            kept.append(events)

    fire(Other)
    _expect_in(kind, "impl.Events", kept[0], source)


@check("RES-13", pair=["state-over-facade"])
def a_union_keeps_the_order_of_sources(pair: str) -> None:
    for wanted in "Note | impl.LargeLanguageModel", "impl.LargeLanguageModel | Note":
        _expect_in("outcome", wanted, Note("made"), "state")


@check("RES-13")
def a_keyword_only_constructor_parameter() -> None:
    source = """
        @impl.agent
        class Sample:
            def __init__(self, *, note: Note) -> None: self.note = note
            @impl.trigger
            def start(self, event: Ping) -> None: trace(note=self.note)
    """
    with program(source, trace=(trace := Trace())) as module:
        fire(module.Sample, Note("bean"))
    expect(trace.only("start", "note"), Note("bean"))


@check("RES-06", rival={"default": Trouble("the default")})
def the_first_parameter_of_a_handler_gets_the_exception(rival: Trouble) -> None:
    error = DeepTrouble("raised")
    expect_given("it: Trouble = rival", {"it": error}, kind="handler", error=error, rival=rival)


@check("RES-07", bean={"text": "a setting"})
def any_instance_can_be_a_bean(bean: str) -> None:
    expect_given("value: str", {"value": bean}, bean)


@check("RES-07", base={"dict": dict, "list": list})
def a_bean_class_may_derive_from_a_built_in(base: type) -> None:
    shelf = type("Shelf", (base,), {})
    expect_given("value: Shelf", {"value": InstanceOf(shelf)}, shelf, Shelf=shelf)


@check("RES-08")
def names_play_no_part() -> None:
    event, made, bean = Ping("fired"), Note("made"), Receipt("bean")
    expected: dict[str, object] = {"event": made, "llm": bean, "note": event, "name": made}
    expected |= {"cls": bean, "events": made, "error": event, "args": bean, "kwargs": made}
    parameters = ", ".join(f"{name}: {type(it).__name__}" for name, it in expected.items())
    expect_given(parameters, expected, bean, event=event, made=made)


@check("RES-09", defaults={"none": [None], "falsy": [odd(Note, "empty")(), 0, "", [], False]})
def a_falsy_default_is_a_default(defaults: list[object]) -> None:
    for it in defaults:
        expect_given("plain: Note = it, both: Note | None = it", {"plain": it, "both": it}, it=it)


@check("RES-09", parameter={"annotated": "value: Note = default", "bare": "value=default"})
def a_default_may_equal_everything(parameter: str) -> None:
    for default in (odd(object, trait)() for trait in ODD_TRAITS):
        expect_given(parameter, {"value": default}, default=default)


_NOTE = Note("made")


@check("RES-10", holder={"tuple": (_NOTE,), "list": [_NOTE], "dict": {"value": _NOTE}})
def an_item_inside_a_result_is_no_source(holder: object) -> None:
    expect_given("value: Note", {"value": _NOTE}, made=_NOTE)
    with raises(impl.ResolutionException):
        expect_given("value: Note", {}, made=holder)


@check("RES-02")
def no_result_is_a_signal() -> None:
    expect_kept("action")


@check("RES-02")
def a_result_reaches_a_step_of_the_same_order() -> None:
    expected = call("step", note=None), call("step", note=Note())
    ran_in_a_tie("action", "return Note()").expect(*expected)


@check("RES-07")
def no_bean_is_a_signal() -> None:
    beans = [*{type(it): it for it in signals() if not isinstance(it, type)}.values()]
    parameters = ", ".join(f"p{at}: type(beans[{at}])" for at in range(len(beans)))
    expect_given(parameters, {f"p{at}": it for at, it in enumerate(beans)}, *beans, beans=beans)


@check("RES-09")
def no_default_is_a_signal() -> None:
    values = [it for it in signals() if it is not Signature.empty]
    parameters = ", ".join(f"p{at}: Receipt = values[{at}]" for at in range(len(values)))
    expect_given(parameters, {f"p{at}": it for at, it in enumerate(values)}, values=values)


@check("RES-10")
def nothing_is_made_on_demand() -> None:
    marks = impl.workflow_scoped, impl.application_scoped
    scoped = [mark(type("Undeployed", (), {})) for mark in marks]
    with deployed(*scoped, Receipt()):  # another runtime's beans are no source
        for cls in dict.fromkeys([*scoped, Receipt, bool, impl.Result, *map(type, signals())]):
            with raises(impl.ResolutionException, f"a parameter of the class {cls.__name__}"):
                expect_given("value: Wanted", {}, Wanted=cls)
    for cls in scoped:
        expect_given("value: Wanted | None", {"value": None}, Wanted=cls)
        expect_given("value: Wanted", {"value": InstanceOf(cls)}, cls, Wanted=cls)

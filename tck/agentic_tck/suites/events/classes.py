"""Agents, events and observers that no case can state."""

from contextlib import suppress

from agentic_tck._cases import sizes
from agentic_tck._checking.samples import Interruption, LoudPing, Ping, Pong, Trouble
from agentic_tck._checking.toolkit import (
    Meeting,
    Trace,
    call,
    check,
    deployed,
    describe,
    expect,
    fire,
    impl,
    in_parallel,
    program,
)
from agentic_tck.suites._namesakes import NAMESAKES, namesakes

_SOURCE = """
    @impl.agent(name="Night Shift", description="Screens")
    class Named:
        @impl.trigger
        def start(self, event: LoudPing) -> None: trace()
        @impl.outcome
        def finish(self) -> None: trace()

    class Office:
        @impl.agent
        class Nested:
            @impl.trigger
            def start_nested(self, event: Pong) -> None: trace()
"""


def _trace_of(*events: object) -> Trace:
    trace = Trace()
    with program(_SOURCE, trace=trace) as it, deployed(it.Named, it.Office.Nested) as runtime:
        for event in events:
            runtime.fire(event)
    return trace


@check("EVT-01")
def named_and_nested_agents_get_their_workflows() -> None:
    about = "a LoudPing, then a Pong"
    _trace_of(LoudPing(), Pong()).expect("start", "finish", "start_nested", about=about)


@check("EVT-02", event={"the-class-itself": LoudPing})
def event_that_matches_nothing_is_ignored(event: type) -> None:
    trace, about = _trace_of(event, event(), event), "the class, an instance, and the class"
    trace.expect(call("start", event=event()), "finish", about=about)


@check("EVT-05", observed={"beside-the-trigger": Ping})
def exception_of_an_observer_goes_to_no_handler(observed: type) -> None:
    """No rule says whether the trigger runs, and no MUST rule that it comes out of `fire`."""
    trace, of_the_trigger = Trace(), Trouble("trigger")

    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.observes
        def notice(self, event: Ping) -> None:
            if event.label == "observer fails":
                trace()
                raise Trouble("observer")

        @impl.trigger
        def start(self, event: Ping) -> None:
            if event.label == "trigger fails":
                raise of_the_trigger

        @impl.handle_exception
        def recover(self, error: Trouble) -> None:
            trace()

    with deployed(Sample) as runtime:
        with suppress(Exception):
            runtime.fire(observed("observer fails"))
        runtime.fire(observed("trigger fails"))
    trace.expect("notice", call("recover", error=of_the_trigger))


_LISTENERS = """
@impl.agent
@impl.application_scoped
class Sample:
    def __init__(self, events: impl.Events): self.events = events
    @impl.{mark}
    def listen(self, event: cls):
        got.append(event)
        if len(got) < depth: self.events.fire(event)
    {other}
"""


def _received(mark: str, cls: type, event: object, depth: int = 1) -> list[bool]:
    other = "@impl.trigger\n    def start(self, event: Receipt): ..." * (mark == "observes")
    with program(_LISTENERS.format(mark=mark, other=other), cls=cls, got=[], depth=depth) as it:
        fire(it.Sample, event=event)
    return [each is event for each in it.got]


@check("EVT-01", mark=["trigger"])
@check("EVT-05", mark=["observes"])
def an_object_of_any_kind_is_one_event(mark: str) -> None:
    containers = (), (Ping(), Ping()), {"event": Ping()}, {Ping()}, iter([Ping()]), b""
    others = False, Ping, Trouble(), Interruption(), impl.Result(False), lambda: Ping()
    for event in (*containers, *others):
        cls = int if event is False else type(event)
        expect(_received(mark, cls, event), [True], f"whether each call gets {describe(event)}")


@check("EVT-02")
def a_look_alike_or_a_holder_is_ignored() -> None:
    holders = (Ping(),), iter([Ping()]), impl.Result(True, Ping()), lambda: Ping()
    for cls, event in ((float, 1), (bool, 1), (str, b""), *((Ping, it) for it in holders)):
        expect(_received("trigger", cls, event), [], f"the workflows for {describe(event)}")


@check("EVT-04", mark=["trigger"])
@check("EVT-05", mark=["observes"])
def the_very_event_may_be_fired_again_while_it_is_delivered(mark: str) -> None:
    got = _received(mark, Ping, Ping(), sizes.WORKFLOWS)
    expect(got, [True] * sizes.WORKFLOWS, "whether each call gets the event")


@check("EVT-05", needs="lifecycle", kind=NAMESAKES)
def observers_of_one_name_are_both_called(kind: str) -> None:
    agent = """
@impl.agent
@impl.application_scoped
class Sample(Both):
    @impl.trigger
    def start(self, event: Pong) -> None: ...
"""
    with program(namesakes(kind, "observes", ", event: Ping") + agent, ran=[]) as module:
        fire(module.Sample)
    expect(sorted(module.ran), ["one", "two"], "the observers, sorted")


@check("EVT-01", place=["constructor", "post_construct", "pre_destroy"])
@check("EVT-04", place=["thread"])
def events_can_be_fired_from(place: str) -> None:
    source = f"""
        @impl.agent
        class Sample:
            def __init__(self, events: impl.Events):
                self.events = events
                self.at("constructor")
            def at(self, place):
                if place == "{place}": self.events.fire(Pong()); trace.add("fired")
            @impl.post_construct
            def prepare(self): self.at("post_construct")
            @impl.trigger
            def start(self, event: Ping): in_parallel(lambda: self.at("thread"))
            @impl.pre_destroy
            def retire(self): self.at("pre_destroy")

        @impl.agent
        class Inner:
            @impl.trigger
            def enter(self, event: Pong): trace()
    """
    with program(source, trace=Trace(), in_parallel=in_parallel) as module:
        fire(module.Sample, module.Inner)
    module.trace.expect("enter", "fired")


@check("EVT-01")
def one_event_fired_on_two_threads_starts_two_workflows() -> None:
    trace, meeting, event = Trace(), Meeting(2), Ping()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: Ping) -> None:
            trace()
            meeting.linger()

    with deployed(Sample) as runtime:
        in_parallel(*[lambda: runtime.fire(event)] * 2)
    trace.expect("start", "start")

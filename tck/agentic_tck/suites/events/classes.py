"""Agents, events and observers that no case can state."""

from contextlib import suppress

from agentic_tck._checking.samples import LoudPing, Ping, Pong, Trouble
from agentic_tck._checking.toolkit import Trace, call, check, deployed, impl, program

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

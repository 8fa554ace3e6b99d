"""Agents and events that only Python's classes can show."""

from agentic_tck._checking.samples import LoudPing, Ping, Pong
from agentic_tck._checking.toolkit import Trace, call, check, deployed, impl, program


@check("EVT-01")
def named_and_nested_agents_get_their_workflows() -> None:
    source = """
        @impl.agent(name="Night Shift", description="Screens")
        class Named:
            @impl.trigger
            def start(self, event: Ping) -> None:
                trace()
            @impl.outcome
            def finish(self) -> None:
                trace()

        class Office:
            @impl.agent
            class Nested:
                @impl.trigger
                def start_nested(self, event: Pong) -> None:
                    trace()
    """
    trace = Trace()
    with (
        program(source, trace=trace) as module,
        deployed(module.Named, module.Office.Nested) as runtime,
    ):
        runtime.fire(Ping())
        runtime.fire(Pong())
    trace.expect("start", "finish", "start_nested", about="a Ping, then a Pong")


@check("EVT-02", event={"the-class-itself": LoudPing})
def event_that_matches_nothing_is_ignored(event: type) -> None:
    trace = Trace()

    @impl.agent
    class Sample:
        @impl.trigger
        def start(self, event: LoudPing) -> None:
            trace()

    with deployed(Sample) as runtime:
        for fired in (event, LoudPing(), event):
            runtime.fire(fired)
    trace.expect(call("start", event=LoudPing()), about="the class, an instance, and the class")

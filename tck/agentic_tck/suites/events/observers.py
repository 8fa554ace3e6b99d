"""`observes` methods."""

from contextlib import suppress

from agentic_tck._checking.samples import LoudPing, Note, Ping, Pong, Trouble
from agentic_tck._checking.toolkit import Trace, call, check, deployed, expect, fire, impl, program
from agentic_tck.suites._scopes import expect_in_any_order, expect_instances


@check("EVT-05")
def observer_gets_each_matching_event_and_starts_no_workflow() -> None:
    trace = Trace()

    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.observes
        def notice(self, event: Ping) -> None:
            trace(agent=self)

        @impl.trigger
        def start(self, event: Pong) -> None:
            trace(agent=self)

        @impl.outcome
        def finish(self) -> None:
            trace(agent=self)

    with deployed(Sample) as runtime:
        for event in (Ping("first"), Note(), LoudPing(), Pong(), Ping("last")):
            runtime.fire(event)
    trace.expect(
        call("notice", event=Ping("first")),
        call("notice", event=LoudPing()),
        "start",
        "finish",
        call("notice", event=Ping("last")),
    )
    agents = (made.arguments["agent"] for made in trace.calls)
    expect_instances(agents, "#1 #1 #1 #1 #1", "the agent in each of those calls")


@check("EVT-05")
def every_matching_observer_is_called_beside_the_trigger() -> None:
    trace = Trace()

    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.observes
        def any_ping(self, event: Ping) -> bool:
            trace()
            return False

        @impl.observes
        def loud_ping(self, event: LoudPing) -> None:
            trace()

        @impl.observes
        def _any_ping_too(self, event: Ping) -> None:
            trace()

        @impl.trigger
        def start(self, event: Ping) -> None:
            trace()

    fire(Sample, event=LoudPing())
    expected = ["any_ping", "_any_ping_too", "start"]
    expect_in_any_order(trace.names, [*expected, "loud_ping"], "the calls")
    trace.calls.clear()
    fire(Sample, event=Ping())
    expect_in_any_order(trace.names, expected, "the calls")


@check("EVT-05")
def observer_gets_an_event_that_a_phase_fires() -> None:
    trace = Trace()

    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.observes
        def notice(self, count: int) -> Note:
            trace()
            return Note("observer")

        @impl.trigger
        def start(self, event: Ping, events: impl.Events) -> None:
            events.fire(0)

        @impl.outcome
        def finish(self, note: Note | None) -> None:
            trace()

    fire(Sample)
    trace.expect(call("notice", count=0), call("finish", note=None))


@check("EVT-05", observed={"alone": Pong, "beside-the-trigger": Ping})
def exception_of_an_observer_goes_to_no_handler(observed: type) -> None:
    trace, of_the_trigger = Trace(), Trouble("trigger")

    @impl.agent
    @impl.application_scoped
    class Sample:
        @impl.observes
        def notice(self, event: observed) -> None:  # type: ignore[valid-type]
            if event == observed("observer fails"):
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
        # No MUST rule says that it comes out of `fire`.
        with suppress(Exception):
            runtime.fire(observed("observer fails"))
        runtime.fire(Ping("trigger fails"))
    trace.expect("notice", call("recover", error=of_the_trigger))


_OBSERVING = """
    @impl.agent
    {scope}
    class Sample:
        @impl.observes
        def notice(self, event: {observed}) -> None:
            trace()
        @impl.trigger
        def start(self, event: Ping, events: impl.Events) -> None:
            trace()
            events.fire(Note())
"""


@check(
    "EVT-06",
    scope={"no-scope": "", "workflow": "@impl.workflow_scoped"},
    observed={"own-event": "Ping", "other-event": "Pong", "inner-event": "Note"},
)
def observer_of_a_workflow_scoped_agent_is_never_called(scope: str, observed: str) -> None:
    def calls_with(scope: str) -> list[str]:
        trace = Trace()
        with (
            program(_OBSERVING.format(scope=scope, observed=observed), trace=trace) as module,
            deployed(module.Sample) as runtime,
        ):
            runtime.fire(Ping())
            runtime.fire(Pong())
        return trace.names

    expect_in_any_order(calls_with("@impl.application_scoped"), ["notice", "start"], "the calls")
    with suppress(impl.DeploymentException):
        expect(calls_with(scope), ["start"], "the calls for a Ping and a Pong")


@check(
    "EVT-07", order={"observer-first": ["notice", "start"], "observer-last": ["start", "notice"]}
)
def observing_agent_has_its_place_in_the_order(order: list[str]) -> None:
    trace = Trace()

    @impl.agent
    @impl.application_scoped
    class Watcher:
        @impl.observes
        def notice(self, event: Ping) -> None:
            trace()

        @impl.trigger
        def unused(self, event: Pong) -> None: ...

    @impl.agent
    class Worker:
        @impl.trigger
        def start(self, event: Ping) -> None:
            trace()

    agents = {"notice": Watcher, "start": Worker}
    fire(*(agents[name] for name in order))
    trace.expect(*order, about="the agents are deployed in the order shown")
